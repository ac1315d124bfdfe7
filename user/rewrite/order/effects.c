// SPDX-License-Identifier: GPL-2.0
/*
 * C leaves open in what order an initialiser's values are evaluated, but a program may still rely on
 * what its compiler does, and compilers go by the order of the members.
 */
#include "rewrite/order/order.h"

#define PURE_FUNCTIONS "strlen|strcmp|abs|labs|fabsf?|inff?|huge_valf?|nanf?|constant_p|expect"

static bool has_effect(struct node *node)
{
	if (node_in_sizeof(node))
		return false;
	if (node->kind == CXCursor_CallExpr)
		return !node_is_named(node, PURE_FUNCTIONS);
	/* va_arg() and the atomic operations have no kind of their own. */
	if (node->kind == CXCursor_UnexposedExpr && !node_is_implicit_cast(node))
		return g_str_has_prefix(node_text(node), "__") && !node_is_function_name(node) &&
		       !g_str_has_prefix(node_text(node), "__builtin_offsetof");
	return node_is_assignment(node) || node->kind == CXCursor_GCCAsmStmt ||
	       (clang.isExpression(node->kind) && type_is_volatile(node->type));
}

bool order_value_has_effects(struct node *value)
{
	return node_find(each, value, has_effect(each));
}

static bool has_its_address_taken(struct node *use)
{
	CXCursor variable = node_declaration(use);
	struct node *root = use;

	while (root->parent)
		root = root->parent;
	return node_find(each, root,
			 each->kind == CXCursor_UnaryOperator && node_is_operator(each, "&") &&
				 node_refers_to(node_inner(each->first), variable));
}

static bool may_be_changed(struct node *node, struct node *by)
{
	if (node_in_sizeof(node))
		return false;
	if (node->kind == CXCursor_DeclRefExpr) {
		enum CXCursorKind kind = node_declaration(node).kind;

		if (kind != CXCursor_VarDecl && kind != CXCursor_ParmDecl)
			return false;
		return !node_is_local(node) || has_its_address_taken(node) ||
		       node_find(each, by,
				 each->kind != CXCursor_CallExpr && has_effect(each) &&
					 node_mentions(each, node_declaration(node)));
	}
	return has_effect(node) || node->kind == CXCursor_MemberRefExpr ||
	       node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_CallExpr ||
	       (node->kind == CXCursor_UnaryOperator && node_is_operator(node, "*"));
}

static bool affects(struct node *a, struct node *b)
{
	return order_value_has_effects(a) && node_find(each, b, may_be_changed(each, a));
}

bool order_values_interact(struct node *a, struct node *b)
{
	return affects(a, b) || affects(b, a);
}
