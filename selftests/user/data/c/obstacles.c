// SPDX-License-Identifier: GPL-2.0
/* Loops as real programs have them. A comment marks the line and the words of each refusal. */
struct unit {
	int hp, key;
	struct unit *next;
};

struct list {
	void **items;
	union {
		struct unit *first;
		long free;
	} head;
};

struct unit units[100], *pointers[100];
int count, order[100], *alive = &count;
struct unit *find(int key);
void reap(void);

void guarded(int on)
{
	if (on) /* guarded: if (on) guards the loop */
		for (int i = 0; i < count; i++)
			units[i].hp++;
}

void repeated(struct unit *u, int n)
{
	for (int k = 0; k < 3; k++) /* repeated: for (int k = 0; k < 3; k++) has the loop over */
		for (int i = 0; i < n; i++)
			u[i].hp++;
}

void from_one(struct unit *u, int n)
{
	for (int i = 1; i < n; i++) /* from_one: int i = 1; does not start the loop at the first */
		u[i].hp++;
}

void but_last(struct unit *u, int n)
{
	for (int i = 0; i < n - 1; i++) /* but_last: n - 1 may not be the number */
		u[i].hp++;
}

void backwards(void)
{
	for (int i = count - 1; i >= 0; i--) /* backwards: i-- does not just step */
		units[i].hp++;
}

void inclusive(void)
{
	for (int i = 0; i <= count; i++) /* inclusive: i <= count is another test */
		units[i].hp++;
}

void counted_down(struct unit *u, int n)
{
	while (n--) /* counted_down: while (n--) is not a `for` loop */
		u++->hp++;
}

void linked(struct list *list)
{
	for (struct unit *u = list->head.first; u;
	     u = u->next) /* linked: u->next follows a link */
		u->hp++;
}

void indexed(void)
{
	for (int i = 0; i < count; i++)
		units[order[i]].hp++; /* indexed: units[order[i]] picks a record by an index */
}

void pointed(void)
{
	for (int i = 0; i < count; i++)
		pointers[i]->hp++; /* pointed: pointers[i] takes a record from a table of pointers */
}

void untyped(struct list *list)
{
	for (int i = 0; i < count; i++) {
		struct unit *u = list->items[i]; /* untyped: list->items[i] takes a record from */

		u->hp++;
	}
}

void looked_up(void)
{
	for (int i = 0; i < count; i++)
		find(i)->hp++; /* looked_up: find(i) gets a record from a call */
}

void neighbours(void)
{
	for (int i = 1; i < count; i++)
		units[i].hp += units[i - 1].hp; /* neighbours: units[i - 1] is a neighbour */
}

void fetched(void)
{
	struct unit *all = find(0);

	for (int i = 0; i < count; i++)
		all[i].hp++; /* fetched: all holds the records, and is no parameter */
}

void two_loops(void)
{
	for (int i = 0; i < count; i++)
		units[i].hp++;
	for (int i = 0; i < count; i++)
		units[i].key++; /* two_loops: units[i] is in a second loop */
}

int hashed(int key)
{
	return units[key % 100].hp; /* hashed: units[key % 100] picks a record by an index */
}

int hop(const struct unit *u)
{
	return u->next->hp; /* hop: u->next leads to a record outside */
}

int descend(const struct unit *u, void *data)
{
	return u ? u->hp + descend(u->next, data) : 0; /* descend: u->next follows a link */
}

struct army {
	struct unit *units;
	struct list *losses;
	int size;
};

void muster(struct army *army)
{
	for (int i = 0; i < army->size; i++)
		if (army->losses->items) /* muster: there is no value to pass */
			army->units[i].hp++;
}

int triangle(const struct unit corners[3])
{
	int sum = 0;

	for (int i = 0; i < 3; i++) /* triangle: 3 may not be the number of records */
		sum += corners[i].hp;
	return sum;
}

float mean(void)
{
	float sum = 0;

	for (int i = 0; i < 100; i++)
		sum += units[i].hp;
	return sum / 100.0F; /* mean: 100.0F may be the number of records */
}

void reaped(void)
{
	for (int i = 0; i < count; i++)
		if (!units[i].hp)
			reap(); /* reaped: reap() may change count during the loop */
}

void through_pointer(int *left)
{
	for (int i = 0; i < count; i++)
		*left -= !units[i].hp; /* through_pointer: *left may change count during the loop */
}
