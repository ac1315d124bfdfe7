/* SPDX-License-Identifier: GPL-2.0 */
/* An event that opens need not count. Loops with known answers tell which ones to believe. */
#ifndef CALIBRATE_H
#define CALIBRATE_H

#include "measure/events.h"
#include "measure/tally.h"

enum drill {
	/* Each step is two instructions, and touches no memory. */
	DRILL_SPIN,
	/* Each step loads a line that is in L1. */
	DRILL_HIT,
	/* Each step loads a line that is in no cache, at random, on a page that is in no TLB. */
	DRILL_MISS,
	/* Each step loads the next line, which is in no cache unless a prefetcher brings it. */
	DRILL_STREAM,
	NR_DRILLS
};

/* What one event, or a sum of them, counts for each step of each drill. */
struct response {
	double per_step[NR_DRILLS];
};

/* Gives a response for each event of @tally, which must count in user mode. */
int calibrate(const struct tally *tally, struct response *responses);

/* Why a counter with this response is not counting @quantity, to be freed; or NULL if it is. */
char *response_fault(const struct response *response, enum quantity quantity);

/* Whether a counter of @quantity sees the lines that loads ask for, but not prefetched ones. */
bool response_omits_prefetches(const struct response *response, enum quantity quantity);

#endif
