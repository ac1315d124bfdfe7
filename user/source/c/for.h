/* SPDX-License-Identifier: GPL-2.0 */
/* The header of a `for` statement that counts up by one. */
#ifndef C_FOR_H
#define C_FOR_H

#include "source/c/node.h"

/* The expressions are without their parentheses and implicit casts. */
struct for_header {
	/* Its declaration or its name: an integer or a pointer, and a local. */
	struct node *counter;
	struct node *start, *limit;
	/* For a header that does not count up by one: the part that is at fault, and what it does. */
	struct node *flawed;
	const char *flaw;
};

/* False for any other statement. In `for (int i = 0, end = n; i < end; i++)` the limit is n. */
bool for_header_read(struct for_header *header, struct node *statement);

/* Whether @node is the first of the three parts of a header, which runs only once. */
bool for_is_start(const struct node *node);

/* The array of `array + offset` or `&array[offset]`, with @offset set; else NULL. */
struct node *for_address_parts(struct node *address, struct node **offset);

#endif
