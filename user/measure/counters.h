/* SPDX-License-Identifier: GPL-2.0 */
/* Counts what a sample does in the hardware. A count that cannot be believed is null. */
#ifndef COUNTERS_H
#define COUNTERS_H

#include "measure/backend.h"
#include "measure/events.h"

struct counters;

/*
 * Chooses and calibrates the events for the pinned thread, and sets the result's "counting" and
 * the reasons for what is missing. A machine that counts nothing is no failure. @names are
 * further events, and end with NULL; it may be NULL itself.
 */
int counters_new(struct counters **counters, struct study *study, char *const *names,
		 const struct backend *backend, struct result *result);
/* The same with any table. @pmu may be NULL. */
int counters_from_table(struct counters **created, struct study *study,
			const struct cpu_events *table, const struct pmu *pmu, char *const *names,
			bool in_kernel, struct result *result);
/* Takes NULL too. */
void counters_delete(struct counters *counters);

/* A struct measurement.inspect, whose context is the counters. Sets the row's "counters". */
int counters_inspect(void *context, const struct backend *backend, void *trial, u32 layout,
		     struct row *row);

/*
 * Compares each row's counts with the model, and finds the count that follows each loop's time.
 * The prefetcher's share is taken of the fills at @prefetch_level.
 */
void counters_add_findings(struct result *result, enum quantity prefetch_level);

/* Sets the counts beside the model and the times, then deletes @counters. */
void counters_finish(struct counters *counters, struct result *result);

/* Why @quantity is not counted, and the remedy if there is one; or NULL. */
const char *counters_obstacle(const struct counters *counters, enum quantity quantity,
			      const char **remedy);

#endif
