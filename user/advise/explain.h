/* SPDX-License-Identifier: GPL-2.0 */
/* Why one layout is faster than another: remove one cause at a time, and measure the gap again. */
#ifndef EXPLAIN_H
#define EXPLAIN_H

#include "advise/duel.h"

/*
 * Sets the explanation of @result, which has the rows of both layouts,
 * within about @seconds. It swaps the sides of @duel if they turn out the other way round.
 */
int explain(struct duel *duel, double seconds, struct result *result);

#endif
