/* SPDX-License-Identifier: GPL-2.0 */
/* A described loop's accesses in one layout, arranged for the code that makes them. */
#ifndef LL_DESCRIBED_PLAN_H
#define LL_DESCRIBED_PLAN_H

#include "described.h"

/* A piece is a power of two below this, or a multiple of it. */
#define LL_BULK_BYTES 64

/* Adjacent bytes of a record, all read or all written. */
struct ll_run {
	u64 offset;
	u64 size;
	u64 block_bytes;
	/* From one lane to the next; 0 with one lane. */
	u32 step;
	u32 group;
	/* Any field in the group, to find its base. */
	u32 field;
	bool write;

	/* Of a piece: its width up to LL_BULK_BYTES, negated if it is written. 0 ends the pieces. */
	short kind;
	/* Its entries lie otherwise than those of the piece before. */
	bool relocates;
	/* The next piece differs only in its base, its offset and, for bulk, its size. */
	bool repeats;
};

struct ll_runs {
	struct ll_run *first, *end;
};

/* How to visit entries that are all records, or all whole blocks. */
struct ll_tour {
	/* 2^64 / lanes, rounded up, or 0 if an entry is a block. Exact below 2^48 records. */
	u64 lane_reciprocal;
	/* Does the same division faster, if the lanes are a power of two; else 0. */
	u32 lane_shift;
	/* The records in a block. */
	u32 lanes;
	bool pointers;
	/* Whole blocks of one group, with several runs that are long on average. */
	bool wide;

	/* Every run, for one entry at a time. */
	struct ll_runs all;
	/* The same bytes, for a tile at a time. */
	struct ll_runs pieces;
};

struct ll_plan {
	struct ll_tour records;
	/* For records in sequence: the lanes of a block, or a stretch of a column, are one run. */
	struct ll_tour blocks;
	/* What a chase waits for. */
	struct ll_run first;
	bool pair;
	/* Alignment leaves gaps between some field's lanes, so `blocks` does not apply. */
	bool gaps;
	/* The largest of 1, 2, 4 and 8 that divides the size of each accessed field. */
	u32 unit;
};

/*
 * @bits is the XOR of loads that each began a whole number of units into a field. Folded down to
 * one unit, it no longer depends on how wide they were or on which fields were neighbours.
 */
static inline u64 ll_plan_fold(const struct ll_plan *plan, u64 bits)
{
	for (u32 half = 32; half >= 8 * plan->unit; half /= 2)
		bits = (bits ^ (bits >> half)) & ((1ULL << half) - 1);
	return bits;
}

#define LL_DECLARE_DESCRIBED(variant)                                        \
	ll_loop_fn ll_described_range_##variant, ll_described_any_##variant, \
		ll_described_chase_##variant;
LL_NATIVE_VARIANTS(LL_DECLARE_DESCRIBED)

#endif
