/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the user's code in a child process, so that a crash or an endless loop is a message. */
#ifndef SUPERVISE_H
#define SUPERVISE_H

#include "util.h"

/* Runs @command in a child, and returns what it returned. */
int supervise(int (*command)(void));

/* Names the loop that is about to run, for the message. */
void supervise_name(const char *loop);
/* These bracket each call of a loop or of layoutlab_init(). Cheap, and harmless unsupervised. */
void supervise_enter(void);
void supervise_leave(void);

#endif
