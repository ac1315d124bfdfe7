// SPDX-License-Identifier: GPL-2.0
#include "advise/search.h"
#include "build/toolchain.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "model/model.h"
#include "source/target.h"
#include "study/describe.h"
#include "study/guard.h"

/* Whether some loop was traced through its whole pass, and touched nothing. */
static bool has_idle_loop(const struct result *result)
{
	return list_find(row, result->rows,
			 !row->model.figures[MODEL_USEFUL_BYTES] && !row->model.estimated);
}

static int run_model(struct study *study, const struct options *options)
{
	struct experiment *experiment;
	u64 count;
	int err = output_check(study) ?: model_check(study, study->settings);

	err = err ?: target_load(study, study->settings, options->operands[0], &experiment);
	err = err ?: experiment_need_loops(experiment);
	err = err ?: experiment_count(experiment, experiment_seconds(experiment), &count);
	err = err ?: search_propose(experiment, count);
	if (err)
		return err;
	describe_experiment(experiment, RESULT_MODEL);
	toolchain_describe(experiment->compiler, &experiment->result);
	err = model_fill(experiment, count);
	if (!err && has_idle_loop(&experiment->result))
		err = experiment_need_accesses(experiment, count);
	err = err ?: guard_withhold(experiment, count, false);
	experiment->result.withheld = experiment->withheld;
	return err ?: output_result(study, &experiment->result);
}

const struct command model_command = {
	.name = "model",
	.operands = "TARGET",
	.nr_operands = 1,
	.takes_target = true,
	.summary = "predicted lines, pages and misses; times nothing",
	.example = "layoutlab model particle8 --loop sum_one -n 2M",
	.tables = { record_options, loop_options, pass_options, model_options, search_options,
		    output_options },
	.run = run_model,
};
