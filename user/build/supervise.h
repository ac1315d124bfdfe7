/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a command in a child process, so that however it ends there is a message and no litter. */
#ifndef BUILD_SUPERVISE_H
#define BUILD_SUPERVISE_H

#include "base/diagnostics.h"

struct supervised {
	int (*run)(void *context);
	void *context;
	/* It calls the user's code, and one such call may take so many seconds. */
	bool untrusted;
	double timeout;
	/* The child adds to its own copy, so its entries get out only through `notify`. */
	struct diagnostics *diagnostics;
};

/*
 * Runs @command in a child, with a TMPDIR that is removed afterwards, and returns its result. Sets
 * @stop to the signal that asked it to end, or to 0. Such signals are still blocked on return, so
 * that the caller can report what was measured.
 */
int supervise(const struct supervised *command, int *stop);
/* Ends this process by that signal, so that a shell knows to end its script too. */
void supervise_raise(int stop);

/* Names the loop that is about to run, for the message. */
void supervise_name(const char *loop);
/*
 * These bracket each call of the user's code. They discard what it prints, and keep its working
 * folder apart from ours. They may nest. Each costs system calls, so read the clock inside them.
 * Unless the command is untrusted they do nothing.
 */
void supervise_enter(void);
void supervise_leave(void);

#endif
