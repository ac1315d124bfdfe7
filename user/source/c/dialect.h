/* SPDX-License-Identifier: GPL-2.0 */
/* Makes libclang read a preprocessed file as the user's compiler does, though it may be older. */
#ifndef C_DIALECT_H
#define C_DIALECT_H

#include "base/list.h"
#include "build/compiler.h"

/* The name by which the flags include the prelude. No such file exists. */
#define DIALECT_PRELUDE "/layoutlab/prelude.h"

struct dialect {
	/* For libclang. */
	struct names flags;
	/* Stand-ins for the keywords and types that it lacks. They are parsed, never compiled. */
	const char *prelude;
};

/* Asks the compiler for its language and its target. */
struct dialect dialect_of(struct compiler *compiler, struct pool *pool);

/* What libclang is to read in place of @text, with everything at the same offset. For g_free(). */
char *dialect_text(const char *text);

#endif
