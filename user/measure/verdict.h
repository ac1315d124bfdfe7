/* SPDX-License-Identifier: GPL-2.0 */
/* Which layout wins, for each loop and for their mix. */
#ifndef VERDICT_H
#define VERDICT_H

#include "measure/contest.h"
#include "study/experiment.h"

/* About the most that it takes to start and end a pass, which differs from layout to layout. */
#define CALL_NS 4.0

/* The times of one loop. */
struct standings {
	struct samples *samples;
	/* Of each of the experiment's layouts. Identical layouts share one. */
	u32 columns[LL_MAX_LAYOUTS];
	/* By column: a visit's time while it has the last-level cache, or 0. See residency.h. */
	double cached_ns[LL_MAX_LAYOUTS];
	/* By column: the smallest pages that it was given. */
	u64 page_size[LL_MAX_LAYOUTS];
};

/*
 * The result's "verdict" from the @standings of each loop, or null if the intervals are too wide
 * to tell. Then @doubt, which the caller frees, says what is known and what is not.
 */
json_t *verdict_json(const struct experiment *experiment, const struct standings *standings,
		     u64 count, char **doubt);

#endif
