/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles loops that kmod/gen wrote, each no more than once. */
#ifndef BUILD_GENERATED_H
#define BUILD_GENERATED_H

#include "study/experiment.h"

struct generator {
	/* What the functions need beside toolchain_prelude(). */
	const char *declarations;
	/* Writes function number @i as "static ll_loop_fn @name". Its other names start so too. */
	void (*write)(FILE *out, const char *name, u32 i, const void *context);
	const void *context;
};

/* Sets @code for each of the @nr functions. Those that are new take one run of the compilers. */
int generated_compile(const struct experiment *experiment, const struct generator *generator,
		      u32 nr, struct ll_code *code);

#endif
