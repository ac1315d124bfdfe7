/* SPDX-License-Identifier: GPL-2.0 */
/* How far the same code may move between two runs, which is further than within one. */
#ifndef ADVISE_DRIFT_H
#define ADVISE_DRIFT_H

#include "study/row.h"

/* The rows of two results for the same loop, layout, order and count. */
struct row_pair {
	const struct row *old, *new;
	/* The count and the threads as text, to group pairs by. */
	const char *count;
};

struct row_pairs {
	LIST_OF(struct row_pair);
};

/*
 * The ratio of the rows' median times, @new over @old, that noise alone may reach. @machine is the
 * factor that is allowed for a slower machine.
 */
double drift_limit(const struct row *old, const struct row *new, double machine);

/* The factor by which the yardsticks show the machine to have slowed down, and at least 1. */
double drift_of_machine(const struct row *old, const struct row *new);

/*
 * The same limit from how the loop's other layouts moved; NAN if none is like this one. @pair is
 * one of @pairs.
 */
double drift_limit_among(const struct row_pair *pair, struct row_pairs pairs);

/* The ratio that the rows' own intervals leave open. */
double drift_within(const struct row *old, const struct row *new);

/* The ratio that a yardstick may reach by itself. */
#define DRIFT_OF_YARDSTICK 1.2

#endif
