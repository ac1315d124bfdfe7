/* SPDX-License-Identifier: GPL-2.0 */
/* Why a function is no plain loop over its records, and the ways out. */
#ifndef C_OBSTACLE_H
#define C_OBSTACLE_H

#include "source/c/program.h"

#define MOVE_OUT "Move that out of the loop"
/* The ways out for a loop that visits each record in turn, and for one that does not. */
#define ONE_RECORD "Move what it does with one record into a function of (T *r)"
#define IN_LOGGED_ORDER \
	ONE_RECORD ", and give that the indices that your program visits: --order file:PATH"

/* Refuses @function if a loop in it goes from one record to another. */
void obstacle_find_in_loops(struct program *program, struct definition *function);
/* Refuses a function that neither takes its records nor has a plain loop over them. */
void obstacle_find_any(struct program *program, const struct body *body);
/* Whether a described loop with the fields of @body would make the same accesses. */
bool obstacle_allows_description(struct program *program, const struct body *body);

#endif
