/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What layoutlab and the keeper say to each other, over a socket. The keeper sends the command's
 * process number, and a byte in reply lets the command start. The keeper sends a report once no
 * process is left. Closing the socket for writing asks it to end the command.
 */
#ifndef RUNTIME_KEEPER_H
#define RUNTIME_KEEPER_H

#define KEEPER_SOCKET 3
/* Each of the command's variables is given behind this, so that none acts on the keeper itself. */
#define KEEPER_PREFIX "_"

struct keeper_report {
	/* The errno if the command could not be executed. */
	int error;
	int status;
	double wall_seconds, cpu_seconds;
	unsigned long long peak_bytes;
};

#endif
