/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out for how many passes a loop repeats the work of its first. */
#ifndef C_REPEAT_H
#define C_REPEAT_H

#include "source/c/contents.h"

struct repeats;

struct repeats *repeats_new(struct program *program, struct state *state);
void repeats_delete(struct repeats *repeats);

/*
 * These take a @spec whose contents are prepared, and withhold the verdict if restoring them does not
 * bring back the first pass's work. The first comes before any other pass over those contents, and
 * finds what the loop changes on the heap, so that it can be undone. The second sets how long the
 * contents last.
 */
int repeats_protect(struct repeats *repeats, const struct loop *loop,
		    const struct ll_trial_spec *spec);
int repeats_limit(struct repeats *repeats, const struct loop *loop, struct ll_trial_spec *spec);

#endif
