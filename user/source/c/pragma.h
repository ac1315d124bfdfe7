/* SPDX-License-Identifier: GPL-2.0 */
/* The pragmas that bear on a user's loop, which its syntax tree does not show. */
#ifndef C_PRAGMA_H
#define C_PRAGMA_H

#include "source/c/program.h"

/*
 * Refuses @body if the compiler obeys a pragma that the measured copy cannot. If @chosen, it notes
 * each other pragma that the copy lacks.
 */
void pragma_check(struct program *program, const struct body *body, bool chosen);

#endif
