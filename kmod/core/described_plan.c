// SPDX-License-Identifier: GPL-2.0
/*
 * Fixed code must learn from a table what compiled code has as constants, so the table is made as
 * short as it can be. Each accessed field starts as a run of bytes. Runs are rounded out to whole
 * words, which lets small neighbours share an access. For records in sequence, adjacent runs are
 * joined and dense blocks are merged, so that vectors fit. Each run is then cut into pieces whose
 * widths are powers of two, and these are sorted so that the code branches once for each kind of
 * piece.
 */
#include "described_plan.h"

#ifdef __KERNEL__
#include <linux/sort.h>
#define qsort(base, nr, size, compare) sort(base, nr, size, compare, NULL)
#endif

/* A field's first word, its last, and those between. */
#define MAX_PARTS 3
/* One for a run's bulk, and one for each lower bit of its size. */
#define MAX_PIECES 7
/* With several columns, merging more blocks would let one column get far ahead of the others. */
#define MAX_MERGED_BLOCKS 16

static int order_of(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int by_address(const void *left, const void *right)
{
	const struct ll_run *a = left, *b = right;

	return order_of(a->group, b->group) ?: order_of(a->origin, b->origin);
}

static int by_kind(const void *left, const void *right)
{
	const struct ll_run *a = left, *b = right;

	if (a->stage != b->stage)
		return a->stage - b->stage;
	return order_of(a->step, b->step) ?: a->kind - b->kind ?: by_address(a, b);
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

static struct ll_run field_run(const struct ll_store *store, const struct ll_loop *loop, u32 field)
{
	const struct ll_layout *layout = store->layout;
	const struct ll_place *place = &layout->places[field];

	return (struct ll_run){
		.origin = place->offset +
			  (layout->pointers ? 0 : (unsigned long)store->base[field]),
		.flip = loop->access[field] & LL_WRITE ? U64_MAX : 0,
		.size = store->contents.record->fields[field].size,
		.step = ll_layout_step(layout, field),
		.group = place->group,
		.atomic = loop->access[field] & LL_ATOMIC,
	};
}

/* Runs come in the order of their addresses, and only single words can coincide. */
static void append_run(struct ll_runs *runs, struct ll_run run)
{
	if (nr_runs(runs) && !by_address(runs->end - 1, &run))
		runs->end[-1].flip |= run.flip;
	else
		*runs->end++ = run;
}

/* The low @nr bytes of each @word in 64 bits. */
static u64 low_bytes(u64 nr, u64 word)
{
	u64 bits = nr ? U64_MAX >> (64 - 8 * nr) : 0;

	for (; word < sizeof(bits); word *= 2)
		bits |= bits << 8 * word;
	return bits;
}

/*
 * Rounds @run out to words that are aligned in every block. Those cross no line, so the lines that
 * are loaded and the lines that are dirtied stay the same, but small neighbours share one access.
 */
static void append_in_words(struct ll_runs *runs, struct ll_run run)
{
	u64 word = ll_lowest_bit(run.step | sizeof(u64)), at = run.origin, end = at + run.size;

	while (at < end) {
		u64 skipped = at % word, taken = ll_min(word - skipped, end - at);
		struct ll_run part = run;

		part.origin = at - skipped;
		part.size = word;
		if (taken == word)
			part.size = taken = (end - at) / word * word;
		else
			part.flip &= low_bytes(skipped + taken, word) & ~low_bytes(skipped, word);
		append_run(runs, part);
		at += taken;
	}
}

/*
 * This is only for records in sequence. In a random order, fewer loads would let more misses overlap
 * than in the real loop.
 */
static void join_neighbours(struct ll_runs *runs)
{
	struct ll_run *last = runs->first;

	for (const struct ll_run *run = last + 1; run < runs->end; run++) {
		if (run->group == last->group && run->flip == last->flip &&
		    run->origin == last->origin + last->size)
			last->size += run->size;
		else
			*++last = *run;
	}
	runs->end = last + 1;
}

/* Where every run fills its block, several blocks make one that is wide enough for vectors. */
static void widen_dense_blocks(struct ll_traversal *traversal)
{
	u64 sizes = LL_BULK_BYTES, factor;

	for (const struct ll_run *run = traversal->all.first; run < traversal->all.end; run++) {
		if (traversal->pointers || run->size != run->step)
			return;
		sizes |= run->size;
	}
	factor = LL_BULK_BYTES / ll_lowest_bit(sizes);
	if (nr_runs(&traversal->all) > 1)
		factor = ll_min(factor, MAX_MERGED_BLOCKS);
	traversal->lanes *= factor;
	for (struct ll_run *run = traversal->all.first; run < traversal->all.end; run++) {
		run->size *= factor;
		run->step *= factor;
	}
}

static u8 stage_of(const struct ll_traversal *traversal, const struct ll_run *run, u64 width)
{
	if (width > sizeof(u64))
		return 0;
	if (traversal->step)
		return sizeof(u64) / width;
	return run->step == width ? width : 0;
}

static void cut_into_pieces(struct ll_traversal *traversal, struct ll_run run)
{
	u64 left = run.size;

	for (int width = LL_BULK_BYTES; width; width /= 2) {
		run.size = left / width * width;
		run.kind = (short)(run.flip ? -width : width);
		run.stage = stage_of(traversal, &run, width);
		if (run.size)
			*traversal->pieces.end++ = run;
		run.origin += run.size;
		left -= run.size;
	}
}

static bool plan_pieces(struct ll_traversal *traversal)
{
	struct ll_runs *pieces = &traversal->pieces;

	if (!reserve_runs(pieces, nr_runs(&traversal->all) * MAX_PIECES))
		return false;
	traversal->step = traversal->all.first->step;
	for (const struct ll_run *run = traversal->all.first; run < traversal->all.end; run++)
		if (run->step != traversal->step)
			traversal->step = 0;
	for (const struct ll_run *run = traversal->all.first; run < traversal->all.end; run++)
		cut_into_pieces(traversal, *run);
	qsort(pieces->first, nr_runs(pieces), sizeof(*pieces->first), by_kind);
	traversal->simple = pieces->first;
	for (struct ll_run *piece = pieces->first; piece < pieces->end; piece++) {
		piece->repeats = piece[1].kind == piece->kind && piece[1].step == piece->step;
		traversal->simple += !piece->stage;
	}
	return true;
}

static struct ll_traversal empty_traversal(const struct ll_store *store, u32 field,
					   bool whole_blocks)
{
	const struct ll_layout *layout = store->layout;
	struct ll_traversal traversal = {
		.lanes = layout->lanes,
		.lane_shift = __builtin_ctz(layout->lanes),
		.lane_reciprocal = U64_MAX / layout->lanes + 1,
		.block_bytes = layout->groups[0].block_bytes,
	};

	if (layout->pointers) {
		traversal.blocking = LL_BY_POINTER;
		traversal.pointers = (const unsigned long *)store->base[field];
	} else if (layout->lanes > 1 && !whole_blocks) {
		traversal.blocking = ll_lowest_bit(traversal.lanes) == traversal.lanes ?
					     LL_BY_SHIFT :
					     LL_BY_RECIPROCAL;
	}
	return traversal;
}

static bool plan_traversal(struct ll_traversal *traversal, const struct ll_runs *fields,
			   bool whole_blocks, bool exact)
{
	if (!reserve_runs(&traversal->all, nr_runs(fields) * MAX_PARTS))
		return false;
	for (const struct ll_run *field = fields->first; field < fields->end; field++) {
		struct ll_run run = *field;

		if (whole_blocks && traversal->lanes > 1) {
			run.size *= traversal->lanes;
			run.step = traversal->block_bytes;
		}
		/* Rounding one lane out to a word would touch its neighbours, which are other records. */
		if (!exact && (whole_blocks || traversal->lanes == 1))
			append_in_words(&traversal->all, run);
		else
			*traversal->all.end++ = run;
	}
	if (whole_blocks) {
		join_neighbours(&traversal->all);
		widen_dense_blocks(traversal);
	}
	return plan_pieces(traversal);
}

u32 ll_described_unit(const struct ll_record *record, const struct ll_loop *loop)
{
	u32 multiples = sizeof(u64);

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];

		if (loop->access[f])
			multiples |= field->size | field->align | field->offset;
	}
	return ll_lowest_bit(multiples);
}

static bool plan_fields(struct ll_plan *plan, const struct ll_store *store,
			const struct ll_loop *loop)
{
	const struct ll_record *record = store->contents.record;

	if (!reserve_runs(&plan->fields, record->nr_fields))
		return false;
	for (u32 f = 0; f < record->nr_fields; f++) {
		struct ll_run run = field_run(store, loop, f);

		if (!loop->access[f])
			continue;
		*plan->fields.end++ = run;
		plan->gaps |= store->layout->lanes > 1 && run.step != run.size;
	}
	qsort(plan->fields.first, nr_runs(&plan->fields), sizeof(struct ll_run), by_address);
	plan->unit = ll_described_unit(record, loop);
	return true;
}

struct ll_plan *ll_plan_new(const struct ll_store *store, const struct ll_loop *loop, bool exact)
{
	struct ll_plan *plan = ll_calloc(1, sizeof(*plan));

	if (!plan)
		return NULL;
	plan->records = empty_traversal(store, loop->first_field, false);
	plan->blocks = empty_traversal(store, loop->first_field, true);
	plan->first = field_run(store, loop, loop->first_field);
	plan->pair = loop->pair;
	if (plan_fields(plan, store, loop) &&
	    plan_traversal(&plan->records, &plan->fields, false, exact) &&
	    plan_traversal(&plan->blocks, &plan->fields, true, exact))
		return plan;
	ll_plan_delete(plan);
	return NULL;
}

static void free_traversal(struct ll_traversal *traversal)
{
	ll_free(traversal->all.first);
	ll_free(traversal->pieces.first);
}

void ll_plan_delete(struct ll_plan *plan)
{
	if (!plan)
		return;
	free_traversal(&plan->records);
	free_traversal(&plan->blocks);
	ll_free(plan->fields.first);
	ll_free(plan);
}
