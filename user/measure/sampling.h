/* SPDX-License-Identifier: GPL-2.0 */
/* Times a set of candidates against each other, until their order is clear. */
#ifndef MEASURE_SAMPLING_H
#define MEASURE_SAMPLING_H

#include "study/experiment.h"

/* A smaller gain than this is a tie. */
#define WIN_RATIO 1.03

struct sampling {
	/* For the progress bar. */
	const char *label;
	/* Candidate 0 is the baseline, and is in every round. */
	u32 nr_candidates;
	/* Warms a candidate, then times it once. */
	int (*sample)(void *context, u32 candidate, double *ns);
	/* Optional. Gives all candidates fresh memory; called between rounds as time allows. */
	int (*renew)(void *context);
	void *context;
	/* Sampling ends after this long, once there are enough rounds for an interval. */
	double seconds;
	/* Or once the half-width of each interval is within this many percent. */
	double precision;
	/* Times mean nothing on this machine, so the fewest rounds will do. */
	bool emulated;
	/* Measure clear losers to full precision too. */
	bool keep_losers;
	/* This is one loop of a mix, which a loser here may yet win. */
	bool mixed;
	/* Optional: the column of the samples for each candidate, where that is not its own number. */
	const u32 *columns;
};

/* A table of times, with a column for each candidate and a row for each round. */
struct samples {
	struct pool *pool;
	u32 nr_columns;
	/* A time is NAN where the candidate was not in that round. */
	LIST_OF(double) rounds;
	/* Time ran out before the intervals were as narrow as the precision asks. */
	bool imprecise;
};

#define samples_new(pool, nr_columns) pool_object(pool, struct samples, pool, nr_columns)

/* Appends rounds to @samples. */
int sampling_run(const struct sampling *sampling, struct samples *samples);
/* Measures every candidate to the experiment's precision. Sets @samples, even if it fails. */
int sampling_run_all(const struct experiment *experiment, struct sampling sampling,
		     struct samples **samples);

/* ALPHA, corrected for the number of columns that are compared. */
double samples_alpha(const struct samples *samples);

u32 samples_count(const struct samples *samples, u32 column);
struct interval samples_time(const struct samples *samples, u32 column);
/* The time of @a over that of @b, paired by round; through column 0 if they share no round. */
struct interval samples_ratio(const struct samples *samples, u32 a, u32 b, double alpha);

#endif
