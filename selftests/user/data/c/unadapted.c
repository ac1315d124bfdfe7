// SPDX-License-Identifier: GPL-2.0
/* A copy with a loop's parameters would compute something else. A comment marks each refusal. */
struct unit {
	int hp, regain;
};

struct world {
	struct unit *units, *end;
	int count, histogram[8];
	unsigned int turn : 3;
	union {
		int a, b;
	};
};

struct squad {
	struct unit all[4];
	int count, bonus;
};

extern int count;
struct unit units[100], others[100];
volatile struct unit ring[100];

static void drop(void)
{
	count--; /* dropped: count may be the loop's count */
}

int count;

static void boost(struct squad *squad)
{
	squad->bonus++;
}

int size(const struct world *w)
{
	return w->count;
}

void sound(int bonus)
{
	for (int i = 0; i < count; i++)
		units[i].hp += bonus;
}

void but_last(void)
{
	for (int i = 0; i < count - 1; i++) /* but_last: count - 1 may not be the number */
		units[i].hp++;
}

void first_four(void)
{
	for (int i = 0; i < 4; i++) /* first_four: 4 may not be the number */
		units[i].hp++;
}

void clamped(int most)
{
	int i, n = count;

	if (n > most)
		n = most; /* clamped: n = most changes */
	for (i = 0; i < n; i++)
		units[i].hp++;
}

void emptied(struct world *w)
{
	for (struct unit *u = w->units; u < w->end; u++)
		u->hp++;
	w->end = w->units; /* emptied: w->end = w->units changes */
}

void dropped(void)
{
	for (int i = 0; i < count; i++)
		if (!units[i].hp)
			drop();
}

void shadowed(void)
{
	int n = count;

	for (int i = 0; i < n; i++) {
		int n = units[i].regain; /* shadowed: two variables are called n */

		units[i].hp += n * count;
	}
}

void boosted(struct squad *squad)
{
	for (int i = 0; i < squad->count; i++) {
		boost(squad); /* boosted: boost(squad) uses the whole container */
		squad->all[i].hp += squad->bonus;
	}
}

void turns(struct world *w)
{
	for (int i = 0; i < w->count; i++)
		w->units[i].hp += w->turn++; /* turns: w->turn cannot be made a parameter */
}

void punned(struct world *w)
{
	for (int i = 0; i < w->count; i++) {
		w->a++; /* punned: w->a cannot be made a parameter */
		w->units[i].hp += w->b;
	}
}

void binned(struct world *w)
{
	for (int i = 0; i < w->count; i++)
		w->histogram[w->units[i].hp & 7]++; /* binned: w->histogram cannot be made */
}

void two_tables(void)
{
	for (int i = 0; i < count; i++)
		units[i].hp += others[i].hp; /* two_tables: others[i] is another record */
}

void polled(void) /* polled: volatile struct unit *ring is volatile */
{
	for (int i = 0; i < 100; i++)
		ring[i].hp++;
}

int probe(int at)
{
	while (units[at].hp) /* probe: while (units[at].hp) is not a `for` loop */
		at++;
	return at;
}
