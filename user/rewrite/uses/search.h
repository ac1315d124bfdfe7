/* SPDX-License-Identifier: GPL-2.0 */
/* A breadth-first search of the graph, which visits a vertex once in each state. */
#ifndef USES_SEARCH_H
#define USES_SEARCH_H

#include "rewrite/uses/graph.h"

/* What has happened to a value on its way. */
enum {
	/* It has left its expression; and it has been in memory, where values get mixed up. */
	WAY_INDIRECT = 1 << 0,
	WAY_STORED = 1 << 1,
	/* The first bit that a search may give a meaning of its own. */
	WAY_OWN = 1 << 2,
};

struct step {
	struct vertex *vertex;
	u32 way;
	/* Where the value started. */
	const struct spot *start;
	/* How far into a member a pointer is, until it is WAY_INDIRECT. */
	long long offset;
};

/* Empty when zeroed. */
struct search {
	GArray *steps;
	u32 next;
	struct bitset seen;
};

static inline void search_clear(struct search *search)
{
	g_clear_pointer(&search->steps, g_array_unref);
	bitset_clear(&search->seen);
}

#define __search __attribute__((cleanup(search_clear)))

/* Goes on from @step to @vertex, which may be NULL. */
static inline void search_add(struct search *search, struct step step, struct vertex *vertex)
{
	if (!vertex)
		return;
	step.vertex = vertex;
	step.way |= (vertex->named ? WAY_INDIRECT : 0) | (vertex->stored ? WAY_STORED : 0);
	if (!bitset_add(&search->seen, (u64)step.way << 32 | vertex->number))
		return;
	search->steps = search->steps ?: g_array_new(false, false, sizeof(step));
	g_array_append_val(search->steps, step);
}

static inline void search_start(struct search *search, struct vertex *vertex)
{
	search_add(search, (struct step){ .way = WAY_INDIRECT | WAY_STORED }, vertex);
}

static inline bool search_next(struct search *search, struct step *step)
{
	if (!search->steps || search->next == search->steps->len)
		return false;
	*step = g_array_index(search->steps, struct step, search->next++);
	return true;
}

static inline struct step step_with(struct step step, u32 way)
{
	step.way |= way;
	return step;
}

static inline bool vertices_have(const struct bitset *set, const struct vertex *vertex)
{
	return vertex && set->nr_words &&
	       bitset_find(set, vertex->number / 64)->bits >> vertex->number % 64 & 1;
}

#endif
