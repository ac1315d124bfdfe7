// SPDX-License-Identifier: GPL-2.0
#include "source/c/branch.h"

bool branch_is_loop(const struct node *node)
{
	return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
	       node->kind == CXCursor_DoStmt;
}

static char next_character(const struct node *node)
{
	return node->text[node->end + strspn(node->text + node->end, " \t\n\f")];
}

/* libclang leaves out the parts that are empty, so the test is known by a semicolon on each side. */
static struct node *for_test(const struct node *statement)
{
	for (struct node *part = statement->first; part != statement->last; part = part->next) {
		u32 at = part->start;

		while (g_ascii_isspace(part->text[at - 1]))
			at--;
		if (part->text[at - 1] == ';' && next_character(part) == ';')
			return part;
	}
	return NULL;
}

struct node *branch_test(const struct node *node)
{
	switch (node->kind) {
	case CXCursor_IfStmt:
	case CXCursor_SwitchStmt:
	case CXCursor_WhileStmt:
	case CXCursor_ConditionalOperator:
		return node->first;
	case CXCursor_DoStmt:
		return node->last;
	case CXCursor_ForStmt:
		return for_test(node);
	case CXCursor_UnexposedExpr:
		/* GNU C's `a ?: b` has no kind of its own. */
		return node->first != node->last && next_character(node->first) == '?' ?
			       node->first :
			       NULL;
	default:
		return node_is_operator(node, "&&") || node_is_operator(node, "||") ? node->first :
										      NULL;
	}
}

struct node *branch_target(const struct node *jump)
{
	struct node *node = jump->parent;

	while (node && !branch_is_loop(node) &&
	       !(node->kind == CXCursor_SwitchStmt && jump->kind == CXCursor_BreakStmt))
		node = node->parent;
	return node;
}
