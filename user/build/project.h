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
	/* The files of the tree that it read, its own included. */
	struct names reads;
};

/* A command of the build that made a program or a shared library. */
struct link {
	/* From the top of the tree. */
	const char *output;
	bool shared;
	struct names arguments;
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
	LIST_OF(struct link) links;
	/* What the build compiles or links that is not C, such as C++ and assembly; from the top. */
	struct names foreign;
	/* The user's unchanged build, with debug information. */
	struct version *original;
	/* How long that build took, even if it was an earlier command that made it. */
	double build_seconds;
};

/*
 * Copies the tree and builds it, as the study's settings say. The study frees it. This calls
 * interrupt_catch(), so long work that follows must ask interrupt_pending().
 */
int project_open(struct study *study, struct project **project);

/*
 * @name, as a line marker or debug information gives it for a compiler that ran in @directory, as a
 * path from the top of the tree with no symlink in it; NULL if it is outside. It lasts as long as the
 * project. Of the functions here, only this one may be called from several threads.
 */
const char *project_path(const struct project *project, const char *directory, const char *name);
/* Whether the build writes the file at @path, so that a change to it would not last. */
bool project_generates(const struct project *project, const char *path);
/* Whether the build files appear to install the header at @path. */
bool project_installs(const struct project *project, const char *path);
/* Says that layoutlab writes the user's file @name, so that the next command need not build again. */
void project_note_output(struct project *project, const char *name);

/* The copy holds the original after each of these builds, and after a run the version that ran. */
int project_show(struct project *project, struct version *version);

/* Builds the tree with @changes and the user's own flags. No object is stale. */
int project_build_changed(struct project *project, struct new_files changes,
			  struct version **version);

/* The same, with all of its C compiled with @flags as well. */
int project_build_with_flags(struct project *project, struct new_files changes, struct names flags,
			     struct version **version);

/*
 * Applies @diff with patch -p1 to a clean copy, in the working folder, or in the copy's twin of the
 * user's @folder, which is absolute. Then builds that with nothing of layoutlab's.
 */
int project_build_patched(struct project *project, const char *diff, size_t len, const char *folder,
			  struct version **version);

struct substitution {
	/* For each compilation, a file of preprocessed C to compile in its place; or NULL. */
	const char *const *files;
	/* Further arguments for each command that links a program or a shared library. */
	struct names link;
	/* Optional. If such a file does not compile, the source does, and its item here is set. */
	bool *fell_back;
};

int project_build_substituted(struct project *project, const struct substitution *substitution,
			      struct version **version);
/* Frees its disk space before the study ends. */
void project_drop(struct project *project, struct version *version);

struct compiler_run {
	const struct compilation *compilation;
	/* What the compiler printed, for g_free(). Its messages are in English. */
	char *out, *err;
	bool failed;
};

/*
 * Makes @changes, and then runs the compiler of each of the @nr @runs on its file, with its own flags
 * and then @flags, on all CPUs. A compiler that fails adds no diagnostic.
 */
int project_run_compiler(struct project *project, struct new_files changes, struct names flags,
			 struct compiler_run *runs, size_t nr);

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
	/* In seconds; 0 for that of the settings. */
	double timeout;
	/* It finds the files as the last run left them, and that run's output stays. */
	bool follows;
	/* Its clocks run fast, so that any timing that it prints is another. */
	bool fast_clocks;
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
	/* See project_check_ran(). */
	bool ran_built;
};

/* Returns 0 however the command ends, if it could be started. It leaves no process behind. */
int project_run(struct project *project, struct version *version, const struct launch *launch,
		struct outcome *outcome);
/* Refuses a run that used no program or library that the build made. */
int project_check_ran(struct project *project, const struct outcome *outcome);
/* How a run ended, as in "ended with status 3", and then the end of its standard error. */
const char *project_describe_end(const struct outcome *outcome);

#endif
