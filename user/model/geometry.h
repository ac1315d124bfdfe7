/* SPDX-License-Identifier: GPL-2.0 */
/* The caches and TLBs that the model assumes: this machine's, or those that the settings state. */
#ifndef MODEL_GEOMETRY_H
#define MODEL_GEOMETRY_H

#include "base/diagnostics.h"
#include "core/bounds.h"
#include "study/study.h"

#define MODEL_CACHE_LEVELS 3
/* Of a level whose ways are not stated. */
#define USUAL_WAYS 8
#define LINE_SHIFT __builtin_ctz(LL_LINE_BYTES)

/* A cache or a TLB. Both hold units of memory, lines or pages, in sets. */
struct level {
	/* 0 if there is no such level, or none known. */
	u32 sets;
	u32 ways;
	/* A unit has 1 << shift bytes, and is a line at the least. */
	u32 shift;
};

struct geometry {
	struct level caches[MODEL_CACHE_LEVELS];
	/* The last level, whose misses are page walks: for base pages, then for huge ones. */
	struct level tlbs[2];
	bool stated;
	/* The machine did not tell the ways of some cache. */
	bool ways_assumed;
	/* Simulate whole passes, however long. */
	bool exact;
};

static inline u64 level_units(const struct level *level)
{
	return (u64)level->sets * level->ways;
}

static inline u64 level_bytes(const struct level *level)
{
	return level_units(level) << level->shift;
}

static inline u32 level_set(const struct level *level, u64 unit)
{
	return level->sets & (level->sets - 1) ? unit % level->sets : unit & (level->sets - 1);
}

/* What @settings do not state is that of the machine of @study. */
int geometry_get(struct geometry *geometry, struct study *study, const struct settings *settings);
struct level geometry_tlb(const struct geometry *geometry, u64 page_size);
void geometry_describe(const struct geometry *geometry, struct result *result);

#endif
