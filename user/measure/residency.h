/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What fits in the last-level cache may or may not be in it: other cores and other guests take
 * their share, for seconds at a time, and it fills over many passes. All rounds of a run can then
 * agree on an answer that the next run reverses. A pass over a few times L2 can usually keep
 * its data, so it shows what a layout costs when it has the cache.
 */
#ifndef RESIDENCY_H
#define RESIDENCY_H

#include "measure/measure.h"
#include "measure/verdict.h"

/* A pass that takes this many times as long as it does with the cache went without. */
#define MISSED_RATIO 1.25

/* The bytes of the lines that a pass may touch. */
u64 residency_bytes(struct experiment *experiment, const struct loop *loop,
		    const struct ll_layout *layout, u64 count);

/*
 * Sets cached_ns in @times, which has its samples, where the verdict could depend on it.
 * @layouts has one for each of the @nr columns.
 */
int residency_measure(const struct measurement *measurement, const struct loop *loop,
		      const struct ll_layout *const *layouts, u32 nr, struct loop_times *times);

#endif
