/* SPDX-License-Identifier: GPL-2.0 */
/* What the counts of a result say, beside its model and its times. */
#ifndef FINDINGS_H
#define FINDINGS_H

#include "measure/events.h"
#include "study/result.h"

/*
 * Sets "counted_over_model" and "prefetch_share" in each row that has counters, and the result's
 * "tracks_time". The prefetcher's share is one of the fills called @prefetch_level.
 */
void findings_add(struct result *result, enum quantity prefetch_level);

#endif
