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
	GPtrArray *flags;
	/* Stand-ins for the keywords and types that it lacks. They are parsed, never compiled. */
	GString *prelude;
};

/* Asks the compiler for its language and its target. */
void dialect_init(struct compiler *compiler, struct dialect *dialect);
void dialect_clear(struct dialect *dialect);

/* What libclang is to read in place of @text, with everything at the same offset. For g_free(). */
char *dialect_text(const char *text);

#endif
