/* SPDX-License-Identifier: GPL-2.0 */
/* Sets one result against an earlier one. */
#ifndef ADVISE_COMPARISON_H
#define ADVISE_COMPARISON_H

#include "study/result.h"

struct comparison {
	const struct result *old, *new;
	/* A time may grow by this share. */
	double threshold;
	/* Only the checks that need no quiet machine. */
	bool exact_only;
	/* Compare times whatever else differs. */
	bool force;
};

/* A phrase for each thing that keeps the times from being comparable. */
struct names comparison_obstacles(const struct comparison *comparison);

/* Fills a zeroed @result. It gets no times if there are obstacles, unless forced. */
void comparison_fill(const struct comparison *comparison, struct result *result);

#endif
