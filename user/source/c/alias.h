/* SPDX-License-Identifier: GPL-2.0 */
/* The pointers by which a loop may come to its records a second way. */
#ifndef C_ALIAS_H
#define C_ALIAS_H

#include "source/c/program.h"

/* Sets the pointers and may_alias of @pass. */
void alias_find(struct program *program, const struct body *body, struct c_pass *pass);

#endif
