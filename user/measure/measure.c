// SPDX-License-Identifier: GPL-2.0
/* Times each loop, and then gives a verdict unless there is a reason to withhold it. */
#include "base/phrase.h"
#include "base/progress.h"
#include "measure/timing.h"
#include "measure/verdict.h"
#include "study/threads.h"

/* Several times what any core loads from its L1 cache. */
#define IMPOSSIBLE_BYTES_PER_NS 2000.0

/* The first loop that is too fast in aos to have visited its records, or NULL. */
static const struct loop *removed_loop(const struct experiment *experiment,
				       const struct loop_times *times)
{
	/* Of a larger record, a visit may need just one line. */
	double least_ns = MIN(experiment->record.size, LL_LINE_BYTES) / IMPOSSIBLE_BYTES_PER_NS /
			  experiment->threads;

	for (u32 l = 0; l < experiment->nr_loops; l++)
		if (samples_time(times[l].samples, 0).median < least_ns)
			return &experiment->loops[l];
	return NULL;
}

/* If most samples were dropped, says so; else NULL. */
static const char *find_lack_of_overlap(const struct experiment *experiment,
					const struct loop_times *times)
{
	u32 taken = 0, dropped = 0;

	for (u32 l = 0; l < experiment->nr_loops; l++) {
		taken += times[l].taken;
		dropped += times[l].dropped;
	}
	if (!dropped || 2 * dropped < taken)
		return NULL;
	return phrase(
		"the threads did not run at the same time in %u of %u samples; end other work, or choose idle --cpus",
		dropped, taken);
}

static void describe_threads(const struct experiment *experiment, struct result *result)
{
	const struct cpus *cpus;

	if (list_find(row, result->rows, !row_is_timed(row) && row->threads == experiment->threads))
		result_unavailable(result, "ns_per_record", "%s",
				   threads_shortage(experiment) ?:
					   "the threads never ran at the same time");
	if (experiment->threads == 1)
		return;
	cpus = threads_cpus(experiment);
	if (cpus->numbers.nr == 1)
		return;
	result->cpus = (struct result_cpus){
		pool_printf(&result->pool, "%s", number_list_text(&cpus->numbers)), cpus->known,
		cpus->share_core, cpus->share_node, cpus->shared_cache
	};
}

static void judge(const struct measurement *measurement, const struct loop_times *times,
		  struct result *result)
{
	const char *apart = find_lack_of_overlap(measurement->experiment, times);
	struct verdict verdict = {};
	const char *doubt = verdict_find(&verdict, measurement->experiment, times,
					 measurement->count, &result->pool);

	result->distorted = verdict_find_distortion(measurement, times, &verdict, &result->pool);
	if (result->distorted)
		result_no_verdict(result, result->distorted);
	else if (apart && (doubt || isnan(verdict.speedup.median)))
		result_no_verdict(result, apart);
	else if (doubt)
		result_no_verdict(result, phrase("%s; allow more --time, or choose a quieter --cpu",
						 doubt));
	else
		result_set_verdict(result, &verdict);
}

static void conclude(const struct measurement *measurement, const struct loop_times *times,
		     struct result *result)
{
	struct experiment *experiment = measurement->experiment;
	const struct loop *removed = removed_loop(experiment, times);

	result->loop_removed = removed && !experiment_machine(experiment)->emulated;
	result->distorted = NULL;
	result->withheld = experiment->withheld ?: threads_shortage(experiment);
	describe_threads(experiment, result);
	for (u32 l = 0; l < experiment->nr_loops; l++) {
		result->withheld = result->withheld ?: times[l].too_brief;
		if (times[l].samples->imprecise)
			experiment_note_as(
				experiment, NOTE_NOISE, NULL,
				"Time ran out before all intervals were within %g%%: the machine is noisy, or passes are long. More --time tightens them.",
				experiment->settings->precision);
	}

	if (experiment_machine(experiment)->emulated)
		result_no_verdict(result, "this machine is emulated, so its times mean nothing");
	else if (removed)
		result_no_verdict(
			result,
			phrase("the compiler removed the loop of %s(); make its result depend on every record",
			       removed->core.name));
	else if (result->withheld)
		result_no_verdict(result, result->withheld);
	else
		judge(measurement, times, result);
}

int measure_choose_backend(struct measurement *measurement, enum backend_choice choice)
{
	struct experiment *experiment = measurement->experiment;
	int err;

	if (experiment_has_loop(experiment, true))
		experiment_describe_loops(experiment,
					  "A verdict never blends compiled and described loops");
	err = backend_choose(experiment, choice, &measurement->backend);
	if (!err && measurement->backend->in_kernel && !kernel_backend_runs(experiment))
		experiment_describe_loops(experiment, "The module does not hold all of this code");
	return err;
}

int measure_run(const struct measurement *measurement, struct result *result)
{
	const struct experiment *experiment = measurement->experiment;
	struct loop_times *times = measurement->times ?: loop_times_new(experiment);
	int err = 0;

	result->backend = measurement->backend->name;
	result->settings =
		(struct result_settings){ experiment->settings->irqs_off ? "off" : "on",
					  ll_variant_name(experiment->settings->variant) };
	result_no_verdict(result, "measuring was cut short");
	for (u32 l = 0; l < experiment->nr_loops && !err; l++)
		if (!times[l].samples)
			err = timing_run(measurement, &experiment->loops[l],
					 measurement->seconds / experiment->nr_loops, &times[l],
					 result);
	if (!err) {
		conclude(measurement, times, result);
		err = verdict_check_guards(measurement, result);
	}
	progress_clear();
	return err;
}

int measure_fastest_variant(struct experiment *experiment, const struct loop *loop,
			    const struct ll_layout *layout, enum ll_variant *variant)
{
	struct ll_outcome outcome;
	struct ll_trial_spec spec;
	void *trial;
	u64 count;
	int err = study_pin(experiment->study) ?:
			  experiment_count(experiment, experiment_seconds(experiment), &count);

	if (err)
		return err;
	spec = experiment_spec(experiment, loop, &layout, 1, count);
	err = user_backend.prepare(&trial, experiment, loop, &spec);
	if (err)
		return err;
	err = user_backend.warm(trial, 0, &outcome);
	if (!err)
		*variant = outcome.variant;
	user_backend.release(trial);
	return err;
}
