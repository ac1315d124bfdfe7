// SPDX-License-Identifier: GPL-2.0
/*
 * Loops on made-up values. In each whose name starts with "guarded", the line that is marked decides
 * which fields are touched, or how often. The others have no such line.
 */
#include <math.h>

struct unit {
	int kind, hp, n;
	float x, y, vx, vy;
	float samples[16];
};

struct box {
	float low, high;
};

int paused;
static int detailed;
static const int always = 1;

void configure(void)
{
	detailed = 1;
}

static int is_dead(const struct unit *u)
{
	if (u->hp < 1)
		return 1;
	return 0;
}

static void move_if(int wanted, float *x)
{
	if (wanted) /* guarded_address */
		*x += 1;
}

static void hurt(struct unit *u)
{
	if (u->kind) /* guarded_in_helper */
		return;
	u->hp--;
}

static float clamp(float x, float low, float high)
{
	if (x < low)
		return low;
	return x > high ? high : x;
}

static void read_low(const struct box *box, float *low)
{
	*low = box->low;
}

int guarded_and(const struct unit *u)
{
	return u->kind == 0 && u->x < u->vx && u->hp; /* guarded_and */
}

int guarded_or(const struct unit *u)
{
	return u->kind || u->hp; /* guarded_or */
}

float guarded_choice(const struct unit *u)
{
	return u->kind ? u->x : u->y; /* guarded_choice */
}

int guarded_default(const struct unit *u)
{
	return u->kind ?: u->hp; /* guarded_default */
}

void guarded_switch(struct unit *u)
{
	switch (u->kind) { /* guarded_switch */
	case 0:
		u->x++;
		break;
	default:
		u->y++;
	}
}

float guarded_count(const struct unit *u)
{
	float sum = u->samples[0];

	for (int k = 0; k < u->n; k++) /* guarded_count */
		sum += u->samples[k];
	return sum;
}

int guarded_search(const struct unit *u)
{
	int k;

	for (k = 0; k < 16; k++)
		if (u->samples[k] > 0) /* guarded_search */
			break;
	return k;
}

void guarded_goto(struct unit *u)
{
	if (u->kind) /* guarded_goto */
		goto out;
	u->x++;
out:
	u->y++;
}

void guarded_in_helper(struct unit *u)
{
	hurt(u);
}

void guarded_by_helper(struct unit *u)
{
	if (is_dead(u)) /* guarded_by_helper */
		u->x = 0;
}

void guarded_address(struct unit *u)
{
	move_if(u->kind, &u->x);
}

void guarded_pointer(struct unit *u)
{
	float *x;

	x = &u->x;
	if (u->kind) /* guarded_pointer */
		*x += 1;
}

void guarded_pair(struct unit *a, struct unit *b)
{
	if (a->x + a->hp < b->x) /* guarded_pair */
		b->hp++;
}

void guarded_array(struct unit *units, int n)
{
	for (int i = 0; i < n; i++) {
		if (units[i].kind) /* guarded_array */
			continue;
		units[i].x++;
	}
}

void guarded_number(struct unit *u, float dt)
{
	int slow = 0;

	if (dt > 2)
		slow = 1;
	u->x += dt;
	if (slow) /* guarded_number */
		u->y += dt;
}

void guarded_context(struct unit *u, const struct box *box)
{
	float low;

	read_low(box, &low);
	if (low < 0) /* guarded_context */
		u->y++;
	u->x++;
}

void guarded_variable(struct unit *u)
{
	u->x++;
	if (detailed) /* guarded_variable */
		u->y++;
}

void guarded_elsewhere(struct unit *u)
{
	u->x++;
	if (paused) /* guarded_elsewhere */
		u->y++;
}

void guarded_work(struct unit *u)
{
	if (!u->kind) /* guarded_work */
		u->x = sinf(u->x);
}

void guarded_turns(struct unit *u, int steps)
{
	for (int k = 0; k < steps; k++) /* guarded_turns */
		u->x = u->x * u->x + u->y;
}

void wrapped(struct unit *u)
{
	while (u->x > 6)
		u->x -= 6;
}

void clamped(struct unit *u)
{
	u->x = clamp(u->x + u->vx, 0, 100);
}

float larger(const struct unit *u)
{
	return u->x > u->y ? u->x : u->y;
}

void bounce(struct unit *u)
{
	u->x += u->vx;
	if (u->x < 0 || u->x > 100)
		u->vx = -u->vx;
}

void read_later(struct unit *u)
{
	if (u->kind == 0)
		u->vx = 0;
	u->x += u->vx;
}

void every_case(struct unit *u)
{
	switch (u->kind) {
	case 0:
		u->x++;
		return;
	case 1:
	default:
		u->x--;
	}
}

void each_element(struct unit *u)
{
	for (int k = 0; k < 16; k++)
		if (u->samples[k] > 8)
			u->samples[k] = 8;
}

void all_or_nothing(struct unit *u, float dt)
{
	if (dt <= 0)
		return;
	u->x += u->vx * dt;
}

void constant(struct unit *u)
{
	u->x++;
	if (always)
		u->y++;
}

float highest(const struct unit *units, int n)
{
	float best = 0;

	for (int i = 0; i < n; i++)
		if (units[i].y > best)
			best = units[i].y;
	return best;
}
