/* SPDX-License-Identifier: GPL-2.0 */
/* The user's C compiler, as --cc, --cflags, -I and -D give it. */
#ifndef COMPILER_H
#define COMPILER_H

#include "base/util.h"

enum compiler_step {
	/* From a user's file or an emitted header, as a plain build of theirs would compile it. */
	STEP_SOURCE,
	/* From generated C that includes nothing to a shared object, with the module's flags. */
	STEP_BUILD,
	/* From a user's preprocessed file to a shared object, as their build compiles a header. */
	STEP_TIMED,
	/* The same, without what would let two compilations round differently. */
	STEP_EXACT,
};

/* The step's own flags, @flags, the user's options, @files and the libraries. Options may follow. */
int compiler_command(GStrvBuilder *command, enum compiler_step step, const char *flags,
		     const char *const *files);
/* The step's own flags and those of --cflags that it passes on, as one line for g_free(). */
char *compiler_flags(enum compiler_step step);
/* Whether the user's build has an instruction that multiplies and adds with one rounding. */
bool compiler_can_fuse(void);
/* Whether STEP_TIMED may round differently from STEP_EXACT. */
bool compiler_is_inexact(void);

/* The first line of its --version; "" unless a command has been made. */
const char *compiler_version(void);
/* Whether it defines @macro by itself, given the user's flags. */
bool compiler_defines(const char *macro);
/* The number that it gives such a macro, or 0. */
long compiler_value(const char *macro);

/* What is amiss with --cflags, for g_free(); or NULL. */
char *compiler_warning(void);

/* Sets @text, for g_free(), to the preprocessed file, with its #include lines left in. */
int compiler_preprocess(const char *path, char **text);
/* Shows the compiler's message if it rejects the file. */
int compiler_check_syntax(const char *path);
/* Compiles another file of the user's program. */
int compiler_make_object(const char *path, const char *object);

#endif
