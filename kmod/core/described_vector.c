// SPDX-License-Identifier: GPL-2.0
/*
 * The timed code of described loops. Everything is inlined and chosen by plain branches, since in
 * the kernel a return or an indirect jump may go through a thunk.
 */
#include "described_plan.h"

#define HOT static inline __attribute__((__always_inline__))
/* For a loop that needs all the registers. */
#define APART static __attribute__((__noinline__))

/* Fields may be packed, and are of any type. */
#define LOOSE __attribute__((__may_alias__, __aligned__(1)))
typedef u8 LOOSE bytes1;
typedef u16 LOOSE bytes2;
typedef u32 LOOSE bytes4;
typedef u64 LOOSE bytes8;
/* gcc forgets an alignment that comes before the vector's size. */
#define VECTOR(n)                                                  \
	typedef u64 vector##n __attribute__((__vector_size__(n))); \
	typedef vector##n LOOSE bytes##n;                          \
	_Static_assert(__alignof__(bytes##n) == 1, "a field may be at any address");

/* X(bytes) for each width of vector that this variant has. */
#if LL_VECTOR_BYTES == 64
#define VECTOR_WIDTHS(X) X(64) X(32) X(16)
#elif LL_VECTOR_BYTES == 32
#define VECTOR_WIDTHS(X) X(32) X(16)
#elif LL_VECTOR_BYTES == 16
#define VECTOR_WIDTHS(X) X(16)
#else
#define VECTOR_WIDTHS(X)
#endif
VECTOR_WIDTHS(VECTOR)

/* A piece is looked up once for a tile of entries. X(j) for each of them. */
#define TILE_ENTRIES 8
#define TILE(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
/* Scattered entries are taken this many at a time, so that bookkeeping does not space out misses. */
#define BATCH_ENTRIES 64

/* The XOR of all that was loaded, with a register for each width. */
struct sum {
#define SUM_MEMBER(n) vector##n of##n;
	VECTOR_WIDTHS(SUM_MEMBER)
	u64 of8;
};

HOT u64 total(const struct sum *sum)
{
	u64 bits = sum->of8;

#define ADD_LANES(n)                                         \
	for (u32 lane = 0; lane < (n) / sizeof(u64); lane++) \
		bits ^= sum->of##n[lane];
	VECTOR_WIDTHS(ADD_LANES)
	return bits;
}

/* Hides a value from the optimiser, which would otherwise reorder, vectorise or clone, and spill. */
#define opaque(variable) asm("" : "+r"(variable))
#ifdef __x86_64__
#define opaque_vector(variable) asm("" : "+v"(variable))
#else
#define opaque_vector(variable) asm("" : "+w"(variable))
#endif

/* Returns, having visited @width bytes at @at, if loads of @n bytes can do so. */
#define TOUCH_WITH(n, member, hide)                             \
	if (width >= (n)) {                                     \
		for (u32 i = 0; i < width; i += (n)) {          \
			bytes##n value = *(bytes##n *)(at + i); \
                                                                \
			sum->member ^= value;                   \
			hide(sum->member);                      \
			if (write)                              \
				*(bytes##n *)(at + i) = ~value; \
		}                                               \
		return;                                         \
	}
#define TOUCH_WITH_VECTOR(n) TOUCH_WITH(n, of##n, opaque_vector)
#define TOUCH_WITH_INTEGER(n) TOUCH_WITH(n, of8, opaque)

/* @width is a constant power of two. */
HOT void touch(struct sum *sum, char *at, u32 width,
	       bool write){ VECTOR_WIDTHS(TOUCH_WITH_VECTOR) TOUCH_WITH_INTEGER(8)
				    TOUCH_WITH_INTEGER(4) TOUCH_WITH_INTEGER(2)
					    TOUCH_WITH_INTEGER(1) }

HOT char *touch_bit(struct sum *sum, char *at, u64 size, u32 width, bool write)
{
	if (!(size & width))
		return at;
	touch(sum, at, width, write);
	return at + width;
}

/* @size is a multiple of LL_BULK_BYTES, and not 0. */
HOT char *touch_bulk(struct sum *sum, char *at, u64 size, bool write)
{
	const char *end = at + size;

	do {
		opaque(at);
		touch(sum, at, LL_BULK_BYTES, write);
		at += LL_BULK_BYTES;
	} while (at != end);
	return at;
}

HOT void touch_bytes(struct sum *sum, char *at, u64 size, bool write)
{
	if (size >= LL_BULK_BYTES)
		at = touch_bulk(sum, at, size - size % LL_BULK_BYTES, write);
	if (size & 48) {
		at = touch_bit(sum, at, size, 32, write);
		at = touch_bit(sum, at, size, 16, write);
	}
	if (size & 15) {
		at = touch_bit(sum, at, size, 8, write);
		at = touch_bit(sum, at, size, 4, write);
		at = touch_bit(sum, at, size, 2, write);
		touch_bit(sum, at, size, 1, write);
	}
}

HOT void touch_run(struct sum *sum, char *at, u64 size, bool write)
{
	if (write)
		touch_bytes(sum, at, size, true);
	else
		touch_bytes(sum, at, size, false);
}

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

/* Runs ACTION(constant) for the constant that equals @kind, after a few comparisons. */
#define BY_WIDTH(ACTION, width, sign)      \
	if ((width) >= 16) {               \
		if ((width) == 16)         \
			ACTION((sign)*16); \
		else if ((width) == 32)    \
			ACTION((sign)*32); \
		else                       \
			ACTION((sign)*64); \
	} else if ((width) == 8) {         \
		ACTION((sign)*8);          \
	} else if ((width)&4) {            \
		ACTION((sign)*4);          \
	} else if ((width)&2) {            \
		ACTION((sign)*2);          \
	} else {                           \
		ACTION(sign);              \
	}
#define BY_KIND(ACTION, kind)                 \
	if ((kind) > 0) {                     \
		BY_WIDTH(ACTION, kind, 1)     \
	} else {                              \
		BY_WIDTH(ACTION, -(kind), -1) \
	}

HOT void touch_piece(struct sum *sum, unsigned long at, u64 size, int kind, bool looped)
{
	if (looped)
		touch_bulk(sum, (char *)at, size, kind < 0);
	else
		touch(sum, (char *)at, kind < 0 ? -kind : kind, kind < 0);
}

HOT bool needs_loop(u64 size, int kind)
{
	return !(kind % LL_BULK_BYTES) && size != LL_BULK_BYTES;
}

HOT void touch_even_tile(struct sum *sum, unsigned long at, u64 distance, u64 size, int kind)
{
#define TOUCH_NEXT(looped)                        \
	opaque(at);                               \
	touch_piece(sum, at, size, kind, looped); \
	at += distance;
#define TOUCH_NEXT_BULK(j) TOUCH_NEXT(true)
#define TOUCH_NEXT_PIECE(j) TOUCH_NEXT(false)
	if (needs_loop(size, kind)) {
		TILE(TOUCH_NEXT_BULK)
	} else {
		TILE(TOUCH_NEXT_PIECE)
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

#define VISIT_ALONE(kind) visit_even_alone(&sum, &walk, k, end, kind)
#define VISIT_EVEN_ALIKE(kind) piece = visit_even_alike(&sum, &walk, piece, k * walk.stride, kind)
	if (first + 1 == tour->pieces.end) {
		BY_KIND(VISIT_ALONE, first->kind)
		return total(&sum);
	}
	for (; k != end; k += TILE_ENTRIES) {
		for (const struct ll_run *piece = first; piece->kind;) {
			BY_KIND(VISIT_EVEN_ALIKE, piece->kind)
		}
	}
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

/* Sets where each of @nr entries lies, counted from the origin of a piece like @piece. */
HOT void place_batch(unsigned long *places, u64 nr, const struct walk *walk,
		     const struct ll_run *piece, u64 k)
{
	const struct ll_tour *tour = walk->tour;
	u64 step = piece->step, gap = block_gap(tour, piece), i;
	char *const *table = (char *const *)walk->base[piece->field];
	u32 shift = tour->lane_shift;

#define PLACE_ALL(record, place)                                               \
	for (u64 tile = 0; tile != nr; tile += TILE_ENTRIES) {                 \
		_Pragma("GCC unroll 8") for (u64 j = 0; j < TILE_ENTRIES; j++) \
		{                                                              \
			i = record;                                            \
			opaque(i);                                             \
			places[tile + j] = (unsigned long)(place);             \
		}                                                              \
	}
#define PLACE(place)                                        \
	if (walk->index)                                    \
		PLACE_ALL(walk->index[k + tile + j], place) \
	else                                                \
		PLACE_ALL((k + tile + j) * walk->stride, place)
	if (tour->pointers)
		PLACE(table[i])
	else if (shift)
		PLACE(i * step + (i >> shift) * gap)
	else
		PLACE(i * step + block_of(tour, i) * gap)
}

/* Touches the piece at the origin plus each number in @list, times @scale. */
#define TOUCH_LISTED(list, scale)                                                                 \
	do {                                                                                      \
		if (needs_loop(size, kind))                                                       \
			for (; j != nr; j++)                                                      \
				touch_piece(sum, origin + (list)[j] * (scale), size, kind, true); \
		for (; j != nr; j += TILE_ENTRIES) {                                              \
			_Pragma("GCC unroll 8") for (u64 t = 0; t < TILE_ENTRIES; t++)            \
				touch_piece(sum, origin + (list)[j + t] * (scale), size, kind,    \
					    false);                                               \
		}                                                                                 \
	} while (0)

/* Visits @piece and those like it at @places, or else straight from @index. Returns the next piece. */
HOT const struct ll_run *visit_scattered_alike(struct sum *sum, const struct walk *walk,
					       const struct ll_run *piece,
					       const unsigned long *places, const u32 *index,
					       u64 nr, int kind)
{
	do {
		/* Behind pointers a place is a whole address. */
		unsigned long origin =
			piece->offset +
			(walk->tour->pointers ? 0 : (unsigned long)walk->base[piece->field]);
		u64 size = piece->size, block_bytes = piece->block_bytes, j = 0;

		if (index)
			TOUCH_LISTED(index, block_bytes);
		else
			TOUCH_LISTED(places, 1);
	} while (piece++->repeats);
	return piece;
}

APART u64 visit_scattered(const struct ll_span *span, const struct ll_tour *tour, u64 k, u64 end)
{
	const struct walk walk = { tour, span->base, span->index, span->stride };
	bool direct = span->index && !tour->pointers && !tour->lane_reciprocal;
	u64 batch = direct && tour->pieces.first + 1 == tour->pieces.end ? U64_MAX : BATCH_ENTRIES;
	unsigned long places[BATCH_ENTRIES];
	struct sum sum = {};

#define VISIT_SCATTERED_ALIKE(kind) \
	piece = visit_scattered_alike(&sum, &walk, piece, places, index, nr, kind)
	for (u64 nr; k != end; k += nr) {
		const u32 *index = direct ? span->index + k : NULL;

		nr = ll_min(end - k, batch);
		for (const struct ll_run *piece = tour->pieces.first; piece->kind;) {
			if (!index && piece->relocates)
				place_batch(places, nr, &walk, piece, k);
			BY_KIND(VISIT_SCATTERED_ALIKE, piece->kind)
		}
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

	if (first >= last)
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
