/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a command in the copy, under the keeper. */
#ifndef PROJECT_PROCESS_H
#define PROJECT_PROCESS_H

#include <poll.h>

#include "build/project/workspace.h"

struct process {
	struct names command, environment;
	const char *directory;
	/* Its standard input, or -1 for none. */
	int in;
	/* The files for its output, which may be the same one. */
	const char *out, *err;
	/* Optional: its hooks and its time-out. */
	const struct launch *launch;
	/* Optional. Is called when `awaited` is ready, and may change that, or fail and so end the run. */
	int (*serve)(void *context, struct pollfd *awaited);
	struct pollfd awaited;
	void *context;
};

/* Fills in how it ended and what it took. */
int process_run(struct workspace *workspace, struct process *process, struct outcome *outcome);
/* The last lines of the file at @path. */
const char *process_log_end(const char *path);

/* input.c: gives @process what layoutlab's own standard input holds, from its start. */
int input_attach(struct workspace *workspace, struct process *process);
void input_detach(struct workspace *workspace, struct process *process);

#endif
