/* SPDX-License-Identifier: GPL-2.0 */
/* What a loop's text says about how one pass bears on the next. */
#ifndef C_EFFECTS_H
#define C_EFFECTS_H

#include "core/base.h"

struct body;
struct program;

/* How one pass of a loop may bear on the next, as far as its text tells. */
struct effects {
	/* It changes something, and its branches, addresses or calls depend on values. */
	bool may_change;
	/* A branch may decide more than a few operations: a loop, a call, or a long formula. */
	bool costly_branches;
	/* It may store through a pointer to something other than a record or a context. */
	bool writes_elsewhere;
	/* It calls another file's function, which may have variables of its own. */
	bool calls_out;
	/* It may allocate or free, so memory that it writes may be gone afterwards. */
	bool allocates;
	/* Part of the work that it may change is in a function that cannot be watched. */
	bool hides_work;
	/* The file and line of the likeliest such change. */
	const char *place;
};

/* Needs the accesses of @body. */
struct effects effects_of(struct program *program, const struct body *body);

#endif
