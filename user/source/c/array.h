/* SPDX-License-Identifier: GPL-2.0 */
/* The loop of a function that takes the whole array. */
#ifndef C_ARRAY_H
#define C_ARRAY_H

#include "source/c/program.h"

/* The one loop of a function that takes the whole array. */
struct array_loop {
	struct node *records, *count;
	struct node *loop, *body;
	/* The statement that declares a copy of the count, or the array's end, for the header; or NULL. */
	struct node *bound;
	/* The declaration of the index, or of the pointer that walks the array. */
	CXCursor counter;
	bool walks_pointer;
	/* Whether the body has a `continue` for it. */
	bool continues;
	/* It may skip records, or end early, and is refused for that. */
	bool skips;
	/* No visit depends on its position, on the count, or on a variable that another one set. */
	bool independent;
};

/* If @function indexes its first parameter, sets its `array` or refuses it. */
void array_check_loop(struct program *program, struct definition *function);
/* Whether @node is in the loop's header or in the declaration of its bound, which are replaced. */
bool array_in_header(const struct array_loop *array, const struct node *node);

#endif
