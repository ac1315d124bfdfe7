// SPDX-License-Identifier: GPL-2.0
/*
 * A cause's share of a gap is how far its treatment moves the gap towards 1. Nothing is said unless
 * the intervals of treatment and control are apart, or close enough to rule the cause out.
 */
#include <math.h>

#include "advise/gap.h"
#include "measure/sampling.h"

/* Shares of a gap, which are taken of its logarithm because causes multiply. */
#define WHOLE_SHARE 0.8
#define SMALL_SHARE 0.25
/* A ratio that is sure to be within this of 1 is no gap. */
#define LEVEL_RATIO 1.1
/* Memory holds up a loop that takes less than this share of its time when cached. */
#define MEMORY_BOUND 0.8

enum gap_kind gap_kind(struct interval ratio)
{
	if ((ratio.low > 1 && ratio.median >= WIN_RATIO) ||
	    (ratio.high < 1 && ratio.median <= 1 / WIN_RATIO))
		return GAP_CLEAR;
	return ratio.low > 1 / LEVEL_RATIO && ratio.high < LEVEL_RATIO ? GAP_NONE : GAP_NOISY;
}

/* Intervals that do not overlap are a stricter test than 95%, which allows for making several. */
static bool clearly_above(struct interval a, struct interval b)
{
	return a.low > b.high && a.median >= b.median * WIN_RATIO;
}

/* If the control alone closes a part of the gap, the cause gets no credit for that part. */
static enum cause_finding judge(struct interval gap, struct interval control,
				struct interval treated, double *share)
{
	double whole = log(clearly_above(gap, control) ? gap.median : control.median);

	if (gap_kind(control) != GAP_CLEAR || control.median < 1)
		return CAUSE_UNCLEAR;
	if (clearly_above(treated, control))
		return CAUSE_WIDENS;
	if (clearly_above(control, treated)) {
		*share = log(control.median / fmax(treated.median, 1)) / whole;
		return *share >= WHOLE_SHARE ? CAUSE_ACCOUNTS : CAUSE_PART;
	}
	return log(control.high / treated.low) / whole < SMALL_SHARE ? CAUSE_NONE : CAUSE_UNCLEAR;
}

bool gap_closes(struct interval gap, struct interval treated)
{
	return clearly_above(gap, treated) &&
	       log(treated.median) <= (1 - WHOLE_SHARE) * log(gap.median);
}

/* Once it is cached, a loop that memory held up is bound by its code, which may have its own gap. */
static bool is_masked(const struct tested_cause *cause)
{
	return cause->slower_change.high < MEMORY_BOUND && gap_kind(cause->ratio) == GAP_CLEAR;
}

void gap_judge_cause(struct tested_cause *cause, struct interval gap, bool cached)
{
	cause->finding = CAUSE_NOT_JUDGED;
	cause->share = NAN;
	if (gap_kind(gap) == GAP_CLEAR && !isnan(cause->ratio.median))
		cause->finding = judge(gap, cause->control, cause->ratio, &cause->share);
	if (cause->finding && isnan(cause->share) && cached && is_masked(cause))
		cause->finding = CAUSE_MASKED;
}
