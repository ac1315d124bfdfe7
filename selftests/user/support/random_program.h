/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a seeded random program around one struct, from the pieces in data/patch-uses.txt. */
#ifndef SUPPORT_RANDOM_PROGRAM_H
#define SUPPORT_RANDOM_PROGRAM_H

#include "base/phrase.h"

/* All is in the scratch pool. */
struct random_program {
	/* The members of `struct rec`, with a run of bit-fields named by its first. */
	struct names members;
	/* The pieces that it has. */
	struct names pieces;
	/* One of them may be refused. */
	bool risky;
};

/*
 * Writes the sources and a makefile, which builds `prog`, into the working folder. A risky program has
 * risk number @turn, so that a series of programs has each risk in turn.
 */
struct random_program random_program_write(GRand *random, const char *pieces, u32 turn);

#endif
