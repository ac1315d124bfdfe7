/* SPDX-License-Identifier: GPL-2.0 */
/* A chain: a floating-point variable that each visit computes from what the last one left in it. */
#ifndef C_CHAIN_H
#define C_CHAIN_H

#include "source/c/program.h"

struct chain {
	/* A use of the variable's name; NULL if the loop has no chain. */
	struct node *name;
	/* A visit may skip the update. */
	bool guarded;
};

struct chain chain_find(struct program *program, const struct body *body);

#endif
