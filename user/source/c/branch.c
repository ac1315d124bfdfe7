// SPDX-License-Identifier: GPL-2.0
#include "source/c/branch.h"
#include "source/c/for.h"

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
		return node_is_operator(node, "&&", "||") ? node->first : NULL;
	}
}

struct node *branch_loop_around(const struct node *node)
{
	for (; node->parent; node = node->parent)
		if (branch_is_loop(node->parent) && !for_is_start(node))
			return node->parent;
	return NULL;
}

struct node *branch_loop_body(const struct node *loop)
{
	return loop->kind == CXCursor_DoStmt ? loop->first : loop->last;
}

/* Whether it is `while (x > 6) x -= 6;`, which brings a value back into its range. */
static bool wraps(struct node *loop)
{
	struct node *step = loop->last;

	if (step->kind == CXCursor_CompoundStmt && step->first && step->first == step->last)
		step = step->first;
	if (loop->kind != CXCursor_WhileStmt || !node_inner(loop->first)->first ||
	    !node_is_operator(step, "-=", "+="))
		return false;
	for_each_node(node, step->last)
		if (node->kind == CXCursor_CallExpr || node_is_spelt_as(node, step->first))
			return false;
	return node_is_spelt_as(node_inner(node_inner(loop->first)->first), step->first);
}

u32 branch_few_turns(struct node *loop, u32 most)
{
	struct for_header header;
	long long turns;

	if (wraps(loop) || (loop->kind == CXCursor_DoStmt && node_is_constant_of(loop->last, 0)))
		return 1;
	if (!for_header_read(&header, loop) || !node_is_constant(header.limit, &turns))
		return 0;
	return turns <= most ? MAX(turns, 1) : 0;
}

static struct node *label_of(const struct node *jump, struct node *function)
{
	struct node *label = node_find(node, function,
				       node->kind == CXCursor_LabelStmt &&
					       !strcmp(node_name(node), node_name(jump->first)));

	return label ?: function;
}

struct node *branch_target(const struct node *jump)
{
	bool breaks = jump->kind == CXCursor_BreakStmt, goes = jump->kind == CXCursor_GotoStmt;
	bool continues = jump->kind == CXCursor_ContinueStmt;
	struct node *node = jump->parent;

	if (!breaks && !continues && !goes && jump->kind != CXCursor_ReturnStmt)
		return NULL;
	for (; node->parent; node = node->parent) {
		if (breaks && (branch_is_loop(node) || node->kind == CXCursor_SwitchStmt))
			return node;
		if (continues && branch_is_loop(node))
			return branch_loop_body(node);
	}
	return goes && jump->first ? label_of(jump, node) : node;
}
