/* SPDX-License-Identifier: GPL-2.0 */
/* The machine that measures. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <sched.h>

#include "base/diagnostics.h"

#define MAX_CACHE_LEVELS 4

struct cache {
	u32 level;
	u64 bytes;
	u32 line;
	/* 0 if unknown. */
	u32 ways;
};

struct caches {
	LIST_OF(struct cache);
};

struct cpu_id {
	/* "GenuineIntel", "AuthenticAMD" and so on; "arm64" for every Arm CPU. */
	char vendor[13];
	/* On arm64, the implementer and the part number of the MIDR. */
	u32 family, model;
};

struct machine {
	/* The number of the measuring CPU. */
	int cpu_number;
	struct cpu_id id;
	char cpu[128];
	char kernel[128];
	/* Instructions are emulated, so times mean nothing. */
	bool emulated;
	/* The data caches of the measuring CPU, from L1 up. There may be none known. */
	u32 nr_caches;
	struct cache caches[MAX_CACHE_LEVELS];
	/* The last level, or a usual size for one where the machine does not tell. */
	u64 last_cache_bytes;
};

/* As seen from @cpu or, if that is -1, from the CPU that this thread is on. */
void machine_find(struct machine *machine, int cpu);
/* What may be allocated without swapping, or exceeding the cgroup's or the process's limit. */
u64 machine_free_bytes(void);
u64 machine_page_bytes(bool huge);

/* For hwloc_topology_destroy(); or NULL. */
struct hwloc_topology *machine_topology(void);
/* Those that the process was started with. */
void machine_allowed_cpus(cpu_set_t *cpus);

/* Pins this thread. */
int machine_pin(struct diagnostics *diagnostics, int cpu);
/* Undoes the pin in a child process, such as a compiler. A GSpawnChildSetupFunc. */
void machine_unpin(void *unused);

/* The number after @key, which starts a line of the file at @path; "" is the first line. */
bool machine_read_number(const char *path, const char *key, u64 *value);

#endif
