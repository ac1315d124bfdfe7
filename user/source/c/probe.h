/* SPDX-License-Identifier: GPL-2.0 */
/* Asks the user's compiler how it lays the record out. */
#ifndef C_PROBE_H
#define C_PROBE_H

#include "source/c/part.h"

/*
 * Gives @top, whose type is @spelling, and all its parts the compiler's sizes, alignments and
 * offsets. Where these cannot be matched with the members that libclang saw, it refuses.
 */
int probe_record(struct part *top, const struct unit *unit, const char *spelling);

#endif
