/* SPDX-License-Identifier: GPL-2.0 */
/* How far the same code may move between two runs, which is further than within one. */
#ifndef DRIFT_H
#define DRIFT_H

#include "base/util.h"

/*
 * The ratio of the rows' median times, @new over @old, that noise alone may reach. @machine is the
 * factor that is allowed for a slower machine.
 */
double drift_limit(const json_t *old, const json_t *new, double machine);

/* That factor, where the yardsticks show that the machine was slower. */
double drift_of_machine(const json_t *old, const json_t *new);

/*
 * The same limit from how the loop's other layouts moved; NAN if none is like this one. @pair is
 * one of @pairs, and each is { "old", "new" }.
 */
double drift_limit_among(const json_t *pair, const json_t *pairs);

/* The ratio that the rows' own intervals leave open. */
double drift_within(const json_t *old, const json_t *new);

/* The ratio that a yardstick may reach by itself. */
#define DRIFT_OF_YARDSTICK 1.2

#endif
