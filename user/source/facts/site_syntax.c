// SPDX-License-Identifier: GPL-2.0
/* Which parts of a function run, and which of them repeat. */
#include "source/c/for.h"
#include "source/facts/sites.h"

bool sites_is_loop(const struct node *node)
{
	if (node->kind == CXCursor_DoStmt)
		return !node_is_constant_of(node->last, 0);
	return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt;
}

struct node *sites_loop_of(const struct node *node)
{
	for (; node->parent; node = node->parent)
		if (sites_is_loop(node->parent) && !for_is_start(node))
			return node->parent;
	return NULL;
}

static bool follows_typeof(const struct node *node)
{
	u32 end = node->start, start;

	while (end && g_ascii_isspace(node->text[end - 1]))
		end--;
	for (start = end;
	     start && (g_ascii_isalnum(node->text[start - 1]) || node->text[start - 1] == '_');)
		start--;
	return g_strstr_len(node->text + start, end - start, "typeof");
}

bool sites_is_evaluated(const struct node *node)
{
	static const char *const inquiries[] = {
		"constant_p",	 "object_size", "classify_type", "dynamic_object_size", "assume",
		"has_attribute", NULL
	};
	const struct node *parent = node->parent;

	/* libclang lists the first operand of a ?: b three times. */
	if (parent->kind == CXCursor_UnexposedExpr && node != parent->first &&
	    node->start == parent->first->start && node->end == parent->first->end)
		return false;
	if (parent->kind == CXCursor_GenericSelectionExpr && node == parent->first)
		return false;
	switch (node->kind) {
	case CXCursor_VarDecl:
		return cursor_is_local(node->cursor);
	case CXCursor_UnaryExpr:
		return false;
	case CXCursor_ParenExpr:
		return !follows_typeof(node);
	case CXCursor_CallExpr:
		return !g_str_has_prefix(node->text + node->start, "__builtin_") ||
		       !g_strv_contains(inquiries, sites_callee_name(node));
	default:
		return node->kind >= CXCursor_FirstExpr && node->kind <= CXCursor_LastStmt;
	}
}

bool sites_is_choice(const struct node *node)
{
	if (node->kind == CXCursor_UnexposedExpr)
		return node->first != node->last &&
		       !g_str_has_prefix(node->text + node->start, "__atomic");
	return node->kind == CXCursor_IfStmt || node->kind == CXCursor_SwitchStmt ||
	       node->kind == CXCursor_ConditionalOperator ||
	       node->kind == CXCursor_GenericSelectionExpr ||
	       (node->kind == CXCursor_BinaryOperator && node_is_operator(node, "&&", "||"));
}

bool sites_is_changed(struct node *name)
{
	struct node *whole = node_wrapped(name), *user = whole->parent;

	return (node_is_assignment(user) && user->first == whole) || node_is_operator(user, "&");
}

bool sites_is_table(CXType type)
{
	u64 size = type_size(type);

	return type_is_array(type) && type_is_struct(type_element(type)) &&
	       (size > MAX_PART_BYTES || !size);
}
