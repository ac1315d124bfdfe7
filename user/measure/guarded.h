/* SPDX-License-Identifier: GPL-2.0 */
/* A verdict on made-up values stands only if it holds whichever way the guards go. */
#ifndef GUARDED_H
#define GUARDED_H

#include "measure/measure.h"

/* Confirms the verdict that measure_run() has just set in @result, or withholds it. */
int guarded_review(const struct measurement *measurement, struct result *result);

#endif
