/* SPDX-License-Identifier: GPL-2.0 */
/* Measures an experiment over a range of counts, to find where the winner changes. */
#ifndef ADVISE_SWEEP_H
#define ADVISE_SWEEP_H

#include "study/experiment.h"

/* Fills the experiment's result. @from is the smallest count, or 0 for the default. */
int sweep_measure(struct experiment *experiment, u64 from);
/* The same at one count, for each of the rising numbers of @threads. */
int sweep_threads(struct experiment *experiment, const struct numbers *threads);

/*
 * The count after @count, and @last at most. If there is time for just one more, which is to say
 * for about @affordable records in all, that one goes as far as it can.
 */
u64 sweep_next_count(u64 count, u64 last, double affordable);

/* Rounds to two digits, and to at least 1. */
u64 sweep_round_count(double count);

/* Puts the points and rows in order, and finds the ranges and crossovers anew. */
void sweep_find_crossovers(struct result *result);
/* The count that would best narrow down a change of winner, or 0 if all are narrow enough. */
u64 sweep_refining_count(const struct result *result);

#endif
