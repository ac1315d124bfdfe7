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
	{ "threads", 0, "LIST",
	  "divide each pass between so many threads. With several numbers, as 1,2,4 or 1-8, these vary in place of the count",
	  option_thread_list, OPTION(sweep.threads) },
	{},
};

static int measure(struct experiment *experiment, u64 from, const struct numbers *threads)
{
	if (threads->nr && experiment->concurrent)
		return bad_input(
			experiment->diagnostics,
			"--threads divides each pass, but thread= gives the loops threads of their own",
			"Leave out one of the two.");
	if (threads->nr > 1 && from)
		return bad_input(experiment->diagnostics,
				 "--from: while the threads vary, the count does not",
				 "Give the one count with -n.");
	if (threads->nr)
		experiment->threads = threads->at[threads->nr - 1];
	return threads->nr > 1 ? sweep_threads(experiment, threads) :
				 sweep_measure(experiment, from);
}

static int sweep_run(struct experiment *experiment, const struct options *options)
{
	int err = experiment_need_loops(experiment) ?:
			  measure(experiment, options->sweep.from, &options->sweep.threads);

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
