/* SPDX-License-Identifier: GPL-2.0 */
/* Measures an experiment at one count, and gives the verdict. */
#ifndef MEASURE_MEASURE_H
#define MEASURE_MEASURE_H

#include "measure/counters.h"

struct loop_times;

struct measurement {
	struct experiment *experiment;
	const struct backend *backend;
	u64 count;
	/* For sampling, over all loops. */
	double seconds;
	/* Measure identical layouts apart, as separately allocated copies. */
	bool keep_copies;
	/* Keep the rows as they grow, in case the command is cut short: see study_keep(). */
	bool keep_partial;
	/* Optional. Counts one more sample for each row, while its trial is still prepared. */
	struct counters *counters;
	/* Optional: gets each loop's times. A loop that has them already is not timed again. */
	struct loop_times *times;
};

/*
 * Sets the backend. A verdict never blends compiled and described loops, so all of them become
 * described loops if one is, or if the module is chosen and has no code for them.
 */
int measure_choose_backend(struct measurement *measurement, enum backend_choice choice);

/* Appends a row to @result for each loop and layout, and sets the verdict or why there is none. */
int measure_run(const struct measurement *measurement, struct result *result);

/* Finds the variant that `run` would choose for @loop in @layout, which is often not the widest. */
int measure_fastest_variant(struct experiment *experiment, const struct loop *loop,
			    const struct ll_layout *layout, enum ll_variant *variant);

#endif
