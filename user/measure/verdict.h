/* SPDX-License-Identifier: GPL-2.0 */
/* Which layout wins, for each loop and for their mix. */
#ifndef VERDICT_H
#define VERDICT_H

#include "contest.h"
#include "experiment.h"

/* The times of one loop. */
struct standings {
	struct samples *samples;
	/* Of each of the experiment's layouts. Identical layouts share one. */
	u32 columns[LL_MAX_LAYOUTS];
};

/*
 * The result's "verdict" from the @standings of each loop, or null if the intervals are too wide
 * to tell. Then @doubt, which the caller frees, says what is known and what is not.
 */
json_t *verdict_json(const struct experiment *experiment, const struct standings *standings,
		     u64 count, char **doubt);

#endif
