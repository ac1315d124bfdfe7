// SPDX-License-Identifier: GPL-2.0
#include "advise/evidence.h"
#include "advise/search.h"
#include "measure/counters.h"
#include "model/model.h"
#include "source/c/math_errno.h"
#include "source/target.h"
#include "study/describe.h"
#include "measure/verdict.h"

/* Only a large gain is worth another flag, and a large one shows in a share of the time. */
#define WORTHWHILE_RATIO 1.25
#define SHARE_OF_TIME 0.25

int evidence_prepare(struct measurement *measurement, enum backend_choice choice,
		     enum result_kind kind)
{
	struct experiment *experiment = measurement->experiment;
	int err = model_check(experiment->study, experiment->settings) ?:
			  experiment_need_accesses(experiment, measurement->count);

	err = err ?: search_propose(experiment, measurement->count);
	err = err ?: measure_choose_backend(measurement, choice);
	if (!err)
		describe_experiment(experiment, kind);
	return err;
}

int evidence_gather(struct measurement *measurement)
{
	struct experiment *experiment = measurement->experiment;
	struct result *result = &experiment->result;
	struct measurement counted = *measurement;
	int err = counters_new(&counted.counters, experiment->study, experiment->settings->events,
			       measurement->backend, result);

	counted.keep_partial = true;
	counted.times = measurement->times = loop_times_new(experiment);
	err = err ?: measure_run(&counted, result);
	if (err)
		return err;
	study_keep(experiment->study, result, "while modelling");
	err = model_fill(experiment, counted.count);
	if (!err)
		counters_finish(counted.counters);
	return err;
}

/*
 * The file is read again, as one more experiment, since the flag changes its macros. A loop that the
 * flag does not help keeps its times, and loses its body so that it is not compiled either.
 */
static int measure_with_flag(struct measurement *measurement)
{
	const struct experiment *first = measurement->experiment;
	const struct loop_times *times = measurement->times;
	struct settings settings = *first->settings;
	struct experiment *second;
	int err;

	settings.cflags = pool_printf(&first->study->pool, "%s " MATH_ERRNO_FLAG,
				      settings.cflags ?: "");
	err = target_load(first->study, &settings, first->target, &second);
	for (u32 i = 0; i < first->nr_layouts && !err; i++)
		err = experiment_add_layout(second, first->layouts[i]->name);
	if (err || second->nr_loops != first->nr_loops || second->nr_layouts != first->nr_layouts)
		return err;
	measurement->experiment = second;
	measurement->seconds *= SHARE_OF_TIME;
	measurement->times = loop_times_new(second);
	for (u32 l = 0; l < first->nr_loops; l++) {
		if (math_errno_hinders(first, &first->loops[l]))
			continue;
		measurement->times[l] = times[l];
		second->loops[l].body = NULL;
	}
	return measure_run(measurement, &second->result);
}

int evidence_try_errno_flag(const struct measurement *done)
{
	struct experiment *first = done->experiment;
	struct result *result = &first->result;
	struct measurement again = *done;
	const struct verdict *verdict;
	int err;

	if (!math_errno_note(first) || !result->verdict.layout || first->nr_layouts == 1 ||
	    first->concurrent)
		return 0;
	err = measure_with_flag(&again);
	verdict = &again.experiment->result.verdict;
	/* Only the first winner is known to hold whichever way the other loops' guards go. */
	if (!err && verdict->layout &&
	    (!result->verdict.guard.finding || !strcmp(verdict->layout, result->verdict.layout)) &&
	    verdict->speedup.low > fmax(result->verdict.speedup.median, 1) * WORTHWHILE_RATIO)
		result->with_flag = (struct flag_verdict){ MATH_ERRNO_FLAG, verdict->layout,
							   verdict->speedup };
	if (!err || err == -EINTR)
		return err;
	remark(first->diagnostics, "that was in a further measurement with " MATH_ERRNO_FLAG
				   ", which the result lacks");
	return 0;
}
