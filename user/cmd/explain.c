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
	.tables = { options_for_loop, options_for_pass, options_for_threads, options_for_record,
		    options_for_search, options_for_measure, options_for_counter, options_for_model,
		    options_for_output },
	.run_on_target = run_explain,
	.measures = true,
};
