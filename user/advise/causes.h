/* SPDX-License-Identifier: GPL-2.0 */
/* The possible causes of a gap between two layouts, and the treatment that removes each. */
#ifndef ADVISE_CAUSES_H
#define ADVISE_CAUSES_H

#include "measure/backend.h"

enum side {
	SLOWER,
	FASTER,
	NR_SIDES
};

struct layout_pair {
	struct experiment *experiment;
	const struct loop *loop;
	u64 count;
	const struct ll_layout *layouts[NR_SIDES];
};

/* The pair in one trial of the user backend. */
struct condition {
	struct ll_trial_spec spec;
	/* The entries of the spec's order, if they were made for this condition. */
	u32 *entries;
	void *trial;
};

/* The test of one cause: a control, and the same with one thing changed. */
struct treatment {
	const struct layout_pair *pair;
	/* Both start as the user's conditions. The control is used only if it has a control_test. */
	struct condition control, treated;
	/* This side stays as it is in the control; NR_SIDES for neither. */
	enum side untreated;
	/* If set, the change is to visit the control's own records in this order. */
	u32 *reordered;
	/* If set, the change is to add prefetch instructions. */
	bool adds_prefetch;
	/* What the result will say of the test. */
	struct tested_cause tested;
};

struct cause {
	/* Its key; its name in a sentence; and its treatment, in words that follow "with". */
	const char *name, *subject, *test;
	/* Sets the treatment up. Returns why the test cannot be made, or NULL. */
	const char *(*arrange)(struct treatment *treatment);
	/* The treatment keeps all records in a cache, and so removes every cost of memory. */
	bool cached;
	/* How the answer goes on from "because", if this is the cause. "It" is the faster layout. */
	const char *because;
	/* With which ways of using threads the test cannot be made; and whether only they have this cause. */
	bool not_divided, not_concurrent, needs_threads;
};

/* Ends with a NULL name. */
extern const struct cause causes_table[];

/* How many places in memory a sequential pass reads side by side. */
u32 layout_pair_streams(const struct layout_pair *pair, enum side side);

#endif
