/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what, apart from noise and the layouts, may have decided a verdict at this count. */
#ifndef DISTORTION_H
#define DISTORTION_H

#include "measure/measure.h"
#include "measure/verdict.h"

/*
 * Why @verdict, from verdict_json(), does not hold, for g_free(); or NULL. Takes from @verdict each
 * winner of a single loop that does not hold either.
 */
char *distortion_review(const struct measurement *measurement, const struct standings *standings,
			json_t *verdict);

#endif
