/* SPDX-License-Identifier: GPL-2.0 */
/* The user's C compiler, as --cc, --cflags, -I and -D give it. */
#ifndef COMPILER_H
#define COMPILER_H

#include "util.h"

enum compiler_step {
	/* From a user's file to text. */
	STEP_PREPROCESS,
	/* From source to a shared object. */
	STEP_BUILD,
	/* The same from what the first step gave, so with no headers or macros of the options. */
	STEP_FINISH,
};

/* The pinned flags, @flags, the user's options, @source and the libraries. Options may follow. */
int compiler_command(GStrvBuilder *command, enum compiler_step step, const char *flags,
		     const char *source);

/* The first line of its --version; "" unless a command has been made. */
const char *compiler_version(void);

/* What is amiss with --cflags, for g_free(); or NULL. */
char *compiler_warning(void);

/* Sets @text, for g_free(), to the preprocessed file, with its #include lines left in. */
int compiler_preprocess(const char *path, char **text);
/* Shows the compiler's message if it rejects the file. */
int compiler_check_syntax(const char *path);

#endif
