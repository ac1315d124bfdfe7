/* SPDX-License-Identifier: GPL-2.0 */
/* An event that opens need not count. Loops with known answers tell which ones to believe. */
#ifndef MEASURE_CALIBRATION_H
#define MEASURE_CALIBRATION_H

#include "base/diagnostics.h"
#include "measure/counter_set.h"
#include "measure/events.h"

enum calibration_loop {
	/* Each step is two instructions, and touches no memory. */
	CALIBRATE_SPIN,
	/* Each step loads a line that is in L1. */
	CALIBRATE_HIT,
	/* Each step loads a line that is in no cache, at random, on a page that is in no TLB. */
	CALIBRATE_MISS,
	/* Each step loads the next line, which is in no cache unless a prefetcher brings it. */
	CALIBRATE_STREAM,
	NR_CALIBRATION_LOOPS
};

/* What one event, or a sum of them, counts for each step of each loop. */
struct response {
	double per_step[NR_CALIBRATION_LOOPS];
};

/* Gives a response for each event of @set, which must count in user mode. */
int calibration_run(struct diagnostics *diagnostics, const struct counter_set *set,
		    struct response *responses);

/* Why a counter with this response is not counting @quantity, or NULL if it is. */
const char *calibration_fault(const struct response *response, enum quantity quantity);
/* What it counted in each loop, beside the known answers. */
const char *calibration_describe(const struct response *response, enum quantity quantity);

/* Whether a counter of @quantity sees the lines that loads ask for, but not prefetched ones. */
bool calibration_omits_prefetches(const struct response *response, enum quantity quantity);

#endif
