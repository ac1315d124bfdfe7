/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two fixed loops, timed between a run's samples. They tell `compare` how much of the difference
 * between two runs is the machine's own: a busy sibling thread, or free pages that lie scattered.
 */
#ifndef MEASURE_YARDSTICK_H
#define MEASURE_YARDSTICK_H

#include "study/experiment.h"

#define YARDSTICK_READINGS 64

struct readings {
	u32 nr;
	/* When the next is due. */
	double due;
	double ns[YARDSTICK_READINGS];
};

/* Starts zeroed. */
struct yardstick {
	struct readings core, memory;
};

/* Takes the readings that are due, beside layouts of about @bytes each. It evicts the caches. */
void yardstick_read(const struct experiment *experiment, struct yardstick *yardstick, u64 bytes);

/* The medians so far. */
struct yardstick_times yardstick_times(struct yardstick *yardstick);

#endif
