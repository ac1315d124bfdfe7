/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of a loop in which the compiler reports each branch and each access to memory, wherever
 * that is: in the records, in the file's tables or on the heap.
 */
#ifndef C_WATCH_H
#define C_WATCH_H

#include "source/c/state.h"

/* Compiles that copy for aos and any list of entries, as a further image of @state. */
int watch_build(struct program *program, struct state *state, const struct loop *loop,
		ll_loop_fn **code);

struct watch {
	ll_loop_fn *code;
	const struct ll_store *store;
	struct ll_span span;
	/* Unless NULL, it learns to undo what the passes change outside the records. */
	struct state *state;
	/* Every branch and address counts as work, and not just the fields that are touched. */
	bool exact;
};

/* Makes the pass with which the later ones are compared. */
void watch_first(const struct watch *watch);

/*
 * Makes another pass, and says whether it did the work of the first. The user's program may never
 * make one without new contents, so a pass that crashes or gives up merely ends there, and differs.
 */
bool watch_repeats(void);

/*
 * repeat.c: sets the repeat of @loop for @spec, whose contents are prepared, and has @state undo what
 * it changes on the heap. It withholds the verdict if restoring does not bring back the first pass's work.
 */
int repeat_find(struct program *program, struct state *state, const struct loop *loop,
		const struct ll_trial_spec *spec);

#endif
