/* SPDX-License-Identifier: GPL-2.0 */
/* The examination of a function that may allocate or free for its callers. */
#ifndef USES_WRAPPER_H
#define USES_WRAPPER_H

#include "rewrite/uses/reader.h"

struct examination {
	struct graph *graph;
	struct function *function;
	struct reader reader;
	/* The variables that hold the block, and the calls that yield it. */
	LIST_OF(struct variable) holders;
	struct nodes calls;
	/* The parameter that is returned, or -1. */
	int returned;
	/* It returns something else; it gets memory from what is no wrapper; it uses the block. */
	bool other, own, uses;
	/* A function that it calls ends the program on NULL; and one does more than that. */
	bool checked, busy;
};

struct conduct {
	/* When memory does not run out: it does more than allocate; it changes a size. */
	bool busy, alters;
	bool zeroes;
	/* A bit for each parameter that it looks at, and does not just pass on. */
	u64 consulted;
	/* When it does: it ends the program; it does something else. */
	bool exits, reacts;
};

/* The program's function that @call names, examined; and the allocator that it is. Else NULL. */
struct function *wrapper_callee(struct examination *exam, struct node *call);
const struct allocator *wrapper_allocator(struct examination *exam, struct node *call);
/* Argument number @n, or NULL; and the number of the parameter that @node names, or -1. */
struct node *wrapper_argument(struct node *call, int n);
int wrapper_parameter(struct examination *exam, struct node *node);
/* Whether @node is a variable with the block; a call that yields it; either; a memset() of it to 0. */
bool wrapper_holds_block(struct examination *exam, struct node *node);
bool wrapper_is_source(struct examination *exam, struct node *node);
bool wrapper_is_block(struct examination *exam, struct node *node);
bool wrapper_is_clearing(struct examination *exam, struct node *node);

/* conduct.c: adds to @conduct what the code under @node does. */
void conduct_watch(struct examination *exam, struct node *node, struct conduct *conduct);

#endif
