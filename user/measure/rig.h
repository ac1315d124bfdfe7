/* SPDX-License-Identifier: GPL-2.0 */
/* The emitted containers of an experiment's layouts, compiled, filled and ready to be timed. */
#ifndef EMIT_RIG_H
#define EMIT_RIG_H

#include "study/experiment.h"
#include "base/stats.h"

struct rig;

/* What a contest gives for one layout. */
struct figure {
	struct interval ns;
	/* Against aos. */
	struct interval speedup;
	u32 samples;
};

/* Also checks that each container gives back the records that went in. */
int rig_new(struct rig **made, struct experiment *experiment, u64 count);
void rig_delete(struct rig *rig);

/* The record at which `insert` and `remove` work. */
static inline u64 rig_middle(u64 count)
{
	return count / 2;
}

/*
 * Times one call of @function, a name in templates/timed.in, in the @nr layouts whose numbers are in
 * @layouts, of which the first is aos. Sets their entries of @figures.
 */
int rig_time(struct rig *rig, const char *function, const u32 *layouts, u32 nr, double seconds,
	     struct figure *figures);

#endif
