// SPDX-License-Identifier: GPL-2.0
/* Judges what each experiment shows. */
#include <math.h>

#include "advise/judge.h"
#include "measure/contest.h"
#include "report/tree.h"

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

/* A control of its own may have lost some of the gap already, and the cause is not owed that. */
static const char *judge(struct interval gap, struct interval control, struct interval treated,
			 double *share)
{
	double whole = log(clearly_above(gap, control) ? gap.median : control.median);

	if (gap_kind(control) != GAP_CLEAR || control.median < 1)
		return "unclear";
	if (clearly_above(treated, control))
		return "widens";
	if (clearly_above(control, treated)) {
		*share = log(control.median / fmax(treated.median, 1)) / whole;
		return *share >= WHOLE_SHARE ? "accounts" : "part";
	}
	return log(control.high / treated.low) / whole < SMALL_SHARE ? "none" : "unclear";
}

bool gap_closes(struct interval gap, struct interval treated)
{
	return clearly_above(gap, treated) &&
	       log(treated.median) <= (1 - WHOLE_SHARE) * log(gap.median);
}

/* A loop that memory held up is bound by its code once it is cached: that gap is another one. */
static bool is_masked(const json_t *cause)
{
	return number_at(cause, "slower_change.high") < MEMORY_BOUND &&
	       gap_kind(interval_at(cause, "ratio")) == GAP_CLEAR;
}

void judge_cause(json_t *cause, struct interval gap, bool cached)
{
	struct interval treated = interval_at(cause, "ratio");
	const char *finding = NULL;
	double share = NAN;

	if (gap_kind(gap) == GAP_CLEAR && !isnan(treated.median))
		finding = judge(gap, interval_at(cause, "control"), treated, &share);
	if (finding && isnan(share) && cached && is_masked(cause))
		finding = "masked";
	json_object_set_new(cause, "finding", finding ? json_string(finding) : json_null());
	json_object_set_new(cause, "share", json_figure(share));
}
