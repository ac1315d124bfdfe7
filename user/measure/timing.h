/* SPDX-License-Identifier: GPL-2.0 */
/* Times one loop in all of the layouts, as many at once as fit in memory. */
#ifndef MEASURE_TIMING_H
#define MEASURE_TIMING_H

#include "measure/measure.h"
#include "measure/verdict.h"

/* Fills the zeroed @times, and appends a row to @result for each layout. */
int timing_run(const struct measurement *measurement, const struct loop *loop, double seconds,
	       struct loop_times *times, struct result *result);

#endif
