// SPDX-License-Identifier: GPL-2.0
#include "advise/evidence.h"
#include "advise/search.h"
#include "measure/counters.h"
#include "model/model.h"
#include "study/describe.h"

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
	struct counters *counters;
	int err = counters_new(&counters, experiment->study, experiment->settings->events,
			       measurement->backend, result);

	if (err)
		return err;
	counted.inspect = counters_inspect;
	counted.context = counters;
	counted.keep_partial = true;
	err = measure_run(&counted, result);
	if (!err) {
		study_keep(experiment->study, result, "while modelling");
		err = model_fill(experiment, counted.count);
	}
	if (err)
		counters_delete(counters);
	else
		counters_finish(counters, result);
	return err;
}
