/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a loop is called. This header includes nothing, so that generated code can carry it into the
 * kernel and into a user's translation unit alike.
 */
#ifndef LL_SPAN_H
#define LL_SPAN_H

struct ll_plan;

/* The entries [first, last) of an order, visited `passes` times. */
struct ll_span {
	/*
	 * For each field, the first block of its group, or the table of pointers to the blocks.
	 * NULL if the loop accesses nothing in that group.
	 */
	char *const *base;
	/* Entry k is record index[k] or, where index is NULL, record k * stride. */
	const unsigned int *index;
	unsigned long stride;
	/* Both are even for pairs. For a compiled loop, first starts a block (or a pair of them). */
	unsigned long first, last;
	unsigned long passes;
	/* Zero, which the compiler cannot know: a chase adds (loaded & zero) to the next index. */
	unsigned long zero;
	/* For a described loop. */
	const struct ll_plan *plan;
};

/*
 * Returns @sink with what the visits yielded folded in. The fold is exact, and does not depend on
 * the sequence of the visits or on how a pass is cut into spans: it checks the code that is timed.
 */
typedef unsigned long long ll_loop_fn(const struct ll_span *span, unsigned long long sink);

#endif
