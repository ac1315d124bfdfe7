/* SPDX-License-Identifier: GPL-2.0 */
/* Which struct of a C file is the record, and which types lead to it. */
#ifndef C_RECORD_H
#define C_RECORD_H

#include "source/c/program.h"

/* Sets the record's type and name, and the init. @wanted may be NULL. */
int record_find(struct program *program, const char *wanted);
bool record_is_type(const struct program *program, CXType type);
bool record_is_pointer(const struct program *program, CXType type);
/* Whether it is the record, or leads to one through pointers and arrays. */
bool record_is_involved(const struct program *program, CXType type);

#endif
