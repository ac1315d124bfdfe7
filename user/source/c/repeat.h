/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out for how many passes a loop repeats the work of its first. */
#ifndef C_REPEAT_H
#define C_REPEAT_H

#include "source/c/contents.h"

/* What is known of one loop. It starts zeroed. */
struct repeat {
	ll_loop_fn *code;
	/* What was last watched, and the answer. */
	u64 count;
	enum ll_order_kind order;
	struct ll_lasting lasting;
};

/*
 * Sets @repeat for @spec, whose contents are prepared, and has @state undo what the loop changes on
 * the heap. It withholds the verdict if restoring does not bring back the first pass's work.
 */
int repeat_find(struct repeat *repeat, struct program *program, struct state *state,
		const struct loop *loop, const struct ll_trial_spec *spec);

#endif
