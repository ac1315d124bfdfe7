/* SPDX-License-Identifier: GPL-2.0 */
/* Adds software prefetch to any loop, unchanged, by running it in short steps. */
#ifndef ADVISE_LOOKAHEAD_H
#define ADVISE_LOOKAHEAD_H

#include "core/pass.h"

struct lookahead;

/* Lists the lines that each step of @pass touches. NULL if the list does not fit in memory. */
struct lookahead *lookahead_new(const struct ll_pass *pass);
void lookahead_delete(struct lookahead *lookahead);

/* The ns for each record over @passes passes. Without @prefetch it does all else, as a control. */
double lookahead_time(const struct lookahead *lookahead, u64 passes, bool prefetch);

#endif
