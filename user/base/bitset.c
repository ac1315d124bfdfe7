// SPDX-License-Identifier: GPL-2.0
#include "base/bitset.h"

#define FIRST_WORDS 256
#define WORD_SHIFT 6

void bitset_grow(struct bitset *set)
{
	struct bitset old = *set;

	set->nr_words = old.nr_words * 2 ?: FIRST_WORDS;
	set->words = g_new0(struct bitset_word, set->nr_words);
	for (u64 i = 0; i < old.nr_words; i++)
		if (old.words[i].bits)
			*bitset_find(set, old.words[i].key) = old.words[i];
	g_free(old.words);
}

void bitset_clear(struct bitset *set)
{
	g_free(set->words);
	*set = (struct bitset){};
}

void bitset_visit(const struct bitset *set, u32 shift, void (*visit)(void *context, u64 value),
		  void *context)
{
	u64 same = shift < WORD_SHIFT ? (1ULL << (1 << shift)) - 1 : U64_MAX;
	struct bitset seen = {};

	for (u64 i = 0; i < set->nr_words; i++) {
		u64 bits = set->words[i].bits;

		while (bits) {
			u32 bit = (u64)__builtin_ctzll(bits) >> shift << shift;
			u64 value = (set->words[i].key * 64 + bit) >> shift;

			bits &= ~(same << bit);
			if (shift <= WORD_SHIFT || bitset_add(&seen, value))
				visit(context, value);
		}
	}
	bitset_clear(&seen);
}

static int by_key(const void *a, const void *b)
{
	const struct bitset_word *left = a, *right = b;

	return (left->key > right->key) - (left->key < right->key);
}

void bitset_drain(struct bitset *set, u32 *members)
{
	u64 nr = 0;

	for (u64 i = 0; i < set->nr_words; i++)
		if (set->words[i].bits)
			set->words[nr++] = set->words[i];
	if (nr)
		qsort(set->words, nr, sizeof(*set->words), by_key);
	for (u64 i = 0; i < nr; i++)
		for (u64 bits = set->words[i].bits; bits; bits &= bits - 1)
			*members++ = set->words[i].key * 64 + __builtin_ctzll(bits);
	bitset_clear(set);
}
