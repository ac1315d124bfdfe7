// SPDX-License-Identifier: GPL-2.0
/* Ordinary C over every kind of member, with the default contents. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "members.h"

#define X(t) ((t)->box.low.x)
#define LARGER(a, b)                    \
	({                              \
		typeof(a) larger = (a); \
		larger > (b) ? larger : (b); \
	})

static const float density[] = { [ROCK] = 2.5F, [ICE] = 0.9F, [GAS] = 0.1F };

void draw(const thing_t *thing);

static void scale(vec3 *v, float by)
{
	v->x *= by;
	v->y *= by;
	v->z *= by;
}

static float *height_of(thing_ptr t)
{
	return &t->box.high.z;
}

static struct stamp later(struct stamp stamp)
{
	return (struct stamp){ 'L', stamp.when + 1 };
}

static int total(const short *row, int n)
{
	int sum = 0;

	while (n--)
		sum += *row++;
	return sum;
}

void numbers(thing_t *restrict t, float dt, enum kind only)
{
	float whole;

	assert(t);
	assert(t->alive == true || t->alive == false);
	scale(&t->pos, dt);
	X(t) = LARGER(X(t), (t->box).low.y) + sqrtf((*t).box.low.z) * density[t->kind];
	*height_of(t) = modff(t[0].box.high.x, &whole) + fabsf(whole);
	t->fine += t->kind == only ? sizeof(t->name) : (size_t)t->own_line++;
	t->corners[t->alive].y = t->corners[1].x;
}

vec3 bits(struct thing *t)
{
	struct thing *same = t, *again = same;

	t->level++;
	again->awake = !t->awake;
	t->tilt -= t->tag ?: 1;
	t->g = t->lit ? t->r : t->rgba >> 16;
	t->pun.bits ^= 1;
	t->wire.odd += total(t->grid[1], 3);
	t->stamp = later(t->stamp);
	t->label = t->next == NULL ? "last" : "inner";
	memcpy(t->name, "ab", 2);
	return (vec3){ t->pun.real, (float)strlen(t->name), (float)t->tilt };
}

static const thing_t *nearer(const thing_t *a, const thing_t *b)
{
	return X(a) < X(b) ? a : b;
}

bool meet(thing_t *a, thing_t *b)
{
	if (a == b)
		return false;
	b->box.high.y += nearer(a, b)->box.high.y;
	return nearer(a, b) == a;
}

/* Takes a field's address, and reads nothing there. */
const char *title(const thing_t *t)
{
	return t->alive ? t->name : NULL;
}

/* Neither of these can be rewritten, nor linked, and neither is in the way. */
void save(const thing_t *t, FILE *file)
{
	draw(t);
	fwrite(t, sizeof(*t), 1, file);
}

int main(void)
{
	thing_t things[2] = { 0 };

	save(things, stdout);
	return meet(things, things + 1);
}
