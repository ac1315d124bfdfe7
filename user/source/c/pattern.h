/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the fields that a loop touches vary from visit to visit in a way that nothing predicts. */
#ifndef C_PATTERN_H
#define C_PATTERN_H

#include "study/experiment.h"

/*
 * Every timed pass takes its branches in the same sequence. A Zen 5 core learns 16,000 random ones
 * by heart, which makes them ten times cheaper, and still knows half of this many.
 */
#define PATTERN_LEARNABLE_VISITS 32768

/* Traces a pass over @count records. */
int pattern_is_irregular(bool *irregular, struct experiment *experiment, const struct loop *loop,
			 u64 count);

#endif
