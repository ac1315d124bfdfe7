/* SPDX-License-Identifier: GPL-2.0 */
/* Times a duel under a control and a treatment, interleaved. */
#ifndef BOUT_H
#define BOUT_H

#include "advise/duel.h"

struct score {
	/* Why there are no figures, or NULL. */
	const char *obstacle;
	/* The slower layout's time over the faster one's. */
	struct interval control, treated;
	/* Each layout's treated time over its time in the control. */
	struct interval change[NR_SIDES];
};

/* With the user's conditions, and not yet prepared. */
struct arena arena_of(const struct duel *duel);
void arena_release(struct arena *arena);

/* Prepares @plain, which has the user's conditions, and times the gap there. */
int bout_gap(const struct duel *duel, struct arena *plain, double seconds, struct interval *gap);

/* @plain serves as the control unless the bout has its own. Preparing counts against @seconds. */
int bout_run(struct bout *bout, struct arena *plain, double seconds, struct score *score);

#endif
