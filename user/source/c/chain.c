// SPDX-License-Identifier: GPL-2.0
/*
 * Looks among a visit's assignments for a floating-point update, such as `sum += x`, whose variable
 * outlives the visit and is not also set afresh in it. A helper's pointer stands for what it is passed.
 */
#include "source/c/chain.h"

#include "source/c/array.h"
#include "source/c/branch.h"

/* The code that runs in a visit, and not before or after the loop. */
struct visit {
	struct pool *pool;
	struct unit *unit;
	const struct definition *function;
	struct node *root;
	/* Those in `root` and in the functions that it comes to. */
	struct nodes assignments, arguments;
	GHashTable *seen;
	bool branches;
};

static void collect(struct visit *visit, struct node *root)
{
	for_each_node(node, root) {
		struct definition *callee = unit_referenced(visit->unit, node);

		visit->branches |= branch_test(node) && !branch_is_loop(node);
		if (node_is_assignment(node))
			list_add(visit->pool, visit->assignments, node);
		if (unit_parameter_for(visit->unit, node))
			list_add(visit->pool, visit->arguments, node);
		if (callee && !callee->in_system_header && g_hash_table_add(visit->seen, callee))
			collect(visit, callee->body);
	}
}

/* What the first call in the visit passes for the pointer @name, if that is a helper's parameter. */
static struct node *argument_for(const struct visit *visit, struct node *name)
{
	if (!type_has_target(name->type))
		return NULL;
	return list_find(argument, visit->arguments,
			 node_refers_to(name, unit_parameter_for(visit->unit, argument)->cursor));
}

/* The variable that @object lies in; NULL for a field, or for a place that may vary. */
static struct node *variable_of(const struct visit *visit, struct node *object)
{
	long long index;

	/* A helper that calls itself would pass its parameter on for ever. */
	for (u32 hops = 0; hops <= visit->arguments.nr;) {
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

static bool outlives_visit(const struct visit *visit, struct node *name)
{
	return !node_is_local(name) || (node_is_declared_in(name, visit->function->root) &&
					!node_is_declared_in(name, visit->root) &&
					(visit->function->array || type_has_target(name->type)));
}

static bool is_update(struct node *assignment)
{
	if (!type_is_float(assignment->type))
		return false;
	if (!node_is_operator(assignment, "="))
		return true;
	if (node_inner(assignment->last)->kind != CXCursor_BinaryOperator)
		return false;
	return node_find(node, assignment->last,
			 node_is_spelt_as(node, node_inner(assignment->first)));
}

/* Whether the visit also stores something there that does not come from the last value. */
static bool is_broken(const struct visit *visit, struct node *update, const struct node *name)
{
	for_each(other, visit->assignments) {
		struct node *target = node_inner(other->first);
		struct node *variable = variable_of(visit, target);

		if (variable && node_refers_to(variable, node_declaration(name)) &&
		    !is_update(other) &&
		    (target->kind != CXCursor_MemberRefExpr ||
		     node_is_spelt_as(target, node_inner(update->first))))
			return true;
	}
	return false;
}

struct chain chain_find(struct program *program, const struct body *body)
{
	const struct definition *function = body->function;
	struct pool pool __pool = {};
	struct visit visit = { &pool, &program->unit, function,
			       function->array ? function->array->body : function->body,
			       .seen = pool_table(&pool, NULL, NULL) };

	collect(&visit, visit.root);
	for_each(update, visit.assignments) {
		struct node *name = is_update(update) ? variable_of(&visit, update->first) : NULL;

		if (name && outlives_visit(&visit, name) && !is_broken(&visit, update, name))
			return (struct chain){ name, visit.branches };
	}
	return (struct chain){};
}
