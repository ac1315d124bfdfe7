/* SPDX-License-Identifier: GPL-2.0 */
/* The user's C compiler, as --cc, --cflags, -I and -D give it. */
#ifndef BUILD_COMPILER_H
#define BUILD_COMPILER_H

#include "study/study.h"

enum compiler_step {
	/* Asks which files would be read, so it leaves out none that the user's flags name. */
	STEP_INPUTS,
	/* From a user's file or an emitted header, as a plain build of theirs would compile it. */
	STEP_SOURCE,
	/* From generated C that includes nothing to a shared object, with the module's flags. */
	STEP_BUILD,
	/* From a user's preprocessed file to a shared object, as their build compiles a header. */
	STEP_TIMED,
	/* The same, without what would let two compilations round differently. */
	STEP_EXACT,
};

/* The compiler is asked for its version and macros when they are first needed. */
struct compiler {
	const struct settings *settings;
	struct diagnostics *diagnostics;
	struct pool *pool;
	/* The first line of its --version; "" until compiler_check() has passed. */
	char version[128];
	/* The definitions that it makes by itself, once they have been asked for. */
	char *macros;
	/* What the loops that are timed were built with. */
	enum compiler_step timed_step;
	/* A bit for each variant that was seen to round as the user's build does not. */
	u32 unfaithful;
	/* The program's other files, compiled. */
	LIST_OF(struct object_file) objects;
	/* The code of generated.c, by name. */
	GHashTable *generated;
};

/* Runs nothing yet. @study frees it, and @settings must last as long. */
struct compiler *compiler_new(struct study *study, const struct settings *settings);

/* Refuses a compiler that does not run, and flags that are not quoted properly. */
int compiler_check(struct compiler *compiler);
/* The step's own flags, @flags, the user's options, @files and the libraries. Options may follow. */
struct names compiler_command(struct compiler *compiler, enum compiler_step step, const char *flags,
			      struct names files);
/* Sets any @output, for g_free(), to what @command prints; and @messages, if its status is not 0. */
bool compiler_run(struct names command, char **output, const char **messages, GError **error);
/* The step's own flags and those of --cflags that it passes on, as one line. */
const char *compiler_flags(struct compiler *compiler, enum compiler_step step);
/* Whether the user's build has an instruction that multiplies and adds with one rounding. */
bool compiler_can_fuse(struct compiler *compiler);
/* Whether STEP_TIMED may round differently from STEP_EXACT. */
bool compiler_is_inexact(struct compiler *compiler);

/* Whether it defines @macro by itself, given the user's flags. */
bool compiler_defines(struct compiler *compiler, const char *macro);
/* The number that it gives such a macro, or 0. */
long compiler_value(struct compiler *compiler, const char *macro);

/* What is amiss with --cflags, or NULL. */
const char *compiler_warning(struct compiler *compiler);

/* Sets @text, for g_free(), to the preprocessed file, with its #include lines left in. */
int compiler_preprocess(struct compiler *compiler, const char *path, char **text);
/* A #define line for each macro that is in force at the end of the file. */
int compiler_list_macros(struct compiler *compiler, const char *path, char **text);
/* Shows the compiler's message if it rejects the file. */
int compiler_check_syntax(struct compiler *compiler, const char *path);
/* Compiles another file of the user's program. */
int compiler_make_object(struct compiler *compiler, const char *path, const char *object);

/*
 * Compiles @text, which starts with the user's preprocessed file @path, and sets @bytes, for g_free().
 * The object is only read and never loaded, so it may be for another machine.
 */
int compiler_make_data(struct compiler *compiler, const char *path, const char *text, char **bytes,
		       size_t *len);

#endif
