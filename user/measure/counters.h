/* SPDX-License-Identifier: GPL-2.0 */
/* Counts what a sample does in the hardware. A count that cannot be believed is NAN. */
#ifndef MEASURE_COUNTERS_H
#define MEASURE_COUNTERS_H

#include "measure/backend.h"
#include "measure/events.h"

struct counters;

/*
 * Chooses and calibrates the events for the pinned thread, and tells @result how it counts and
 * why anything is missing. A machine that counts nothing is no failure. @names is NULL, or further
 * events that end with NULL. The counters are freed with @result.
 */
int counters_new(struct counters **counters, struct study *study, char *const *names,
		 const struct backend *backend, struct result *result);
/* The same with any table. @pmu may be NULL. */
int counters_from_table(struct counters **created, struct study *study,
			const struct cpu_events *table, const struct pmu *pmu, char *const *names,
			bool in_kernel, struct result *result);

/*
 * Counts a sample of @layout in the prepared @trial, and sets the counters of @row. Of the trial's
 * @threads, those count that run the timed loop.
 */
int counters_inspect(struct counters *counters, const struct backend *backend, void *trial,
		     const struct ll_threads *threads, u32 layout, struct row *row);

/*
 * Compares each row's counts with the model, and finds the count that follows each loop's time.
 * The prefetcher's share is taken of the fills at @prefetch_level.
 */
void counters_add_findings(struct result *result, enum quantity prefetch_level);

/* Adds those findings to the result, if anything was counted. */
void counters_finish(const struct counters *counters);

/* Why @quantity is not counted, and the remedy if there is one; or NULL. */
const char *counters_obstacle(const struct counters *counters, enum quantity quantity,
			      const char **remedy);
/* What @quantity's events counted in calibration; NULL if they could not be opened. */
const char *counters_calibration(const struct counters *counters, enum quantity quantity);

#endif
