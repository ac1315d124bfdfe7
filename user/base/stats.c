// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/stats.h"

static int by_value(const void *a, const void *b)
{
	double first = *(const double *)a, second = *(const double *)b;

	return (first > second) - (first < second);
}

/*
 * How many values at each end lie outside the interval, plus one; 0 if there are too few. The
 * number of values below the true median is binomial, whatever their distribution.
 */
static size_t rank_of_bound(size_t nr, double alpha)
{
	double log_term = -(double)nr * M_LN2, tail = exp(log_term);
	size_t rank = 0;

	while (tail <= alpha / 2 && rank < nr / 2) {
		log_term += log((double)(nr - rank) / (double)(rank + 1));
		tail += exp(log_term);
		rank++;
	}
	return rank;
}

struct interval interval_of_median(double *values, size_t nr, double alpha)
{
	struct interval interval = NO_INTERVAL;
	size_t rank = rank_of_bound(nr, alpha);

	if (!nr)
		return interval;
	qsort(values, nr, sizeof(*values), by_value);
	interval.median = (values[(nr - 1) / 2] + values[nr / 2]) / 2;
	if (rank) {
		interval.low = values[rank - 1];
		interval.high = values[nr - rank];
	}
	return interval;
}

struct interval interval_divide(struct interval a, struct interval b)
{
	double median = a.median / b.median;

	return (struct interval){
		median,
		median / exp(hypot(log(a.median / a.low), log(b.high / b.median))),
		median * exp(hypot(log(a.high / a.median), log(b.median / b.low))),
	};
}

double interval_spread(struct interval interval)
{
	if (isnan(interval.low) || isnan(interval.high))
		return INFINITY;
	return fmax(interval.high / interval.median - 1, 1 - interval.low / interval.median);
}
