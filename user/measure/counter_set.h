/* SPDX-License-Identifier: GPL-2.0 */
/* Counts any number of events on some threads, in groups that each get a run of their own. */
#ifndef MEASURE_COUNTER_SET_H
#define MEASURE_COUNTER_SET_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "core/base.h"

#define COUNTER_SET_MAX_EVENTS 48

/* Empty when zeroed. It holds no event open between calls. */
struct counter_set {
	u32 nr_events, nr_groups;
	struct perf_event_attr attrs[COUNTER_SET_MAX_EVENTS];
	u32 group_of[COUNTER_SET_MAX_EVENTS];
};

struct workload {
	/* Optional. Comes before each run, and is not counted. */
	int (*setup)(void *context);
	int (*run)(void *context);
	void *context;
	/* Optional. Follows each run, and says whether its counts may stand. */
	bool (*counts)(void *context);
	/* The threads that do the work. With none, it is the caller. */
	u32 nr_threads;
	const pid_t *threads;
};

/*
 * Puts an event in the first group that has room, and returns its number. Fails in silence, with
 * the errno of perf_event_open(), or with -EBUSY for an event that opens but gets no counter.
 */
int counter_set_add(struct counter_set *set, const struct perf_event_attr *attr);

/*
 * Runs @workload @repeats times for each group, and passes on its failure. An event's count is the
 * median of the runs in which it had its counter throughout, or NAN if there was none. @counts
 * has room for the events of one thread after another.
 */
int counter_set_count(const struct counter_set *set, const struct workload *workload, u32 repeats,
		      double *counts);

#endif
