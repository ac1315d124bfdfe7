// SPDX-License-Identifier: GPL-2.0
#include "source/c/chain.h"

#include "source/c/branch.h"

/* The code that runs in a visit, and not before or after the loop. */
struct visit {
	struct unit *unit;
	const struct definition *function;
	struct node *root;
	/* Of struct node: those in `root` and in the functions that it comes to. */
	GPtrArray *assignments, *calls;
	GHashTable *seen;
	bool branches;
};

static void collect(struct visit *visit, struct node *root)
{
	for_each_node(node, root) {
		struct definition *callee = unit_referenced(visit->unit, node);

		visit->branches |= branch_test(node) && !branch_is_loop(node);
		if (node_is_assignment(node))
			g_ptr_array_add(visit->assignments, node);
		else if (node->kind == CXCursor_CallExpr)
			g_ptr_array_add(visit->calls, node);
		else if (callee && !callee->in_system_header &&
			 g_hash_table_add(visit->seen, callee))
			collect(visit, callee->body);
	}
}

/* What the first call in the visit passes for the pointer @name, if that is a helper's parameter. */
static struct node *argument_for(const struct visit *visit, struct node *name)
{
	for (u32 i = 0; i < visit->calls->len && type_has_target(name->type); i++) {
		struct node *call = visit->calls->pdata[i], *parameter;
		struct definition *callee = unit_referenced(visit->unit, node_inner(call->first));
		int n = 0;

		for (struct node *argument = call->first->next; callee && argument;
		     argument = argument->next) {
			parameter = node_parameter(callee->root, n++);
			if (parameter && node_refers_to(name, parameter->cursor))
				return argument;
		}
	}
	return NULL;
}

/* The variable that @object lies in; NULL for a field, or for a place that may vary. */
static struct node *variable_of(const struct visit *visit, struct node *object)
{
	long long index;

	/* A helper that calls itself would pass its parameter on for ever. */
	for (u32 hops = 0; hops <= visit->calls->len;) {
		struct node *argument;

		object = node_inner(object);
		if (object->use)
			return NULL;
		if (object->kind == CXCursor_DeclRefExpr) {
			argument = argument_for(visit, object);
			if (!argument)
				return object;
			object = argument;
			hops++;
		} else if ((object->kind == CXCursor_MemberRefExpr && object->first) ||
			   (object->kind == CXCursor_UnaryOperator &&
			    !node_is_assignment(object)) ||
			   (object->kind == CXCursor_ArraySubscriptExpr &&
			    node_is_constant(object->last, &index))) {
			object = object->first;
		} else {
			return NULL;
		}
	}
	return NULL;
}

static bool outlives_visit(const struct visit *visit, const struct node *name)
{
	CXCursor variable = node_declaration(name);
	u32 at = location_offset(clang.getCursorLocation(variable));
	const struct node *function = visit->function->root;

	if (!cursor_is_local(variable))
		return true;
	if (at < function->start || at >= function->end ||
	    (at >= visit->root->start && at < visit->root->end))
		return false;
	return visit->function->array || type_has_target(name->type);
}

static bool is_spelt(const struct node *node, const char *text)
{
	g_autofree char *own = node_text(node);

	return !strcmp(own, text);
}

static bool is_update(struct node *assignment)
{
	g_autofree char *object = node_text(node_inner(assignment->first));

	if (!type_is_float(assignment->type))
		return false;
	if (!node_is_operator(assignment, "="))
		return true;
	if (node_inner(assignment->last)->kind != CXCursor_BinaryOperator)
		return false;
	for_each_node(node, assignment->last)
		if (is_spelt(node, object))
			return true;
	return false;
}

/* Whether the visit also stores something there that does not come from the last value. */
static bool is_broken(const struct visit *visit, struct node *update, const struct node *name)
{
	g_autofree char *object = node_text(node_inner(update->first));

	for (u32 i = 0; i < visit->assignments->len; i++) {
		struct node *other = visit->assignments->pdata[i];
		struct node *target = node_inner(other->first);
		struct node *variable = variable_of(visit, target);

		if (variable && node_refers_to(variable, node_declaration(name)) &&
		    !is_update(other) &&
		    (target->kind != CXCursor_MemberRefExpr || is_spelt(target, object)))
			return true;
	}
	return false;
}

struct chain chain_find(struct program *program, const struct body *body)
{
	const struct definition *function = body->function;
	g_autoptr(GPtrArray) assignments = g_ptr_array_new(), calls = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct visit visit = {
		.unit = &program->unit,
		.function = function,
		.root = function->array ? function->array->body : function->body,
		.assignments = assignments,
		.calls = calls,
		.seen = seen,
	};

	collect(&visit, visit.root);
	for (u32 i = 0; i < assignments->len; i++) {
		struct node *update = assignments->pdata[i];
		struct node *name = is_update(update) ? variable_of(&visit, update->first) : NULL;

		if (name && outlives_visit(&visit, name) && !is_broken(&visit, update, name))
			return (struct chain){ name, visit.branches };
	}
	return (struct chain){};
}
