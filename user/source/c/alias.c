// SPDX-License-Identifier: GPL-2.0
/*
 * A pass tells the compiler that nothing else points into its groups. In the user's program a
 * context, a global or a field may well do so. The first two hold still during a pass, so a header
 * can test them before it. For any other pointer, the pass must do without the promise.
 */
#include "source/c/context.h"
#include "source/c/reach.h"
#include "source/c/record.h"

/* Whether @node takes an address from anywhere but a local variable, and may go on to use it. */
static bool loads_pointer(const struct program *program, struct node *node)
{
	struct node *user;

	if (type_kind(node->type) != CXType_Pointer || !clang.isExpression(node->kind) ||
	    record_is_involved(program, node->type) || node_is_only_tested(node))
		return false;
	user = node_user(node);
	if (node_is_operator(user, "==", "!=") ||
	    (node_is_operator(user, "=") && node_is_only_tested(user) &&
	     !node_is_local(user->first)))
		return false;
	if (node->kind == CXCursor_DeclRefExpr)
		return !node_is_local(node) && !cursor_is_library(node_declaration(node));
	if (node->kind == CXCursor_CStyleCastExpr)
		return type_is_integer(node->last->type) && !node_is_null(node);
	return node->kind == CXCursor_MemberRefExpr || node->kind == CXCursor_ArraySubscriptExpr ||
	       node_is_operator(node, "*");
}

/* Stepping a pointer keeps it within its object, so only a new value counts. */
static bool is_repointed(const struct body *body, struct node *name)
{
	return node_find_in(node, body->reach,
			    node_is_operator(node, "=", "&") &&
				    node_declared_at(node_inner(node->first)) ==
					    node_declared_at(name));
}

/* Whether the name means the same at the start of the header's function. */
static bool is_visible(const struct body *body, const struct definition *user, struct node *name)
{
	for_each_child(child, body->function->root)
		if (child->kind == CXCursor_ParmDecl && !strcmp(node_name(child), node_name(name)))
			return false;
	return node_declared_at(name) < user->root->start;
}

static void add_name(struct program *program, struct names *names, const struct node *node)
{
	if (!names_have(*names, node_name(node)))
		list_add(program->pool, *names, node_name(node));
}

void alias_find(struct program *program, const struct body *body, struct c_pass *pass)
{
	struct names names = {};

	pass->may_alias = reach_unseen_call(&program->unit, body->reach);
	for_each(context, body->contexts)
		if (type_has_target(context->parameter->type))
			add_name(program, &names, context->parameter);
	for_each(user, body->reach) {
		for_each_node(node, user->root) {
			if (!loads_pointer(program, node))
				continue;
			if (node->kind == CXCursor_DeclRefExpr && is_visible(body, user, node) &&
			    !is_repointed(body, node) && statics_needs_copy(program, body, user))
				add_name(program, &names, node);
			else
				pass->may_alias = true;
		}
	}
	pass->pointers = names.at ?: pool_array(program->pool, const char *, 1);
}
