/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what, apart from noise and the layouts, may have decided a verdict at this count. */
#ifndef DISTORTION_H
#define DISTORTION_H

#include "measure/measure.h"
#include "measure/verdict.h"

/* Why @verdict does not hold, or NULL. Each loop's own verdict that does not is withheld. */
const char *distortion_review(const struct measurement *measurement, const struct loop_times *times,
			      struct verdict *verdict, struct pool *pool);

#endif
