// SPDX-License-Identifier: GPL-2.0
/* Plans for described loops, and the plain loop that the fast ones are checked against. */
#include "described_plan.h"

#ifdef __KERNEL__
#include <linux/sort.h>
#define qsort(base, nr, size, compare) sort(base, nr, size, compare, NULL)
#endif

/* A short run has a piece for each bit of its size. */
#define MAX_PIECES 6
/* A round touches about this much of each stream, so that none runs far ahead of the others. */
#define ROUND_BYTES 512
#define SCATTERED_ROUND 32

static int order_of(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int by_address(const void *left, const void *right)
{
	const struct ll_run *a = left, *b = right;

	return order_of(a->group, b->group) ?: order_of(a->offset, b->offset);
}

static int by_shape(const struct ll_run *a, const struct ll_run *b)
{
	return order_of(a->block_bytes, b->block_bytes) ?:
		       order_of(a->step, b->step)	?:
		       order_of(a->write, b->write)	?:
							  order_of(b->size, a->size);
}

static int by_batch(const void *left, const void *right)
{
	return by_shape(left, right) ?: by_address(left, right);
}

static size_t nr_runs(const struct ll_runs *runs)
{
	return runs->end - runs->first;
}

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
	u64 size = run.size;

	for (run.size = LL_LONG_RUN_BYTES / 2; run.size; run.size /= 2) {
		if (size & run.size) {
			*pieces->end++ = run;
			run.offset += run.size;
		}
	}
}

static bool batch_pieces(struct ll_tour *tour)
{
	struct ll_runs *pieces = &tour->pieces;

	tour->batches = ll_calloc(nr_runs(pieces) + 1, sizeof(*tour->batches));
	if (!tour->batches)
		return false;
	qsort(pieces->first, nr_runs(pieces), sizeof(*pieces->first), by_batch);
	for (struct ll_run *piece = pieces->first; piece < pieces->end; piece++) {
		if (piece == pieces->first || by_shape(piece - 1, piece))
			tour->batches[tour->nr_batches++] = (struct ll_batch){
				.pieces.first = piece,
				.kind = piece->write ? -(int)piece->size : (int)piece->size,
			};
		tour->batches[tour->nr_batches - 1].pieces.end = piece + 1;
	}
	return true;
}

static u64 round_entries(const struct ll_tour *tour, bool in_sequence)
{
	u64 widest = 1;

	if (nr_runs(&tour->dense) + !!nr_runs(&tour->lengthy) + tour->nr_batches <= 1)
		return U64_MAX;
	if (!in_sequence)
		return SCATTERED_ROUND;
	for (const struct ll_run *run = tour->all.first; run < tour->all.end; run++)
		widest = ll_max(widest, run->block_bytes);
	return ll_round_up(ll_div_up(ROUND_BYTES, widest), LL_TILE);
}

/* Divides the tour's runs into its three parts. */
static bool arrange_tour(struct ll_tour *tour, bool in_sequence)
{
	size_t nr;

	merge_runs(&tour->all);
	nr = nr_runs(&tour->all);
	if (!reserve_runs(&tour->dense, nr) || !reserve_runs(&tour->lengthy, nr) ||
	    !reserve_runs(&tour->pieces, nr * MAX_PIECES))
		return false;
	for (const struct ll_run *run = tour->all.first; run < tour->all.end; run++) {
		if (in_sequence && !tour->pointers && run->size == run->block_bytes)
			*tour->dense.end++ = *run;
		else if (run->size >= LL_LONG_RUN_BYTES)
			*tour->lengthy.end++ = *run;
		else
			cut_into_pieces(&tour->pieces, *run);
	}
	if (!batch_pieces(tour))
		return false;
	tour->round = round_entries(tour, in_sequence);
	return true;
}

static bool plan_tour(struct ll_tour *tour, const struct ll_record *record,
		      const struct ll_layout *layout, const struct ll_loop *loop, bool whole_blocks)
{
	tour->lanes = layout->lanes;
	tour->pointers = layout->pointers != LL_DIRECT;
	if (layout->lanes > 1 && !whole_blocks)
		tour->lane_reciprocal = U64_MAX / layout->lanes + 1;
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
	ll_free(tour->dense.first);
	ll_free(tour->lengthy.first);
	ll_free(tour->pieces.first);
	ll_free(tour->batches);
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
	for (u32 field = 0; field < record->nr_fields; field++)
		if (loop->access[field])
			sizes |= record->fields[field].size;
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
