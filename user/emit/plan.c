// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/*
 * Decides how records are copied. Fields that are neighbours on both sides make a run, which one
 * memcpy() takes. A run of 1, 2, 4 or 8 bytes that the layout holds back to back is a column. Where
 * 16 bytes of the record hold several columns, they make a window, which is transposed in vector
 * registers: one store for each narrow field of each record would be slower than memory is.
 */
#include "emit/writer.h"
#include "study/zones.h"

/* A shorter tile would leave the work between tiles showing. */
#define MIN_TILE_BYTES (2 << 10)
/* A staged tile should stay in L2. */
#define MAX_TILE_BYTES (256 << 10)
/* Two batches are staged on the stack. */
#define MAX_BATCH_BYTES (32 << 10)
/* So many records fill a vector of any column. Very large ones go in short batches if they can. */
#define BATCH VECTOR_BYTES
#define SHORT_BATCH 4

static bool continues(const struct run *run, const struct ll_record *record,
		      const struct ll_layout *layout, u32 f)
{
	const struct ll_place *first = &layout->places[run->first_field];
	const struct ll_place *place = &layout->places[f];

	if (layout->lanes > 1 || place->group != first->group)
		return false;
	return record->fields[f].offset == run->offset + run->size &&
	       place->offset == first->offset + run->size;
}

static void find_runs(struct plan *plan, const struct ll_record *record,
		      const struct ll_layout *layout)
{
	struct run *last = NULL;

	if (plan->verbatim) {
		list_add_new(pool_scratch(), plan->runs, 0, record->nr_fields - 1,
			     record->fields[0].offset, record->size - record->fields[0].offset);
		return;
	}
	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];

		if (last && continues(last, record, layout, f)) {
			last->last_field = f;
			last->size += field->size;
			continue;
		}
		last = list_add_new(pool_scratch(), plan->runs, f, f, field->offset, field->size,
				    layout->places[f].group);
	}
}

/* Whether the layout holds @run of one record right after that of another. */
static bool is_dense(const struct run *run, const struct ll_layout *layout)
{
	const struct ll_place *place = &layout->places[run->first_field];

	return run->size ==
	       (layout->lanes > 1 ? place->step : layout->groups[place->group].block_bytes);
}

static bool is_column(const struct run *run, const struct ll_layout *layout)
{
	return run->size < VECTOR_BYTES && run->size == ll_lowest_bit(run->size) &&
	       is_dense(run, layout) &&
	       (layout->lanes == 1 || layout->lanes * run->size % VECTOR_BYTES == 0);
}

/* Adds the window that starts at run @first, and returns where it ends; or 0 if there is none. */
static u32 add_window(struct plan *plan, u32 first, const struct ll_layout *layout)
{
	struct window window = { plan->runs.at[first]->offset, VECTOR_BYTES };
	u32 nr = 0, r;

	for (r = first; r < plan->runs.nr; r++) {
		struct run *run = plan->runs.at[r];
		u32 at = run->offset - window.offset;

		if (at + run->size > VECTOR_BYTES)
			break;
		/* A window is taken apart by halving it, so a column must not straddle two halves. */
		if (!is_column(run, layout) || at % run->size)
			continue;
		window.at[at] = run;
		window.unit = ll_min(window.unit, run->size);
		nr++;
	}
	/* Two columns among other runs do not repay a step of their own. */
	if (nr < 2 || (nr == 2 && r - first > nr))
		return 0;
	list_add(pool_scratch(), plan->windows,
		 pool_keep(pool_scratch(), g_memdup2(&window, sizeof(window))));
	plan->batch = ll_max(plan->batch, VECTOR_BYTES / window.unit);
	return window.offset + VECTOR_BYTES;
}

static void find_windows(struct plan *plan, const struct ll_record *record,
			 const struct ll_layout *layout)
{
	u32 end = 0;

	for_each(run, plan->runs) {
		if (run->offset >= end && is_column(run, layout))
			end = add_window(plan, run_at - plan->runs.at, layout) ?: end;
		if (run->offset < end &&
		    plan->windows.at[plan->windows.nr - 1]->at[run->offset + VECTOR_BYTES - end] ==
			    run)
			continue;
		run->packed_bytes = run->size;
		run->unpacked_bytes = run->size;
	}
	if (end > record->size)
		plan->reach = ll_div_up(end - record->size, record->size);
}

/* A run of 3, 7 or 12 bytes takes two stores, where one of 4, 8 or 16 would do. */
static void widen_runs(struct plan *plan, const struct ll_record *record,
		       const struct ll_layout *layout)
{
	/* Windows are unpacked first, so the excess must stop short of their next column. */
	u32 limit = record->size;

	for (u32 r = plan->runs.nr; r--;) {
		struct run *run = plan->runs.at[r];
		u32 wider = 1U << g_bit_storage(run->size);

		if (!run->unpacked_bytes)
			limit = run->offset;
		if (run->size > VECTOR_BYTES || run->size == ll_lowest_bit(run->size))
			continue;
		if (layout->lanes == 1 && is_dense(run, layout))
			run->packed_bytes = wider;
		if (run->offset + wider <= limit)
			run->unpacked_bytes = wider;
		plan->reach = ll_max(plan->reach, 1);
	}
}

static bool fills_lines(const struct ll_layout *layout, u64 blocks)
{
	for (u32 g = 0; g < layout->nr_groups; g++)
		if (blocks * layout->groups[g].block_bytes % LL_LINE_BYTES)
			return false;
	return true;
}

/* A tile is whole batches, whole blocks, and whole lines of every group. */
static void choose_tile(struct plan *plan, const struct ll_record *record,
			const struct ll_layout *layout)
{
	u64 blocks = 1;

	while (blocks * layout->lanes % plan->batch || !fills_lines(layout, blocks) ||
	       blocks * plan->block_bytes < MIN_TILE_BYTES)
		blocks *= 2;
	plan->streams = !plan->verbatim && blocks * plan->block_bytes <= MAX_TILE_BYTES &&
			(u64)plan->batch * record->size <= MAX_BATCH_BYTES;
	plan->tile = plan->streams ? blocks * layout->lanes : plan->batch;
}

bool *header_projected_groups(const struct ll_record *record, const struct ll_layout *layout)
{
	bool *hot = pool_array(pool_scratch(), bool, layout->nr_groups), any = false;

	for (u32 f = 0; f < record->nr_fields; f++) {
		hot[layout->places[f].group] |= record->fields[f].hot;
		any |= record->fields[f].hot;
	}
	for (u32 g = 0; g < layout->nr_groups; g++)
		hot[g] |= !any;
	return hot;
}

void plan_init(struct plan *plan, const struct ll_record *record, const struct ll_layout *layout)
{
	*plan = (struct plan){
		.verbatim = layout->nr_groups == 1 && zones_is_as_declared(record, layout),
		.batch = record->size > MAX_BATCH_BYTES / BATCH ? SHORT_BATCH : BATCH,
		.hot = header_projected_groups(record, layout),
	};
	for (u32 g = 0; g < layout->nr_groups; g++) {
		plan->block_bytes += layout->groups[g].block_bytes;
		plan->hot_bytes += plan->hot[g] ? layout->groups[g].block_bytes : 0;
	}
	find_runs(plan, record, layout);
	find_windows(plan, record, layout);
	widen_runs(plan, record, layout);
	choose_tile(plan, record, layout);
}
