// SPDX-License-Identifier: GPL-2.0
/*
 * A pass tells the compiler that nothing else points into its groups. In the user's program a
 * context, a global or a field may well do so. The first two hold still during a pass, so a header
 * can test them before it. For any other pointer, the pass must do without the promise.
 */
#include "source/c/alias.h"
#include "source/c/context.h"
#include "source/c/reach.h"
#include "source/c/record.h"
#include "source/c/statics.h"

/* Whether @node takes an address from anywhere but a local variable, and may go on to use it. */
static bool loads_pointer(const struct program *program, struct node *node)
{
	struct node *user;

	if (clang.getCanonicalType(node->type).kind != CXType_Pointer ||
	    !clang.isExpression(node->kind) || record_is_involved(program, node->type) ||
	    node_is_only_tested(node))
		return false;
	user = node_user(node);
	if (node_is_operator(user, "==") || node_is_operator(user, "!=") ||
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
	for_each_node_of(node, body->reach)
		if ((node_is_operator(node, "=") || node_is_operator(node, "&")) &&
		    node_declared_at(node_inner(node->first)) == node_declared_at(name))
			return true;
	return false;
}

/* Whether the name means the same at the start of the header's function. */
static bool is_visible(const struct body *body, const struct definition *user, struct node *name)
{
	g_autofree char *wanted = node_name(name);

	for_each_child(child, body->function->root) {
		g_autofree char *parameter = node_name(child);

		if (child->kind == CXCursor_ParmDecl && !strcmp(parameter, wanted))
			return false;
	}
	return node_declared_at(name) < user->root->start;
}

static void add_name(struct program *program, GPtrArray *names, const struct node *node)
{
	char *name = experiment_keep(program->experiment, node_name(node));

	if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
		g_ptr_array_add(names, name);
}

void alias_find(struct program *program, const struct body *body, struct c_pass *pass)
{
	GPtrArray *names = g_ptr_array_new();

	pass->may_alias = reach_unseen_call(&program->unit, body->reach);
	for (u32 i = 0; i < body->contexts->len; i++) {
		struct node *parameter = g_array_index(body->contexts, struct context, i).parameter;

		if (type_has_target(parameter->type))
			add_name(program, names, parameter);
	}
	for_each_definition(user, body->reach) {
		for_each_node(node, user->root) {
			if (!loads_pointer(program, node))
				continue;
			if (node->kind == CXCursor_DeclRefExpr && is_visible(body, user, node) &&
			    !is_repointed(body, node) && statics_needs_copy(program, body, user))
				add_name(program, names, node);
			else
				pass->may_alias = true;
		}
	}
	g_ptr_array_add(names, NULL);
	pass->pointers = experiment_keep(program->experiment, g_ptr_array_free(names, false));
}
