/* SPDX-License-Identifier: GPL-2.0 */
/* What becomes of an object, and of the pointers to it. */
#ifndef C_FLOW_H
#define C_FLOW_H

#include "source/c/program.h"

struct flow {
	u8 access;
	bool addressed;
	/* A pointer into it goes to a function whose code is not at hand. */
	bool opaque;
	/* Its address is compared with another; or it goes to code that is not in the file. */
	bool compared, exposed;
	/* The largest part of the object that the expression names before a pointer takes over. */
	struct node *extent;
	/* Why a pointer into the object cannot be followed, or NULL. */
	const char *escape;
};

/* What is done to the object that @lvalue names, directly and through pointers to it. */
struct flow flow_of(struct unit *unit, struct node *lvalue);
/* Each subscript, sum, step, `*` and library call that a pointer into @lvalue comes to. */
void flow_list_steps(struct unit *unit, struct node *lvalue, struct pool *pool,
		     struct nodes *steps);
/* As flow_of(), for the @size bytes that a parameter points to. */
struct flow flow_from(struct unit *unit, struct node *parameter, u64 size);
/* The same for whatever the pointer that @lvalue holds points to. */
struct flow flow_from_value(struct unit *unit, struct node *lvalue);

/* Whether @node may store to @place under another name, through a pointer or with its whole struct. */
bool flow_may_store(struct unit *unit, struct node *node, struct node *place);

#endif
