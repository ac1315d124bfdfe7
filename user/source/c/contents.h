/* SPDX-License-Identifier: GPL-2.0 */
/* What the records of a C file hold: what layoutlab_init() put there, or else small numbers. */
#ifndef C_CONTENTS_H
#define C_CONTENTS_H

#include "source/c/state.h"

struct contents;

/* @init is NULL if the file has none. */
struct contents *contents_new(struct program *program, struct state *state, init_fn *init);
void contents_delete(struct contents *contents);

/* Makes @spec's count of records ready for @loop, and sets its hooks. */
int contents_prepare(struct contents *contents, const struct loop *loop, struct ll_contents *spec);

/* What the init has taken for each record so far. */
double contents_init_ns(const struct contents *contents);

#endif
