/* SPDX-License-Identifier: GPL-2.0 */
/* The user's C compiler, as --cc, --cflags, -I and -D give it. */
#ifndef COMPILER_H
#define COMPILER_H

#include "study/study.h"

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

/* It learns about itself as it is used, and keeps what it has compiled. */
struct compiler {
	const struct settings *settings;
	struct diagnostics *diagnostics;
	/* The first line of its --version; "" unless a command has been made. */
	char version[128];
	/* The definitions that it makes by itself, once they have been asked for. */
	char *macros;
	/* What the loops that are timed were built with. */
	enum compiler_step timed_step;
	/* A bit for each variant that was seen to round as the user's build does not. */
	u32 unfaithful;
	/* The GBytes of the program's other files by path, and the code of generated.c by name. */
	GHashTable *objects, *generated;
};

/* Runs nothing yet. @study frees it, and @settings must last as long. */
struct compiler *compiler_new(struct study *study, const struct settings *settings);

/* The step's own flags, @flags, the user's options, @files and the libraries. Options may follow. */
int compiler_command(struct compiler *compiler, GStrvBuilder *command, enum compiler_step step,
		     const char *flags, const char *const *files);
/* The step's own flags and those of --cflags that it passes on, as one line for g_free(). */
char *compiler_flags(struct compiler *compiler, enum compiler_step step);
/* Whether the user's build has an instruction that multiplies and adds with one rounding. */
bool compiler_can_fuse(struct compiler *compiler);
/* Whether STEP_TIMED may round differently from STEP_EXACT. */
bool compiler_is_inexact(struct compiler *compiler);

/* Whether it defines @macro by itself, given the user's flags. */
bool compiler_defines(struct compiler *compiler, const char *macro);
/* The number that it gives such a macro, or 0. */
long compiler_value(struct compiler *compiler, const char *macro);

/* What is amiss with --cflags, for g_free(); or NULL. */
char *compiler_warning(struct compiler *compiler);

/* Sets @text, for g_free(), to the preprocessed file, with its #include lines left in. */
int compiler_preprocess(struct compiler *compiler, const char *path, char **text);
/* A #define line for each macro that is in force at the end of the file. */
int compiler_list_macros(struct compiler *compiler, const char *path, char **text);
/* Shows the compiler's message if it rejects the file. */
int compiler_check_syntax(struct compiler *compiler, const char *path);
/* Compiles another file of the user's program. */
int compiler_make_object(struct compiler *compiler, const char *path, const char *object);

#endif
