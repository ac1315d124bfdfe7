// SPDX-License-Identifier: GPL-2.0
/* layoutlab explain: chooses two layouts, and has their gap explained. */
#include "advise/explain.h"

#include "advise/search.h"
#include "measure/contest.h"
#include "measure/counters.h"
#include "measure/measure.h"
#include "model/model.h"
#include "cmd/partial.h"
#include "cmd/output.h"
#include "report/tree.h"
#include "study/result.h"
#include "study/zones.h"

/* For the whole command, compiling and allocating included; and the share that finds the winner. */
#define DEFAULT_SECONDS 12.0
#define RANKING_SHARE 0.12

static int need_one_loop(const struct experiment *experiment)
{
	g_autoptr(GString) names = g_string_new(NULL);

	if (experiment->nr_loops <= 1)
		return experiment_need_loops(experiment);
	for (u32 i = 0; i < experiment->nr_loops; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       experiment->loops[i].core.name);
	return bad_input("%s: explain takes one loop at a time\n  Choose one with --loop: %s.",
			 options.operands[0], names->str);
}

static int choose_user_backend(struct experiment *experiment, const struct backend **backend)
{
	if (options.backend == BACKEND_KERNEL || options.irqs_off)
		return bad_input("explain keeps several trials at once, and the module holds one\n"
				 "  Leave out --backend kernel and --irqs off.");
	options.backend = BACKEND_USER;
	return backend_choose(experiment, backend);
}

static double time_of(const json_t *result, const struct ll_layout *layout)
{
	return number_at(item_with(tree_at(result, "results"), "layout", layout->name),
			 "ns_per_record.median");
}

/* The winner or, with no verdict, the fastest. Where that is aos, the question is why not soa. */
static const struct ll_layout *challenger(const struct experiment *experiment, const json_t *result)
{
	const struct ll_layout *fastest = experiment->layouts[1], *soa = NULL;
	const char *winner = text_at(result, "verdict.layout");

	for (u32 i = 1; i < experiment->nr_layouts; i++) {
		const struct ll_layout *layout = experiment->layouts[i];

		if (!strcmp(layout->name, winner))
			return layout;
		if (!strcmp(layout->name, "soa"))
			soa = layout;
		if (time_of(result, layout) < time_of(result, fastest))
			fastest = layout;
	}
	if (!*winner && zones_kept(&experiment->record, fastest) &&
	    time_of(result, fastest) * WIN_RATIO < time_of(result, experiment->layouts[0]))
		return fastest;
	return soa ?: fastest;
}

static struct duel choose_duel(const struct measurement *measurement, const json_t *result)
{
	struct experiment *experiment = measurement->experiment;
	struct duel duel = { experiment, experiment->loops, measurement->count };
	/* aos is always there, so two layouts beside it are the two that were named. */
	bool named = options.layouts && g_strv_length(options.layouts) == NR_SIDES &&
		     experiment->nr_layouts == 1 + NR_SIDES;
	const struct ll_layout *first = experiment->layouts[named];
	const struct ll_layout *second = named ? experiment->layouts[2] :
						 challenger(experiment, result);
	bool first_is_slower = time_of(result, first) >= time_of(result, second);

	duel.layouts[SLOWER] = first_is_slower ? first : second;
	duel.layouts[FASTER] = first_is_slower ? second : first;
	return duel;
}

static int prepare(struct experiment *experiment, struct measurement *measurement)
{
	int err = need_one_loop(experiment) ?:
			  experiment_count_within(experiment, measurement->seconds,
						  &measurement->count);

	if (!err)
		err = experiment_need_accesses(experiment, measurement->count);
	if (!err)
		err = search_propose(experiment, measurement->count);
	if (err)
		return err;
	if (experiment->nr_layouts < NR_SIDES)
		return bad_input("--layout aos: there is nothing to compare it with\n"
				 "  Name another layout, or leave --layout out.");
	measurement->experiment = experiment;
	return choose_user_backend(experiment, &measurement->backend);
}

static int run_explain(void)
{
	double seconds = options.seconds ?: DEFAULT_SECONDS, deadline = now_seconds() + seconds;
	struct measurement measurement = { .seconds = seconds * RANKING_SHARE };
	struct experiment *experiment __experiment = NULL;
	json_auto_t *result = NULL;
	struct duel duel;
	int err = output_check() ?: model_check();

	if (!err)
		err = experiment_new(&experiment, options.operands[0]);
	if (!err)
		err = prepare(experiment, &measurement);
	if (err)
		return err;
	result = result_new("explain", experiment);
	json_object_set_new(result, "causes", json_array());
	err = measure_with_evidence(&measurement, result);
	if (err)
		return err;
	if (measure_removal(result))
		return bad_input("nothing to explain: %s", measure_removal(result));
	if (tree_at(result, "withheld"))
		return bad_input("nothing to explain: %s", text_at(result, "withheld"));
	partial_save(result, "while measuring the gap");
	duel = choose_duel(&measurement, result);
	return explain(&duel, deadline - now_seconds(), result) ?: output_result(result);
}

const struct command explain_command = {
	.name = "explain",
	.operands = "TARGET",
	.nr_operands = 1,
	.summary = "why: remove one cause at a time and measure again",
	.example = "layoutlab explain particle6 --loop read_all --layout soa",
	.tables = { loop_options, pass_options, record_options, search_options, measure_options,
		    counter_options, model_options, output_options },
	.run = run_explain,
	.measures = true,
};
