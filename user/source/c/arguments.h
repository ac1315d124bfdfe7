/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers that a loop takes, and --arg. */
#ifndef C_ARGUMENTS_H
#define C_ARGUMENTS_H

#include "source/c/program.h"

/* The value of --arg for a scalar parameter, as a C expression. */
const char *arguments_value(const struct settings *settings, const struct node *parameter);
bool arguments_is_given(const struct settings *settings, const struct node *parameter);
/* Refuses an --arg that no loop takes, or whose value its parameter cannot hold. */
int arguments_check(const struct program *program);

#endif
