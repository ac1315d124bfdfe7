// SPDX-License-Identifier: GPL-2.0
#include "advise/evidence.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "source/target.h"

static int run(struct study *study, const struct options *options)
{
	struct measurement measurement = {};
	struct experiment *experiment;
	int err = output_check(study) ?:
			  target_load(study, study->settings, options->operands[0], &experiment);

	if (err)
		return err;
	measurement.experiment = experiment;
	measurement.seconds = experiment_seconds(experiment);
	err = experiment_need_loops(experiment);
	err = err ?: experiment_count(experiment, measurement.seconds, &measurement.count);
	err = err ?: evidence_prepare(&measurement, study->settings->backend, RESULT_RUN);
	err = err ?: evidence_gather(&measurement);
	err = err ?: evidence_try_errno_flag(&measurement);
	return err ?: output_result(study, &experiment->result);
}

const struct command run_command = {
	.name = "run",
	.operands = "TARGET",
	.nr_operands = 1,
	.takes_target = true,
	.summary = "measure, count, and give a verdict",
	.example = "layoutlab run particle8 -n 2M --loop move --loop sum_one,weight=4",
	.tables = { loop_options, pass_options, record_options, search_options, measure_options,
		    counter_options, model_options, output_options },
	.run = run,
	.measures = true,
};
