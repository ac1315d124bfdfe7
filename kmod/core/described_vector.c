// SPDX-License-Identifier: GPL-2.0
/*
 * The timed code of described loops. Everything is inlined and chosen by plain branches, since in
 * the kernel a return or an indirect jump may go through a thunk.
 */
#include "described_touch.h"

/* For a loop that needs all the registers. */
#define APART static __attribute__((__noinline__))

/* A piece is looked up once for a tile of entries. The pragmas below repeat this number. */
#define TILE_ENTRIES 8
/* Scattered entries are taken this many at a time, so that bookkeeping does not space out misses. */
#define BATCH_ENTRIES 64

/* How entries are numbered, and where the groups are. */
struct walk {
	const struct ll_tour *tour;
	char *const *base;
	const unsigned int *index;
	u64 stride;
};

HOT u64 entry_at(const struct walk *walk, u64 k)
{
	return walk->index ? walk->index[k] : k * walk->stride;
}

HOT u64 block_of(const struct ll_tour *tour, u64 i)
{
	return (u64)((__uint128_t)i * tour->lane_reciprocal >> 64);
}

/* From the end of a run's lanes in one block to their start in the next. */
HOT u64 block_gap(const struct ll_tour *tour, const struct ll_run *run)
{
	return run->block_bytes - (u64)tour->lanes * run->step;
}

HOT char *locate(const struct walk *walk, const struct ll_run *run, u64 i)
{
	const struct ll_tour *tour = walk->tour;
	char *base = walk->base[run->field];

	if (tour->pointers)
		return ((char **)base)[i] + run->offset;
	if (tour->lane_reciprocal)
		return base + run->offset + i * run->step +
		       block_of(tour, i) * block_gap(tour, run);
	return base + run->offset + i * run->block_bytes;
}

HOT void visit_entry(struct sum *sum, const struct walk *walk, u64 i)
{
	for (const struct ll_run *run = walk->tour->all.first; run != walk->tour->all.end; run++)
		touch_run(sum, locate(walk, run, i), run->size, run->write);
}

/* Calls @function with, as its last argument, the constant that equals @kind. */
#define BY_KIND(kind, function, ...)                             \
	((kind) > 0 ? BY_WIDTH(kind, +, function, __VA_ARGS__) : \
		      BY_WIDTH(-(kind), -, function, __VA_ARGS__))
#define BY_WIDTH(width, sign, function, ...)                                   \
	((width) >= 16 ? BY_VECTOR_WIDTH(width, sign, function, __VA_ARGS__) : \
	 (width) >= 8  ? function(__VA_ARGS__, sign 8) :                       \
	 (width) >= 4  ? function(__VA_ARGS__, sign 4) :                       \
	 (width) >= 2  ? function(__VA_ARGS__, sign 2) :                       \
			 function(__VA_ARGS__, sign 1))
#define BY_VECTOR_WIDTH(width, sign, function, ...)       \
	((width) >= 64 ? function(__VA_ARGS__, sign 64) : \
	 (width) >= 32 ? function(__VA_ARGS__, sign 32) : \
			 function(__VA_ARGS__, sign 16))

HOT void touch_piece(struct sum *sum, unsigned long at, int kind)
{
	touch(sum, (char *)at, kind < 0 ? -kind : kind, kind < 0);
}

HOT bool needs_loop(u64 size, int kind)
{
	return !(kind % LL_BULK_BYTES) && size != LL_BULK_BYTES;
}

HOT void touch_even_tile(struct sum *sum, unsigned long at, u64 distance, u64 size, int kind)
{
	if (needs_loop(size, kind)) {
#pragma GCC unroll 8
		for (u32 j = 0; j < TILE_ENTRIES; j++, at += distance)
			touch_bulk(sum, (char *)at, size, kind < 0);
		return;
	}
#pragma GCC unroll 8
	for (u32 j = 0; j < TILE_ENTRIES; j++, at += distance) {
		opaque(at);
		touch_piece(sum, at, kind);
	}
}

/* Visits @piece and those like it, from record or block @i on. Returns the next piece. */
HOT const struct ll_run *visit_even_alike(struct sum *sum, const struct walk *walk,
					  const struct ll_run *piece, u64 i, int kind)
{
	u64 from = i * piece->block_bytes, distance = walk->stride * piece->block_bytes;

	do {
		touch_even_tile(sum, (unsigned long)walk->base[piece->field] + piece->offset + from,
				distance, piece->size, kind);
	} while (piece++->repeats);
	return piece;
}

/* With a single piece, nothing need be looked up between tiles. */
HOT void visit_even_alone(struct sum *sum, const struct walk *walk, u64 k, u64 end, int kind)
{
	const struct ll_run *piece = walk->tour->pieces.first;
	u64 distance = walk->stride * piece->block_bytes, size = piece->size;
	unsigned long origin = (unsigned long)walk->base[piece->field] + piece->offset;

	for (; k != end; k += TILE_ENTRIES)
		touch_even_tile(sum, origin + k * distance, distance, size, kind);
}

/* Entries at equal distances. Tiles are small, so that each stream flows as in compiled code. */
APART u64 visit_even(const struct ll_span *span, const struct ll_tour *tour, u64 k, u64 end)
{
	const struct walk walk = { tour, span->base, NULL, span->stride };
	const struct ll_run *first = tour->pieces.first;
	struct sum sum = {};

	if (first + 1 == tour->pieces.end) {
		BY_KIND(first->kind, visit_even_alone, &sum, &walk, k, end);
		return total(&sum);
	}
	for (; k != end; k += TILE_ENTRIES)
		for (const struct ll_run *piece = first; piece->kind;)
			piece = BY_KIND(piece->kind, visit_even_alike, &sum, &walk, piece,
					k * walk.stride);
	return total(&sum);
}

/* Wide runs pay for their own look-up, and the prefetcher follows them best in address order. */
APART u64 visit_block_by_block(const struct ll_span *span, const struct ll_tour *tour, u64 k,
			       u64 end)
{
	const struct ll_runs runs = tour->all;
	u64 block_bytes = runs.first->block_bytes;
	char *block = span->base[runs.first->field] + k * block_bytes;
	struct sum sum = {};

	for (; k != end; k++, block += block_bytes)
		for (const struct ll_run *run = runs.first; run != runs.end; run++)
			touch_run(&sum, block + run->offset, run->size, run->write);
	return total(&sum);
}

/* How a record's number gives its place. */
enum placing {
	BY_POINTER,
	BY_SHIFT,
	BY_RECIPROCAL
};

HOT void place_by(unsigned long *places, u64 nr, const struct walk *walk,
		  const struct ll_run *piece, u64 k, enum placing placing)
{
	const struct ll_tour tour = *walk->tour;
	const unsigned long *table = (const unsigned long *)walk->base[piece->field];
	u64 step = piece->step, gap = block_gap(&tour, piece);

	for (u64 tile = 0; tile != nr; tile += TILE_ENTRIES) {
#pragma GCC unroll 8
		for (u64 j = 0; j < TILE_ENTRIES; j++) {
			u64 i = entry_at(walk, k + tile + j);

			opaque(i);
			if (placing == BY_POINTER)
				places[tile + j] = table[i];
			else
				places[tile + j] = i * step + gap * (placing == BY_SHIFT ?
									     i >> tour.lane_shift :
									     block_of(&tour, i));
		}
	}
}

/* Sets where each of @nr entries lies, counted from the origin of a piece like @piece. */
HOT void place_batch(unsigned long *places, u64 nr, const struct walk *walk,
		     const struct ll_run *piece, u64 k)
{
	if (walk->tour->pointers)
		place_by(places, nr, walk, piece, k, BY_POINTER);
	else if (walk->tour->lane_shift)
		place_by(places, nr, walk, piece, k, BY_SHIFT);
	else
		place_by(places, nr, walk, piece, k, BY_RECIPROCAL);
}

/* Some entries of a scattered walk. */
struct batch {
	u64 nr;
	/* With one lane and no pointers, multiplying these is as quick as looking up places. */
	const u32 *index;
	const unsigned long *places;
};

HOT unsigned long place_of(const struct batch *batch, u64 j, u64 block_bytes, bool indexed)
{
	return indexed ? batch->index[j] * block_bytes : batch->places[j];
}

HOT void touch_batch(struct sum *sum, const struct batch *batch, const struct ll_run *piece,
		     unsigned long origin, bool indexed, int kind)
{
	u64 size = piece->size, block_bytes = piece->block_bytes;

	if (needs_loop(size, kind)) {
		for (u64 j = 0; j != batch->nr; j++)
			touch_bulk(sum, (char *)(origin + place_of(batch, j, block_bytes, indexed)),
				   size, kind < 0);
		return;
	}
	for (u64 tile = 0; tile != batch->nr; tile += TILE_ENTRIES) {
#pragma GCC unroll 8
		for (u64 j = 0; j < TILE_ENTRIES; j++)
			touch_piece(sum, origin + place_of(batch, tile + j, block_bytes, indexed),
				    kind);
	}
}

HOT void visit_batch(struct sum *sum, const struct walk *walk, const struct batch *batch,
		     const struct ll_run *piece, int kind)
{
	/* Behind pointers a place is a whole address. */
	unsigned long base = walk->tour->pointers ? 0 : (unsigned long)walk->base[piece->field];

	if (batch->index)
		touch_batch(sum, batch, piece, base + piece->offset, true, kind);
	else
		touch_batch(sum, batch, piece, base + piece->offset, false, kind);
}

APART u64 visit_scattered(const struct ll_span *span, const struct ll_tour *tour, u64 k, u64 end)
{
	const struct walk walk = { tour, span->base, span->index, span->stride };
	bool indexed = !tour->pointers && !tour->lane_reciprocal;
	u64 most = indexed && tour->pieces.first + 1 == tour->pieces.end ? U64_MAX : BATCH_ENTRIES;
	unsigned long places[BATCH_ENTRIES];
	struct sum sum = {};

	while (k != end) {
		const struct batch batch = { ll_min(end - k, most),
					     indexed ? span->index + k : NULL, places };

		for (const struct ll_run *piece = tour->pieces.first; piece->kind; piece++) {
			if (!batch.index && piece->relocates)
				place_batch(places, batch.nr, &walk, piece, k);
			BY_KIND(piece->kind, visit_batch, &sum, &walk, &batch, piece);
		}
		k += batch.nr;
	}
	return total(&sum);
}

static u64 visit_tiles(const struct ll_span *span, const struct ll_tour *tour, u64 k, u64 end)
{
	if (span->index || tour->pointers || tour->lane_reciprocal)
		return visit_scattered(span, tour, k, end);
	if (tour->wide)
		return visit_block_by_block(span, tour, k, end);
	return visit_even(span, tour, k, end);
}

APART u64 visit(const struct ll_span *span, const struct ll_tour *tour, u64 k, u64 last)
{
	const struct walk walk = { tour, span->base, span->index, span->stride };
	u64 tiled = last - (last - k) % TILE_ENTRIES;
	u64 bits = k == tiled ? 0 : visit_tiles(span, tour, k, tiled);
	struct sum sum = {};

	for (k = tiled; k != last; k++)
		visit_entry(&sum, &walk, entry_at(&walk, k));
	return bits ^ total(&sum);
}

/* Keeps the compiler from merging passes that only read. */
#define end_pass() asm volatile("" ::: "memory")

u64 LL_VARIANT_SYMBOL(ll_described_any)(const struct ll_span *span, u64 sink)
{
	u64 bits = 0;

	for (u64 pass = 0; pass < span->passes; pass++) {
		bits ^= visit(span, &span->plan->records, span->first, span->last);
		end_pass();
	}
	return sink ^ ll_plan_fold(span->plan, bits);
}

u64 LL_VARIANT_SYMBOL(ll_described_range)(const struct ll_span *span, u64 sink)
{
	const struct ll_plan *plan = span->plan;
	u64 lanes = plan->blocks.lanes, bits = 0;
	u64 first = ll_div_up(span->first, lanes), last = span->last / lanes;

	if (first >= last || plan->gaps)
		return LL_VARIANT_SYMBOL(ll_described_any)(span, sink);
	for (u64 pass = 0; pass < span->passes; pass++) {
		bits ^= visit(span, &plan->records, span->first, first * lanes);
		bits ^= visit(span, &plan->blocks, first, last);
		bits ^= visit(span, &plan->records, last * lanes, span->last);
		end_pass();
	}
	return sink ^ ll_plan_fold(plan, bits);
}

u64 LL_VARIANT_SYMBOL(ll_described_chase)(const struct ll_span *span, u64 sink)
{
	const struct ll_plan *plan = span->plan;
	const struct walk walk = { &plan->records, span->base, span->index, span->stride };
	u64 delay = 0, next_delay = 0;
	struct sum sum = {};

	for (u64 pass = 0; pass < span->passes; pass++) {
		for (u64 k = span->first; k < span->last; k++) {
			u64 i = entry_at(&walk, k) + delay;

			/* Both records of a pair wait for the first of the pair before. */
			if (!(k & plan->pair))
				next_delay = *(u8 *)locate(&walk, &plan->first, i) & span->zero;
			visit_entry(&sum, &walk, i);
			if (!(~k & plan->pair))
				delay = next_delay;
		}
		end_pass();
	}
	return sink ^ ll_plan_fold(plan, total(&sum));
}
