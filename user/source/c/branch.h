/* SPDX-License-Identifier: GPL-2.0 */
/* The constructs that choose what runs: statements that test, and operators that skip an operand. */
#ifndef C_BRANCH_H
#define C_BRANCH_H

#include "source/c/node.h"

bool branch_is_loop(const struct node *node);

/* The expression whose value decides the way that @node goes; NULL if @node chooses nothing. */
struct node *branch_test(const struct node *node);

/* The innermost loop that evaluates @node at each turn, or NULL. */
struct node *branch_loop_around(const struct node *node);
struct node *branch_loop_body(const struct node *loop);
/* The turns of a loop that makes at most @most; 0 for any other. */
u32 branch_few_turns(struct node *loop, u32 most);

/*
 * The statement that a `break` leaves, the loop's body that a `continue` leaves, the function that a
 * `return` leaves, or the label of a `goto`. NULL if @jump is none of these.
 */
struct node *branch_target(const struct node *jump);

#endif
