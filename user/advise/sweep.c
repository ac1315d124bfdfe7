// SPDX-License-Identifier: GPL-2.0
/*
 * A sweep measures at counts that rise in steps of 1, 2, 5, from within L1 to far beyond the last
 * cache. Where neighbouring counts have different winners, it also measures between them until the
 * crossover is placed. The pace of the largest count so far tells whether another fits in the time.
 */
#include <math.h>

#include "advise/evidence.h"
#include "advise/sweep.h"
#include "base/clock.h"
#include "base/phrase.h"
#include "model/model.h"
#include "study/count.h"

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
/* A record may cost this much more at the next count than at the last. */
#define SLOWING 1.5

u64 sweep_round_count(double count)
{
	double unit = pow(10, fmax(floor(log10(count)) - 1, 0));

	return fmax(round(count / unit) * unit, 1);
}

/* Counts such as 100, 200 and 500 keep clear of the caches' own sizes, where times are erratic. */
static u64 count_after(u64 count, u64 last)
{
	static const u8 steps[] = { 1, 2, 5 };

	for (u64 decade = 1;; decade *= 10) {
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
			u64 next = steps[i] * decade;

			if (next * 4 > last * 3)
				return last;
			if (next * 3 > count * 4)
				return next;
		}
	}
}

u64 sweep_next_count(u64 count, u64 last, double affordable)
{
	u64 next = count_after(count, last);

	if (affordable >= (double)(next + count_after(next, last)))
		return next;
	return CLAMP(sweep_round_count(fmax(affordable / SLOWING, 1)), next, last);
}

struct sweep {
	struct measurement measurement;
	double deadline;
	/* The deadline may end the sweep before its largest count. */
	bool time_limited;
	/* The largest count so far, and how long it took. */
	u64 largest;
	double largest_seconds;
	/* It is the threads that vary, and not the count. */
	bool by_threads;
};

/* The result's own verdict is that of the largest count which has one. */
static void settle_verdict(struct result *result)
{
	for_each(point, result->sweep.points) {
		if (!point->verdict.layout)
			continue;
		result_set_verdict(result, &point->verdict);
		result->verdict.count = point->count;
		result->verdict.threads = point->threads;
		result->withheld = NULL;
	}
}

static void add_point(struct experiment *experiment, u64 count, u64 threads)
{
	struct result *result = &experiment->result;

	list_add_new(&result->pool, result->sweep.points, count, result->verdict,
		     result->verdict.layout ? NULL : result_reason(result, "verdict"),
		     result->withheld, threads);
	/* A reason to withhold the whole experiment also applies to the earlier counts. */
	for_each(point, result->sweep.points)
		if (experiment->withheld)
			*point = (struct sweep_point){ point->count, .reason = experiment->withheld,
						       .withheld = experiment->withheld,
						       .threads = point->threads };
	/* A distortion concerns one count, and its point has the reason. */
	result->distorted = NULL;
	sweep_find_crossovers(result);
	settle_verdict(result);
}

static int measure_point(struct sweep *sweep, u64 count)
{
	struct experiment *experiment = sweep->measurement.experiment;
	struct result *result = &experiment->result;
	double start = clock_seconds();
	int err;

	sweep->measurement.count = count;
	study_keep(experiment->study, result, "at %s records", phrase_count(count));
	err = measure_run(&sweep->measurement, result);
	if (err)
		return err;
	/* At small counts the cost of the call hides a removed loop, so no count can be trusted. */
	if (result->loop_removed)
		return bad_input(experiment->diagnostics,
				 phrase("nothing to sweep: %s", result_reason(result, "verdict")));
	add_point(experiment, count, sweep->by_threads ? experiment->threads : 0);
	study_keep(experiment->study, result, "at %s records", phrase_count(count));
	err = model_fill(experiment, count);
	if (count > sweep->largest) {
		sweep->largest = count;
		sweep->largest_seconds = clock_seconds() - start;
	}
	return err;
}

static bool has_time_for(const struct sweep *sweep, u64 count)
{
	double share = (double)count / sweep->largest;

	return clock_seconds() +
		       fmax(sweep->largest_seconds * share, 2 * sweep->measurement.seconds) <
	       sweep->deadline;
}

static int refine(struct sweep *sweep)
{
	u64 count;
	int err = 0;

	while (!err && (count = sweep_refining_count(&sweep->measurement.experiment->result)) &&
	       has_time_for(sweep, count))
		err = measure_point(sweep, count);
	return err;
}

static int measure_counts(struct sweep *sweep, u64 first, u64 last)
{
	struct experiment *experiment = sweep->measurement.experiment;
	int err = measure_point(sweep, first);

	while (!err && sweep->largest < last) {
		/* There is time for so many records, at the pace of the largest count so far. */
		double affordable = (double)sweep->largest * (sweep->deadline - clock_seconds()) /
				    sweep->largest_seconds;
		u64 count = sweep_next_count(sweep->largest, last,
					     sweep->time_limited ? affordable : INFINITY);

		if (sweep->time_limited && !has_time_for(sweep, count)) {
			experiment_note(experiment,
					"Time ran out before %s records. More --time goes further.",
					phrase_count(count));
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

static int choose_counts(struct experiment *experiment, double seconds, u64 from, u64 *first,
			 u64 *last)
{
	u64 bytes = ll_min(BEYOND_LAST_CACHE * experiment_machine(experiment)->last_cache_bytes,
			   machine_free_bytes() / COPIES_IN_MEMORY);
	u32 size = experiment->record.size;
	u64 usual;
	int err;

	*first = from ?: sweep_next_count(SMALLEST_BYTES / 2 / size + 1, LL_MAX_COUNT, INFINITY);
	if (!from && experiment->threads > 1)
		*first = ll_max(*first, count_fewest(experiment));
	*last = ll_max(sweep_round_count((double)bytes / size), *first);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		if (experiment->loops[i].order.kind == LL_FILE)
			return bad_input(
				experiment->diagnostics,
				phrase("order %s: a logged order has one size, so it cannot be swept",
				       experiment->loops[i].order_name),
				"Use layoutlab run.");
	}
	if (experiment->settings->count && from > experiment->settings->count)
		return bad_input(experiment->diagnostics,
				 phrase("--from %llu is above -n %llu", from,
					experiment->settings->count),
				 "Give the smallest count to --from.");
	if (experiment->settings->count) {
		*first = ll_min(*first, experiment->settings->count);
		return experiment_count(experiment, seconds, last);
	}
	/* The largest count is traced first, and no deadline can interrupt that. */
	usual = *last;
	err = count_afford(experiment, seconds / 2, last);
	if (err || *last == usual)
		return err;
	*first = from ?: ll_min(*first, ll_max(*last / LEAST_RANGE, count_fewest(experiment)));
	*last = ll_max(*last, *first);
	count_note_lowered(experiment, usual, *last);
	return 0;
}

int sweep_measure(struct experiment *experiment, u64 from)
{
	double seconds = experiment->settings->seconds ?: DEFAULT_SECONDS * experiment->nr_loops;
	struct sweep sweep = {
		.measurement = { .experiment = experiment, .seconds = seconds * SAMPLING_SHARE },
		.deadline = clock_seconds() + seconds,
		/* Whoever names the largest count, and no time, wants it whatever it takes. */
		.time_limited = experiment->settings->seconds || !experiment->settings->count,
	};
	u64 first = 0, last = 0;
	int err = choose_counts(experiment, seconds, from, &first, &last);

	sweep.measurement.count = last;
	err = err   ?:
		      evidence_prepare(&sweep.measurement, experiment->settings->backend,
				       RESULT_SWEEP);
	err = err ?: measure_counts(&sweep, first, last);
	if (!err && sweep_refining_count(&experiment->result))
		experiment_note(experiment,
				"Time ran out while narrowing down the changes of winner.");
	return err;
}

int sweep_threads(struct experiment *experiment, const struct numbers *threads)
{
	double seconds = experiment->settings->seconds / threads->nr ?:
								       experiment_seconds(experiment);
	struct sweep sweep = { { .experiment = experiment, .seconds = seconds },
			       .by_threads = true };
	struct measurement *measurement = &sweep.measurement;
	int err = experiment_count(experiment, seconds, &measurement->count) ?:
			  evidence_prepare(measurement, experiment->settings->backend,
					   RESULT_SWEEP);

	for (u32 i = 0; i < threads->nr && !err; i++) {
		experiment->threads = threads->at[i];
		err = measure_point(&sweep, measurement->count);
	}
	return err;
}
