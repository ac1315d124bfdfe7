/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the C of a loop for a layout. The body is written once, against a view: a struct with one
 * pointer for each field. Once the body is inlined, the compiler removes the view.
 */
#ifndef LL_GEN_H
#define LL_GEN_H

#include "core/layout.h"

struct gen_loop {
	const struct ll_record *record;
	const struct ll_loop *loop;
	/* The view's type. Its members are pointers to the first nr_viewed fields, in order. */
	const char *view;
	u32 nr_viewed;
	/* The view has no members for the fields that the loop leaves alone. */
	bool sparse_view;
	/*
	 * An expression that does one visit. It sees the view `ll_a`, for pairs `ll_b` too, and the
	 * number `ll_i` of the (first) record.
	 */
	const char *visit;
	/* Its type, of 1, 2, 4 or 8 bytes, if its value is to be kept live; else NULL. */
	const char *result;
	/* The sink takes the XOR of those values, and not their sum. */
	bool xor_sums;

	/* Other pointers may lead into the groups, so the compiler is not told that none does. */
	bool may_alias;

	/* Optional statements that start each pass, and whose declarations the visits see. */
	const char *before;
	/*
	 * For a loop that carries its own state, else NULL: the statements that end the pass. They
	 * and `before` see the number of visits, `ll_n`. If they return a value, it has the type
	 * `returns`, and the function `fold` gives its bits for the sink.
	 */
	const char *after, *returns, *fold;

	/* Optional, for gen_pass(): further parameters, as ", float dt"; and a cast that C++ takes. */
	const char *parameters, *cast;
	/*
	 * With a result: additions are slow, so none may wait for many others.
	 * Needs LL_ADD_UP() and LL_NO_UNROLL.
	 */
	bool real_sums;
};

/*
 * Writes the inline function @name_pass, which makes one pass. It takes the first block of each group
 * that the loop accesses, by first such field; then index, first, last, stride and zero, as in a span.
 */
void gen_pass(FILE *out, const char *name, const struct gen_loop *gen,
	      const struct ll_layout *layout, enum ll_walk walk);

/* Writes "static ll_loop_fn @name". It needs core/span.h and gen/support.h ahead of it. */
void gen_function(FILE *out, const char *name, const struct gen_loop *gen,
		  const struct ll_layout *layout, enum ll_walk walk);

#endif
