// SPDX-License-Identifier: GPL-2.0
#include "advise/errno_gain.h"
#include "advise/search.h"
#include "measure/counters.h"
#include "measure/measure.h"
#include "model/model.h"
#include "cmd/output.h"
#include "study/result.h"

static int run(void)
{
	struct experiment *experiment __experiment = NULL;
	struct measurement measurement = {};
	json_auto_t *result = NULL;
	int err = output_check() ?: experiment_new(&experiment, options.operands[0]);

	if (err)
		return err;
	err = experiment_need_loops(experiment) ?: experiment_count(experiment, &measurement.count);
	if (!err)
		err = experiment_need_accesses(experiment, measurement.count);
	if (!err)
		err = search_propose(experiment, measurement.count);
	if (!err)
		err = backend_choose(experiment, &measurement.backend);
	if (err)
		return err;

	measurement.experiment = experiment;
	measurement.seconds = measure_seconds(experiment);
	result = result_new("run", experiment);
	return measure_with_evidence(&measurement, result)	?:
		       errno_gain_measure(&measurement, result) ?:
								  output_result(result);
}

const struct command run_command = {
	.name = "run",
	.operands = "TARGET",
	.nr_operands = 1,
	.summary = "measure, count, and give a verdict",
	.example = "layoutlab run particle8 -n 2M --loop move --loop sum_one,weight=4",
	.tables = { loop_options, pass_options, record_options, search_options, measure_options,
		    counter_options, model_options, output_options },
	.run = run,
	.measures = true,
};
