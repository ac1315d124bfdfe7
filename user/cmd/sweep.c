// SPDX-License-Identifier: GPL-2.0
#include "advise/search.h"
#include "base/clock.h"
#include "study/count.h"
#include "advise/ladder.h"
#include "base/machine.h"
#include "model/model.h"
#include "cmd/options.h"
#include "cmd/partial.h"
#include "advise/crossovers.h"
#include "cmd/output.h"
#include "base/phrase.h"
#include "advise/evidence.h"
#include "source/target.h"

/* For each loop. It leaves room, below 30 s, for a count that takes longer than was foreseen. */
#define DEFAULT_SECONDS 24
/* Sampling at one count gets this part of the time. */
#define SAMPLING_SHARE (1.0 / 40)
#define SMALLEST_BYTES (8 << 10)
/* A loop may touch a small part of the record, and that part too should outgrow the cache. */
#define BEYOND_LAST_CACHE 16
/* Memory must hold aos and at least one layout that is larger. */
#define COPIES_IN_MEMORY 4

/* A largest count that was lowered is still this many times the smallest. */
#define LEAST_RANGE 4

static const struct option_row sweep_options[] = {
	{ "from", 0, "N",
	  "the smallest count (default: well within L1). -n is the largest, and here by default 16 times the last-level cache",
	  option_count, OPTION(sweep.from) },
	{},
};

struct sweep {
	struct measurement measurement;
	struct result *result;
	double deadline;
	/* The deadline may end the sweep before its largest count. */
	bool hurried;
	/* The largest count so far, and how long it took. */
	u64 largest;
	double largest_seconds;
};

/* The result's own verdict is that of the largest count which has one. */
static void settle_verdict(struct result *result)
{
	for_each(point, result->sweep.points) {
		if (!point->verdict.layout)
			continue;
		result_set_verdict(result, &point->verdict);
		result->verdict.count = point->count;
		result->withheld = NULL;
	}
}

static void add_point(struct experiment *experiment, u64 count)
{
	struct result *result = &experiment->result;

	list_add_new(&result->pool, result->sweep.points, count, result->verdict,
		     result->verdict.layout ? NULL : result_reason(result, "verdict"),
		     result->withheld);
	/* What withholds the experiment bears on the counts before it came to light, too. */
	for_each(point, result->sweep.points)
		if (experiment->withheld)
			*point = (struct sweep_point){ point->count, .reason = experiment->withheld,
						       .withheld = experiment->withheld };
	/* That was about this count alone, whose point has the reason. */
	result->distorted = NULL;
	crossovers_find(result);
	settle_verdict(result);
}

static int measure_point(struct sweep *sweep, u64 count)
{
	struct experiment *experiment = sweep->measurement.experiment;
	struct result *result = sweep->result;
	double start = now_seconds();
	int err;

	sweep->measurement.count = count;
	study_keep(experiment->study, result, "at %s records", as_count(count));
	err = measure_run(&sweep->measurement, result);
	if (err)
		return err;
	/* At small counts the cost of the call hides this, and would get a verdict. */
	if (result->loop_removed) {
		partial_drop();
		return bad_input(experiment->diagnostics,
				 phrase("nothing to sweep: %s", result_reason(result, "verdict")));
	}
	add_point(experiment, count);
	study_keep(experiment->study, result, "at %s records", as_count(count));
	err = model_fill(experiment, count);
	if (count > sweep->largest) {
		sweep->largest = count;
		sweep->largest_seconds = now_seconds() - start;
	}
	return err;
}

static bool has_time_for(const struct sweep *sweep, u64 count)
{
	double share = (double)count / sweep->largest;

	return now_seconds() +
		       fmax(sweep->largest_seconds * share, 2 * sweep->measurement.seconds) <
	       sweep->deadline;
}

static int refine(struct sweep *sweep)
{
	u64 count;
	int err = 0;

	while (!err && (count = crossovers_next_count(sweep->result)) && has_time_for(sweep, count))
		err = measure_point(sweep, count);
	return err;
}

/* The records that there is time for, at the pace of the largest count so far. */
static double affordable(const struct sweep *sweep)
{
	if (!sweep->hurried)
		return INFINITY;
	return (double)sweep->largest * (sweep->deadline - now_seconds()) / sweep->largest_seconds;
}

static int climb(struct sweep *sweep, u64 first, u64 last)
{
	struct experiment *experiment = sweep->measurement.experiment;
	int err = measure_point(sweep, first);

	while (!err && sweep->largest < last) {
		u64 count = ladder_next(sweep->largest, last, affordable(sweep));

		if (sweep->hurried && !has_time_for(sweep, count)) {
			experiment_note(experiment,
					"Time ran out before %s records. More --time goes further.",
					as_count(count));
			break;
		}
		err = measure_point(sweep, count);
		/* Beyond the caches each count costs much and tells little, so refining goes first. */
		if (!err && count * experiment->record.size >=
				    2 * experiment_machine(experiment)->last_cache_bytes)
			err = refine(sweep);
	}
	return err ?: refine(sweep);
}

static int finish(struct sweep *sweep)
{
	if (crossovers_next_count(sweep->result))
		experiment_note(sweep->measurement.experiment,
				"Time ran out while narrowing down the changes of winner.");
	return output_result(sweep->measurement.experiment->study, sweep->result);
}

static double sweep_seconds(const struct experiment *experiment)
{
	return experiment->settings->seconds ?: DEFAULT_SECONDS * experiment->nr_loops;
}

/* The deadline is heeded only between counts, and the largest is traced before any is measured. */
static int afford_counts(const struct options *options, struct experiment *experiment, u64 *first,
			 u64 *last)
{
	u64 usual = *last;
	int err = count_afford(experiment, sweep_seconds(experiment) / 2, last);

	if (err || *last == usual)
		return err;
	*first = options->sweep.from ?:
			 ll_min(*first, ll_max(*last / LEAST_RANGE, count_fewest(experiment)));
	*last = ll_max(*last, *first);
	count_note_lowered(experiment, usual, *last);
	return 0;
}

static int choose_counts(const struct options *options, struct experiment *experiment, u64 *first,
			 u64 *last)
{
	u64 bytes = ll_min(BEYOND_LAST_CACHE * experiment_machine(experiment)->last_cache_bytes,
			   machine_free_bytes() / COPIES_IN_MEMORY);
	u32 size = experiment->record.size;

	*first = options->sweep.from ?:
			 ladder_next(SMALLEST_BYTES / 2 / size + 1, LL_MAX_COUNT, INFINITY);
	*last = ll_max(round_count((double)bytes / size), *first);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		if (experiment->loops[i].order.kind == LL_FILE)
			return bad_input(
				experiment->diagnostics,
				phrase("order %s: a logged order has one size, so it cannot be swept",
				       experiment->loops[i].order_name),
				"Use layoutlab run.");
	}
	if (experiment->settings->count && options->sweep.from > experiment->settings->count)
		return bad_input(experiment->diagnostics,
				 phrase("--from %llu is above -n %llu", options->sweep.from,
					experiment->settings->count),
				 "Give the smallest count to --from.");
	if (!experiment->settings->count)
		return afford_counts(options, experiment, first, last);
	*first = ll_min(*first, experiment->settings->count);
	return experiment_count(experiment, sweep_seconds(experiment), last);
}

static int sweep_experiment(const struct options *options, struct experiment *experiment)
{
	double seconds = sweep_seconds(experiment);
	struct sweep sweep = {
		.measurement = { .experiment = experiment, .seconds = seconds * SAMPLING_SHARE },
		.result = &experiment->result,
		.deadline = now_seconds() + seconds,
		/* Whoever names the largest count, and no time, wants it whatever it takes. */
		.hurried = experiment->settings->seconds || !experiment->settings->count,
	};
	u64 first = 0, last = 0;
	int err = choose_counts(options, experiment, &first, &last);

	sweep.measurement.count = last;
	err = err   ?:
		      evidence_prepare(&sweep.measurement, experiment->settings->backend,
				       RESULT_SWEEP);
	return err ?: climb(&sweep, first, last) ?: finish(&sweep);
}

static int sweep_run(struct study *study, const struct options *options)
{
	struct experiment *experiment;
	int err = output_check(study) ?:
			  target_load(study, study->settings, options->operands[0], &experiment);

	return err ?: experiment_need_loops(experiment) ?: sweep_experiment(options, experiment);
}

const struct command sweep_command = {
	.name = "sweep",
	.operands = "TARGET",
	.nr_operands = 1,
	.takes_target = true,
	.summary = "run from L1 to DRAM; where the winner changes",
	.example = "layoutlab sweep particle8 --loop move -o sweep.html",
	.tables = { sweep_options, loop_options, pass_options, record_options, search_options,
		    measure_options, model_options, output_options },
	.run = sweep_run,
	.measures = true,
	.open_ended = true,
};
