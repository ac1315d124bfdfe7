// SPDX-License-Identifier: GPL-2.0
/* In each loop whose name starts with "chain", a visit waits for the last one's sum. */
struct unit {
	int kind;
	float x;
};

struct totals {
	float sum, last;
};

float elapsed, total, scratch;

static void add(float *to, float x)
{
	*to += x;
}

static void tick(void)
{
	elapsed += 1;
}

float chain_local(const struct unit *units, int n)
{
	float sum = 0;

	for (int i = 0; i < n; i++)
		sum = sum + units[i].x;
	return sum;
}

void chain_context(const struct unit *u, float *sum)
{
	*sum += u->x;
}

void chain_member(const struct unit *u, struct totals *totals)
{
	totals->last = u->x;
	totals->sum += u->x;
}

void chain_helper(const struct unit *u, float *sum)
{
	add(sum, u->x);
}

void chain_variable(const struct unit *u)
{
	total += u->x;
}

void context_after(struct unit *units, int n, float *t, float dt)
{
	for (int i = 0; i < n; i++)
		units[i].x += *t;
	*t += dt;
}

void variable_before(struct unit *units, int n)
{
	elapsed += 1;
	for (int i = 0; i < n; i++)
		units[i].x += elapsed;
}

void helper_after(struct unit *units, int n)
{
	for (int i = 0; i < n; i++)
		add(&units[i].x, 1);
	tick();
}

void overwritten(struct unit *u, float *last)
{
	float x = u->x;

	u->x = *last;
	*last = x;
}

void restarted(struct unit *u)
{
	scratch = 1;
	scratch += u->x;
	u->x = scratch;
}

float by_kind(const struct unit *units, int n)
{
	float sums[8] = { 0 };

	for (int i = 0; i < n; i++)
		sums[units[i].kind & 7] += units[i].x;
	return sums[1];
}

float own_copy(const struct unit *u, float bias)
{
	bias += u->x;
	return bias;
}
