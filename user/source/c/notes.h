/* SPDX-License-Identifier: GPL-2.0 */
/* What a reader must know about a user's loop, to read its figures rightly. */
#ifndef C_NOTES_H
#define C_NOTES_H

#include "source/c/program.h"

/* The length of the array that an adapted @function goes through; else 0. */
u64 notes_table_capacity(struct program *program, const struct definition *function);
/* These tell the reader what a loop was given, and what bears on its times. */
void notes_on_inputs(struct program *program, const struct body *body);
/* The first array that the trace takes as accessed whole, since a pointer leads into it; or NULL. */
struct node *notes_overcounted_array(const struct body *body);
void notes_on_times(struct program *program, const struct body *body);

#endif
