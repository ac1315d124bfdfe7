/* SPDX-License-Identifier: GPL-2.0 */
/* Copies a function that finds its records elsewhere, with a loop's parameters. */
#ifndef C_ADAPT_H
#define C_ADAPT_H

#include "source/c/program.h"

/* The array or pointer of structs that a plain loop of @function goes through, or NULL. */
struct node *adapt_table(struct definition *function);
/* Whether a loop of @function over the table @name could be adapted. */
bool adapt_takes_table(const struct definition *function, struct node *name);
/* Whether @function would be a loop if it had a loop's parameters. */
bool adapt_is_needed(const struct program *program, struct definition *function);
/* The definition of the copy that has them; or NULL, and @function is refused. */
const char *adapt_text(struct program *program, struct definition *function);

#endif
