/* SPDX-License-Identifier: GPL-2.0 */
/* The emitted containers of an experiment's layouts, compiled, filled and ready to be timed. */
#ifndef MEASURE_CONTAINERS_H
#define MEASURE_CONTAINERS_H

#include "emit/work.h"
#include "study/experiment.h"

struct containers {
	struct experiment *experiment;
	void *library;
	struct work work;
};

/* The time of one call in one layout, and its speedup over aos. */
struct call_time {
	struct interval ns, speedup;
	u32 samples;
};

/* Also checks that each container gives back its records. Clear @containers even if it fails. */
int containers_init(struct containers *containers, struct experiment *experiment, u64 count);
void containers_clear(struct containers *containers);

/*
 * Times one call of @function, a name in templates/timed.in, in the @nr layouts whose numbers are in
 * @layouts, of which the first is aos. Sets their entries of @times.
 */
int containers_time(struct containers *containers, const char *function, const u32 *layouts, u32 nr,
		    double seconds, struct call_time *times);

#endif
