// SPDX-License-Identifier: GPL-2.0
#include "core/lasting.h"
#include "measure/counters.h"
#include "measure/distortion.h"
#include "measure/guarded.h"
#include "base/machine.h"
#include "measure/measure.h"
#include "model/model.h"
#include "cmd/options.h"
#include "cmd/partial.h"
#include "base/progress.h"
#include "report/tree.h"
#include "measure/residency.h"
#include "study/result.h"
#include "build/toolchain.h"
#include "measure/verdict.h"
#include "measure/yardstick.h"

/* The most that sampling takes by default: for one loop, and for each further one. */
#define FIRST_LOOP_SECONDS 2.5
#define NEXT_LOOP_SECONDS 1.5

/* Several times what any core loads from its L1 cache. */
#define IMPOSSIBLE_BYTES_PER_NS 2000.0
#define REMOVED "the compiler removed the loop"

/* The measuring of one loop. A column stands for all the layouts that are alike for it. */
struct heat {
	const struct measurement *measurement;
	const struct loop *loop;
	struct standings *standings;
	/* The result, but with the rows of this measurement alone. */
	json_t *draft;
	/* Gets a reason to withhold the verdict at this count. */
	const char **too_brief;
	u32 nr_columns;
	/* By column: the simplest of its layouts, and what is known of it. */
	const struct ll_layout *layouts[LL_MAX_LAYOUTS];
	struct ll_outcome outcomes[LL_MAX_LAYOUTS];
	json_t *rows[LL_MAX_LAYOUTS];

	/* The columns that are in memory together; the first is aos. */
	u32 turn[LL_MAX_LAYOUTS], nr_in_turn;
	const struct ll_layout *turn_layouts[LL_MAX_LAYOUTS];
	void *trial;
	struct yardstick yardstick;
};

static void find_columns(struct heat *heat)
{
	const struct experiment *experiment = heat->measurement->experiment;
	u64 keys[LL_MAX_LAYOUTS];

	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		const struct ll_layout *layout = experiment->layouts[i];
		u32 column = 0;

		keys[heat->nr_columns] = heat->measurement->keep_copies ?
						 i :
						 ll_layout_access_key(&experiment->record, layout,
								      &heat->loop->core);
		while (keys[column] != keys[heat->nr_columns])
			column++;
		if (column == heat->nr_columns || layout->rank < heat->layouts[column]->rank)
			heat->layouts[column] = layout;
		heat->nr_columns += column == heat->nr_columns;
		heat->standings->columns[i] = column;
	}
	heat->standings->samples = samples_new(heat->nr_columns);
}

/* Takes aos and, from column @next on, as many layouts as fit in memory with it: at least one. */
static struct ll_trial_spec plan_turn(struct heat *heat, u32 next)
{
	const struct measurement *measurement = heat->measurement;
	struct ll_trial_spec spec = backend_spec(measurement->experiment, heat->loop,
						 heat->turn_layouts, 1, measurement->count);
	u64 limit = measurement->backend->memory_limit();

	heat->turn_layouts[0] = heat->layouts[0];
	for (u32 column = next; column < heat->nr_columns; column++) {
		heat->turn[spec.nr_layouts] = column;
		heat->turn_layouts[spec.nr_layouts++] = heat->layouts[column];
		if (column > next && ll_trial_bytes(&spec) > limit) {
			spec.nr_layouts--;
			break;
		}
	}
	return spec;
}

static void fill_row(struct heat *heat, u32 column)
{
	const struct samples *samples = heat->standings->samples;
	const struct ll_outcome *outcome = &heat->outcomes[column];
	json_t *row = heat->rows[column];

	json_object_update_new(
		row,
		json_pack("{ss sI so so so si sn}", "variant", ll_variant_name(outcome->variant),
			  "page_size", (json_int_t)outcome->page_size, "checksum",
			  json_sprintf("%016llx", outcome->checksum), "ns_per_record",
			  interval_json(samples_time(samples, column)), "speedup",
			  interval_json(samples_ratio(samples, 0, column, ALPHA)), "samples",
			  (int)samples_count(samples, column), "same_as"));
	heat->standings->page_size[column] = outcome->page_size;
	json_object_set_new(row, "yardstick", yardstick_json(&heat->yardstick));
	if (heat->measurement->backend->in_kernel)
		json_object_set_new(row, "max_slice_ns",
				    json_integer((json_int_t)outcome->max_slice_ns));
	if (options.huge_pages && outcome->page_size < LL_HUGE_PAGE_BYTES)
		experiment_note(heat->measurement->experiment,
				"Huge pages were asked for, but %s did not get them throughout.",
				heat->layouts[column]->name);
}

static void describe_setup(const struct measurement *measurement, json_t *result)
{
	toolchain_describe(json_object_get(result, "machine"));
	json_object_update_new(result,
			       json_pack("{ss s{ss ss}}", "backend", measurement->backend->name,
					 "settings", "irqs", options.irqs_off ? "off" : "on",
					 "variant", ll_variant_name(options.variant)));
}

/* The rows that have times so far. Sampling that has not run its course supports no verdict. */
static void save_partial(struct heat *heat, const char *activity)
{
	json_auto_t *partial = NULL;

	if (!heat->measurement->save_partial)
		return;
	for (u32 i = 0; i < heat->nr_in_turn; i++)
		fill_row(heat, heat->turn[i]);
	partial = json_deep_copy(heat->draft);
	json_object_set_new(partial, "results",
			    items_with(tree_at(partial, "results"), "ns_per_record"));
	json_object_set_new(partial, "verdict", json_null());
	result_unavailable(partial, "verdict", "measuring was cut short");
	describe_setup(heat->measurement, partial);
	partial_save(partial, "%s %s", activity, heat->loop->core.name);
}

static int sample_entrant(void *context, u32 entrant, double *ns)
{
	struct heat *heat = context;

	if (!entrant && partial_is_stale() &&
	    samples_count(heat->standings->samples, heat->turn[heat->nr_in_turn - 1]))
		save_partial(heat, "while sampling");
	if (!entrant)
		yardstick_read(&heat->yardstick,
			       heat->measurement->count *
				       heat->measurement->experiment->record.size);
	return backend_time(heat->measurement->backend, heat->trial, entrant,
			    &heat->outcomes[heat->turn[entrant]], ns);
}

static int renew_entrants(void *context)
{
	struct heat *heat = context;

	return heat->measurement->backend->renew(heat->trial);
}

/* Only the user backend runs loops whose contents must be restored. */
static void check_lasting(struct heat *heat, u32 entrant)
{
	const struct ll_pass *pass;

	if (heat->measurement->backend != &user_backend)
		return;
	pass = ll_trial_pass(user_backend_trial(heat->trial), entrant);
	if (ll_lasting_is_brief(pass, heat->outcomes[heat->turn[entrant]].pass_ns))
		*heat->too_brief = experiment_keep(
			heat->measurement->experiment,
			g_strdup_printf(
				"%s: %s() uses up its own work, and what lasts is too short to time at this count; raise --count",
				pass->store->contents.lasting.place, heat->loop->core.name));
}

static int run_turn(struct heat *heat, const struct ll_trial_spec *spec, double seconds)
{
	const struct measurement *measurement = heat->measurement;
	const struct backend *backend = measurement->backend;
	const struct contest contest = {
		.label = heat->loop->core.name,
		.nr_entrants = spec->nr_layouts,
		.sample = sample_entrant,
		.renew = renew_entrants,
		.context = heat,
		.seconds = seconds,
		/* The leader may not be eligible, and then the verdict is among the losers. */
		.keep_losers = measurement->experiment->record.fields->starts_zone,
		.mixed = measurement->experiment->nr_loops > 1,
		.columns = heat->turn,
	};
	int err;

	progress_show("preparing", 0);
	err = backend->prepare(&heat->trial, measurement->experiment, heat->loop, spec);
	if (err)
		return err;
	heat->nr_in_turn = spec->nr_layouts;
	err = contest_run(&contest, heat->standings->samples);
	if (!err)
		save_partial(heat, "after sampling");
	for (u32 i = 0; i < spec->nr_layouts && !err; i++) {
		fill_row(heat, heat->turn[i]);
		check_lasting(heat, i);
		if (measurement->inspect)
			err = measurement->inspect(measurement->context, backend, heat->trial, i,
						   heat->rows[heat->turn[i]]);
	}
	backend->release(heat->trial);
	return err;
}

static int run_turns(struct heat *heat, double seconds)
{
	u32 next = 1;
	int err;

	do {
		struct ll_trial_spec spec = plan_turn(heat, next);

		if (next > 1)
			experiment_note(
				heat->measurement->experiment,
				"The layouts did not all fit in memory, so they were measured in turns against aos.");
		err = run_turn(heat, &spec, seconds * spec.nr_layouts / heat->nr_columns);
		next += spec.nr_layouts - 1;
	} while (!err && next < heat->nr_columns);
	return err;
}

static int measure_loop(const struct measurement *measurement, const struct loop *loop,
			struct standings *standings, double seconds, json_t *draft,
			const char **too_brief)
{
	const struct experiment *experiment = measurement->experiment;
	struct heat heat = { measurement, loop, standings, draft, too_brief };
	json_t *rows[LL_MAX_LAYOUTS];
	int err;

	find_columns(&heat);
	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		rows[i] = result_add_row(draft, loop, experiment->layouts[i], measurement->count);
		if (experiment->layouts[i] == heat.layouts[standings->columns[i]])
			heat.rows[standings->columns[i]] = rows[i];
	}
	err = run_turns(&heat, seconds) ?:
		      residency_measure(measurement, loop, heat.layouts, heat.nr_columns,
					standings);

	for (u32 i = 0; i < experiment->nr_layouts && !err; i++) {
		json_t *measured = heat.rows[standings->columns[i]];

		if (rows[i] == measured)
			continue;
		json_object_update_missing_new(rows[i], json_deep_copy(measured));
		json_object_set(rows[i], "same_as", json_object_get(measured, "layout"));
	}
	return err;
}

/* The first loop that is too fast in aos to have visited its records, or NULL. */
static const struct loop *removed_loop(const struct experiment *experiment,
				       const struct standings *standings)
{
	/* Of a larger record, a visit may need just one line. */
	double least_ns = MIN(experiment->record.size, LL_LINE_BYTES) / IMPOSSIBLE_BYTES_PER_NS;

	for (u32 l = 0; l < experiment->nr_loops; l++)
		if (samples_time(standings[l].samples, 0).median < least_ns)
			return &experiment->loops[l];
	return NULL;
}

static void conclude(const struct measurement *measurement, const struct standings *standings,
		     const char *too_brief, json_t *result)
{
	struct experiment *experiment = measurement->experiment;
	bool emulated = machine_get()->emulated;
	const struct loop *removed = removed_loop(experiment, standings);
	const char *withheld = experiment->withheld ?: too_brief;
	g_autofree char *doubt = NULL;
	bool judged = !emulated && !removed && !withheld;
	json_auto_t *verdict = judged ? verdict_json(experiment, standings, measurement->count,
						     &doubt) :
					json_null();
	g_autofree char *distortion = judged ? distortion_review(measurement, standings, verdict) :
					       NULL;

	json_object_del(result, "withheld");
	if (withheld)
		json_object_set_new(result, "withheld", json_text(withheld));
	json_object_del(result, "distorted");
	if (distortion)
		json_object_set_new(result, "distorted", json_text(distortion));
	json_object_del(json_object_get(result, "unavailable"), "verdict");
	if (emulated)
		result_unavailable(result, "verdict",
				   "this machine is emulated, so its times mean nothing");
	else if (removed)
		result_unavailable(result, "verdict",
				   REMOVED " of %s(); make its result depend on every record",
				   removed->core.name);
	else if (withheld || distortion)
		result_unavailable(result, "verdict", "%s", withheld ?: distortion);
	else if (doubt)
		result_unavailable(result, "verdict",
				   "%s; allow more --time, or choose a quieter --cpu", doubt);
	for (u32 l = 0; l < experiment->nr_loops; l++)
		if (!samples_tight(standings[l].samples))
			experiment_note(
				experiment,
				"Time ran out before all intervals were within %g%%: the machine is noisy, or passes are long. More --time tightens them.",
				options.precision);

	describe_setup(measurement, result);
	json_object_set(result, "verdict", distortion ? json_null() : verdict);
}

const char *measure_removal(const json_t *result)
{
	const char *reason = text_at(result, "unavailable.verdict");

	return g_str_has_prefix(reason, REMOVED) ? reason : NULL;
}

double measure_seconds(const struct experiment *experiment)
{
	return options.seconds ?:
				 FIRST_LOOP_SECONDS + NEXT_LOOP_SECONDS * (experiment->nr_loops - 1);
}

int measure(const struct measurement *measurement, json_t *result)
{
	const struct experiment *experiment = measurement->experiment;
	g_autofree struct standings *standings = g_new0(struct standings, experiment->nr_loops);
	json_auto_t *draft = json_copy(result);
	const char *too_brief = NULL;
	int err = 0;

	json_object_set_new(draft, "results", json_array());
	for (u32 l = 0; l < experiment->nr_loops && !err; l++)
		err = measure_loop(measurement, &experiment->loops[l], &standings[l],
				   measurement->seconds / experiment->nr_loops, draft, &too_brief);
	if (!err) {
		json_array_extend(json_object_get(result, "results"),
				  json_object_get(draft, "results"));
		conclude(measurement, standings, too_brief, result);
		err = guarded_review(measurement, result);
	}
	for (u32 l = 0; l < experiment->nr_loops; l++)
		samples_delete(standings[l].samples);
	progress_clear();
	return err;
}

int measure_with_evidence(const struct measurement *measurement, json_t *result)
{
	struct measurement counted = *measurement;
	struct counters *counters;
	int err = model_check() ?: counters_new(&counters, measurement->backend, result);

	if (err)
		return err;
	counted.inspect = counters_inspect;
	counted.context = counters;
	counted.save_partial = true;
	err = measure(&counted, result);
	if (!err) {
		partial_save(result, "while modelling");
		err = model_fill(counted.experiment, counted.count, result);
	}
	if (err)
		counters_delete(counters);
	else
		counters_finish(counters, result);
	return err;
}
