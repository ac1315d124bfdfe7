/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the branches at which made-up values decide what a loop of a C file touches. */
#ifndef C_GUARDS_H
#define C_GUARDS_H

#include "study/guard.h"

/* The guard() of c_source. */
int guards_find(struct experiment *experiment, const struct loop *loop, u64 count,
		struct guard *guard);

#endif
