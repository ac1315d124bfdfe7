// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Decides how records are copied: which fields go together, and which go as vectors. */
#include "emit/writer.h"

#define VECTOR_BYTES 16
/* Fewer records at a time would leave the loop's own work showing. */
#define MIN_STEP 4
#define MAX_STEP VECTOR_BYTES
/* With more, each run needs a line's worth of stores at a time, and inlining only slows things. */
#define WIDE_RUNS 20
/* This gives each group a long run of writes. */
#define TILE_BYTES (32 << 10)
/* Prefetching more than this would push out of L1 what is about to be used. */
#define FETCH_BYTES (4 << 10)
/* As many streams as the hardware follows at once. */
#define MAX_ABREAST 16
#define BATCH_BYTES (1 << 10)
/* Many groups need larger tiles, which should at least stay in L2. */
#define MIN_RUN_BYTES 512
#define MAX_TILE_BYTES (128 << 10)
/* Where even the smallest tile is larger than this, nothing is streamed. */
#define HUGE_TILE_BYTES (256 << 10)
/* Two steps of records are staged on the stack. */
#define MAX_STEP_BYTES (32 << 10)

static bool is_verbatim(const struct ll_record *record, const struct ll_layout *layout)
{
	if (layout->lanes > 1 || layout->nr_groups > 1 ||
	    layout->groups[0].block_bytes != record->size)
		return false;
	for (u32 f = 0; f < record->nr_fields; f++)
		if (layout->places[f].offset != record->fields[f].offset)
			return false;
	return true;
}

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

static void find_runs(struct copy_plan *plan, const struct ll_record *record,
		      const struct ll_layout *layout)
{
	struct run *last = NULL;

	if (plan->verbatim) {
		struct run all = { 0, record->nr_fields - 1, record->fields[0].offset,
				   record->size - record->fields[0].offset, .hot = true };

		g_array_append_val(plan->runs, all);
		return;
	}
	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];
		struct run run = { f, f, field->offset, field->size,
				   .hot = plan->hot[layout->places[f].group] };

		if (last && continues(last, record, layout, f)) {
			last->last_field = f;
			last->size += field->size;
			continue;
		}
		g_array_append_val(plan->runs, run);
		last = run_at(plan, plan->runs->len - 1);
	}
}

/* Whether the layout holds @run of one record right after that of another. */
static bool is_dense(const struct run *run, const struct ll_layout *layout)
{
	const struct ll_place *place = &layout->places[run->first_field];

	return run->size ==
	       (layout->lanes > 1 ? place->step : layout->groups[place->group].block_bytes);
}

/* Whether the layout is made of pieces of @bytes that hold just this run, of several records. */
static bool fills(const struct run *run, const struct ll_layout *layout, u32 bytes)
{
	return run->size < VECTOR_BYTES && run->size == lowest_bit(run->size) &&
	       is_dense(run, layout) &&
	       (layout->lanes == 1 || layout->lanes * run->size % bytes == 0);
}

/* Whether it can go as vectors. Two short blocks may share one. */
static bool is_column(const struct run *run, const struct ll_layout *layout)
{
	return fills(run, layout, VECTOR_BYTES % layout->lanes ? VECTOR_BYTES : VECTOR_BYTES / 2);
}

/* Gathers the columns, from run @first on, that halving the window at @offset again and again gives. */
static u32 fill_window(struct window *window, const GArray *runs, u32 first, u32 offset,
		       const struct ll_layout *layout)
{
	u32 nr = 0;

	*window = (struct window){ offset, VECTOR_BYTES };
	for (u32 r = first; r < runs->len; r++) {
		const struct run *run = &g_array_index(runs, struct run, r);
		u32 at = run->offset - offset;

		if (at + run->size > VECTOR_BYTES)
			break;
		if (!is_column(run, layout) || at % run->size)
			continue;
		window->at[at] = run;
		window->unit = ll_min(window->unit, run->size);
		nr++;
	}
	return nr;
}

/* The best window that holds run @first and starts no earlier than @from. */
static u32 best_window(struct window *best, const GArray *runs, u32 first, u32 from,
		       const struct ll_layout *layout)
{
	const struct run *run = &g_array_index(runs, struct run, first);
	u32 most = 0;

	/* Starting a little early can line the wider columns up with the halves. */
	for (u32 back = 0; back < VECTOR_BYTES / 2 && from + back <= run->offset;
	     back += run->size) {
		struct window window;
		u32 nr = fill_window(&window, runs, first, run->offset - back, layout);

		if (nr > most) {
			most = nr;
			*best = window;
		}
	}
	return most;
}

/* Takes the runs from @first on that are @window's own out of the plain copies. */
static void add_window(struct copy_plan *plan, struct window *window, u32 first, u32 nr_columns)
{
	u32 last = first;

	while (last < plan->runs->len && run_at(plan, last)->offset < window->offset + VECTOR_BYTES)
		last++;
	window->sparse = nr_columns == 2 && last - first > nr_columns;
	for (struct run *run = run_at(plan, first); run <= run_at(plan, last - 1); run++) {
		if (window->at[run->offset - window->offset] != run)
			continue;
		run->packed_bytes = 0;
		if (!window->sparse)
			run->unpacked_bytes = 0;
	}
	g_array_append_val(plan->windows, *window);
	plan->step = ll_max(plan->step, VECTOR_BYTES / window->unit);
	plan->triples = nr_columns == 3 && window->unit == 4;
}

static void find_windows(struct copy_plan *plan, const struct ll_record *record,
			 const struct ll_layout *layout)
{
	u32 end = 0;

	for (u32 r = 0; r < plan->runs->len; r++) {
		const struct run *run = run_at(plan, r);
		struct window window;
		u32 nr_columns = run->offset >= end && is_column(run, layout) ?
					 best_window(&window, plan->runs, r, end, layout) :
					 0;

		if (nr_columns > 1) {
			add_window(plan, &window, r, nr_columns);
			end = window.offset + VECTOR_BYTES;
		}
	}
	plan->triples &= record->size == 12;
	if (end > record->size && !plan->triples)
		plan->reach = ll_div_up(end - record->size, record->size);
}

/* A run of 3, 7 or 12 bytes takes two stores, where one of 4, 8 or 16 would do. */
static void widen_runs(struct copy_plan *plan, const struct ll_record *record,
		       const struct ll_layout *layout)
{
	/* Windows are unpacked first, so the excess must stop short of their next column. */
	u32 limit = record->size;

	for (u32 r = plan->runs->len; r--;) {
		struct run *run = run_at(plan, r);
		u32 wider = 1U << g_bit_storage(run->size);

		if (!run->unpacked_bytes)
			limit = run->offset;
		if (run->size > VECTOR_BYTES || run->size == lowest_bit(run->size))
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

/* A tile is whole steps, whole blocks, and whole lines of every group. */
static u32 choose_tile(const struct copy_plan *plan, const struct ll_record *record,
		       const struct ll_layout *layout, u64 bytes)
{
	u64 wanted = ll_max(bytes, (u64)layout->nr_groups * MIN_RUN_BYTES), blocks = 1;

	if (plan->verbatim || (u64)plan->step * record->size > MAX_STEP_BYTES)
		return 0;
	while (blocks * layout->lanes % plan->step || !fills_lines(layout, blocks))
		blocks *= 2;
	while (2 * blocks * plan->block_bytes <= ll_min(wanted, MAX_TILE_BYTES))
		blocks *= 2;
	return blocks * plan->block_bytes <= HUGE_TILE_BYTES ? blocks * layout->lanes : 0;
}

static void plan_streams(struct copy_plan *plan, const struct ll_record *record,
			 const struct ll_layout *layout)
{
	plan->tile = choose_tile(plan, record, layout, TILE_BYTES);
	plan->fetch = choose_tile(plan, record, layout, FETCH_BYTES) ?: 1;
	plan->abreast = layout->lanes == 1 && layout->nr_groups <= MAX_ABREAST &&
			record->size <= LL_LINE_BYTES;
	/* Sixteen records take a line from a column of floats, and so one prefetch. */
	plan->batch = plan->abreast ? MAX_STEP : plan->step;
	while (!plan->abreast && plan->batch < plan->fetch &&
	       plan->batch * record->size < BATCH_BYTES)
		plan->batch *= 2;
}

bool *projected_groups(const struct ll_record *record, const struct ll_layout *layout)
{
	bool *hot = g_new0(bool, layout->nr_groups), any = false;

	for (u32 f = 0; f < record->nr_fields; f++) {
		hot[layout->places[f].group] |= record->fields[f].hot;
		any |= record->fields[f].hot;
	}
	for (u32 g = 0; g < layout->nr_groups; g++)
		hot[g] |= !any;
	return hot;
}

void copy_plan_init(struct copy_plan *plan, const struct ll_record *record,
		    const struct ll_layout *layout)
{
	*plan = (struct copy_plan){
		.verbatim = is_verbatim(record, layout),
		.runs = g_array_new(false, false, sizeof(struct run)),
		.windows = g_array_new(false, false, sizeof(struct window)),
		.step = MIN_STEP,
		.hot = projected_groups(record, layout),
	};
	for (u32 g = 0; g < layout->nr_groups; g++) {
		plan->block_bytes += layout->groups[g].block_bytes;
		plan->hot_bytes += plan->hot[g] ? layout->groups[g].block_bytes : 0;
	}
	find_runs(plan, record, layout);
	plan->wide = plan->runs->len > WIDE_RUNS;
	if (plan->wide)
		plan->step = MAX_STEP;
	for (u32 r = 0; r < plan->runs->len; r++) {
		struct run *run = run_at(plan, r);

		run->packed_bytes = run->size;
		run->unpacked_bytes = run->size;
		if (fills(run, layout, VECTOR_BYTES))
			plan->narrow |= run->size;
	}
	find_windows(plan, record, layout);
	widen_runs(plan, record, layout);
	plan_streams(plan, record, layout);
}

void copy_plan_release(struct copy_plan *plan)
{
	g_array_unref(plan->runs);
	g_array_unref(plan->windows);
	g_free(plan->hot);
}
