/* SPDX-License-Identifier: GPL-2.0 */
/* A loop's parameters that are neither records nor plain numbers. */
#ifndef C_CONTEXT_H
#define C_CONTEXT_H

#include "source/c/program.h"

/* A parameter that is a struct of numbers, or points to one or to a number. */
struct context {
	struct node *parameter;
	CXType type;
	struct part *top;
	bool read, written;
};

/* Makes @parameter one of the contexts of @body, or refuses it. */
void context_add(struct program *program, struct body *body, struct node *parameter);
/* How the user can choose the value of such a parameter. */
const char *context_remedy(const struct body *body);

#endif
