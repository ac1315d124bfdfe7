/* SPDX-License-Identifier: GPL-2.0 */
/* Additions around stretches of a preprocessed text. The stretches nest, as syntax does. */
#ifndef COUNTS_WRAPS_H
#define COUNTS_WRAPS_H

#include "base/list.h"

struct wrap {
	u32 start, end;
	/* NULL for nothing. */
	const char *before, *after;
	/* In the plain copy of a loop, these stand in for them, unless the first is NULL. */
	const char *plain_before, *plain_after;
	/* If set, the stretch is written twice with this in between, and the second is the plain copy. */
	const char *between;
	/* The stretch itself is left out. */
	bool replaces;
	/* Of two around the same stretch, the earlier is outside. */
	u32 sequence;
};

struct wrap_list {
	LIST_OF(struct wrap);
};

struct wraps {
	struct pool *pool;
	const char *text;
	struct wrap_list all;
};

#define wraps_add(wraps, ...) \
	list_add_new((wraps)->pool, (wraps)->all, __VA_ARGS__, .sequence = (wraps)->all.nr)

/* Appends the text from @start to @end, with its wraps. No wrap may lie outside it. */
void wraps_write(struct wraps *wraps, GString *out, u32 start, u32 end, bool plain);

#endif
