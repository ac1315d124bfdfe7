/* SPDX-License-Identifier: GPL-2.0 */
/* Two layouts of one loop, timed against each other with and without a cause of their gap. */
#ifndef DUEL_H
#define DUEL_H

#include "measure/backend.h"
#include "base/stats.h"

enum side {
	SLOWER,
	FASTER,
	NR_SIDES
};

struct duel {
	struct experiment *experiment;
	const struct loop *loop;
	u64 count;
	const struct ll_layout *layouts[NR_SIDES];
};

/* The layouts under one set of conditions. It is a trial of the user backend. */
struct arena {
	struct ll_trial_spec spec;
	/* The entries of the spec's order, where they were made for this arena. */
	u32 *entries;
	void *trial;
};

/* One experiment: a control, and the same with one thing changed. */
struct bout {
	const struct duel *duel;
	/* Both start with the user's conditions. */
	struct arena control, treated;
	/* How the control departs from them too, in words; or NULL. */
	const char *control_test;
	/* This side is left as it is in the control; NR_SIDES for neither. */
	enum side untreated;
	/* If set, nothing changes but the entries of the control's order: not even the pages. */
	u32 *reordered;
	/* Nothing changes but that prefetch instructions are added. */
	bool adds_prefetch;
	/* The change, in words that follow "with". */
	char test[96];
};

struct cause {
	const char *name;
	/* In a sentence. */
	const char *subject;
	/* The default of struct bout's. */
	const char *test;
	/* Changes the bout. Returns why the experiment cannot be made, or NULL. */
	const char *(*arrange)(struct bout *bout);
	/* Its test leaves memory out altogether. */
	bool cached;
};

/* Ends with a NULL name. */
extern const struct cause causes[];

/* How many places in memory a sequential pass reads side by side. */
u32 duel_streams(const struct duel *duel, enum side side);

#endif
