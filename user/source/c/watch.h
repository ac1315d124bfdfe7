/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of a loop in which the compiler reports each branch and each access to memory, wherever
 * that is: in the records, in the file's tables or on the heap.
 */
#ifndef C_WATCH_H
#define C_WATCH_H

#include "core/pass.h"
#include "source/c/state.h"

/* Compiles that copy for aos and any list of entries, as a further image of @state. */
int watch_build(struct program *program, struct state *state, const struct loop *loop,
		ll_loop_fn **code);

/*
 * Makes one pass with such code, over the entries in @index. Returns a hash of its branches and addresses, which is the same for
 * two passes that do the same work. Unless @state is NULL, it learns to undo the pass's changes.
 */
u64 watch_pass(const struct ll_pass *pass, const u32 *index, struct state *state);

/*
 * The user's program may never make a pass without new contents. While this is on, a pass that
 * crashes or gives up merely ends there, and so has another hash.
 */
void watch_forgive(bool on);

#endif
