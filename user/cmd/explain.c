// SPDX-License-Identifier: GPL-2.0
/* layoutlab explain: chooses two layouts, and has their gap explained. */
#include "advise/explain.h"

#include "advise/search.h"
#include "base/clock.h"
#include "cmd/options.h"
#include "measure/contest.h"
#include "measure/counters.h"
#include "model/model.h"
#include "cmd/output.h"
#include "study/zones.h"
#include "advise/evidence.h"
#include "source/target.h"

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
	return bad_input(experiment->diagnostics,
			 phrase("%s: explain takes one loop at a time", experiment->target),
			 phrase("Choose one with --loop: %s.", names->str));
}

static double time_of(const struct result *result, const struct ll_layout *layout)
{
	const struct row *row = list_with(result->rows, layout, layout->name);

	return row ? row->ns_per_record.median : NAN;
}

/* The winner or, with no verdict, the fastest. Where that is aos, the question is why not soa. */
static const struct ll_layout *challenger(const struct experiment *experiment,
					  const struct result *result)
{
	const struct ll_layout *fastest = experiment->layouts[1], *soa = NULL;
	const char *winner = result->verdict.layout ?: "";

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

static struct duel choose_duel(const struct measurement *measurement, const struct result *result)
{
	struct experiment *experiment = measurement->experiment;
	struct duel duel = { experiment, experiment->loops, measurement->count };
	/* aos is always there, so two layouts beside it are the two that were named. */
	bool named = experiment->settings->layouts &&
		     g_strv_length(experiment->settings->layouts) == NR_SIDES &&
		     experiment->nr_layouts == 1 + NR_SIDES;
	const struct ll_layout *first = experiment->layouts[named];
	const struct ll_layout *second = named ? experiment->layouts[2] :
						 challenger(experiment, result);
	bool first_is_slower = time_of(result, first) >= time_of(result, second);

	duel.layouts[SLOWER] = first_is_slower ? first : second;
	duel.layouts[FASTER] = first_is_slower ? second : first;
	return duel;
}

static int prepare(struct measurement *measurement)
{
	struct experiment *experiment = measurement->experiment;
	int err = need_one_loop(experiment);

	if (!err &&
	    (experiment->settings->backend == BACKEND_KERNEL || experiment->settings->irqs_off))
		return bad_input(experiment->diagnostics,
				 "explain keeps several trials at once, and the module holds one",
				 "Leave out --backend kernel and --irqs off.");
	err = err ?: experiment_count(experiment, measurement->seconds, &measurement->count);
	err = err ?: evidence_prepare(measurement, BACKEND_USER, RESULT_EXPLAIN);
	if (!err && experiment->nr_layouts < NR_SIDES)
		return bad_input(experiment->diagnostics,
				 "--layout aos: there is nothing to compare it with",
				 "Name another layout, or leave --layout out.");
	return err;
}

static int run_explain(struct study *study, const struct options *options)
{
	double seconds = study->settings->seconds ?: DEFAULT_SECONDS,
	       deadline = now_seconds() + seconds;
	struct measurement measurement = { .seconds = seconds * RANKING_SHARE };
	struct result *result;
	struct duel duel;
	int err = output_check(study) ?:
					target_load(study, study->settings, options->operands[0],
						    &measurement.experiment);

	err = err ?: prepare(&measurement);
	err = err ?: evidence_gather(&measurement);
	if (err)
		return err;
	result = &measurement.experiment->result;
	if (result->loop_removed)
		return bad_input(&study->diagnostics, phrase("nothing to explain: %s",
							     result_reason(result, "verdict")));
	if (result->withheld)
		return bad_input(&study->diagnostics,
				 phrase("nothing to explain: %s", result->withheld));
	study_keep(study, result, "while measuring the gap");
	duel = choose_duel(&measurement, result);
	return explain(&duel, deadline - now_seconds(), result) ?: output_result(study, result);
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
