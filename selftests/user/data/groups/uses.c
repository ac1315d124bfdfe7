/* Ordinary C on an array of records. It prints all that it computes. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(a) (sizeof(a) / sizeof((a)[0]))
#define NEW(type, n) ((type *)xmalloc((n) * sizeof(type)))
#define ENERGY(p) ((p)->x * (p)->mass)
#define SWAP(a, b) do { __typeof__(a) swap_ = (a); (a) = (b); (b) = swap_; } while (0)

struct item;
static struct item make(int key);

typedef struct item {
	char name[6];	/* comes first */
	int key;	/* has ties */
	double x, mass;
	unsigned seen : 1, kind : 3;
	struct item *next;
} Item;

static struct item table[4] = { { "a", 3, 1.5, 2, 1, 2, NULL }, { "b", 1, 2.5, 4, 0, 5, NULL } };
Item grid[3][5], one;
static const Item unit = { "unit", 9, 1, 1, 0, 7, NULL };
static int calls;

static void *xmalloc(size_t size)
{
	void *p = malloc(size ? size : 1);

	if (!p) {
		printf("no room for %lu bytes\n", (unsigned long)size);
		exit(3);
	}
	return p;
}

static struct item make(int key)
{
	Item made = unit;

	made.key = key % 5;
	made.x = key;
	made.mass = key * 0.5;
	made.kind = key & 7;
	sprintf(made.name, "n%d", key & 255);
	return made;
}

static void show(const char *what, const Item a[], size_t n)
{
	const Item *p;

	printf("%s:", what);
	for (p = a; p < a + n; p++)
		printf(" %s/%d/%g/%g/%d/%d", p->name, (*p).key, p->x, ENERGY(p), p->seen, p->kind);
	printf("\n");
}

static void show_copy(Item copy)
{
	copy.mass++;
	show("copy", &copy, 1);
}

static int by_key(const void *a, const void *b)
{
	const Item *first = a, *second = b;

	calls++;
	return first->key - second->key;
}

static const char *name_of(const Item *p)
{
	return p->name;
}

static int count_calls(void)
{
	static Item kept[2];

	show("kept", kept, COUNT(kept));
	return ++kept[1].key;
}

static void variables(void)
{
	Item local = make(7), *p = &local, few[3], plain;
	size_t i, j;

	memset(few, 0, sizeof few);
	few[1] = local;
	local.mass += 2;
	plain = *p;
	few[2] = few[0] = plain;
	show("few", few, COUNT(few));
	show("table", table, COUNT(table));
	show("unit", &unit, 1);
	for (i = 0; i < COUNT(grid); i++)
		for (j = 0; j < COUNT(grid[0]); j++)
			grid[i][j] = make((int)(i * 5 + j));
	show("grid", grid[2], 5);
	one = grid[1][1];
	show_copy(one);
	count_calls();
	printf("%d %lu %lu %lu\n", count_calls(), (unsigned long)sizeof(Item), (unsigned long)sizeof *p,
	       (unsigned long)sizeof grid);
}

static void arrays(int n)
{
	struct item *a = NEW(struct item, n), *b = calloc(n, sizeof *b), wanted, *found;
	int *index = NEW(int, n), i, k = 0;
	double *mass;

	for (i = 0; i < n; i++) {
		a[i] = make(i * 7);
		index[i] = i * 3 % n;
	}
	for (i = 1; i < n; i++)
		if (a[i].key > 1)
			a[index[i]].mass += a[i - 1].x;
	while (k < 4)
		a[k++].seen ^= 1;
	mass = &a[2].mass;
	*mass = -1;
	SWAP(a[0], a[3]);
	memcpy(b, a, (n - 1) * sizeof *a);
	memmove(b + 1, b, 3 * sizeof(Item));
	memset(&b[5], 0, sizeof b[5]);
	show("b", b, n);
	qsort(a, n, sizeof *a, by_key);
	show("sorted", a, n);
	wanted = make(3);
	found = bsearch(&wanted, a, n, sizeof *a, by_key);
	printf("found %d\n", (int)(found - a));
	for (i = n; i < 300; i++) {
		a = realloc(a, (i + 1) * sizeof *a);
		a[i] = a[i - n];
	}
	show("grown", a + 290, 10);
	free(a);
	free(b);
	free(index);
}

static Item end = { "end", 0, 0, 8, 0, 0, &end };
static Item *last = &end;

static void sentinels(void)
{
	static Item *cursor = &end;
	__extension__ Item ring = { "ring", 0, 0, 9, 0, 0, &ring };

	printf("%g %g %g\n", cursor->next->mass, last->next->next->mass, ring.next->mass);
	cursor = table;
	table->next = &table[1];
}

static void list(void)
{
	Item *head = NULL, *p;
	int i;

	for (i = 0; i < 5; i++) {
		p = i % 2 ? xmalloc(sizeof *p) : calloc(1, sizeof *p);
		*p = make(i);
		p->next = head;
		head = p;
	}
	while ((p = head) != NULL) {
		printf("%s %g\n", name_of(p), p->next ? p->next->mass : 0);
		head = p->next;
		free(p);
	}
}

int main(int argc, char **argv)
{
	volatile size_t zero = (size_t)argc - 1, huge = (size_t)-1 / 4;
	Item *p;

	variables();
	arrays(40);
	list();
	sentinels();
	sentinels();
	p = malloc(zero * sizeof *p);
	printf("empty %d\n", p != NULL);
	free(p);
	p = xmalloc(zero * sizeof *p);
	free(p);
	if (getenv("HUGE")) {
		p = calloc(huge, sizeof *p);
		printf("overflow %d %d\n", p != NULL, errno == ENOMEM);
		p = xmalloc(huge / 1000 * sizeof *p);
		p->mass = 1;
		show("huge", p, 1);
	}
	return argv[0] == NULL;
}
