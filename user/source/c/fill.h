/* SPDX-License-Identifier: GPL-2.0 */
/* The scalars of a type: what fills them by default, and which of its bits are more than padding. */
#ifndef C_FILL_H
#define C_FILL_H

#include "source/c/part.h"

bool has_pointer(const struct part *part);

/* The study keeps it. Pointers are left out, so they stay null. */
GArray *fill_plan(struct experiment *experiment, const struct part *top);

/*
 * Fills @nr zeroed records that are @size apart. A record depends on its number and @seed alone.
 * Unless @wanted is NULL, it is a mask of the bytes that matter.
 */
void fill_records(const GArray *plan, char *records, u64 size, u64 first, u64 nr, u64 seed,
		  const u8 *wanted);

enum bits_wanted {
	NUMBER_BITS = 1,
	POINTER_BITS = 2
};

/* Sets the bits of @mask that @part's numbers, or pointers, or both, occupy. */
void mark_bits(const struct part *part, enum bits_wanted wanted, u8 *mask);

#endif
