/* SPDX-License-Identifier: GPL-2.0 */
/* The constructs that choose what runs: statements that test, and operators that skip an operand. */
#ifndef C_BRANCH_H
#define C_BRANCH_H

#include "source/c/node.h"

bool branch_is_loop(const struct node *node);

/* The expression whose value decides the way that @node goes; NULL if @node chooses nothing. */
struct node *branch_test(const struct node *node);

/* The statement that a `break` leaves, or that a `continue` goes on with. */
struct node *branch_target(const struct node *jump);

#endif
