/* SPDX-License-Identifier: GPL-2.0 */
/* Which records a pass visits, and in what sequence. */
#ifndef LL_ORDER_H
#define LL_ORDER_H

#include "base.h"

enum ll_order_kind {
	LL_SEQUENTIAL,
	LL_STRIDE,
	LL_RANDOM,
	LL_CHASE,
	LL_FILE
};

/* The outer loop that an order needs. */
enum ll_walk {
	LL_WALK_RANGE,
	LL_WALK_STRIDE,
	LL_WALK_INDEX,
	LL_WALK_CHASE,
	LL_NR_WALKS
};

struct ll_order {
	enum ll_order_kind kind;
	/* 1 unless the kind is LL_STRIDE. */
	u64 stride;
	/* The entries of an LL_FILE order, which whoever parsed it supplies and owns. */
	const u32 *logged;
	u64 nr_logged;
};

/* A seeded bijection on [0, count) that needs no table. */
struct ll_permutation {
	u64 count;
	u64 mask;
	u32 shift;
	u64 keys[3];
};

void ll_permutation_init(struct ll_permutation *permutation, u64 count, u64 seed);

static inline u64 ll_permute(const struct ll_permutation *permutation, u64 x)
{
	/* Each round is a bijection on the next power of two; walk its cycle back into range. */
	do {
		for (u32 round = 0; round < ARRAY_SIZE(permutation->keys); round++) {
			x = (x + permutation->keys[round]) * 0x9e3779b97f4a7c15ULL;
			x &= permutation->mask;
			x ^= x >> permutation->shift;
		}
	} while (x >= permutation->count);
	return x;
}

/* Takes "sequential", "stride:K", "random", "chase", and "file" with or without ":PATH". */
int ll_order_parse(struct ll_order *order, const char *text, struct ll_error *error);
/* The name without its argument. */
const char *ll_order_name(const struct ll_order *order);
enum ll_walk ll_order_walk(const struct ll_order *order);

/* The records that one pass visits. A loop over pairs leaves out an odd last entry. */
u64 ll_order_entries(const struct ll_order *order, u64 count, bool pair);
/* Refuses a count that is out of range, too small for the order, or leaves nothing to visit. */
int ll_order_check(const struct ll_order *order, u64 count, bool pair, struct ll_error *error);

/* The record at entry @k. @shuffle comes from ll_permutation_init(count, seed). */
static inline u64 ll_order_at(const struct ll_order *order, const struct ll_permutation *shuffle,
			      u64 k)
{
	if (order->kind == LL_FILE)
		return order->logged[k];
	if (order->kind == LL_RANDOM || order->kind == LL_CHASE)
		return ll_permute(shuffle, k);
	return k * order->stride;
}

/* Reads the @len decimal digits at @text; false unless they are a number from 1 to @max. */
bool ll_parse_count(const char *text, size_t len, u64 max, u64 *value);

#endif
