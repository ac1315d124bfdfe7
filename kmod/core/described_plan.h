/* SPDX-License-Identifier: GPL-2.0 */
/* A described loop's accesses in one store, arranged for the code that makes them. */
#ifndef LL_DESCRIBED_PLAN_H
#define LL_DESCRIBED_PLAN_H

#include "described.h"

/* A piece is a power of two below this, or a multiple of it. */
#define LL_BULK_BYTES 64

/* Adjacent bytes of a record, all treated alike. */
struct ll_run {
	/* Its address in entry 0 or, behind pointers, its offset in the object. */
	unsigned long origin;
	/* The bits that a visit inverts in each word. With none, it stores nothing. */
	u64 flip;
	u64 size;
	/* From one lane to the next or, with one lane, from one block to the next. */
	u64 step;
	u32 group;
	/* Of a whole field: a visit adds 1 to it, in place of the above. */
	bool atomic;

	/* Of a piece: its width up to LL_BULK_BYTES, negated if it is written. 0 ends the pieces. */
	short kind;
	/* The next piece has the same kind and the same step. */
	bool repeats;
	/*
	 * Sorts the pieces as the code expects them. It is 0 for those that need a branch on their
	 * kind. Simple pieces follow, with 1, 2, 4 or 8: one stage for each width.
	 */
	u8 stage;
};

struct ll_runs {
	struct ll_run *first, *end;
};

/* How an entry's number gives its block. */
enum ll_blocking {
	/* Each entry has a block to itself, so that is part of the step. */
	LL_UNBLOCKED,
	LL_BY_POINTER,
	LL_BY_SHIFT,
	LL_BY_RECIPROCAL
};

/* How to visit entries that are all records, or all whole blocks. */
struct ll_traversal {
	enum ll_blocking blocking;
	/* The records in a block. */
	u32 lanes;
	u32 lane_shift;
	/* 2^64 / lanes, rounded up. Exact below 2^48 records. */
	u64 lane_reciprocal;
	u64 block_bytes;
	const unsigned long *pointers;
	/* The step, if all runs have the same; else 0. */
	u64 step;

	/* Every run, for one entry at a time. */
	struct ll_runs all;
	/* The same bytes, for a tile at a time. */
	struct ll_runs pieces;
	/* The first simple piece: a word or less, at an address that takes no multiplication. */
	const struct ll_run *simple;
};

struct ll_plan {
	struct ll_traversal records;
	/* For records in sequence: the lanes of a block, or a stretch of a column, are one run. */
	struct ll_traversal blocks;
	/* Each accessed field as it is, for the reference and for a part of a block. */
	struct ll_runs fields;
	/* What a chase waits for. */
	struct ll_run first;
	bool pair;
	/* Alignment leaves gaps between some field's lanes, so `blocks` does not apply. */
	bool gaps;
	/* The largest of 1, 2, 4 and 8 that divides each accessed field's size and place. */
	u32 unit;
};

/*
 * @bits is the XOR of loads that each began at a whole number of units. Folded down to one unit, it
 * no longer depends on how wide they were or on which fields were neighbours.
 */
static inline u64 ll_plan_fold(const struct ll_plan *plan, u64 bits)
{
	for (u32 half = 32; half >= 8 * plan->unit; half /= 2)
		bits = (bits ^ (bits >> half)) & ((1ULL << half) - 1);
	return bits;
}

#define LL_DECLARE_DESCRIBED(variant)                                        \
	ll_loop_fn ll_described_range_##variant, ll_described_any_##variant, \
		ll_described_chase_##variant, ll_described_atomic_##variant, \
		ll_described_atomic_chase_##variant;
LL_NATIVE_VARIANTS(LL_DECLARE_DESCRIBED)

#endif
