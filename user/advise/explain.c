// SPDX-License-Identifier: GPL-2.0
/*
 * A short run ranks the layouts, and two are chosen from it. Their gap, the ratio of their times, is
 * measured under the user's conditions, and then once more for each possible cause with that cause
 * removed (causes.c). A cause without which the gap closes accounts for it (gap.c). Each measurement
 * gets an equal share of the time that is left.
 */
#include <math.h>

#include "advise/evidence.h"
#include "advise/explain.h"
#include "advise/gap.h"
#include "advise/treatment.h"
#include "base/clock.h"
#include "base/phrase.h"
#include "measure/sampling.h"
#include "study/zones.h"

/* For the whole command, compiling and allocating included; and the share that finds the winner. */
#define DEFAULT_SECONDS 12.0
#define RANKING_SHARE 0.12

struct schedule {
	double deadline;
	u32 measurements_left;
};

static int need_one_loop(const struct experiment *experiment)
{
	struct names names = {};

	if (experiment->nr_loops <= 1 || experiment->concurrent)
		return experiment_need_loops(experiment);
	for (u32 i = 0; i < experiment->nr_loops; i++)
		names_add(&names, experiment->loops[i].core.name);
	return bad_input(experiment->diagnostics,
			 phrase("%s: explain takes one loop at a time", experiment->target),
			 phrase("Choose one with --loop: %s.", names_join(names, ", ")));
}

/* Of a pass of @loop or, if that is NULL, of all the loops; weighted. */
static double cost_of(const struct result *result, const struct loop *loop,
		      const struct ll_layout *layout)
{
	double cost = 0;

	for_each(row, result->rows)
		if (!strcmp(row->layout, layout->name) &&
		    (!loop || !strcmp(row->loop, loop->core.name)))
			cost += result_weight(result, row->loop) * (double)row->visits *
				row->ns_per_record.median;
	return cost;
}

static double time_of(const struct result *result, const struct ll_layout *layout)
{
	return cost_of(result, NULL, layout);
}

/* Of loops that run at the same time, the one that loses most in the slower layout. */
static const struct loop *worst_hit(const struct layout_pair *pair, const struct result *result)
{
	const struct loop *worst = pair->experiment->loops;
	double most = 0;

	for (u32 i = 0; i < pair->experiment->nr_loops; i++) {
		const struct loop *loop = &pair->experiment->loops[i];
		double loss = cost_of(result, loop, pair->layouts[SLOWER]) -
			      cost_of(result, loop, pair->layouts[FASTER]);

		if (loss > most) {
			most = loss;
			worst = loop;
		}
	}
	return worst;
}

/* Takes the winner or, with no verdict, the fastest. If that is aos, it takes soa. */
static const struct ll_layout *layout_against_aos(const struct experiment *experiment,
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
	if (!*winner && !zones_breach(&experiment->record, fastest) &&
	    time_of(result, fastest) * WIN_RATIO < time_of(result, experiment->layouts[0]))
		return fastest;
	return soa ?: fastest;
}

static struct layout_pair choose_pair(const struct measurement *measurement,
				      const struct result *result)
{
	struct experiment *experiment = measurement->experiment;
	struct layout_pair pair = { experiment, experiment->loops, measurement->count };
	/* aos is always there, so two layouts beside it are the two that were named. */
	bool named = experiment->settings->layouts &&
		     g_strv_length(experiment->settings->layouts) == NR_SIDES &&
		     experiment->nr_layouts == 1 + NR_SIDES;
	const struct ll_layout *first = experiment->layouts[named];
	const struct ll_layout *second = named ? experiment->layouts[2] :
						 layout_against_aos(experiment, result);
	bool first_is_slower = time_of(result, first) >= time_of(result, second);

	pair.layouts[SLOWER] = first_is_slower ? first : second;
	pair.layouts[FASTER] = first_is_slower ? second : first;
	pair.loop = worst_hit(&pair, result);
	return pair;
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

static double take_seconds(struct schedule *schedule)
{
	return fmax(schedule->deadline - clock_seconds(), 0) / schedule->measurements_left--;
}

/* Why the pair cannot be timed at all, or NULL. */
static const char *find_obstacle(const struct experiment *experiment,
				 const struct ll_trial_spec *spec)
{
	if (experiment_machine(experiment)->emulated)
		return "times mean nothing under an emulator";
	if (experiment->result.distorted)
		return experiment->result.distorted;
	if (ll_trial_bytes(spec) > user_backend.memory_limit())
		return "both layouts do not fit in memory; try a smaller --count";
	return NULL;
}

static bool may_be_cause(const struct experiment *experiment, const struct cause *cause)
{
	return !cause->needs_threads || experiment->threads > 1;
}

static const char *arrange(struct treatment *treatment, const struct cause *cause)
{
	const struct experiment *experiment = treatment->pair->experiment;

	if (experiment->concurrent && cause->not_concurrent)
		return "the test would change how often the threads meet";
	if (experiment->threads > 1 && cause->not_divided)
		return "the test is for one thread";
	return cause->arrange(treatment);
}

static int test_cause(const struct layout_pair *pair, struct baseline *baseline,
		      const struct cause *cause, const char *obstacle, double seconds)
{
	struct result *result = &pair->experiment->result;
	struct treatment treatment = treatment_of(pair, cause);
	struct tested_cause *tested = &treatment.tested;
	int err;

	study_keep(pair->experiment->study, result, "while testing %s", cause->subject);
	tested->reason = obstacle ?: arrange(&treatment, cause);
	err = tested->reason ? 0 : treatment_run(&treatment, baseline, seconds);
	treatment_release(&treatment);
	if (err)
		return err;
	if (tested->reason) {
		result_unavailable(result, cause->name, "%s", tested->reason);
		tested->ratio = tested->control = NO_INTERVAL;
		tested->slower_change = tested->faster_change = NO_INTERVAL;
	}
	gap_judge_cause(tested, baseline->gap, cause->cached);
	*list_add_new(&result->pool, result->explanation.causes) = *tested;
	return 0;
}

/* The plain loop reads as many bytes as the layout with more streams does. */
static int test_streams(const struct layout_pair *pair, const struct ll_trial_spec *spec,
			double seconds)
{
	enum side many = layout_pair_streams(pair, SLOWER) > layout_pair_streams(pair, FASTER) ?
				 SLOWER :
				 FASTER;
	u64 bytes = ll_store_bytes(&spec->contents, pair->layouts[many], spec->loop->access);
	struct experiment *experiment = pair->experiment;

	if (spec->threads.nr) {
		result_unavailable(&experiment->result, "streams", "the test is for one thread");
		return 0;
	}
	if (ll_order_walk(&spec->order) >= LL_WALK_INDEX) {
		result_unavailable(&experiment->result, "streams", "this order reads no streams");
		return 0;
	}
	study_keep(experiment->study, &experiment->result, "while reading streams");
	return explain_streams(experiment, bytes, layout_pair_streams(pair, many), seconds);
}

static int test_causes(struct layout_pair pair, double deadline)
{
	struct baseline baseline = { condition_of(&pair), .gap = NO_INTERVAL };
	const char *obstacle = find_obstacle(pair.experiment, &baseline.condition.spec);
	struct result *result = &pair.experiment->result;
	/* The gap and the streams are measured beside the causes. */
	struct schedule schedule = { deadline, 2 };
	int err = 0;

	for (const struct cause *cause = causes_table; cause->name; cause++)
		schedule.measurements_left += may_be_cause(pair.experiment, cause);
	if (obstacle) {
		result_unavailable(result, "gap", "%s", obstacle);
		result_unavailable(result, "streams", "%s", obstacle);
	} else {
		err = treatment_run_baseline(&baseline, &pair, take_seconds(&schedule));
	}
	if (!obstacle && isnan(baseline.gap.median)) {
		obstacle = "the threads never ran at the same time";
		result_unavailable(result, "gap", "%s", obstacle);
	}
	result->explanation.gap = (struct gap){ pair.loop->core.name,
						pair.layouts[SLOWER]->name,
						pair.layouts[FASTER]->name,
						layout_pair_streams(&pair, SLOWER),
						layout_pair_streams(&pair, FASTER),
						baseline.gap };
	for (const struct cause *cause = causes_table; cause->name && !err; cause++)
		if (may_be_cause(pair.experiment, cause))
			err = test_cause(&pair, &baseline, cause, obstacle,
					 take_seconds(&schedule));
	condition_release(&baseline.condition);
	if (!err && !obstacle)
		err = test_streams(&pair, &baseline.condition.spec, take_seconds(&schedule));
	if (!err)
		explain_in_words(result);
	return err;
}

int explain_gap(struct experiment *experiment, double start)
{
	double seconds = experiment->settings->seconds ?: DEFAULT_SECONDS;
	struct measurement measurement = { experiment, .seconds = seconds * RANKING_SHARE };
	struct result *result = &experiment->result;
	int err = prepare(&measurement) ?: evidence_gather(&measurement);
	const char *reason = result->loop_removed ? result_reason(result, "verdict") :
						    result->withheld;

	if (err)
		return err;
	if (reason)
		return bad_input(experiment->diagnostics, phrase("nothing to explain: %s", reason));
	study_keep(experiment->study, result, "while measuring the gap");
	return test_causes(choose_pair(&measurement, result), start + seconds);
}
