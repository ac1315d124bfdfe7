/* SPDX-License-Identifier: GPL-2.0 */
/* A described loop's accesses in one layout, arranged for the code that makes them. */
#ifndef LL_DESCRIBED_PLAN_H
#define LL_DESCRIBED_PLAN_H

#include "described.h"

/* A shorter run is cut into pieces, each of which takes one load. */
#define LL_LONG_RUN_BYTES 64
/* A piece is looked up once for this many entries. */
#define LL_TILE 8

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
};

struct ll_runs {
	struct ll_run *first, *end;
};

/* Pieces that differ only in their base and offset. */
struct ll_batch {
	struct ll_runs pieces;
	/* The first piece's size if it is read, and minus its size if it is written. */
	int kind;
};

/* How to visit entries that are all records, or all whole blocks. */
struct ll_tour {
	/* 2^64 / lanes, rounded up, or 0 if an entry is a block. Exact below 2^48 records. */
	u64 lane_reciprocal;
	u32 lanes;
	bool pointers;
	/* How many entries one of the parts below visits before the next one has its turn. */
	u64 round;

	/* Every run, for one entry at a time. */
	struct ll_runs all;
	/* The same bytes in three parts. A dense run goes on into the next entry. */
	struct ll_runs dense, lengthy, pieces;
	struct ll_batch *batches;
	u32 nr_batches;
};

struct ll_plan {
	struct ll_tour records;
	/* For whole blocks in sequence, where lanes make a run of each field. */
	struct ll_tour blocks;
	/* What a chase waits for. */
	struct ll_run first;
	bool pair;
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
