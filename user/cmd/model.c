// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include "advise/search.h"
#include "report/output.h"
#include "result.h"

static int run_model(void)
{
	struct experiment *experiment __experiment = NULL;
	json_auto_t *result = NULL;
	u64 count;
	int err;

	err = output_check() ?: model_check() ?: experiment_new(&experiment, options.operands[0]);
	if (err)
		return err;
	err = experiment_need_loops(experiment) ?: experiment_count(experiment, &count);
	if (!err)
		err = search_propose(experiment, count);
	if (err)
		return err;
	result = result_new("model", experiment);
	return model_fill(experiment, count, result) ?: output_result(result);
}

const struct command model_command = {
	.name = "model",
	.operands = "TARGET",
	.nr_operands = 1,
	.summary = "predicted lines, pages and misses; times nothing",
	.example = "layoutlab model particle8 --loop sum_one -n 2M",
	.tables = { record_options, loop_options, pass_options, model_options, search_options,
		    output_options },
	.run = run_model,
};
