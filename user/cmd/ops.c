// SPDX-License-Identifier: GPL-2.0
#include "advise/break_even.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "emit/header.h"
#include "measure/measure.h"
#include "measure/operations.h"
#include "source/target.h"
#include "study/describe.h"
#include "study/guard.h"

#define DEFAULT_SECONDS 7.0
/* Of that time, for the loops; the rest is for the operations. */
#define LOOPS_SHARE 0.4

static int check_usage(struct study *study)
{
	if (study->settings->backend == BACKEND_KERNEL)
		return bad_input(&study->diagnostics,
				 "ops times an emitted header, which is for user space",
				 "Leave out --backend kernel.");
	if (study->settings->huge_pages)
		return bad_input(
			&study->diagnostics,
			"ops times an emitted header, which takes its pages from realloc()",
			"Leave out --pages huge.");
	return 0;
}

static int check_threads(const struct experiment *experiment)
{
	if (experiment->threads > 1 || experiment->concurrent)
		return bad_input(experiment->diagnostics,
				 "ops times an emitted container, which is for one thread",
				 "Leave out thread= and --cpus.");
	return 0;
}

/* A layout of pointers has no container. It is refused if named, and left out if from "all". */
static int choose_layouts(struct experiment *experiment)
{
	if (!experiment->settings->layouts)
		return target_add_stock_layouts(experiment, 1U << LL_WALK_RANGE, false);
	for (u32 l = experiment->nr_layouts; l--;) {
		const struct ll_layout **layout = &experiment->layouts[l];

		if (!(*layout)->pointers)
			continue;
		if (g_strv_contains((const char *const *)experiment->settings->layouts,
				    (*layout)->name))
			return header_check_layout(experiment->diagnostics, *layout);
		ll_layout_delete((struct ll_layout *)*layout);
		memmove(layout, layout + 1, (--experiment->nr_layouts - l) * sizeof(*layout));
	}
	return 0;
}

static int add_break_even(struct experiment *experiment, u64 count, double seconds)
{
	struct measurement measurement = { experiment, .count = count, .seconds = seconds };
	struct result passes __cleared = {};
	int err;

	if (!experiment->nr_loops || experiment->nr_layouts == 1)
		return 0;
	study_keep(experiment->study, &experiment->result, "while timing the loops");
	err = guard_withhold(experiment, count, true);
	err = err ?: measure_choose_backend(&measurement, BACKEND_USER);
	err = err ?: measure_run(&measurement, &passes);
	if (!err)
		break_even_fill(experiment, count, &passes);
	return err;
}

static int time_operations(struct experiment *experiment, const struct options *options)
{
	double seconds = experiment->settings->seconds ?: DEFAULT_SECONDS;
	u64 count;
	int err = check_threads(experiment) ?: choose_layouts(experiment);

	err = err ?: experiment_count(experiment, seconds * LOOPS_SHARE, &count);
	err = err ?: experiment_need_accesses(experiment, count);
	err = err ?: study_pin(experiment->study);
	if (err)
		return err;

	if (experiment->nr_loops)
		experiment_note(
			experiment,
			"A break-even counts one conversion into a new container, with its allocation and page faults. If the array must see what the loops wrote, add to_aos.");
	else
		experiment_note(
			experiment,
			"There is no break-even without a loop. Describe one: --loop NAME,read=a+b,write=c,order=ORDER");
	describe_experiment(experiment, RESULT_OPS);
	experiment->result.backend = user_backend.name;
	result_no_verdict(&experiment->result,
			  "ops gives costs; `layoutlab run` gives the verdict.");

	err = operations_measure(experiment, count, seconds * (1 - LOOPS_SHARE));
	err = err ?: add_break_even(experiment, count, seconds * LOOPS_SHARE);
	return err ?: output_experiment(experiment);
}

const struct command ops_command = {
	.name = "ops",
	.operands = "TARGET",
	.summary = "time insert, remove, grow and convert; say when converting pays",
	.example = "layoutlab ops particle8 --layout soa",
	.tables = { options_for_loop, options_for_pass, options_for_measure, options_for_record,
		    options_for_output },
	.check = check_usage,
	.run_on_target = time_operations,
	.whole_arrays = true,
	.measures = true,
};
