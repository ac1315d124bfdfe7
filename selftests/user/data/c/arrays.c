// SPDX-License-Identifier: GPL-2.0
/* Whole-array loops, the file's own variables, and an init that is anything but pure. */
#include <stdio.h>
#include <stdlib.h>

struct cell {
	double value;
	int *weight;
	int id, bucket;
	float heat;
	struct cell *previous;
};

struct range {
	double low, high;
};

static float cooling[4];
static int *volatile weights[1000];
static int histogram[4], picked[1000], nr_picked;

void layoutlab_init(struct cell *c, size_t i)
{
	static int next_id;

	for (int k = 0; k < 4 && !i; k++)
		cooling[k] = 0.5F + (float)k / 10;
	c->value = rand() % 1000 / 7.0;
	c->weight = weights[i] = malloc(sizeof(*c->weight));
	*c->weight = rand() % 5;
	c->id = next_id++;
	c->bucket = rand() % 4;
	c->heat = 100;
	c->previous = i ? c - 1 : NULL;
	puts("filled");
}

struct range spread(const struct cell cells[], int n, double scale)
{
	struct range range = { 1e9, -1e9 };
	const struct cell *c;
	double sum = 0;
	int i;

	if (!cells || n <= 0)
		return range;
#pragma GCC unroll 2
	for (i = 0; i < n; ++i) {
		c = &cells[i];
		if (!c->previous)
			continue;
		sum += c->value * *c->weight + i;
		switch (c->bucket) {
		case 0:
			range.low = c->value < range.low ? c->value : range.low;
			break;
		default:
			range.high = (cells + i)->value;
		}
	}
	range.high += sum * scale / i;
	return range;
}

void cool(struct cell *cells, size_t n)
{
	for (struct cell *c = cells, *end = cells + n; c != end; c++)
		c->heat *= cooling[c->bucket];
}

static unsigned int noise(void)
{
	static unsigned int state = 1;

	state = state * 1103515245 + 12345;
	return state >> 16;
}

void pick(struct cell *c)
{
	histogram[c->bucket]++;
	if (c->bucket)
		picked[nr_picked++] = c->id;
	c->heat += (float)(noise() % 3 + rand() % 3);
	if (!c->id)
		printf("first\n");
}
