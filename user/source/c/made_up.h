/* SPDX-License-Identifier: GPL-2.0 */
/* Which values in a loop depend on something that layoutlab made up, and the user did not give. */
#ifndef C_MADE_UP_H
#define C_MADE_UP_H

#include "source/c/program.h"

struct made_up;

/* @fields says of each field whether its contents are made up. */
struct made_up *made_up_new(struct pool *pool, struct program *program, const struct body *body,
			    const bool *fields);

/*
 * If @expression depends on a made-up value, a sentence without its full stop that says how to give
 * the real one; else NULL. It is in the scratch pool.
 */
const char *made_up_remedy(const struct made_up *made_up, struct node *expression);

#endif
