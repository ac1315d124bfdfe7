// SPDX-License-Identifier: GPL-2.0
/* Plans for described loops, and the plain loop that the fast ones are checked against. */
#include "described_plan.h"

#ifdef __KERNEL__
#include <linux/sort.h>
#define qsort(base, nr, size, compare) sort(base, nr, size, compare, NULL)
#endif

/* One for a run's bulk, and one for each lower bit of its size. */
#define MAX_PIECES 7
/* Longer stretches of several columns would let one run far ahead of the others. */
#define MAX_STRETCH 16

static int order_of(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int by_address(const void *left, const void *right)
{
	const struct ll_run *a = left, *b = right;

	return order_of(a->group, b->group) ?: order_of(a->offset, b->offset);
}

static int by_spacing(const struct ll_run *a, const struct ll_run *b)
{
	return order_of(a->block_bytes, b->block_bytes) ?: order_of(a->step, b->step);
}

static int by_kind(const void *left, const void *right)
{
	const struct ll_run *a = left, *b = right;

	return by_spacing(a, b) ?: b->kind - a->kind ?: by_address(a, b);
}

static size_t nr_runs(const struct ll_runs *runs)
{
	return runs->end - runs->first;
}

/* With a zeroed one after the last. */
static bool reserve_runs(struct ll_runs *runs, size_t nr)
{
	runs->first = ll_calloc(nr + 1, sizeof(*runs->first));
	runs->end = runs->first;
	return runs->first;
}

static struct ll_run field_run(const struct ll_record *record, const struct ll_layout *layout,
			       u32 field, bool whole_block)
{
	const struct ll_place *place = &layout->places[field];

	return (struct ll_run){
		.offset = place->offset,
		.size = record->fields[field].size,
		.block_bytes = layout->groups[place->group].block_bytes,
		.step = layout->lanes > 1 && !whole_block ? place->step : 0,
		.group = place->group,
		.field = field,
	};
}

static bool continues(const struct ll_run *run, const struct ll_run *next)
{
	return run->group == next->group && run->offset + run->size == next->offset &&
	       run->write == next->write && !run->step && !next->step;
}

static void merge_runs(struct ll_runs *runs)
{
	const struct ll_run *end = runs->end;

	qsort(runs->first, nr_runs(runs), sizeof(*end), by_address);
	runs->end = runs->first;
	for (const struct ll_run *run = runs->first; run < end; run++) {
		if (nr_runs(runs) && continues(runs->end - 1, run))
			runs->end[-1].size += run->size;
		else
			*runs->end++ = *run;
	}
}

static void cut_into_pieces(struct ll_runs *pieces, struct ll_run run)
{
	u64 left = run.size;

	for (int width = LL_BULK_BYTES; width; width /= 2) {
		run.size = left / width * width;
		run.kind = (short)(run.write ? -width : width);
		if (run.size)
			*pieces->end++ = run;
		run.offset += run.size;
		left -= run.size;
	}
}

static void link_pieces(struct ll_runs *pieces)
{
	qsort(pieces->first, nr_runs(pieces), sizeof(*pieces->first), by_kind);
	for (struct ll_run *piece = pieces->first; piece < pieces->end; piece++) {
		piece->relocates = piece == pieces->first || by_spacing(piece - 1, piece);
		piece->repeats = piece[1].kind == piece->kind && !by_spacing(piece, piece + 1);
	}
}

/* Where every run fills its block, several blocks make one that is wide enough for vectors. */
static void widen_dense_blocks(struct ll_tour *tour)
{
	u64 sizes = LL_BULK_BYTES, factor;

	for (const struct ll_run *run = tour->all.first; run < tour->all.end; run++) {
		if (tour->pointers || run->size != run->block_bytes)
			return;
		sizes |= run->size;
	}
	factor = LL_BULK_BYTES / (sizes & -sizes);
	if (nr_runs(&tour->all) > 1)
		factor = ll_min(ll_div_up(factor, 2), MAX_STRETCH);
	tour->lanes *= factor;
	for (struct ll_run *run = tour->all.first; run < tour->all.end; run++) {
		run->size *= factor;
		run->block_bytes *= factor;
	}
}

static bool is_wide(const struct ll_tour *tour)
{
	u64 bytes = 0;

	for (const struct ll_run *run = tour->all.first; run < tour->all.end; run++) {
		if (run->group != tour->all.first->group)
			return false;
		bytes += run->size;
	}
	return nr_runs(&tour->pieces) > 1 && bytes >= nr_runs(&tour->all) * LL_BULK_BYTES;
}

static bool arrange_tour(struct ll_tour *tour, bool in_sequence)
{
	merge_runs(&tour->all);
	if (in_sequence)
		widen_dense_blocks(tour);
	if (!reserve_runs(&tour->pieces, nr_runs(&tour->all) * MAX_PIECES))
		return false;
	for (const struct ll_run *run = tour->all.first; run < tour->all.end; run++)
		cut_into_pieces(&tour->pieces, *run);
	link_pieces(&tour->pieces);
	tour->wide = in_sequence && is_wide(tour);
	return true;
}

static bool plan_tour(struct ll_tour *tour, const struct ll_record *record,
		      const struct ll_layout *layout, const struct ll_loop *loop, bool whole_blocks)
{
	tour->lanes = layout->lanes;
	tour->pointers = layout->pointers != LL_DIRECT;
	if (layout->lanes > 1 && !whole_blocks)
		tour->lane_reciprocal = U64_MAX / layout->lanes + 1;
	if (!(layout->lanes & (layout->lanes - 1)))
		tour->lane_shift = __builtin_ctz(layout->lanes);
	if (!reserve_runs(&tour->all, record->nr_fields))
		return false;
	for (u32 field = 0; field < record->nr_fields; field++) {
		struct ll_run run = field_run(record, layout, field, whole_blocks);

		if (whole_blocks)
			run.size *= layout->lanes;
		run.write = loop->access[field] & LL_WRITE;
		if (loop->access[field])
			*tour->all.end++ = run;
	}
	return arrange_tour(tour, whole_blocks);
}

static void free_tour(struct ll_tour *tour)
{
	ll_free(tour->all.first);
	ll_free(tour->pieces.first);
}

struct ll_plan *ll_plan_new(const struct ll_record *record, const struct ll_layout *layout,
			    const struct ll_loop *loop)
{
	struct ll_plan *plan = ll_calloc(1, sizeof(*plan));
	u32 sizes = sizeof(u64);

	if (!plan)
		return NULL;
	if (!plan_tour(&plan->records, record, layout, loop, false) ||
	    !plan_tour(&plan->blocks, record, layout, loop, true)) {
		ll_plan_delete(plan);
		return NULL;
	}
	for (u32 field = 0; field < record->nr_fields; field++) {
		u32 size = record->fields[field].size;

		if (!loop->access[field])
			continue;
		sizes |= size;
		plan->gaps |= layout->lanes > 1 && layout->places[field].step != size;
	}
	plan->unit = sizes & -sizes;
	plan->first = field_run(record, layout, loop->first_field, false);
	plan->pair = loop->pair;
	return plan;
}

void ll_plan_delete(struct ll_plan *plan)
{
	if (!plan)
		return;
	free_tour(&plan->records);
	free_tour(&plan->blocks);
	ll_free(plan);
}

#define CODE_ROW(variant)                                       \
	[LL_VARIANT_##variant] = {                              \
		[LL_WALK_RANGE] = ll_described_range_##variant, \
		[LL_WALK_STRIDE] = ll_described_any_##variant,  \
		[LL_WALK_INDEX] = ll_described_any_##variant,   \
		[LL_WALK_CHASE] = ll_described_chase_##variant, \
	},

ll_loop_fn *ll_described_code(enum ll_variant variant, enum ll_walk walk)
{
	static ll_loop_fn *const code[LL_NR_VARIANTS][LL_NR_WALKS] = { LL_NATIVE_VARIANTS(
		CODE_ROW) };

	return code[variant][walk];
}

static u64 visit_plainly(char *at, u64 size, bool write)
{
	u64 bits = 0, word, i;

	for (i = 0; i + sizeof(word) <= size; i += sizeof(word)) {
		memcpy(&word, at + i, sizeof(word));
		bits ^= word;
		word = ~word;
		if (write)
			memcpy(at + i, &word, sizeof(word));
	}
	for (; i < size; i++) {
		bits ^= (u64)(u8)at[i] << (i % sizeof(word) * 8);
		if (write)
			at[i] = (char)~at[i];
	}
	return bits;
}

u64 ll_described_reference(const struct ll_span *span, u64 sink)
{
	const struct ll_runs *runs = &span->plan->records.all;
	u64 bits = 0;

	for (u64 pass = 0; pass < span->passes; pass++) {
		for (u64 k = span->first; k < span->last; k++) {
			u64 i = span->index ? span->index[k] : k * span->stride;

			for (const struct ll_run *run = runs->first; run < runs->end; run++)
				bits ^= visit_plainly(span->base[run->field] +
							      i * run->block_bytes + run->offset,
						      run->size, run->write);
		}
	}
	return sink ^ ll_plan_fold(span->plan, bits);
}
