// SPDX-License-Identifier: GPL-2.0
/*
 * Passes written by hand, for cachegrind to simulate beside the model. It shares only the random
 * order with the model: link it with kmod/core/order.c.
 *
 * Usage: model_pass COUNT [indices] CASE...
 * Each case runs once as warm_CASE and then as CASE, so that the latter is a repeated pass. The
 * indexed case needs "indices" ahead of it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/order.h"

#define PAGE_BYTES 4096
#define STAGGER_BYTES 448
#define MAX_COLUMNS 32

struct particle8 {
	float x, y, z, vx, vy, vz, mass, charge;
};

struct order {
	unsigned char gift;
	unsigned long id;
	unsigned int status;
	char address[72];
	double total;
	unsigned short region;
};

static size_t column_bytes;
static char *memory;
static volatile float sink;

#define AT(type, i) (((volatile type *)memory)[i])
#define COLUMN(c, stagger, i) (((volatile float *)(memory + (c) * (column_bytes + (stagger))))[i])

static inline float move_columns(size_t i, size_t stagger)
{
	return COLUMN(0, stagger, i) + COLUMN(1, stagger, i) + COLUMN(2, stagger, i) +
	       COLUMN(3, stagger, i) + COLUMN(4, stagger, i) + COLUMN(5, stagger, i);
}

/* Computed on the way, since the model leaves out the lines of an index list. */
static struct ll_permutation random_order;
static unsigned int *indices;

/* X(name, the record at entry k, what a visit to record i reads) */
#define CASES(X)                                                                 \
	X(aos_scan, k, AT(struct particle8, i).x)                                \
	X(aos_random, ll_permute(&shuffle, k), AT(struct particle8, i).x)        \
	X(aos_indexed, indices[k], AT(struct particle8, i).x)                    \
	X(aosoa_random, ll_permute(&shuffle, k), AT(float, i / 8 * 64 + i % 8))  \
	X(soa_scan, k, move_columns(i, STAGGER_BYTES))                           \
	X(soa_random, ll_permute(&shuffle, k), move_columns(i, STAGGER_BYTES))   \
	X(unstaggered_scan, k, move_columns(i, 0))                               \
	X(order_scan, k, AT(struct order, i).status + AT(struct order, i).total) \
	X(order_random, ll_permute(&shuffle, k),                                 \
	  AT(struct order, i).status + AT(struct order, i).total)

#define PASS(name, record, visit)                                                           \
	static __attribute__((noipa)) void name(size_t nr)                                  \
	{                                                                                   \
		const struct ll_permutation shuffle __attribute__((unused)) = random_order; \
		float sum = 0;                                                              \
		for (size_t k = 0; k < nr; k++) {                                           \
			size_t i = record;                                                  \
			sum += visit;                                                       \
		}                                                                           \
		sink = sum;                                                                 \
	}
#define PASSES(name, record, visit) PASS(warm_##name, record, visit) PASS(name, record, visit)
#define ROW(name, record, visit) { #name, warm_##name, name },

CASES(PASSES)

static const struct {
	const char *name;
	void (*warm)(size_t nr);
	void (*repeat)(size_t nr);
} cases[] = { CASES(ROW) };

int main(int argc, char **argv)
{
	size_t count = strtoul(argv[1], NULL, 0);

	/* Never written, so it takes no memory, however large. */
	column_bytes = (count * sizeof(float) / PAGE_BYTES + 2) * PAGE_BYTES;
	memory = mmap(NULL, column_bytes * MAX_COLUMNS, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		      0);
	if (memory == MAP_FAILED)
		return 1;
	ll_permutation_init(&random_order, count, 1);
	for (int arg = 2; arg < argc; arg++) {
		if (!strcmp(argv[arg], "indices")) {
			indices = malloc(count * sizeof(*indices));
			for (size_t k = 0; k < count; k++)
				indices[k] = ll_permute(&random_order, k);
		}
		for (size_t c = 0; c < ARRAY_SIZE(cases); c++) {
			if (strcmp(argv[arg], cases[c].name))
				continue;
			cases[c].warm(count);
			cases[c].repeat(count);
		}
	}
	return 0;
}
