/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A guard: a branch that may go otherwise, or cost more, in the user's program than in a timed pass.
 * Made-up values decide which fields it lets the loop touch or how often an inner loop turns, or the
 * pass is so short that the branch predictor learns it.
 */
#ifndef STUDY_GUARD_H
#define STUDY_GUARD_H

#include "study/experiment.h"

/* All of it is freed with the experiment. */
struct guard {
	/* What is decided, with the line; NULL if the loop has no guard. */
	const char *finding;
	/* How to give the real values. Neither has a full stop. */
	const char *remedy;
	/* The loop's accesses without those that depend on a branch; there is at least one. */
	const u8 *least;
	/* Made-up values decide which fields are touched, so it bears on the model too. */
	bool decides_fields;
	/* It bears on more than the cost of memory, so a described loop cannot stand in for it. */
	bool costly;
	/*
	 * With or without a guard: why aos cannot be called best, since the loop uses part of an array
	 * that no layout splits; or NULL. It has the line and the way out.
	 */
	const char *whole_array;
};

/* The first guard of @loop in a pass over @count records. */
int guard_of_loop(struct guard *guard, struct experiment *experiment, const struct loop *loop,
		  u64 count);

/*
 * Withholds the experiment if a loop has a guard: for figures that cannot hold both ways. Unless they
 * are @timed, only a guard that decides fields counts.
 */
int guard_withhold(struct experiment *experiment, u64 count, bool timed);

#endif
