/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the shim and layoutlab say to each other, over a socket. A message is a series of words, each
 * of which ends with a zero byte. Each question takes a connection of its own.
 *
 *	SHIM_STARTS pid folder program argument...	the reply is a series of commands
 *	SHIM_ENDED pid failed				the reply is any commands to try instead
 *
 * "failed" is 1 or 0, and is about the last command.
 * A command is the number of its arguments, and then those. All run at once, and the last one stands
 * for the program. With no command, the program ends at once and successfully.
 */
#ifndef RUNTIME_SHIM_H
#define RUNTIME_SHIM_H

/* Holds the socket's path. */
#define SHIM_VARIABLE "LAYOUTLAB_BUILD_SOCKET"
#define SHIM_STARTS "starts"
#define SHIM_ENDED "ended"

#endif
