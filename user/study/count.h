/* SPDX-License-Identifier: GPL-2.0 */
/* How many records a command takes when it is not told. */
#ifndef COUNT_H
#define COUNT_H

#include "study/experiment.h"

/* Enough for a pair, in the longest stride, on each thread that divides a pass. */
u64 count_fewest(const struct experiment *experiment);

/*
 * Lowers *@count, if the loops or the init compute so much that it would take several times
 * @seconds to measure that many records.
 */
int count_afford(struct experiment *experiment, double seconds, u64 *count);
void count_note_lowered(struct experiment *experiment, u64 usual, u64 count);

#endif
