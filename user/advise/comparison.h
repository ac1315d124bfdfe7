/* SPDX-License-Identifier: GPL-2.0 */
/* Sets one result against an earlier one. */
#ifndef COMPARISON_H
#define COMPARISON_H

#include "base/util.h"

struct comparison {
	const json_t *old, *new;
	/* A time may grow by this share. */
	double threshold;
	/* Only the checks that need no quiet machine. */
	bool exact_only;
	/* Compare times whatever else differs. */
	bool force;
};

/* A new object with a phrase for each thing that keeps the times from being comparable. */
json_t *comparison_obstacles(const struct comparison *comparison);

/* A new result of kind "compare". It has no times if there are obstacles, unless forced. */
json_t *comparison_result(const struct comparison *comparison);

#endif
