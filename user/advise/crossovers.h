/* SPDX-License-Identifier: GPL-2.0 */
/* Finds where the winner changes, from the verdicts of a sweep. */
#ifndef CROSSOVERS_H
#define CROSSOVERS_H

#include "study/result.h"

/* Puts the points and rows in order, and finds the ranges and crossovers anew. */
void crossovers_find(struct result *result);

/* The count that would best narrow down a change of winner, or 0 if all are narrow enough. */
u64 crossovers_next_count(const struct result *result);

#endif
