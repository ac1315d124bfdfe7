/* SPDX-License-Identifier: GPL-2.0 */
/* Times any set of entrants against each other: interleaved, in rounds, until the answer is clear. */
#ifndef CONTEST_H
#define CONTEST_H

#include "base/stats.h"

/* A smaller gain than this is a tie. */
#define WIN_RATIO 1.03

struct contest {
	/* For the progress bar. */
	const char *label;
	/* Entrant 0 is the baseline, and is in every round. */
	u32 nr_entrants;
	/* Warms an entrant, then times it once. */
	int (*sample)(void *context, u32 entrant, double *ns);
	/* Optional. Gives all entrants fresh memory; called between rounds as time allows. */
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
	/* Optional: the column of the samples for each entrant, where that is not its own number. */
	const u32 *columns;
};

/* A table of times: a column for each entrant, a row for each round. */
struct samples;

struct samples *samples_new(u32 nr_columns);
void samples_delete(struct samples *samples);

/* Appends rounds to @samples. */
int contest_run(const struct contest *contest, struct samples *samples);

/* Whether every contest got its intervals as tight as its precision asks. */
bool samples_tight(const struct samples *samples);
/* ALPHA, corrected for the number of columns that are compared. */
double samples_alpha(const struct samples *samples);

u32 samples_count(const struct samples *samples, u32 column);
struct interval samples_time(const struct samples *samples, u32 column);
/* The time of @a over that of @b, paired by round; through column 0 if they never met. */
struct interval samples_ratio(const struct samples *samples, u32 a, u32 b, double alpha);

#endif
