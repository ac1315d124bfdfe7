// SPDX-License-Identifier: GPL-2.0
#include "emit/header.h"
#include "measure/operations.h"
#include "study/guard.h"
#include "base/machine.h"
#include "measure/measure.h"
#include "cmd/options.h"
#include "cmd/partial.h"
#include "cmd/output.h"
#include "study/result.h"

#define DEFAULT_SECONDS 7.0
/* Of that time, for the loops; the rest is for the operations. */
#define LOOPS_SHARE 0.4

static int check_usage(void)
{
	if (options.backend == BACKEND_KERNEL)
		return bad_input("ops times an emitted header, which is for user space\n"
				 "  Leave out --backend kernel.");
	if (options.huge_pages)
		return bad_input(
			"ops times an emitted header, which takes its pages from realloc()\n"
			"  Leave out --pages huge.");
	return 0;
}

/* Only those that have a container: one that was named is refused, one from "all" is left out. */
static int choose_layouts(struct experiment *experiment)
{
	int err = 0;

	if (!options.layouts) {
		for (const struct ll_stock_layout *stock = ll_stock_layouts; stock->name && !err;
		     stock++)
			if (stock->default_walks & 1U << LL_WALK_RANGE)
				err = experiment_add_layout(experiment, stock->name);
		return err;
	}
	for (u32 l = experiment->nr_layouts; l--;) {
		const struct ll_layout **layout = &experiment->layouts[l];

		if (!(*layout)->pointers)
			continue;
		if (g_strv_contains((const char *const *)options.layouts, (*layout)->name))
			return header_check_layout(*layout);
		ll_layout_delete((struct ll_layout *)*layout);
		memmove(layout, layout + 1, (--experiment->nr_layouts - l) * sizeof(*layout));
	}
	return 0;
}

static int add_break_even(struct experiment *experiment, u64 count, double seconds, json_t *result)
{
	json_auto_t *passes = result_new("run", experiment);
	struct measurement measurement = { .experiment = experiment,
					   .count = count,
					   .seconds = seconds };
	int err = 0;

	partial_save(result, "while timing the loops");
	options.backend = BACKEND_USER;
	if (experiment->nr_loops && experiment->nr_layouts > 1)
		err = guard_withhold(experiment, count, true)		       ?:
			      backend_choose(experiment, &measurement.backend) ?:
			      measure(&measurement, passes);
	if (!err)
		break_even_fill(experiment, count, passes, result);
	return err;
}

static int time_operations(void)
{
	struct experiment *experiment __experiment = NULL;
	double seconds = options.seconds ?: DEFAULT_SECONDS;
	json_auto_t *result = NULL;
	u64 count;
	int err;

	options.whole_arrays = true;
	err = check_usage() ?: output_check() ?: experiment_new(&experiment, options.operands[0]);
	err = err ?: choose_layouts(experiment);
	err = err ?: experiment_count_within(experiment, seconds * LOOPS_SHARE, &count);
	err = err ?: experiment_need_accesses(experiment, count);
	err = err ?: machine_pin();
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
	result = result_new("ops", experiment);
	json_object_set_new(result, "backend", json_string("user"));
	json_object_set_new(result, "verdict", json_null());
	json_object_set_new(result, "break_even", json_array());
	result_unavailable(result, "verdict",
			   "ops gives costs; `layoutlab run` gives the verdict.");

	err = operations_measure(experiment, count, seconds * (1 - LOOPS_SHARE), result);
	err = err ?: add_break_even(experiment, count, seconds * LOOPS_SHARE, result);
	return err ?: output_result(result);
}

const struct command ops_command = {
	.name = "ops",
	.operands = "TARGET",
	.nr_operands = 1,
	.summary = "time insert, remove, grow and convert; say when converting pays",
	.example = "layoutlab ops particle8 --layout soa",
	.tables = { loop_options, pass_options, measure_options, record_options, output_options },
	.run = time_operations,
	.measures = true,
};
