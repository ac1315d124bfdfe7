// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include "advise/search.h"
#include "study/guard.h"
#include "cmd/output.h"
#include "report/tree.h"
#include "study/result.h"

/* Whether some loop was traced through its whole pass, and touched nothing. */
static bool has_idle_loop(const json_t *result)
{
	const json_t *row;

	for_each_item(row, tree_at(result, "results"))
		if (!number_at(row, "model.useful_bytes") &&
		    !json_array_size(tree_at(row, "model.estimated")))
			return true;
	return false;
}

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
	err = model_fill(experiment, count, result);
	if (!err && has_idle_loop(result))
		err = experiment_need_accesses(experiment, count);
	if (!err)
		err = guard_withhold(experiment, count, false);
	if (experiment->withheld)
		json_object_set_new(result, "withheld", json_text(experiment->withheld));
	return err ?: output_result(result);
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
