// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include "model/misses.h"
#include "model/periodic.h"
#include "study/result.h"

#define TLB MODEL_CACHE_LEVELS

static const struct {
	const char *name, *key;
} levels[] = {
	{ "L1", "l1_misses" },
	{ "L2", "l2_misses" },
	{ "L3", "l3_misses" },
	[TLB] = { "TLB", "tlb_walks" },
};

double model_straddling_share(const struct ll_record *record)
{
	/* After this many records the offsets in a line come round again, whatever the size. */
	struct series records = { 0, record->size, record->size, LL_LINE_BYTES };

	return record->size ? (double)series_straddles(&records) / records.repeats : 0;
}

static void set_figure(json_t *model, const char *key, u64 value, bool estimated)
{
	json_object_set_new(model, key, json_integer(value));
	if (estimated)
		json_array_append_new(json_object_get(model, "estimated"), json_string(key));
}

static void set_footprint(json_t *model, const struct footprint *footprint)
{
	const struct stream *stream = footprint->stream;
	const struct pass *pass = &stream->pass;
	bool estimated = footprint_is_estimate(footprint);
	bool indexed = ll_order_walk(&pass->order) >= LL_WALK_INDEX;
	u64 lines = footprint_units(footprint, LINE_SHIFT);

	set_figure(model, "useful_bytes", pass->useful_bytes, pass_partly_traced(pass));
	set_figure(model, "touched_bytes", lines * LL_LINE_BYTES, estimated);
	set_figure(model, "lines", lines, estimated);
	set_figure(model, "pages", footprint_units(footprint, __builtin_ctzll(stream->page_size)),
		   estimated);
	set_figure(model, "page_size", stream->page_size, false);
	set_figure(model, "straddles", footprint->traffic.straddles, estimated);
	set_figure(model, "index_lines",
		   indexed ? ll_div_up(pass->entries * sizeof(u32), LL_LINE_BYTES) : 0, false);
}

static const char *fits_in(const struct misses *misses)
{
	const char *beyond = NULL;

	for (u32 i = 0; i < MODEL_CACHE_LEVELS; i++) {
		if (misses[i].holds)
			return levels[i].name;
		if (misses[i].level.sets)
			beyond = "memory";
	}
	return beyond;
}

static void set_misses(json_t *model, const struct footprint *footprint,
		       const struct geometry *geometry)
{
	struct misses misses[ARRAY_SIZE(levels)] = {};

	for (u32 i = 0; i < MODEL_CACHE_LEVELS; i++)
		misses[i].level = geometry->caches[i];
	misses[TLB].level = geometry_tlb(geometry, footprint->stream->page_size);
	misses_predict(misses, ARRAY_SIZE(misses), footprint, geometry->exact);

	/* A cache is asked only for what the one before it lacks. */
	for (u32 i = 1; i < MODEL_CACHE_LEVELS; i++)
		if (misses[i - 1].level.sets && misses[i].count > misses[i - 1].count) {
			misses[i].count = misses[i - 1].count;
			misses[i].estimated |= misses[i - 1].estimated;
		}

	json_object_set_new(model, "fits_in", json_pack("s?", fits_in(misses)));
	for (u32 i = 0; i < ARRAY_SIZE(levels); i++) {
		if (misses[i].level.sets)
			set_figure(model, levels[i].key, misses[i].count, misses[i].estimated);
		else
			json_object_set_new(model, levels[i].key, json_null());
	}
}

static u64 row_page_size(const json_t *row)
{
	u64 obtained = json_integer_value(json_object_get(row, "page_size"));

	return obtained ?: options.huge_pages ? LL_HUGE_PAGE_BYTES : LL_PAGE_BYTES;
}

static void model_row(json_t *row, const struct pass *pass, const struct ll_layout *layout,
		      const struct geometry *geometry)
{
	json_t *model = json_pack("{sb s[]}", "traced", pass->shapes.nr_traced > 0, "estimated");
	struct footprint footprint;
	struct stream stream;

	stream_init(&stream, pass, layout, row_page_size(row));
	footprint_init(&footprint, &stream, geometry->exact);
	set_footprint(model, &footprint);
	set_misses(model, &footprint, geometry);
	footprint_clear(&footprint);
	stream_clear(&stream);
	json_object_set_new(row, "model", model);
}

static void explain_nulls(json_t *result, const json_t *model)
{
	/* Beside counters, the plain key gives the reason for theirs. */
	bool alone = !g_strcmp0(json_string_value(json_object_get(result, "kind")), "model");

	for (u32 i = 0; i < MODEL_CACHE_LEVELS; i++)
		if (json_is_null(json_object_get(model, levels[i].key)))
			result_unavailable(result, levels[i].key,
					   "No %s cache is known; --cache states one.",
					   levels[i].name);
	if (json_is_null(json_object_get(model, "fits_in")))
		result_unavailable(result, "fits_in", "No cache is known; --cache states one.");
	if (json_is_null(json_object_get(model, levels[TLB].key)))
		result_unavailable(result, alone ? "tlb_walks" : "model.tlb_walks",
				   "The CPU does not describe its TLB; --tlb states one.");
}

static int model_loop(struct experiment *experiment, const struct loop *loop, u64 count,
		      const struct geometry *geometry, json_t *result)
{
	struct pass pass;
	int err = pass_init(&pass, experiment, loop, count, geometry->exact);

	if (err)
		return err;
	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		const struct ll_layout *layout = experiment->layouts[i];
		json_t *row = result_row(result, loop, layout, count) ?:
				      result_add_row(result, loop, layout, count);

		model_row(row, &pass, layout, geometry);
		explain_nulls(result, json_object_get(row, "model"));
	}
	pass_clear(&pass);
	return 0;
}

int model_check(void)
{
	struct geometry geometry;

	return geometry_get(&geometry);
}

int model_fill(struct experiment *experiment, u64 count, json_t *result)
{
	struct geometry geometry;
	int err = geometry_get(&geometry);

	if (err)
		return err;
	if (geometry.ways_assumed && !json_object_get(result, "model"))
		experiment_note(experiment,
				"The machine does not tell its caches' ways; the model assumes %d.",
				USUAL_WAYS);
	json_object_set_new(result, "model", geometry_json(&geometry));
	for (u32 i = 0; !err && i < experiment->nr_loops; i++)
		err = model_loop(experiment, &experiment->loops[i], count, &geometry, result);
	return err;
}
