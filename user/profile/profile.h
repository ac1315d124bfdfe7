/* SPDX-License-Identifier: GPL-2.0 */
/* The evidence of a profile: one run for time, and one for accesses. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "source/facts/facts.h"

/*
 * Fills the empty @result with all but the proposals: see advise/proposals.h. A run that crashes,
 * times out or is interrupted is no failure. The result then says so, and is `cut_short`.
 */
int profile_gather(struct facts *facts, struct result *result);

/* How a run ended, as a result gives it. */
struct profile_run profile_run_of(const struct outcome *outcome);

/*
 * Runs @version once, and sets @totals, in @result's pool, to the hardware counts of all that the
 * command started. Without a PMU it runs nothing. What is missing has its reason in @result.
 */
int profile_count_run(struct project *project, struct version *version, struct result *result,
		      struct figures *totals);

#endif
