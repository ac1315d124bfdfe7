/* SPDX-License-Identifier: GPL-2.0 */
/* Times a duel under a control and a treatment, interleaved. */
#ifndef BOUT_H
#define BOUT_H

#include "advise/duel.h"

/* The two layouts under one set of conditions. */
struct showing {
	struct interval ns[NR_SIDES];
	/* The slower layout's time over the faster one's. */
	struct interval gap;
};

/* The user's own conditions. */
struct baseline {
	struct arena arena;
	struct showing showing;
	/* What it takes to time both layouts once. */
	double round_seconds;
};

struct score {
	/* Why there are no figures, or NULL. */
	const char *obstacle;
	struct showing control, treated;
	/* Each layout's treated time over its time in the control. */
	struct interval change[NR_SIDES];
};

/* With the user's conditions, and not yet prepared. */
struct arena arena_of(const struct duel *duel);
void arena_release(struct arena *arena);
/* Rewrites the index list of a prepared @arena, which must have one, with as many @entries. */
void arena_visit(const struct arena *arena, const u32 *entries);

void bout_release(struct bout *bout);

/* Prepares and times the baseline. Swaps the sides of @duel if they are the other way round. */
int baseline_run(struct baseline *baseline, struct duel *duel, double seconds);

/* The baseline is the control unless the bout has its own. Preparing counts against @seconds. */
int bout_run(struct bout *bout, struct baseline *baseline, double seconds, struct score *score);

#endif
