// SPDX-License-Identifier: GPL-2.0
#include "advise/evidence.h"
#include "cmd/options.h"
#include "cmd/output.h"

static int run(struct experiment *experiment, const struct options *options)
{
	struct measurement measurement = { experiment, .seconds = experiment_seconds(experiment) };
	int err = experiment_need_loops(experiment);

	err = err ?: experiment_count(experiment, measurement.seconds, &measurement.count);
	err = err ?: evidence_prepare(&measurement, experiment->settings->backend, RESULT_RUN);
	err = err ?: evidence_gather(&measurement);
	err = err ?: evidence_try_errno_flag(&measurement);
	return err ?: output_experiment(experiment);
}

const struct command run_command = {
	.name = "run",
	.operands = "TARGET",
	.summary = "measure, count, and give a verdict",
	.example = "layoutlab run particle8 -n 2M --loop move --loop sum_one,weight=4",
	.tables = { options_for_loop, options_for_pass, options_for_threads, options_for_record,
		    options_for_search, options_for_measure, options_for_counter, options_for_model,
		    options_for_output },
	.run_on_target = run,
	.measures = true,
};
