/* SPDX-License-Identifier: GPL-2.0 */
/* Which uses of the record can be rewritten for another layout. */
#ifndef C_CHECK_H
#define C_CHECK_H

#include "source/c/program.h"

/* Finds the uses of fields, marks the nodes to rewrite, and refuses all else that names a record. */
void check_definition(struct program *program, struct definition *definition);

#endif
