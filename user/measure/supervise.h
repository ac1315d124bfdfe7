/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the user's code in a child process, so that a crash or an endless loop is a message. */
#ifndef SUPERVISE_H
#define SUPERVISE_H

#include "util.h"

/* --timeout: how long one call of the user's code may take, in seconds; 0 for the default. */
extern double supervise_timeout;

/* Runs @command in a child, with a TMPDIR that is removed afterwards, and returns its result. */
int supervise(int (*command)(void));

/* Names the loop that is about to run, for the message. */
void supervise_name(const char *loop);
/*
 * These bracket each call of a loop or of layoutlab_init(), and discard what it prints. They may
 * nest. Each costs a system call, so read the clock inside them. Unsupervised they do nothing.
 */
void supervise_enter(void);
void supervise_leave(void);

#endif
