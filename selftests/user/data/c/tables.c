// SPDX-License-Identifier: GPL-2.0
/* One loop, plain() at first, and then as programs find their records. All compute the same. */
#include <assert.h>
#include <stddef.h>

struct unit {
	int health, regain;
	char name[20];
};

struct world {
	struct unit *units;
	size_t count;
	int bonus, healed;
};

static struct unit units[8];
static int nr_units;
static struct {
	struct unit all[8];
	unsigned int used;
} pool;

void plain(struct unit *u, size_t n, int bonus)
{
	for (size_t i = 0; i < n; i++)
		u[i].health += u[i].regain * bonus;
}

void global(int bonus)
{
	int i, n = nr_units;

	for (i = 0; i < n; i++)
		units[i].health += units[i].regain * bonus + (i >= n);
}

static void whole_table(int bonus)
{
	struct unit *u;

	for (u = units; u < &units[sizeof(units) / sizeof(*units)]; u++)
		u->health += u->regain * bonus;
}

void pooled(int bonus)
{
	for (unsigned int i = 0; pool.used > i; ++i)
		pool.all[i].health += (pool.all + i)->regain * bonus;
}

void held(struct world *w)
{
	const int w_bonus = w->bonus;

	assert(w);
	for (size_t i = 0; i < w->count; i++) {
		struct unit *u = &w->units[i];

		u->health += u->regain * w_bonus;
	}
}

void aliased(const struct world *w, int bonus)
{
	struct unit *all = w->units;
	const size_t n = w->count;

	if (n < 1)
		return;
	for (struct unit *u = all, *end = all + n; u != end; u++)
		u->health += u->regain * bonus;
}

void range(struct unit *first, struct unit *last, int bonus)
{
	for (struct unit *u = first; u != last; u++)
		u->health += u->regain * bonus;
}

void count_first(int bonus, size_t n, struct unit u[])
{
	for (size_t i = 0, end = n; i < end; i++)
		u[i].health += u[i].regain * bonus + (i >= n);
}

void record_last(int bonus, struct unit *u)
{
	u->health += u->regain * bonus;
}

/* These differ from the rest. */
void tally(struct world *w)
{
	for (size_t i = 0; i < w->count; i++)
		w->healed += w->units[i].health > w->bonus;
}

void shrink(struct world *w)
{
	for (size_t i = 0; i < w->count; i++)
		if (!w->units[i].health)
			w->count--;
}

int main(void)
{
	whole_table(1);
	global(2);
	return 0;
}
