// SPDX-License-Identifier: GPL-2.0
/*
 * The timed code of described loops. It takes the entries of an order in tiles of four, works out
 * where each one's block is, and then goes through the plan's pieces, touching each piece in all
 * four entries. The addresses are those of ll_slot_offset(), but by a shift or a reciprocal, since
 * a division would cost more than the visit. Everything is inlined and chosen by plain branches,
 * since in the kernel a return or an indirect jump may go through a thunk.
 */
#include "described_touch.h"

/* For a loop that needs all the registers. */
#define APART static __attribute__((__noinline__))

/*
 * A piece is looked up once for a tile of entries, whose places stay in registers. In a larger tile
 * the misses would all come with the first piece, and no longer overlap with the other pieces' hits.
 */
#define TILE_ENTRIES 4
#define for_each_in_tile(j) _Pragma("GCC unroll 4") for (u32 j = 0; j < TILE_ENTRIES; j++)

/* How entries are numbered and found. */
struct walk {
	struct ll_traversal traversal;
	const unsigned int *index;
	u64 stride;
	bool indexed;
	/* The runs differ in their steps. */
	bool uneven;
};

/* An entry has a run at origin + block + steps * step. */
struct position {
	unsigned long block, steps;
};

HOT struct walk walk_of(const struct ll_span *span, const struct ll_traversal *traversal)
{
	return (struct walk){ *traversal, span->index, span->stride, span->index,
			      !traversal->step };
}

HOT u64 entry_at(const struct walk *walk, u64 k)
{
	return walk->indexed ? walk->index[k] : k * walk->stride;
}

HOT struct position position_of(const struct walk *walk, u64 i)
{
	const struct ll_traversal *traversal = &walk->traversal;
	u64 block;

	if (traversal->blocking == LL_UNBLOCKED)
		return (struct position){ 0, i };
	if (traversal->blocking == LL_BY_POINTER)
		return (struct position){ traversal->pointers[i], 0 };
	if (traversal->blocking == LL_BY_SHIFT)
		return (struct position){ (i >> traversal->lane_shift) * traversal->block_bytes,
					  i & (traversal->lanes - 1) };
	block = (u64)((__uint128_t)i * traversal->lane_reciprocal >> 64);
	return (struct position){ block * traversal->block_bytes, i - block * traversal->lanes };
}

HOT char *locate(struct position position, const struct ll_run *run)
{
	return (char *)(run->origin + position.block + position.steps * run->step);
}

HOT void visit_entry(struct sum *sum, const struct walk *walk, u64 i)
{
	const struct position position = position_of(walk, i);

	for (const struct ll_run *run = walk->traversal.all.first; run != walk->traversal.all.end;
	     run++)
		touch_run(sum, locate(position, run), run->size, run->flip);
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

/* A step that all runs share is taken here, once. */
HOT void start_tile(struct position *tile, const struct walk *walk, u64 k)
{
	for_each_in_tile(j) {
		tile[j] = position_of(walk, entry_at(walk, k + j));
		if (!walk->uneven) {
			tile[j] = (struct position){ tile[j].block +
						     tile[j].steps * walk->traversal.step };
			opaque(tile[j].block);
		}
	}
}

HOT void touch_tile(struct sum *sum, const struct position *tile, const struct ll_run *piece,
		    u64 step, int kind)
{
	const struct ll_run run = { piece->origin, piece->flip, piece->size, step };

	if (!(kind % LL_BULK_BYTES) && run.size != LL_BULK_BYTES) {
		for_each_in_tile(j)
			touch_bulk(sum, locate(tile[j], &run), run.size, kind < 0, run.flip);
		return;
	}
	for_each_in_tile(j)
		touch(sum, locate(tile[j], &run), kind < 0 ? -kind : kind, kind < 0, run.flip);
}

/* Visits @piece and those like it. Returns the next piece. */
HOT const struct ll_run *visit_alike(struct sum *sum, const struct position *tile,
				     const struct ll_run *piece, int kind)
{
	u64 step = piece->step;

	do
		touch_tile(sum, tile, piece, step, kind);
	while (piece++->repeats);
	return piece;
}

/*
 * Straight-line code, since a jump for each kind would cost more than these pieces do. With one step
 * most are whole words, so those come first. Columns go from narrow to wide, so that in blocks their
 * steps can be added in place, which leaves enough registers.
 */
HOT void visit_simple(struct sum *sum, const struct walk *walk, struct position *tile)
{
	bool in_place = walk->traversal.blocking != LL_UNBLOCKED;
	const struct ll_run *piece = walk->traversal.simple;

#pragma GCC unroll 4
	for (int stage = 1; stage <= 8; stage *= 2) {
		int width = walk->uneven ? stage : 8 / stage;

		if (!piece->kind)
			break;
		if (in_place) {
			for_each_in_tile(j) {
				tile[j].block += tile[j].steps * (width - width / 2);
				opaque(tile[j].block);
			}
		}
		for (; piece->kind == -width; piece++)
			touch_tile(sum, tile, piece, in_place ? 0 : width, -width);
		for (; piece->kind == width; piece++)
			touch_tile(sum, tile, piece, in_place ? 0 : width, width);
	}
}

/* With a single piece, nothing need be looked up between tiles. */
HOT void visit_alone(struct sum *sum, const struct walk *walk, u64 k, u64 end, int kind)
{
	const struct ll_run piece = *walk->traversal.pieces.first;
	struct position tile[TILE_ENTRIES];

	for (; k != end; k += TILE_ENTRIES) {
		start_tile(tile, walk, k);
		touch_tile(sum, tile, &piece, piece.step, kind);
	}
}

HOT u64 visit_tiles_by(const struct walk *walk, u64 k, u64 end)
{
	const struct ll_run *first = walk->traversal.pieces.first;
	struct position tile[TILE_ENTRIES];
	struct sum sum = {};

	if (walk->traversal.blocking == LL_UNBLOCKED && !walk->uneven && !first[1].kind) {
		BY_KIND(first->kind, visit_alone, &sum, walk, k, end);
		return total(&sum);
	}
	for (; k != end; k += TILE_ENTRIES) {
		start_tile(tile, walk, k);
		for (const struct ll_run *piece = first;
		     __builtin_expect(piece != walk->traversal.simple, 0);)
			piece = BY_KIND(piece->kind, visit_alike, &sum, tile, piece);
		visit_simple(&sum, walk, tile);
	}
	return total(&sum);
}

/* Defines visit_NAME(), in which the compiler knows how entries are numbered and found. */
#define DEFINE_VISIT(name, is_indexed, its_blocking, is_uneven)         \
	APART u64 visit_##name(const struct walk *walk, u64 k, u64 end) \
	{                                                               \
		struct walk known = *walk;                              \
		known.indexed = is_indexed;                             \
		known.traversal.blocking = its_blocking;                \
		known.uneven = is_uneven;                               \
		return visit_tiles_by(&known, k, end);                  \
	}

DEFINE_VISIT(structs, false, LL_UNBLOCKED, false)
DEFINE_VISIT(columns, false, LL_UNBLOCKED, true)
DEFINE_VISIT(indexed_structs, true, LL_UNBLOCKED, false)
DEFINE_VISIT(indexed_columns, true, LL_UNBLOCKED, true)
DEFINE_VISIT(indexed_even_lanes, true, LL_BY_SHIFT, false)
DEFINE_VISIT(indexed_lanes, true, LL_BY_SHIFT, true)
DEFINE_VISIT(even_lanes, walk->indexed, LL_BY_RECIPROCAL, false)
DEFINE_VISIT(lanes, walk->indexed, LL_BY_RECIPROCAL, true)
DEFINE_VISIT(pointers, walk->indexed, LL_BY_POINTER, false)

static u64 visit_tiles(const struct walk *walk, u64 k, u64 end)
{
	if (walk->traversal.blocking == LL_BY_POINTER)
		return visit_pointers(walk, k, end);
	if (walk->traversal.blocking == LL_UNBLOCKED && walk->indexed)
		return walk->uneven ? visit_indexed_columns(walk, k, end) :
				      visit_indexed_structs(walk, k, end);
	if (walk->traversal.blocking == LL_UNBLOCKED)
		return walk->uneven ? visit_columns(walk, k, end) : visit_structs(walk, k, end);
	if (walk->traversal.blocking == LL_BY_SHIFT && walk->indexed)
		return walk->uneven ? visit_indexed_lanes(walk, k, end) :
				      visit_indexed_even_lanes(walk, k, end);
	return walk->uneven ? visit_lanes(walk, k, end) : visit_even_lanes(walk, k, end);
}

APART u64 visit(const struct ll_span *span, const struct ll_traversal *traversal, u64 k, u64 last)
{
	const struct walk walk = walk_of(span, traversal);
	u64 tiled = last - (last - k) % TILE_ENTRIES;
	u64 bits = k == tiled ? 0 : visit_tiles(&walk, k, tiled);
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

/* Records that fill no block. Those of one block lie side by side in each field. */
APART u64 visit_rest(const struct ll_span *span, u64 k, u64 last)
{
	const struct ll_plan *plan = span->plan;
	const struct walk walk = walk_of(span, &plan->records);
	struct sum sum = {};

	if (walk.traversal.lanes == 1)
		return visit(span, &plan->records, k, last);
	for (u64 nr; k < last; k += nr) {
		const struct position position = position_of(&walk, k);

		nr = ll_min(last - k, walk.traversal.lanes - position.steps);
		for (const struct ll_run *run = plan->fields.first; run != plan->fields.end; run++)
			touch_run(&sum, locate(position, run), nr * run->size, run->flip);
	}
	return total(&sum);
}

u64 LL_VARIANT_SYMBOL(ll_described_range)(const struct ll_span *span, u64 sink)
{
	const struct ll_plan *plan = span->plan;
	u64 lanes = plan->blocks.lanes, bits = 0;
	u64 first = ll_div_up(span->first, lanes), last = span->last / lanes;
	u64 head = ll_min(first * lanes, span->last), tail = ll_max(last * lanes, head);

	if (plan->gaps)
		return LL_VARIANT_SYMBOL(ll_described_any)(span, sink);
	for (u64 pass = 0; pass < span->passes; pass++) {
		bits ^= visit_rest(span, span->first, head);
		if (first < last)
			bits ^= visit(span, &plan->blocks, first, last);
		bits ^= visit_rest(span, tail, span->last);
		end_pass();
	}
	return sink ^ ll_plan_fold(plan, bits);
}

/* An atomic update cannot be joined with its neighbours, so this takes the fields as they are. */
HOT void visit_fields(struct sum *sum, const struct ll_runs *fields, struct position position)
{
	for (const struct ll_run *run = fields->first; run != fields->end; run++) {
		if (run->atomic)
			touch_atomically(locate(position, run), run->size);
		else
			touch_run(sum, locate(position, run), run->size, run->flip);
	}
}

HOT u64 visit_singly(const struct ll_span *span, u64 sink, bool chase, bool atomic)
{
	const struct ll_plan *plan = span->plan;
	const struct walk walk = walk_of(span, &plan->records);
	u64 delay = 0, next_delay = 0;
	struct sum sum = {};

	for (u64 pass = 0; pass < span->passes; pass++) {
		for (u64 k = span->first; k < span->last; k++) {
			u64 i = entry_at(&walk, k) + delay;

			/* Both records of a pair wait for the first of the pair before. */
			if (chase && !(k & plan->pair))
				next_delay = *(u8 *)locate(position_of(&walk, i), &plan->first) &
					     span->zero;
			if (atomic)
				visit_fields(&sum, &plan->fields, position_of(&walk, i));
			else
				visit_entry(&sum, &walk, i);
			if (!(~k & plan->pair))
				delay = next_delay;
		}
		end_pass();
	}
	return sink ^ ll_plan_fold(plan, total(&sum));
}

u64 LL_VARIANT_SYMBOL(ll_described_chase)(const struct ll_span *span, u64 sink)
{
	return visit_singly(span, sink, true, false);
}

u64 LL_VARIANT_SYMBOL(ll_described_atomic)(const struct ll_span *span, u64 sink)
{
	return visit_singly(span, sink, false, true);
}

u64 LL_VARIANT_SYMBOL(ll_described_atomic_chase)(const struct ll_span *span, u64 sink)
{
	return visit_singly(span, sink, true, true);
}
