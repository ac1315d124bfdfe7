/* SPDX-License-Identifier: GPL-2.0 */
/* Medians and their intervals, with no assumption about the noise's distribution. */
#ifndef BASE_STATS_H
#define BASE_STATS_H

#include <math.h>

#include "base/list.h"

/* All three are NAN where there is no figure; low and high alone with too few values. */
struct interval {
	double median, low, high;
};

#define NO_INTERVAL ((struct interval){ NAN, NAN, NAN })

/* The chance that an interval misses, as reports give them. */
#define ALPHA 0.05

/* Sorts @values. */
struct interval interval_of_median(double *values, size_t nr, double alpha);

/* @a / @b, for figures that were measured independently. */
struct interval interval_divide(struct interval a, struct interval b);

/* The larger distance from the median to a bound, as a share of the median; INFINITY if none. */
double interval_spread(struct interval interval);

#endif
