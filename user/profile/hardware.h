/* SPDX-License-Identifier: GPL-2.0 */
/* The hardware events that are counted over a whole run, and the figures that they add up to. */
#ifndef PROFILE_HARDWARE_H
#define PROFILE_HARDWARE_H

#include "measure/events.h"
#include "study/study.h"

#define MAX_HARDWARE_EVENTS ARRAY_SIZE(cpu_events->events)

struct hardware_event {
	/* It is addressed to the PMU, and has only the quantities that passed calibration. */
	struct event event;
	/* A sampler sets these: why it could not be opened, and its count or NAN. */
	int err;
	double total;
};

/* Empty when zeroed. */
struct hardware {
	u32 nr_events;
	struct hardware_event events[MAX_HARDWARE_EVENTS];
};

/* Takes those of this CPU's events that can be believed. @result gets the reasons for the rest. */
int hardware_choose(struct hardware *hardware, struct study *study, struct result *result);
/* The same from any table. @pmu may be NULL. */
int hardware_from_table(struct hardware *hardware, struct study *study,
			const struct cpu_events *table, const struct pmu *pmu,
			struct result *result);

/* Each quantity, in @result's pool, from each event's total times its entry in @shares. */
struct figures hardware_figures(const struct hardware *hardware, const double *shares,
				struct result *result);
/* The same for the whole run. */
struct figures hardware_totals(const struct hardware *hardware, struct result *result);

#endif
