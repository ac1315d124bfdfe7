/* SPDX-License-Identifier: GPL-2.0 */
/* Which layout wins, for each loop and for their mix. */
#ifndef VERDICT_H
#define VERDICT_H

#include "measure/sampling.h"
#include "study/experiment.h"

/* About the most that it takes to start and end a pass, which differs from layout to layout. */
#define CALL_NS 4.0

/* The times of one loop. */
struct loop_times {
	struct samples *samples;
	/* Of each of the experiment's layouts. Identical layouts share one. */
	u32 columns[LL_MAX_LAYOUTS];
	/* By column: a visit's time while it has the last-level cache, or 0. See residency.h. */
	double cached_ns[LL_MAX_LAYOUTS];
	/* By column: the smallest pages that it was given. */
	u64 page_size[LL_MAX_LAYOUTS];
	/* Why its passes were too short to time, or NULL. */
	const char *too_brief;
};

/*
 * Fills the zeroed @verdict from the @times of each loop. If the intervals are too wide to tell,
 * it returns what is known and what is not; else NULL.
 */
const char *verdict_find(struct verdict *verdict, const struct experiment *experiment,
			 const struct loop_times *times, u64 count, struct pool *pool);

#endif
