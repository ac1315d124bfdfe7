// SPDX-License-Identifier: GPL-2.0
/* Each loop but the last is refused at the line whose comment names it, in those words. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct node {
	float x, y, z;
	int key;
	struct node *next;
};

struct node pool[4];
float *kept;
void send(struct node *n);

size_t size(struct node *n)
{
	return sizeof(struct node) + n->key; /* size: sizeof(struct node) depends on the layout */
}

size_t size_of_value(struct node *n)
{
	return sizeof(*n) + n->key; /* size_of_value: depends on the layout */
}

size_t offset(struct node *n)
{
	return offsetof(struct node, y) + n->key; /* offset: depends on the layout */
}

float by_value(struct node *n)
{
	struct node copy = *n; /* by_value: whole record */

	return copy.x;
}

void assign(struct node *a, struct node *b)
{
	*a = *b; /* assign: whole record */
}

void clear(struct node *n)
{
	memset(n, 0, 8); /* clear: record's bytes */
}

float cast(struct node *n)
{
	return ((float *)n)[1]; /* cast: record's address */
}

int address(struct node *n)
{
	return (uintptr_t)n % 7 + n->key; /* address: record's address */
}

int order(struct node *a, struct node *b)
{
	return a < b ? a->key : b->key; /* order: record's address */
}

float neighbour(struct node *n)
{
	return n[1].x; /* neighbour: another record */
}

float step(struct node *n)
{
	return (n + 1)->x; /* step: arithmetic */
}

float follow(struct node *n)
{
	return n->next->x; /* follow: outside the visit */
}

float global(struct node *n)
{
	return pool[n->key].x; /* global: another record */
}

void external(struct node *n)
{
	send(n); /* external: cannot be rewritten */
}

float across(struct node *n)
{
	return (&n->x)[n->key]; /* across: leads out of the field */
}

static float second(const float *v)
{
	const float *w = v;

	return w[1];
}

float across_in_helper(struct node *n)
{
	return second(&n->x); /* across_in_helper: leads out of the field */
}

void wipe(struct node *n)
{
	memset(&n->x, 0, 3 * sizeof(float)); /* wipe: leads out of the field */
}

double widen(struct node *n)
{
	return *(double *)&n->x; /* widen: leads out of the field */
}

void keep(struct node *n)
{
	kept = &n->x; /* keep: has its address kept */
}

static int depth(struct node *n, int k) /* recurse: recursive */
{
	return k ? depth(n, k - 1) + 1 : n->key;
}

int recurse(struct node *n)
{
	return depth(n, 3);
}

int indirect(struct node *n)
{
	__auto_type f = depth; /* indirect: function pointer */

	return f == NULL ? 0 : n->key;
}

void output(struct node *n, float *out) /* output: float *out is indexed */
{
	out[n->key] = n->x;
}

int text(struct node *n, const char *name) /* text: no value to pass for const char *name */
{
	return strcmp(name, "a") + n->key;
}

float third(struct node *a, struct node *b, struct node *c) /* third: no loop's parameters */
{
	return a->x + b->x + c->x;
}

int nothing(struct node *n) /* nothing: no field */
{
	return n != NULL;
}

void idle(struct node *n) /* idle: would remove it */
{
	float sum = n->x;

	sum += n->y;
}

void smooth(struct node *nodes, size_t n)
{
	for (size_t i = 0; i < n; i++)
		nodes[i].x += nodes[(i + 1) % n].x; /* smooth: other than the one */
}

void evens(struct node *nodes, size_t n)
{
	for (size_t i = 0; i < n; i += 2) /* evens: i += 2 does not just step */
		nodes[i].x = 0;
}

void skip(struct node *nodes, size_t n)
{
	for (size_t i = 0; i < n; i++)
		if (nodes[i].key)
			i++; /* skip: changes the loop's course */
}

void twice(struct node *nodes, size_t n)
{
	for (size_t i = 0; i < n; i++)
		nodes[i].x = 0;
	for (size_t i = 0; i < n; i++)
		nodes[i].y = 0; /* twice: other than the one */
}

int find(struct node *nodes, size_t n)
{
	for (size_t i = 0; i < n; i++)
		if (nodes[i].key == 3)
			return 1; /* find: ends the pass early */
	return 0;
}

float rise(struct node *nodes, size_t n)
{
	struct node *last = NULL;
	float sum = 0;

	for (size_t i = 0; i < n; i++) {
		sum += last ? last->x : 0; /* rise: beyond that record's visit */
		last = &nodes[i];
	}
	return sum;
}

float sound(const struct node *n)
{
	return n->x;
}
