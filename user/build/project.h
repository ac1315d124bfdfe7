/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user's program as a whole: a private copy of their tree, built by their own command. A version
 * is one build of it. Whichever version is being built or run lies at the same path, so that what it
 * prints cannot differ for that reason. Nothing here changes the user's tree.
 */
#ifndef BUILD_PROJECT_H
#define BUILD_PROJECT_H

#include "study/study.h"

/* A C file, as the build compiled it. One that is compiled with different macros has several. */
struct compilation {
	/* From the top of the tree. */
	const char *path;
	/* Where the compiler ran. It is absolute, and in the copy. */
	const char *directory;
	/* The compiler, and its flags without the files, the libraries, -c, -o and -M options. */
	const char *compiler;
	struct names flags;
	/* A file with what that compiler's -E makes of it. Its line markers start from `directory`. */
	const char *preprocessed;
};

/* The new text of a file, which need not exist yet. The path is from the top of the tree. */
struct new_file {
	const char *path, *text;
	size_t len;
};

struct new_files {
	LIST_OF(struct new_file);
};

struct version;

struct project {
	struct study *study;
	/* The top of the user's tree and of the copy, both absolute. */
	const char *root, *tree;
	/* The user's working folder, from the top: "" unless --root names a wider tree. */
	const char *below;
	/* For the files that others make on the way. It goes when the study is cleared. */
	const char *scratch;

	LIST_OF(struct compilation) compilations;
	/* What the build compiles or links that is not C, such as C++ and assembly; from the top. */
	struct names foreign;
	/* The user's unchanged build, with debug information. */
	struct version *original;
};

/* Copies the tree and builds it, as the study's settings say. The study frees it. */
int project_open(struct study *study, struct project **project);

/*
 * @name, as a line marker or debug information gives it for a compiler that ran in @directory, as a
 * path from the top of the tree; NULL if it is outside. It is in the scratch pool.
 */
const char *project_path(const struct project *project, const char *directory, const char *name);
/* Whether the build writes the file at @path, so that a change to it would not last. */
bool project_generates(const struct project *project, const char *path);

/* Builds the tree with @changes, and with nothing of layoutlab's. No object is stale. */
int project_build_changed(struct project *project, struct new_files changes,
			  struct version **version);

struct substitution {
	/* For each compilation, a file of preprocessed C to compile in its place; or NULL. */
	const char *const *files;
	/* Further arguments for each command that links a program or a shared library. */
	struct names link;
};

int project_build_substituted(struct project *project, const struct substitution *substitution,
			      struct version **version);
/* Frees its disk space before the study ends. */
void project_drop(struct project *project, struct version *version);

/* Sets @text, for g_free(), to what -E and @flags make of @compilation once @changes are made. */
int project_preprocess(struct project *project, const struct compilation *compilation,
		       struct new_files changes, struct names flags, char **text);

/* One run of the user's command. Each starts from the same files, and gets the same input. */
struct launch {
	/* NULL for the command of the settings. */
	const char *const *command;
	/* Further variables, each as NAME=VALUE. */
	struct names environment;
	/* Optional. Sees the process before it executes the command, and may refuse to go on. */
	int (*prepare)(void *context, pid_t pid);
	/* Optional. Is called every few milliseconds while the command runs. */
	void (*poll)(void *context);
	void *context;
};

struct outcome {
	/* As waitpid() gives it. */
	int status;
	bool timed_out, interrupted;
	/* Of the command and all that it started. */
	double wall_seconds, cpu_seconds;
	u64 peak_bytes;
	/* Files with its standard output and error. They last until the next run. */
	const char *out, *err;
	/* The files of the tree that it made, changed or removed. They last as long. */
	struct names written;
};

/* Returns 0 however the command ends, if it could be started. It leaves no process behind. */
int project_run(struct project *project, struct version *version, const struct launch *launch,
		struct outcome *outcome);

#endif
