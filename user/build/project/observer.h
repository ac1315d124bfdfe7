/* SPDX-License-Identifier: GPL-2.0 */
/* Sees each command that a build gives a compiler, by way of the shim, and may change it. */
#ifndef PROJECT_OBSERVER_H
#define PROJECT_OBSERVER_H

#include "build/project/command.h"
#include "build/project/process.h"

/* A C file of the tree that a command compiled. */
struct compiled_file {
	struct translation translation;
	const struct driver_command *command;
	/* These two only in the first build. The time is that of the file as it was compiled. */
	const char *preprocessed;
	struct timespec mtime;
	/* Optional. Is set if the file that stands for it does not compile. */
	bool *fell_back;
	const char *stand_in;
};

/* All of it is in the scratch pool. */
struct observer {
	struct workspace *workspace;
	/* The first build preprocesses each file too, and adds debug information. */
	bool first;
	/* It may take objects from an earlier command; and it has. */
	bool may_reuse, reused;
	/* Optional. */
	const struct substitution *substitution;
	/* For each command that compiles or links. */
	struct names flags;

	/* Those that succeeded, without the probes. */
	LIST_OF(const struct driver_command) commands;
	LIST_OF(struct compiled_file) files;

	/* A C file of the tree did not compile. */
	bool source_failed;

	int socket;
	/* From a process's number to its struct started. */
	GHashTable *started;
	u32 nr_files;
};

/* Makes @process report to @observer. Call observer_detach() whatever this returns. */
int observer_attach(struct observer *observer, struct process *process);
void observer_detach(struct observer *observer);

/* The step of the first build that @translation repeats, or NULL. */
const struct translation *observer_original(const struct workspace *workspace,
					    const struct translation *translation);

/* objects.c: these bracket the first build. The first says whether there are earlier objects. */
bool objects_begin(const struct workspace *workspace);
void objects_end(const struct workspace *workspace);
bool objects_can_keep(const struct driver_command *command);
/* Both are for a @file that has been preprocessed, by a command whose object can be kept. */
void objects_keep(const struct workspace *workspace, const struct compiled_file *file);
bool objects_restore(const struct workspace *workspace, const struct compiled_file *file);

/* compilations.c: fills in the project from what the first build did. */
int compilations_collect(const struct observer *observer);

#endif
