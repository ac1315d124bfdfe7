// SPDX-License-Identifier: GPL-2.0
/*
 * Layouts that are alike for a loop share a column of samples, and are timed once. If the columns
 * do not all fit in memory, they are sampled in turns. Every turn includes aos, through which the
 * others are compared.
 */
#include "base/clock.h"
#include "base/progress.h"
#include "build/toolchain.h"
#include "core/lasting.h"
#include "core/team.h"
#include "measure/description.h"
#include "measure/residency.h"
#include "measure/timing.h"
#include "measure/yardstick.h"
#include "study/describe.h"
#include "study/threads.h"

struct timing {
	struct experiment *experiment;
	const struct measurement *measurement;
	const struct loop *loop;
	struct loop_times *times;
	struct result *result;

	u32 nr_columns;
	/* By column: the simplest of its layouts, and what is known of it. */
	const struct ll_layout *layouts[LL_MAX_LAYOUTS];
	struct ll_outcome outcomes[LL_MAX_LAYOUTS];
	struct row *rows[LL_MAX_LAYOUTS];

	/* The columns that are in memory together; the first is aos. */
	u32 turn[LL_MAX_LAYOUTS], nr_in_turn;
	const struct ll_layout *turn_layouts[LL_MAX_LAYOUTS];
	void *trial;
	struct yardstick yardstick;
};

static void find_columns(struct timing *timing)
{
	const struct experiment *experiment = timing->experiment;
	const struct ll_trial_spec spec = experiment_spec(experiment, timing->loop, NULL, 0,
							  timing->measurement->count);
	struct ll_key_set keys = {};

	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		const struct ll_layout *layout = experiment->layouts[i];
		u64 key = ll_spec_layout_key(&spec, layout);
		u32 column = ll_key_set_add(&keys, timing->measurement->keep_copies ? i : key);

		if (column == timing->nr_columns || layout->rank < timing->layouts[column]->rank)
			timing->layouts[column] = layout;
		timing->nr_columns = keys.nr;
		timing->times->columns[i] = column;
	}
	timing->times->samples = samples_new(&experiment->study->pool, timing->nr_columns);
}

/* Takes aos and, from column @next on, as many layouts as fit in memory with it: at least one. */
static struct ll_trial_spec plan_turn(struct timing *timing, u32 next)
{
	const struct measurement *measurement = timing->measurement;
	struct ll_trial_spec spec = experiment_spec(timing->experiment, timing->loop,
						    timing->turn_layouts, 1, measurement->count);
	u64 limit = measurement->backend->memory_limit();

	timing->turn_layouts[0] = timing->layouts[0];
	for (u32 column = next; column < timing->nr_columns; column++) {
		timing->turn[spec.nr_layouts] = column;
		timing->turn_layouts[spec.nr_layouts++] = timing->layouts[column];
		if (column > next && ll_trial_bytes(&spec) > limit) {
			spec.nr_layouts--;
			break;
		}
	}
	return spec;
}

static void fill_row(struct timing *timing, u32 column)
{
	const struct samples *samples = timing->times->samples;
	const struct ll_outcome *outcome = &timing->outcomes[column];
	struct row *row = timing->rows[column];

	row->variant = ll_variant_name(outcome->variant);
	row->page_size = timing->times->page_size[column] = outcome->page_size;
	row->checksum = pool_printf(&timing->result->pool, "%016llx", outcome->checksum);
	row->ns_per_record = samples_time(samples, column);
	row->speedup = samples_ratio(samples, 0, column, ALPHA);
	row->samples = samples_count(samples, column);
	row->yardstick = yardstick_times(&timing->yardstick);
	row->max_slice_ns = timing->measurement->backend->in_kernel ? outcome->max_slice_ns : 0;
	if (timing->experiment->settings->huge_pages && outcome->page_size < LL_MIN_HUGE_PAGE_BYTES)
		experiment_note(timing->experiment,
				"Huge pages were asked for, but %s did not get them throughout.",
				row->layout);
}

/* Brings the rows of this turn up to date, and keeps the result in case it is cut short. */
static void fill_rows(struct timing *timing, const char *activity)
{
	for (u32 i = 0; i < timing->nr_in_turn; i++)
		fill_row(timing, timing->turn[i]);
	toolchain_describe(timing->experiment->compiler, timing->result);
	if (timing->measurement->keep_partial)
		study_keep(timing->experiment->study, timing->result, "%s %s", activity,
			   timing->loop->core.name);
}

static int sample_candidate(void *context, u32 candidate, double *ns)
{
	struct timing *timing = context;
	int err;

	if (!candidate && timing->measurement->keep_partial &&
	    clock_seconds() >= timing->experiment->study->keep_due &&
	    samples_count(timing->times->samples, timing->turn[timing->nr_in_turn - 1]))
		fill_rows(timing, "while sampling");
	if (!candidate)
		yardstick_read(timing->experiment, &timing->yardstick,
			       timing->measurement->count * timing->experiment->record.size);
	err = backend_time(timing->experiment->diagnostics, timing->measurement->backend,
			   timing->trial, candidate, &timing->outcomes[timing->turn[candidate]],
			   ns);
	timing->times->taken++;
	timing->times->dropped += isnan(*ns);
	return err;
}

/* Threads that take turns on a CPU have no time worth taking, but can be checked all the same. */
static int check_only(struct timing *timing)
{
	int err = 0;

	for (u32 i = 0; i < timing->nr_in_turn && !err; i++)
		err = timing->measurement->backend->warm(timing->trial, i,
							 &timing->outcomes[timing->turn[i]]);
	return err;
}

static int renew_candidates(void *context)
{
	struct timing *timing = context;

	return timing->measurement->backend->renew(timing->trial);
}

/* Only the user backend runs loops whose contents must be restored. */
static void check_lasting(struct timing *timing, u32 candidate)
{
	const struct experiment *experiment = timing->experiment;
	const struct ll_pass *pass;
	bool in_one_cache;

	if (timing->measurement->backend != &user_backend)
		return;
	pass = ll_trial_pass(user_backend_trial(timing->trial), candidate);
	/* One thread restores the records, so the others would find them in its caches. */
	in_one_cache = pass->team && pass->store->contents.lasting.changes &&
		       timing->measurement->count * experiment->record.size <
			       experiment_machine(experiment)->last_cache_bytes;
	if (in_one_cache ||
	    ll_lasting_is_brief(pass, timing->outcomes[timing->turn[candidate]].pass_ns))
		timing->times->too_brief = pool_printf(
			&timing->result->pool,
			"%s: %s() uses up its own work, and what lasts is too short to time at this count; raise --count",
			pass->store->contents.lasting.place, timing->loop->core.name);
}

static int run_turn(struct timing *timing, const struct ll_trial_spec *spec, double seconds)
{
	const struct measurement *measurement = timing->measurement;
	const struct backend *backend = measurement->backend;
	const struct sampling sampling = {
		.label = timing->loop->core.name,
		.nr_candidates = spec->nr_layouts,
		.sample = sample_candidate,
		.renew = renew_candidates,
		.context = timing,
		.seconds = seconds,
		/* The leader may not be eligible, and then the verdict is among the losers. */
		.keep_losers = timing->experiment->record.fields->starts_zone,
		.mixed = timing->experiment->nr_loops > 1,
		.columns = timing->turn,
		.precision = timing->experiment->settings->precision,
		.emulated = experiment_machine(timing->experiment)->emulated,
	};
	bool crowded = threads_shortage(timing->experiment);
	int err;

	/* The module binds each thread to a CPU of its own. */
	if (crowded && backend->in_kernel)
		return 0;
	progress_show("preparing", 0);
	err = backend->prepare(&timing->trial, timing->experiment, timing->loop, spec);
	if (err)
		return err;
	timing->nr_in_turn = spec->nr_layouts;
	err = crowded ? check_only(timing) : sampling_run(&sampling, timing->times->samples);
	if (!err)
		fill_rows(timing, "after sampling");
	for (u32 i = 0; i < spec->nr_layouts && !err && !crowded; i++) {
		check_lasting(timing, i);
		if (measurement->counters)
			err = counters_inspect(measurement->counters, backend, timing->trial,
					       &spec->threads, i, timing->rows[timing->turn[i]]);
	}
	backend->release(timing->trial);
	return err;
}

static int run_turns(struct timing *timing, double seconds)
{
	u32 next = 1;
	int err;

	do {
		struct ll_trial_spec spec = plan_turn(timing, next);

		if (next > 1)
			experiment_note_as(
				timing->experiment, NOTE_BACKGROUND, NULL,
				"The layouts did not all fit in memory, so they were measured in turns against aos.");
		err = run_turn(timing, &spec, seconds * spec.nr_layouts / timing->nr_columns);
		next += spec.nr_layouts - 1;
	} while (!err && next < timing->nr_columns);
	return err;
}

/* Fixed code does its bookkeeping for each visit, which is as much as a call. */
static bool passes_are_calls(const struct timing *timing)
{
	const struct experiment *experiment = timing->experiment;
	const struct ll_trial_spec spec = experiment_spec(experiment, timing->loop, NULL, 0,
							  timing->measurement->count);

	return !ll_team_repeats(&spec.threads, spec.loop, &spec.order, spec.contents.count) ||
	       (spec.loop->described &&
		(timing->measurement->backend->in_kernel ||
		 description_obstacle(experiment->settings, &experiment->record, spec.loop)));
}

int timing_run(const struct measurement *measurement, const struct loop *loop, double seconds,
	       struct loop_times *times, struct result *result)
{
	struct experiment *experiment = measurement->experiment;
	struct timing timing = { experiment, measurement, loop, times, result };
	struct row *rows[LL_MAX_LAYOUTS];
	int err;

	find_columns(&timing);
	times->without_calls = !passes_are_calls(&timing);
	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		rows[i] = describe_row(result, loop, experiment->layouts[i], measurement->count);
		rows[i]->threads = experiment->threads;
		if (experiment->layouts[i] == timing.layouts[times->columns[i]])
			timing.rows[times->columns[i]] = rows[i];
	}
	err = run_turns(&timing, seconds) ?:
		      residency_measure(measurement, loop, timing.layouts, timing.nr_columns,
					times);

	for (u32 i = 0; i < experiment->nr_layouts && !err; i++) {
		const struct row *measured = timing.rows[times->columns[i]];

		if (rows[i] == measured)
			continue;
		*rows[i] = *measured;
		rows[i]->layout = experiment->layouts[i]->name;
		rows[i]->same_as = measured->layout;
	}
	return err;
}
