// SPDX-License-Identifier: GPL-2.0
#include "advise/evidence.h"
#include "advise/search.h"
#include "measure/counters.h"
#include "model/model.h"
#include "source/c/math_errno.h"
#include "source/target.h"
#include "study/describe.h"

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

int evidence_gather(const struct measurement *measurement)
{
	struct experiment *experiment = measurement->experiment;
	struct result *result = &experiment->result;
	struct measurement counted = *measurement;
	int err = counters_new(&counted.counters, experiment->study, experiment->settings->events,
			       measurement->backend, result);

	counted.keep_partial = true;
	err = err ?: measure_run(&counted, result);
	if (err)
		return err;
	study_keep(experiment->study, result, "while modelling");
	err = model_fill(experiment, counted.count);
	if (!err)
		counters_finish(counted.counters);
	return err;
}

int evidence_try_errno_flag(const struct measurement *done)
{
	struct experiment *first = done->experiment;
	struct settings settings = *first->settings;
	struct result *result = &first->result;
	struct measurement again = *done;
	const struct verdict *verdict;
	int err;

	if (!math_errno_note(first) || !result->verdict.layout || first->nr_layouts == 1)
		return 0;
	settings.cflags = pool_printf(&first->study->pool, "%s " MATH_ERRNO_FLAG,
				      settings.cflags ?: "");
	again.seconds *= SHARE_OF_TIME;
	/* The file is read again, as one more experiment, since the flag changes its macros. */
	err = target_load(first->study, &settings, first->target, &again.experiment) ?:
		      measure_run(&again, &again.experiment->result);
	verdict = &again.experiment->result.verdict;
	if (!err && verdict->layout &&
	    verdict->speedup.low > fmax(result->verdict.speedup.median, 1) * WORTHWHILE_RATIO)
		result->with_flag = (struct flag_verdict){ MATH_ERRNO_FLAG, verdict->layout,
							   verdict->speedup };
	if (!err || err == -EINTR)
		return err;
	remark(first->diagnostics, "that was in a further measurement with " MATH_ERRNO_FLAG
				   ", which the result lacks");
	return 0;
}
