/* SPDX-License-Identifier: GPL-2.0 */
/* Measures an experiment at one count, and gives the verdict. */
#ifndef MEASURE_H
#define MEASURE_H

#include "measure/backend.h"

struct measurement {
	struct experiment *experiment;
	const struct backend *backend;
	u64 count;
	/* For sampling, over all loops. */
	double seconds;
	/* Measure identical layouts apart, as separately allocated copies. */
	bool keep_copies;
	/* Keep the rows as they grow, in case the command is cut short: see partial.h. */
	bool save_partial;
	/* Optional. Sees each row once it has its times, while its trial is still prepared. */
	int (*inspect)(void *context, const struct backend *backend, void *trial, u32 layout,
		       json_t *row);
	void *context;
};

/* --time, or the default for so many loops. */
double measure_seconds(const struct experiment *experiment);

/*
 * Appends a row to @result for each loop and layout, and sets its "backend" and its "verdict",
 * which is null with a reason where there is none. On failure it leaves @result as it was.
 */
int measure(const struct measurement *measurement, json_t *result);

/* If measure() found that the compiler removed a loop, the sentence that says so; else NULL. */
const char *measure_removal(const json_t *result);

/* measure(), with the counters and the model beside the times. */
int measure_with_evidence(const struct measurement *measurement, json_t *result);

#endif
