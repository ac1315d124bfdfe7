/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers that a loop takes, and --arg. */
#ifndef C_ARGUMENTS_H
#define C_ARGUMENTS_H

#include "source/c/program.h"

/* The next parameter of @body after @last, or from the start, that is a number. */
const struct node *arguments_next(const struct body *body, const struct node *last);

#define for_each_number(each, body)                                      \
	for (const struct node *each = arguments_next(body, NULL); each; \
	     each = arguments_next(body, each))

/* The value of --arg for a scalar parameter, as a C expression, for g_free(). */
char *arguments_value(const struct settings *settings, const struct node *parameter);
bool arguments_is_given(const struct settings *settings, const struct node *parameter);
/* Refuses an --arg that no loop takes, or whose value its parameter cannot hold. */
int arguments_check(const struct program *program);

#endif
