// SPDX-License-Identifier: GPL-2.0
/* layoutlab explain: finds why one layout is faster than another. */
#include "advise/explain.h"
#include "base/clock.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "source/target.h"

static int run_explain(struct study *study, const struct options *options)
{
	double start = now_seconds();
	struct experiment *experiment;
	int err = output_check(study) ?:
			  target_load(study, study->settings, options->operands[0], &experiment);

	return err ?: explain_gap(experiment, start) ?: output_result(study, &experiment->result);
}

const struct command explain_command = {
	.name = "explain",
	.operands = "TARGET",
	.nr_operands = 1,
	.takes_target = true,
	.summary = "why: remove one cause at a time and measure again",
	.example = "layoutlab explain particle6 --loop read_all --layout soa",
	.tables = { loop_options, pass_options, record_options, search_options, measure_options,
		    counter_options, model_options, output_options },
	.run = run_explain,
	.measures = true,
};
