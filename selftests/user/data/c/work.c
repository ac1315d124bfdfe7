// SPDX-License-Identifier: GPL-2.0
/*
 * More loops on made-up values. The line that is marked decides how much a "costly" one computes, or
 * which fields a "hidden" one touches. The others have no such line.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWICE(x) x x
#define STEP v = v * 0.5f + 1 / (v + 1);

struct unit {
	int kind, hp;
	float x, y, z, vx, vy, vz;
};

static float large[1 << 20], small[256];
static int seen;

static float heavy(float v)
{
	TWICE(TWICE(TWICE(STEP)))
	return v;
}

static float light(float v)
{
	return v;
}

static float (*const shaders[8])(float) = { heavy, light, light, light, light, light, light, light };

static float entry(const float *table, int key)
{
	return table[key]; /* costly_table_in_helper */
}

static void classify(int kind, int *found)
{
	if (kind)
		return;
	*found = 1;
}

static void see(void)
{
	seen = 1;
}

void costly_library(struct unit *u)
{
	float v = u->x;

	if (u->kind == 0) /* costly_library */
		v = sinf(v);
	u->y = v;
}

void costly_arithmetic(struct unit *u)
{
	float v = heavy(u->x);

	u->y = u->kind ? v : heavy(v); /* costly_arithmetic */
}

void costly_after_return(struct unit *u)
{
	u->x += 1;
	if (u->kind) /* costly_after_return */
		return;
	u->x = heavy(u->x);
}

void costly_mode(struct unit *u, int mode)
{
	if (mode) /* costly_mode */
		u->x = heavy(u->x);
	u->x += 1;
}

void costly_while(struct unit *u)
{
	float v = u->x;

	while (v < 2) /* costly_while */
		v = v * v + 1;
	u->y = v;
}

void costly_down(struct unit *u, int n)
{
	float v = u->x;

	for (int k = n; k > 0; k--) /* costly_down */
		STEP
	u->x = v;
}

void costly_do(struct unit *u, int n)
{
	do
		u->x *= u->x;
	while (--n); /* costly_do */
}

void costly_goto(struct unit *u, int n)
{
again:
	u->x *= u->x;
	if (--n) /* costly_goto */
		goto again;
}

void costly_call(struct unit *u)
{
	u->y = shaders[u->kind](u->x); /* costly_call */
}

void costly_size(struct unit *u)
{
	memset(small, 0, u->hp); /* costly_size */
}

void costly_table(struct unit *u)
{
	u->x = large[u->kind & 0xfffff]; /* costly_table */
}

void costly_table_in_helper(struct unit *u)
{
	const float *half = large + (1 << 19);

	u->x = entry(half, u->kind);
}

int hidden_by_return(const struct unit *u)
{
	int found = 0;

	classify(u->kind, &found);
	return found && u->hp; /* hidden_by_return */
}

int hidden_by_continue(const struct unit *u)
{
	int found = 0;

	for (int k = 0; k < 2; k++) {
		if (u->kind != 9 * k)
			continue;
		found = 1;
	}
	return found && u->hp; /* hidden_by_continue */
}

int hidden_by_goto(const struct unit *u)
{
	int found = 0;

	if (u->kind)
		goto out;
	found = 1;
out:
	return found && u->hp; /* hidden_by_goto */
}

int hidden_by_call(const struct unit *u)
{
	if (!u->kind)
		see();
	return seen && u->hp; /* hidden_by_call */
}

int hidden_by_pointer(const struct unit *u)
{
	int found, *to;

	to = &found;
	*to = u->kind;
	return found && u->hp; /* hidden_by_pointer */
}

void small_table(struct unit *u)
{
	u->x = small[u->kind] + entry(small, u->hp) + large[3];
}

void same_cost(struct unit *u)
{
	u->y = u->kind ? heavy(u->x) : heavy(-u->x);
}

void all_or_nothing(struct unit *u, float dt)
{
	int k;

	if (dt * 2 <= 0)
		return;
	for (k = 0; k < 16; k++)
		u->x = heavy(sinf(u->x));
}

void fatal(struct unit *u)
{
	u->x += 1;
	if (u->hp < 0) {
		fprintf(stderr, "dead\n");
		abort();
	}
}

void box(struct unit *u, float dt)
{
	u->x += u->vx * dt, u->y += u->vy * dt, u->z += u->vz * dt;
	if (u->x < 0 || u->x > 100)
		u->vx *= -0.9f, u->x = fminf(fmaxf(u->x, 0), 100);
	if (u->y < 0 || u->y > 100)
		u->vy *= -0.9f, u->y = fminf(fmaxf(u->y, 0), 100);
	if (u->z < 0 || u->z > 100)
		u->vz *= -0.9f, u->z = fminf(fmaxf(u->z, 0), 100);
}

void past_label(struct unit *u)
{
	u->x += 1;
	if (u->kind)
		goto out;
	u->x = 0;
out:
	u->y += 1;
}
