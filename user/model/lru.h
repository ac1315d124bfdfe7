/* SPDX-License-Identifier: GPL-2.0 */
/* A set-associative cache or TLB that evicts the least recently used unit. */
#ifndef MODEL_LRU_H
#define MODEL_LRU_H

#include "model/geometry.h"

struct lru {
	struct level level;
	/* For each set its units' numbers plus one, the most recent first; 0 in an empty way. */
	u64 *tags;
	/* The units that took an empty way, in sequence. */
	u64 *firsts;
	u64 nr_firsts;
	u64 misses;
};

/* Starts empty. */
struct lru lru_of(const struct level *level);
void lru_clear(struct lru *lru);

#define __lru __attribute__((cleanup(lru_clear)))

/* @context is the struct lru, so that a stream can be played into it. */
void lru_touch(void *context, const u64 *lines, size_t nr);

/* The misses that all the touches so far would take if they came again. Call it last. */
u64 lru_repeat(struct lru *lru);

#endif
