/* SPDX-License-Identifier: GPL-2.0 */
/* A verdict on made-up values stands only if it holds whichever way the guards go. */
#ifndef GUARDED_H
#define GUARDED_H

#include "measure/measure.h"

/* Confirms the verdict that measure() has just set in @result, or gives the reason in "withheld". */
int guarded_review(const struct measurement *measurement, json_t *result);

#endif
