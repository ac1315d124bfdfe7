// SPDX-License-Identifier: GPL-2.0
/*
 * Loops that use up their own work. Each aborts in a visit that does not find the work that the
 * first pass found, but only once SPENT_IS_FATAL is in the environment: the watched passes must be
 * free to go that far.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct owner {
	int dirty;
};

struct item {
	int dirty, state, life, at, slots[4], length, id;
	float value, scale, result;
	char text[16], copy[16];
	struct owner *owner;
	const int *cursor;
};

static unsigned char seen[1 << 16];
static struct owner *owners;
static const int script[3] = { 1, 1, 1 };

static void spent(void)
{
	if (getenv("SPENT_IS_FATAL"))
		abort();
}

void layoutlab_init(struct item *p, size_t i)
{
	*p = (struct item){ .dirty = 1, .life = 40, .slots = { 4, 3, 2, 1 }, .length = 16 };
	p->id = i;
	p->value = 9;
	p->scale = 1;
	owners = owners ?: calloc(sizeof(seen), sizeof(*owners));
	p->owner = owners + i;
	p->owner->dirty = 1;
	p->cursor = script;
}

void flag(struct item *p)
{
	if (!p->dirty)
		spent();
	p->dirty = 0;
}

void late_flag(struct item *p)
{
	if (p->id < 600)
		return;
	flag(p);
}

void state(struct item *p)
{
	if (p->state == 3)
		spent();
	else
		p->state++;
}

void lifetime(struct item *p)
{
	if (--p->life < 0)
		spent();
}

void slot(struct item *p)
{
	p->result = p->slots[p->at++];
}

void cursor(struct item *p)
{
	p->result = *p->cursor++;
}

void sort(struct item *p)
{
	if (p->slots[0] < p->slots[1]) {
		spent();
	} else {
		int first = p->slots[0];

		p->slots[0] = p->slots[1];
		p->slots[1] = first;
	}
}

/* It accesses the same fields in every pass. */
void converge(struct item *p)
{
	float root = p->value;
	int steps = 0;

	for (; root * root > 2.01f; steps++)
		root = (root + 2 / root) / 2;
	if (!steps)
		spent();
	p->value = root;
}

void flush(struct item *p)
{
	memcpy(p->copy, p->text, p->length);
	p->length = 0;
}

void overflow(struct item *p)
{
	p->result = sinf(p->scale);
	p->scale *= 1e10f;
}

void divide(struct item *p)
{
	p->at = 60 / p->slots[1]--;
}

void insist(struct item *p)
{
	if (p->state++ == 2)
		exit(1);
}

void table(struct item *p)
{
	if (seen[p->id])
		spent();
	seen[p->id] = 1;
}

void heap(struct item *p)
{
	if (!p->owner->dirty)
		spent();
	p->owner->dirty = 0;
}

/* These two do the same in every pass. */
void kept(struct item *p)
{
	if (p->dirty)
		p->result = sinf(p->value);
	p->dirty = 2;
}

void straight(struct item *p)
{
	p->value += p->scale;
}
