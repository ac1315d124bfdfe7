/* SPDX-License-Identifier: GPL-2.0 */
/* Copies a stretch of the user's code, with views in place of records. */
#ifndef C_SPLICE_H
#define C_SPLICE_H

#include "source/c/program.h"

struct splicer {
	struct program *program;
	const char *prefix;
	/* The name of the copy of each definition that has one. */
	GHashTable *copies;
	/* The function that gives a view's identity, and whether a splice has called it. */
	const char *identity;
	bool compares;
	bool traced;

	/* splice_text()'s own. */
	GString *out;
	u32 at, end, indent_unit;
};

/* The text of @root from offset @start up to @end, in the scratch pool. */
char *splice_text(struct splicer *splicer, struct node *root, u32 start, u32 end);

/* The type @name in words that C and C++ share, in the scratch pool. */
char *splice_type_name(const struct splicer *splicer, const char *name);

#endif
