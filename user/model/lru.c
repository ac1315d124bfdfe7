// SPDX-License-Identifier: GPL-2.0
/*
 * Each set is an array of tags with the most recently used first. A touch moves its tag to the
 * front and shifts the others back, so that on a miss the last one falls out.
 */
#include "model/lru.h"

struct lru lru_of(const struct level *level)
{
	return (struct lru){ *level, g_new0(u64, level_units(level)),
			     g_new(u64, level_units(level)) };
}

void lru_clear(struct lru *lru)
{
	g_free(lru->tags);
	g_free(lru->firsts);
}

/* Returns what had to make room: @tag itself on a hit. */
static inline u64 move_to_front(u64 *set, u32 ways, u64 tag)
{
	u64 carried = tag;

#pragma GCC unroll 16
	for (u32 way = 0; way < ways; way++) {
		u64 found = set[way];

		set[way] = carried;
		carried = found;
		if (found == tag)
			break;
	}
	return carried;
}

static inline void touch_lines(struct lru *lru, const u64 *lines, size_t nr, u32 ways)
{
	const struct level level = lru->level;
	const u32 shift = level.shift - LINE_SHIFT;
	u64 *tags = lru->tags, misses = 0;

	for (size_t i = 0; i < nr; i++) {
		u64 unit = lines[i] >> shift;
		u64 set = level_set(&level, unit);
		u64 evicted = move_to_front(tags + set * ways, ways, unit + 1);

		misses += evicted != unit + 1;
		if (!evicted)
			lru->firsts[lru->nr_firsts++] = lines[i];
	}
	lru->misses += misses;
}

__attribute__((flatten)) void lru_touch(void *context, const u64 *lines, size_t nr)
{
	struct lru *lru = context;

	/* The usual ways as constants, for which the search is unrolled. */
	if (lru->level.ways == 8)
		touch_lines(lru, lines, nr, 8);
	else if (lru->level.ways == 16)
		touch_lines(lru, lines, nr, 16);
	else
		touch_lines(lru, lines, nr, lru->level.ways);
}

/*
 * Once a set has filled, what it held before no longer matters. So only the touches that found an
 * empty way can turn out otherwise in a second pass, and replaying those stands for all of it.
 */
u64 lru_repeat(struct lru *lru)
{
	lru->misses -= lru->nr_firsts;
	lru_touch(lru, lru->firsts, lru->nr_firsts);
	return lru->misses;
}
