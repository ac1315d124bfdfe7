/* SPDX-License-Identifier: GPL-2.0 */
/* Which hardware events make up each counted figure, on each kind of CPU. */
#ifndef MEASURE_EVENTS_H
#define MEASURE_EVENTS_H

#include "base/machine.h"

enum quantity {
	Q_CYCLES,
	Q_INSTRUCTIONS,
	Q_L1_FILLS,
	Q_L2_FILLS,
	Q_DRAM_FILLS,
	Q_TLB_WALKS,
	Q_PREFETCHES,
	/* The fills that a prefetch caused. On some CPUs the prefetches count cache hits too. */
	Q_PREFETCH_FILLS,
	NR_QUANTITIES
};

/* Their names among a row's counters. */
extern const char *const quantity_keys[NR_QUANTITIES];

struct event {
	/* As in the kernel's tables, where a star stands for all matching masks together. */
	const char *name;
	/* A bit for each quantity of whose sum it is a term. */
	u32 quantities;
	/* As in struct perf_event_attr. */
	u32 type;
	u64 config, config1;
};

#define ANY_FAMILY U32_MAX

struct model_range {
	u16 first, last;
};

struct cpu_events {
	const char *name;
	/* NULL in the last row, which has the kernel's generic events and fits any CPU. */
	const char *vendor;
	/* ANY_FAMILY fits all of the vendor's. */
	u32 family;
	/* These two end with a zeroed entry. */
	struct model_range models[10];
	struct event events[13];
	/* For the small cores of an Intel CPU. */
	bool atom;
	/* The fills of which Q_PREFETCH_FILLS is a part. */
	enum quantity prefetch_level;
	/* How a quantity departs from its name, or NULL. */
	const char *caveats[NR_QUANTITIES];
};

extern const struct cpu_events cpu_events[];

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

/* The unit that counts for one CPU. */
struct pmu {
	u32 type;
	bool atom;
	/* The machine has several kinds of core, each with a unit of its own. */
	bool hybrid;
	/* Such as "cpu_atom". */
	char name[48];
};

/* False if the kernel lists none for @cpu in @directory. */
bool pmu_find(struct pmu *pmu, const char *directory, int cpu);

const struct cpu_events *events_for(const struct cpu_id *id, const struct pmu *pmu);

/* Whether a CPU's unit counts @event, and not the kernel itself. */
bool event_is_hardware(const struct event *event);
/* @event, addressed to @pmu. */
struct event events_address(const struct event *event, const struct pmu *pmu);

/* Looks @name up in libpfm4, for the kind of core that @pmu counts. @pmu may be NULL. */
int events_look_up(struct diagnostics *diagnostics, struct event *event, const char *name,
		   const struct pmu *pmu);

#endif
