/* SPDX-License-Identifier: GPL-2.0 */
/* How far the same code may move between two runs, which is further than within one. */
#ifndef DRIFT_H
#define DRIFT_H

#include "util.h"

/* The ratio of the rows' median times, @new over @old, that noise alone may reach. */
double drift_limit(const json_t *old, const json_t *new);

/* The factor in that which is for the yardsticks, where they show that the machine was slower. */
double drift_of_machine(const json_t *old, const json_t *new);

#endif
