/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs of several threads, and what they have in common. */
#ifndef BASE_CPUS_H
#define BASE_CPUS_H

#include "base/machine.h"
#include "base/number.h"

struct cpus {
	/* In the order of the threads. There may be fewer CPUs than threads. */
	struct numbers numbers;
	/* The rest could be found. */
	bool known;
	/* Some two are threads of one core. */
	bool share_core;
	/* The lowest level of a cache that all of them use, or 0. */
	u32 shared_cache;
	bool share_node;
};

/*
 * Adds CPUs from @allowed to the one that @cpus has, until it has @nr or none is left. It takes
 * separate cores first; and of those, the ones that are of the first one's kind and nearest to it.
 * @topology may be NULL.
 */
void cpus_choose(struct cpus *cpus, struct hwloc_topology *topology, const cpu_set_t *allowed,
		 u32 nr);
/* Finds what the CPUs share. */
void cpus_describe(struct cpus *cpus, struct hwloc_topology *topology);

#endif
