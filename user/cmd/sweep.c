// SPDX-License-Identifier: GPL-2.0
/* layoutlab sweep: measures from L1 to DRAM. */
#include "advise/sweep.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "cmd/partial.h"

static const struct option_row sweep_options[] = {
	{ "from", 0, "N",
	  "the smallest count (default: well within L1). -n is the largest, and here by default 16 times the last-level cache",
	  option_count, OPTION(sweep.from) },
	{},
};

static int sweep_run(struct experiment *experiment, const struct options *options)
{
	int err = experiment_need_loops(experiment) ?:
						      sweep_measure(experiment, options->sweep.from);

	/* The times of a loop that the compiler removed are not worth reporting in part. */
	if (experiment->result.loop_removed)
		partial_drop();
	return err ?: output_experiment(experiment);
}

const struct command sweep_command = {
	.name = "sweep",
	.operands = "TARGET",
	.summary = "run from L1 to DRAM; where the winner changes",
	.example = "layoutlab sweep particle8 --loop move -o sweep.html",
	.tables = { sweep_options, options_for_loop, options_for_pass, options_for_record,
		    options_for_search, options_for_measure, options_for_model,
		    options_for_output },
	.run_on_target = sweep_run,
	.measures = true,
	.open_ended = true,
};
