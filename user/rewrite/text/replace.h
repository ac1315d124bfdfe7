/* SPDX-License-Identifier: GPL-2.0 */
/* Replacements in a text, which may keep parts of what they replace, and nest in those. */
#ifndef TEXT_REPLACE_H
#define TEXT_REPLACE_H

#include "base/phrase.h"

/* New text or, if that is NULL, the old from `start` up to `end`. */
struct piece {
	const char *text;
	u32 start, end;
};

struct pieces {
	LIST_OF(struct piece);
};

struct replacement {
	u32 start, end;
	struct pieces pieces;
	/* Of two for the same text, that with the lower number is the outer one. */
	int number;
};

struct replacements {
	LIST_OF(struct replacement);
};

/* Puts them in order. Returns one that is partly inside another, or its rival for a text; or NULL. */
const struct replacement *replace_sort(struct replacements *replacements);

/*
 * @text with the sorted @replacements, for g_free(). If @filter is not NULL, each new text goes
 * through it. A space parts two tokens that would otherwise join.
 */
char *replace_apply(const char *text, struct replacements replacements,
		    const char *(*filter)(void *context, const char *text), void *context);

#endif
