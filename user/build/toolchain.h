/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles generated C with the user's compiler, and loads it. */
#ifndef BUILD_TOOLCHAIN_H
#define BUILD_TOOLCHAIN_H

#include "build/compiler.h"
#include "study/experiment.h"

/* The name of the file that a source is compiled from. */
#define TOOLCHAIN_SOURCE "loops.c"

/* The text of core/span.h and gen/support.h, which generated loops need ahead of them. */
const char *toolchain_prelude(void);

/*
 * Compiles @source in parallel into a shared object for each variant whose bit is in @variants, and
 * sets that variant's dlopen() handle, which stays open for good. It leaves no file behind. From
 * STEP_TIMED on, only what the source marks with default visibility can be found.
 */
int toolchain_build(struct compiler *compiler, enum compiler_step step, const char *source,
		    u32 variants, void *handles[LL_NR_VARIANTS]);
/* One scalar build for STEP_EXACT, with further @flags. An index outside its array traps. */
int toolchain_build_checked(struct compiler *compiler, const char *source, const char *flags,
			    void **handle);

/* A bit for each variant that the CPU has and the settings allow; scalar is always there. */
u32 toolchain_variants(const struct experiment *experiment);

/* Gives @result the compiler and flags: of toolchain_build() if it ran, else of this build. */
void toolchain_describe(struct compiler *compiler, struct result *result);

#endif
