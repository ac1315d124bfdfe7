// SPDX-License-Identifier: GPL-2.0
/* layoutlab explain: finds why one layout is faster than another. */
#include "advise/explain.h"
#include "cmd/options.h"
#include "cmd/output.h"

static int run_explain(struct experiment *experiment, const struct options *options)
{
	return explain_gap(experiment, experiment->study->start) ?: output_experiment(experiment);
}

const struct command explain_command = {
	.name = "explain",
	.operands = "TARGET",
	.summary = "why: remove one cause at a time and measure again",
	.example = "layoutlab explain particle6 --loop read_all --layout soa",
	.tables = { loop_options, pass_options, record_options, search_options, measure_options,
		    counter_options, model_options, output_options },
	.run_on_target = run_explain,
	.measures = true,
};
