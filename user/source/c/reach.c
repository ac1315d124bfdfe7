// SPDX-License-Identifier: GPL-2.0
/*
 * A function's reach is every function and variable that it names, directly or through those. A name
 * counts whether or not the code that holds it runs, so the answers here all say what a loop may do.
 */
#include "source/c/flow.h"
#include "source/c/reach.h"
#include "source/c/record.h"

/* The generators of libc, whose state a check must put back. */
#define GENERATORS "rand|random|[dlm]rand48"

/* @reach is NULL if only @seen is wanted. */
static void add_reach(struct unit *unit, struct definition *definition, GHashTable *seen,
		      struct definitions *reach)
{
	for_each_node(node, definition->root) {
		struct definition *next = unit_referenced(unit, node);

		if (next && !next->in_system_header && g_hash_table_add(seen, next))
			add_reach(unit, next, seen, reach);
	}
	if (reach)
		list_add(&unit->pool, *reach, definition);
}

void reach_mark(struct unit *unit, struct definition *root, GHashTable *seen)
{
	if (g_hash_table_add(seen, root))
		add_reach(unit, root, seen, NULL);
}

struct definitions reach_of(struct unit *unit, struct definition *root)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	if (!root->reach.nr && g_hash_table_add(seen, root))
		add_reach(unit, root, seen, &root->reach);
	return root->reach;
}

const struct definition *reach_obstacle(const struct body *body)
{
	if (is_refused(body->function))
		return body->function;
	return list_find(definition, body->reach, is_refused(definition));
}

bool reach_includes(const struct body *body, const struct definition *definition)
{
	return list_find(each, body->reach, each == definition);
}

static bool is_unseen(struct unit *unit, struct node *name)
{
	return node_declaration(name).kind != CXCursor_FunctionDecl ||
	       (!unit_referenced(unit, name) && !cursor_is_library(node_declaration(name)));
}

struct node *reach_unseen_call(struct unit *unit, struct definitions reach)
{
	return node_find_in(node, reach,
			    node->kind == CXCursor_CallExpr &&
				    is_unseen(unit, node_inner(node->first)));
}

bool reach_is_recursive(struct unit *unit, struct definition *function)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	add_reach(unit, function, seen, NULL);
	return g_hash_table_contains(seen, function);
}

struct node *reach_static_local(struct node *function)
{
	return node_find(node, function,
			 node->kind == CXCursor_VarDecl && node->parent &&
				 clang.Cursor_getStorageClass(node->cursor) == CX_SC_Static &&
				 !type_is_const(node->type));
}

/* The first of @functions that may change @variable. @stepped says if any does so by ++, += or the like. */
static struct definition *changer(struct unit *unit, struct definitions functions,
				  struct definition *variable, bool *stepped)
{
	struct definition *found = NULL;

	for_each_node_of(node, functions) {
		if (unit_referenced(unit, node) != variable ||
		    !(flow_of(unit, node).access & LL_WRITE))
			continue;
		found = found ?: unit_owner(unit, node);
		*stepped |= node_is_assignment(node->parent) &&
			    !node_is_operator(node->parent, "=");
	}
	return found;
}

static void add_variable(struct program *program, struct definition *definition,
			 struct definitions loops, struct definitions init)
{
	struct variable variable = { definition };
	struct unit *unit = &program->unit;
	bool ignored = false;

	if (definition->body || type_is_const(definition->root->type))
		return;
	variable.setter = changer(unit, unit->definitions, definition, &ignored);
	if (!variable.setter)
		return;
	variable.set_by_init = changer(unit, init, definition, &ignored);
	variable.set_by_loop = changer(unit, loops, definition, &variable.stepped);
	program->has_state |= variable.set_by_loop;
	list_add(program->pool, program->variables, pool_copy(program->pool, variable));
}

const struct variable *reach_variable(const struct program *program,
				      const struct definition *definition)
{
	return list_find(variable, program->variables, variable->definition == definition);
}

static bool is_new_address(struct program *program, struct node *node)
{
	if (node->kind == CXCursor_DeclRefExpr)
		return !node_is_local(node) && !type_is_number(node_outer(node)->type) &&
		       !node_is_called(node);
	if (node->kind == CXCursor_CallExpr)
		return type_has_target(node->type) &&
		       !unit_referenced(&program->unit, node_inner(node->first));
	return node->kind == CXCursor_StringLiteral || node_is_operator(node, "&");
}

bool reach_makes_addresses(struct program *program, const struct body *body)
{
	return node_find_in(node, body->reach, node->parent && is_new_address(program, node));
}

static gboolean mentions_record(void *definition, void *unused, void *program)
{
	return !!node_find(node, ((struct definition *)definition)->body,
			   record_is_involved(program, node->type));
}

bool reach_has_record(struct program *program, struct definition *function)
{
	g_autoptr(GHashTable) reach = g_hash_table_new(NULL, NULL);

	reach_mark(&program->unit, function, reach);
	return g_hash_table_find(reach, mentions_record, program);
}

static bool is_effect(struct program *program, struct node *node)
{
	if (node->kind == CXCursor_CallExpr)
		return !unit_referenced(&program->unit, node_inner(node->first));
	if (node_is_assignment(node))
		return !node_is_local(node->first);
	return node->kind == CXCursor_GCCAsmStmt || type_is_volatile(node->type);
}

u8 reach_accesses(const struct body *body)
{
	u8 access = 0;

	for_each_node_of(node, body->reach)
		access |= node->use ? node->use->access : 0;
	return access;
}

bool reach_has_effect(struct program *program, const struct body *body)
{
	/* An intrinsic or an atomic operation writes a field without an assignment. */
	return type_size(clang.getResultType(body->function->root->type)) ||
	       reach_accesses(body) & LL_WRITE ||
	       node_find_in(node, body->reach, node->parent && is_effect(program, node));
}

void reach_find_variables(struct program *program)
{
	struct definitions init = {}, loops = {};
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	if (program->init)
		init = reach_of(&program->unit, program->init);
	for_each(body, program->bodies) {
		program->has_state |= body->writes_context;
		if (!reach_obstacle(body) && g_hash_table_add(seen, body->function))
			add_reach(&program->unit, body->function, seen, &loops);
	}
	program->has_state |= !!node_find_in(node, loops, node_is_named(node, GENERATORS));
	for_each(definition, loops) {
		struct node *kept = reach_static_local(definition->root);

		add_variable(program, definition, loops, init);
		program->has_state |= !!kept;
		if (kept && list_find(each, init, each == definition))
			refuse(definition, kept, "Declare it at file scope",
			       "%s() keeps a static variable that " INIT_NAME
			       "() and the loop would share",
			       definition->name);
	}
}
