/* SPDX-License-Identifier: GPL-2.0 */
/* Which layout wins, for each loop and for their mix. */
#ifndef MEASURE_VERDICT_H
#define MEASURE_VERDICT_H

#include "measure/measure.h"
#include "measure/sampling.h"

/* About the most that it takes to start and end a pass, which differs from layout to layout. */
#define CALL_NS 4.0

/* The times of one loop. */
struct loop_times {
	struct samples *samples;
	/* The column of each layout. Layouts that are alike for the loop share one. */
	u32 columns[LL_MAX_LAYOUTS];
	/* By column: a visit's time while it has the last-level cache, or 0. See residency.h. */
	double cached_ns[LL_MAX_LAYOUTS];
	/* By column: the smallest pages that it was given. */
	u64 page_size[LL_MAX_LAYOUTS];
	/* Why its passes were too short to time, or NULL. */
	const char *too_brief;
	/* Many passes make one call, so starting and ending them costs nothing. */
	bool without_calls;
	/* Samples; and of those, the ones in which the threads did not overlap. */
	u32 taken, dropped;
};

/* An empty entry for each loop of @experiment. */
#define loop_times_new(experiment) \
	pool_array(&(experiment)->study->pool, struct loop_times, (experiment)->nr_loops)

/* Some of an experiment's loops, at one count. @times has an entry for each of its loops. */
struct mix {
	const struct experiment *experiment;
	const struct loop_times *times;
	u64 count;
	u32 first_loop, end_loop;
};

/* The visits that loop @l adds to the mix, and the passes of all its loops; both weighted. */
double mix_visits(const struct mix *mix, u32 l);
double mix_passes(const struct mix *mix);

/*
 * Fills the zeroed @verdict from the @times of each loop. If the intervals are too wide to tell,
 * it returns what is known and what is not; else NULL.
 */
const char *verdict_find(struct verdict *verdict, const struct experiment *experiment,
			 const struct loop_times *times, u64 count, struct pool *pool);

/*
 * What may have decided @verdict apart from noise and the layouts, or NULL. Each loop's own verdict
 * is withheld if it has such a distortion.
 */
const char *verdict_find_distortion(const struct measurement *measurement,
				    const struct loop_times *times, struct verdict *verdict,
				    struct pool *pool);

/* Withholds a verdict on made-up values, unless it holds whichever way the guards go. */
int verdict_check_guards(const struct measurement *measurement, struct result *result);

#endif
