// SPDX-License-Identifier: GPL-2.0
#include "advise/search.h"
#include "build/toolchain.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "model/model.h"
#include "study/describe.h"
#include "study/guard.h"

/* Whether some loop was traced through its whole pass, and touched nothing. */
static bool has_idle_loop(const struct result *result)
{
	return list_find(row, result->rows,
			 !row->model.figures[MODEL_USEFUL_BYTES] && !row->model.estimated);
}

static int check_settings(struct study *study)
{
	return model_check(study, study->settings);
}

static int run_model(struct experiment *experiment, const struct options *options)
{
	u64 count;
	int err = experiment_need_loops(experiment);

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
	return err ?: output_experiment(experiment);
}

const struct command model_command = {
	.name = "model",
	.operands = "TARGET",
	.summary = "predicted lines, pages and misses; times nothing",
	.example = "layoutlab model particle8 --loop sum_one -n 2M",
	.tables = { options_for_record, options_for_loop, options_for_pass, options_for_threads,
		    options_for_model, options_for_search, options_for_output },
	.check = check_settings,
	.run_on_target = run_model,
};
