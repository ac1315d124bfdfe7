/* SPDX-License-Identifier: GPL-2.0 */
/* Finds where the winner changes, from the verdicts of a sweep. */
#ifndef CROSSOVERS_H
#define CROSSOVERS_H

#include "base/util.h"

/* Puts "points" and "results" in order, and sets "ranges", "loop_ranges" and "crossovers". */
void crossovers_find(json_t *result);

/* The count that would best narrow down a change of winner, or 0 if all are narrow enough. */
u64 crossovers_next_count(const json_t *result);

#endif
