// SPDX-License-Identifier: GPL-2.0
/*
 * The model works in steps. pass.c finds which bytes of which records a loop accesses, and stream.c
 * turns those into addresses in one layout. footprint.c counts the distinct lines and pages among
 * them, and misses.c how often each cache and the TLB miss. sharing.c finds where threads meet. This file puts the figures in the
 * result.
 */
#include "model/misses.h"
#include "model/model.h"
#include "model/object.h"
#include "model/sharing.h"
#include "study/describe.h"

#define TLB MODEL_CACHE_LEVELS
/* The figures that do not depend on what a trace holds. */
#define UNTRACED (1U << MODEL_PAGE_SIZE | 1U << MODEL_INDEX_LINES | SHARING_FIGURES)

static void set_figure(struct prediction *model, enum modelled figure, u64 value, bool estimated)
{
	model->figures[figure] = (double)value;
	model->estimated |= (u32)estimated << figure;
}

static void set_footprint(struct prediction *model, const struct footprint *footprint)
{
	const struct stream *stream = &footprint->stream;
	const struct pass *pass = &stream->pass;
	bool estimated = footprint_is_estimate(footprint);
	bool indexed = ll_order_walk(&pass->order) >= LL_WALK_INDEX;
	u64 lines = footprint_units(footprint, LINE_SHIFT);

	set_figure(model, MODEL_USEFUL_BYTES, pass->useful_bytes, pass_partly_traced(pass));
	set_figure(model, MODEL_TOUCHED_BYTES, lines * LL_LINE_BYTES, estimated);
	set_figure(model, MODEL_LINES, lines, estimated);
	set_figure(model, MODEL_PAGES,
		   footprint_units(footprint, __builtin_ctzll(stream->page_size)), estimated);
	set_figure(model, MODEL_PAGE_SIZE, stream->page_size, false);
	set_figure(model, MODEL_STRADDLES, footprint->traffic.straddles, estimated);
	set_figure(model, MODEL_INDEX_LINES,
		   indexed ? ll_div_up(pass->entries * sizeof(u32), LL_LINE_BYTES) : 0, false);
}

static void set_misses(struct prediction *model, const struct footprint *footprint,
		       const struct geometry *geometry)
{
	struct misses misses[TLB + 1] = {};

	for (u32 i = 0; i < MODEL_CACHE_LEVELS; i++)
		misses[i].level = geometry->caches[i];
	misses[TLB].level = geometry_tlb(geometry, footprint->stream.page_size);
	misses_predict(misses, ARRAY_SIZE(misses), footprint, geometry->exact);

	/* A cache is asked only for what the one before it lacks. */
	for (u32 i = 1; i < MODEL_CACHE_LEVELS; i++)
		if (misses[i - 1].level.sets && misses[i].count > misses[i - 1].count) {
			misses[i].count = misses[i - 1].count;
			misses[i].estimated |= misses[i - 1].estimated;
		}

	model->fits_in = LEVEL_UNKNOWN;
	for (u32 i = MODEL_CACHE_LEVELS; i--;)
		if (misses[i].holds)
			model->fits_in = LEVEL_L1 + i;
		else if (misses[i].level.sets && !model->fits_in)
			model->fits_in = LEVEL_MEMORY;
	for (u32 i = 0; i < ARRAY_SIZE(misses); i++)
		if (misses[i].level.sets)
			set_figure(model, MODEL_L1_MISSES + i, misses[i].count,
				   misses[i].estimated);
}

static void explain_missing(struct result *result, const struct prediction *model)
{
	for (u32 i = 0; i < MODEL_CACHE_LEVELS; i++)
		if (isnan(model->figures[MODEL_L1_MISSES + i]))
			result_unavailable(result, result_modelled_names[MODEL_L1_MISSES + i],
					   "No L%u cache is known; --cache states one.", i + 1);
	if (!model->fits_in)
		result_unavailable(result, "fits_in", "No cache is known; --cache states one.");
	/* In a result that has counters, "tlb_walks" is the name of the counted figure. */
	if (isnan(model->figures[MODEL_TLB_WALKS]))
		result_unavailable(result,
				   result->kind == RESULT_MODEL ? "tlb_walks" : "model.tlb_walks",
				   "The CPU does not describe its TLB; --tlb states one.");
}

/* Whether a trace shows that the visits do not all access all that they may. */
static bool skips_accesses(const struct pass *pass, const struct loop *loop)
{
	u64 bytes = 0;

	for (u32 f = 0; f < pass->record->nr_fields; f++)
		if (loop->core.access[f])
			bytes += ll_field_unit(&pass->record->fields[f]).size;
	return pass->useful_bytes < bytes * pass_without_repeats(pass).entries;
}

static int model_loop(struct experiment *experiment, const struct loop *loop, u64 count,
		      const struct geometry *geometry, bool *skips)
{
	struct result *result = &experiment->result;
	struct pool pool __pool = {};
	struct pass pass;
	int err = pass_init(&pass, &pool, experiment, loop, count, geometry->exact);

	if (err)
		return err;
	*skips |= skips_accesses(&pass, loop) || loop->overcounted;
	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		const struct ll_layout *layout = experiment->layouts[i];
		struct row *row = result_row(result, loop->core.name, layout->name, count) ?:
					  describe_row(result, loop, layout, count);
		struct footprint footprint __footprint =
			footprint_of(&pass, layout,
				     row->page_size ?: settings_page_size(experiment->settings),
				     geometry->exact);

		row->threads = experiment->threads;
		row->model.traced = pass.shapes.nr_traced > 0;
		if (experiment_is_singly(experiment))
			row->model.object_lines = object_lines(&experiment->record, layout,
							       &loop->core);
		set_footprint(&row->model, &footprint);
		set_misses(&row->model, &footprint, geometry);
		if (loop->overcounted && row->model.traced)
			row->model.estimated |= ((1U << NR_MODELLED) - 1) & ~UNTRACED;
		explain_missing(result, &row->model);
	}
	return 0;
}

int model_check(struct study *study, const struct settings *settings)
{
	struct geometry geometry;

	return geometry_get(&geometry, study, settings);
}

int model_fill(struct experiment *experiment, u64 count)
{
	struct geometry geometry;
	int err = geometry_get(&geometry, experiment->study, experiment->settings);
	bool skips = false;

	if (err)
		return err;
	if (geometry.ways_assumed)
		experiment_note_as(
			experiment, NOTE_BACKGROUND, NULL,
			"The machine does not tell its caches' ways; the model assumes %d.",
			USUAL_WAYS);
	geometry_describe(&geometry, &experiment->result);
	for (u32 i = 0; !err && i < experiment->nr_loops; i++)
		err = model_loop(experiment, &experiment->loops[i], count, &geometry, &skips);
	if (!err)
		sharing_fill(experiment, count, skips);
	return err;
}
