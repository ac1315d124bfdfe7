/* SPDX-License-Identifier: GPL-2.0 */
/* A set of 64-bit numbers that come in clusters. Its memory follows what it holds. */
#ifndef BASE_BITSET_H
#define BASE_BITSET_H

#include "base/list.h"

/* The members from 64 * key up. A word with no bits is free. */
struct bitset_word {
	u64 key;
	u64 bits;
};

/* Empty when zeroed. */
struct bitset {
	struct bitset_word *words;
	/* A power of two, and how many of them are in use. */
	u64 nr_words, nr_used;
	u64 nr_members;
};

void bitset_grow(struct bitset *set);
void bitset_clear(struct bitset *set);

static inline struct bitset_word *bitset_find(const struct bitset *set, u64 key)
{
	u64 i = key * 0x9e3779b97f4a7c15ULL >> (__builtin_clzll(set->nr_words) + 1);

	while (set->words[i].key != key && set->words[i].bits)
		i = (i + 1) & (set->nr_words - 1);
	return &set->words[i];
}

/* Whether @number is new. */
static inline bool bitset_add(struct bitset *set, u64 number)
{
	struct bitset_word *word;
	bool added;

	if (set->nr_used * 2 >= set->nr_words)
		bitset_grow(set);
	word = bitset_find(set, number / 64);
	added = !(word->bits >> number % 64 & 1);
	set->nr_used += !word->bits;
	set->nr_members += added;
	word->key = number / 64;
	word->bits |= 1ULL << number % 64;
	return added;
}

/* Calls @visit once for each distinct value of member >> @shift. */
void bitset_visit(const struct bitset *set, u32 shift, void (*visit)(void *context, u64 value),
		  void *context);

/* Moves the members, which fit in 32 bits, to @members in rising order, and clears the set. */
void bitset_drain(struct bitset *set, u32 *members);

#endif
