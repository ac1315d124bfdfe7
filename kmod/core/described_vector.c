// SPDX-License-Identifier: GPL-2.0
/*
 * The timed code of described loops. Everything is inlined and chosen by plain branches, since in
 * the kernel a return or an indirect jump may go through a thunk.
 */
#include "described_plan.h"

#define HOT static inline __attribute__((__always_inline__))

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

/* X(j) for each entry of a tile: named variables stay in registers even under KASAN. */
#define TILE(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)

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

/* Returns, having visited @width bytes at @at, if loads of @n bytes can do so. */
#define TOUCH_WITH(n, member)                                   \
	if (width >= (n)) {                                     \
		for (u32 i = 0; i < width; i += (n)) {          \
			bytes##n value = *(bytes##n *)(at + i); \
                                                                \
			sum->member ^= value;                   \
			if (write)                              \
				*(bytes##n *)(at + i) = ~value; \
		}                                               \
		return;                                         \
	}
#define TOUCH_WITH_VECTOR(n) TOUCH_WITH(n, of##n)

/* @width is a constant power of two. */
HOT void touch(struct sum *sum, char *at, u32 width,
	       bool write){ VECTOR_WIDTHS(TOUCH_WITH_VECTOR) TOUCH_WITH(8, of8) TOUCH_WITH(4, of8)
				    TOUCH_WITH(2, of8) TOUCH_WITH(1, of8) }

/* Hides a value from the optimiser, which would otherwise vectorise or clone the loop again. */
#define opaque(variable) asm("" : "+r"(variable))

HOT char *touch_bit(struct sum *sum, char *at, u64 size, u32 width, bool write)
{
	if (!(size & width))
		return at;
	touch(sum, at, width, write);
	return at + width;
}

HOT void touch_bytes(struct sum *sum, char *at, u64 size, bool write)
{
	for (const char *end = at + (size & -64ULL); at != end; at += 64) {
		opaque(at);
		touch(sum, at, 64, write);
	}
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

HOT void visit_entry(struct sum *sum, const struct walk *walk, struct ll_runs runs, u64 i)
{
	for (const struct ll_run *run = runs.first; run != runs.end; run++)
		touch_run(sum, locate(walk, run, i), run->size, run->write);
}

HOT void visit_entries(struct sum *sum, const struct walk *walk, struct ll_runs runs, u64 k,
		       u64 end)
{
	if (runs.first == runs.end)
		return;
	for (; k != end; k++)
		visit_entry(sum, walk, runs, entry_at(walk, k));
}

/* Tiles whose entries lie at equal distances. */
HOT void visit_even_tiles(struct sum *sum, const struct walk *walk, struct ll_runs pieces, u64 k,
			  u64 end, u32 width, bool write)
{
	u64 distance = walk->stride * pieces.first->block_bytes;
	char *const *base = walk->base;

	for (u64 from = k * distance; from != end * distance; from += LL_TILE * distance) {
		const struct ll_run *piece = pieces.first;

		do {
			char *at = base[piece->field] + piece->offset + from;

#define TOUCH_EVEN(j) touch(sum, at + (j)*distance, width, write);
			opaque(at);
			TILE(TOUCH_EVEN)
		} while (++piece != pieces.end);
	}
}

/* Each entry is located once, for all of the batch's pieces. */
HOT void visit_scattered_tiles(struct sum *sum, const struct walk *walk, struct ll_runs pieces,
			       u64 k, u64 end, u32 width, bool write)
{
	const struct ll_tour *tour = walk->tour;
	const struct ll_run *shape = pieces.first;
	char *const *table = (char *const *)walk->base[shape->field];
	/* Behind pointers an entry's place is a whole address, to which no base is added. */
	unsigned long base_mask = tour->pointers ? 0 : ~0UL;

	for (; k != end; k += LL_TILE) {
		const struct ll_run *piece = pieces.first;

#define NUMBER(j) u64 e##j = entry_at(walk, k + (j));
#define BEHIND_POINTER(j) e##j = (unsigned long)table[e##j];
#define IN_LANE(j) e##j = e##j * shape->step + block_of(tour, e##j) * block_gap(tour, shape);
#define IN_BLOCK(j) e##j *= shape->block_bytes;
		TILE(NUMBER)
		if (tour->pointers) {
			TILE(BEHIND_POINTER)
		} else if (tour->lane_reciprocal) {
			TILE(IN_LANE)
		} else {
			TILE(IN_BLOCK)
		}
		do {
			u64 at = ((unsigned long)walk->base[piece->field] & base_mask) +
				 piece->offset;

#define TOUCH_SCATTERED(j) touch(sum, (char *)(at + e##j), width, write);
			opaque(at);
			TILE(TOUCH_SCATTERED)
		} while (++piece != pieces.end);
	}
}

HOT void visit_batch(struct sum *sum, const struct walk *walk, const struct ll_batch *batch, u64 k,
		     u64 end, bool even)
{
	int kind = batch->kind;

#define TRY_KIND(width, write)                                                                 \
	opaque(kind);                                                                          \
	if (kind == ((write) ? -(width) : (width))) {                                          \
		if (even)                                                                      \
			visit_even_tiles(sum, walk, batch->pieces, k, end, width, write);      \
		else                                                                           \
			visit_scattered_tiles(sum, walk, batch->pieces, k, end, width, write); \
		return;                                                                        \
	}
#define TRY_KINDS(write)   \
	TRY_KIND(8, write) \
	TRY_KIND(4, write) \
	TRY_KIND(16, write) TRY_KIND(32, write) TRY_KIND(2, write) TRY_KIND(1, write)
	if (kind > 0) {
		TRY_KINDS(false)
	} else {
		TRY_KINDS(true)
	}
}

HOT u64 visit_rounds(const struct walk *walk, u64 k, u64 last, bool even)
{
	const struct ll_tour *tour = walk->tour;
	u64 tiled = last - (last - k) % LL_TILE;
	struct sum sum = {};

	for (u64 end; k != tiled; k = end) {
		end = k + ll_min(tiled - k, tour->round);
		for (const struct ll_run *run = tour->dense.first; run != tour->dense.end; run++)
			touch_run(&sum, walk->base[run->field] + k * run->size,
				  (end - k) * run->size, run->write);
		visit_entries(&sum, walk, tour->lengthy, k, end);
		for (u32 i = 0; i < tour->nr_batches; i++)
			visit_batch(&sum, walk, &tour->batches[i], k, end, even);
	}
	visit_entries(&sum, walk, tour->all, tiled, last);
	return total(&sum);
}

static __attribute__((__noinline__)) u64 visit_even(const struct ll_span *span,
						    const struct ll_tour *tour, u64 k, u64 last)
{
	const struct walk walk = { tour, span->base, NULL, span->stride };

	return visit_rounds(&walk, k, last, true);
}

static __attribute__((__noinline__)) u64 visit_scattered(const struct ll_span *span,
							 const struct ll_tour *tour, u64 k,
							 u64 last)
{
	const struct walk walk = { tour, span->base, span->index, span->stride };

	return visit_rounds(&walk, k, last, false);
}

static u64 visit(const struct ll_span *span, const struct ll_tour *tour, u64 k, u64 last)
{
	if (k == last)
		return 0;
	if (span->index || tour->pointers || tour->lane_reciprocal)
		return visit_scattered(span, tour, k, last);
	return visit_even(span, tour, k, last);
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
			visit_entry(&sum, &walk, plan->records.all, i);
			if (!(~k & plan->pair))
				delay = next_delay;
		}
		end_pass();
	}
	return sink ^ ll_plan_fold(plan, total(&sum));
}
