/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a C file's loops, to run or to trace them. */
#ifndef C_COMPILE_H
#define C_COMPILE_H

#include "source/c/program.h"
#include "study/guard.h"

/* The callbacks of c_source. */
int compile_loop(struct experiment *experiment, const struct loop *loop, struct ll_trial_spec *spec,
		 struct ll_code *code);
int compile_trace(struct experiment *experiment, const struct loop *loop, u64 count,
		  void (*report)(void *context, const struct access *accesses, size_t nr),
		  void *context);
int compile_cost(struct experiment *experiment, const struct loop *loop, u64 count,
		 struct cost *cost);
int guards_find(struct experiment *experiment, const struct loop *loop, u64 count,
		struct guard *guard);

#endif
