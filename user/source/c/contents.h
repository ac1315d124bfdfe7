/* SPDX-License-Identifier: GPL-2.0 */
/* What the records of a C file hold: what layoutlab_init() put there, or else small numbers. */
#ifndef C_CONTENTS_H
#define C_CONTENTS_H

#include "source/c/state.h"

struct contents;

/* @init is NULL if the file has none. */
struct contents *contents_new(struct program *program, struct state *state, init_fn *init);

/* Makes @spec's count of records ready for @loop, and sets its hooks. */
int contents_prepare(struct contents *contents, const struct loop *loop, struct ll_contents *spec);

/*
 * The prepared @spec, in sequence over at most @most of its records, which are spread over all of
 * them. It is valid until the next call.
 */
struct ll_trial_spec contents_excerpt(const struct ll_trial_spec *spec, u64 most);

/* What the init has taken so far. */
u64 contents_init_ns(const struct contents *contents);

#endif
