// SPDX-License-Identifier: GPL-2.0
/*
 * Made-up values enter a loop in its fields, numbers, contexts and file-scope variables. From there
 * they spread through assignments, arguments and results until nothing changes. They also spread to
 * whatever is stored by code that a test of them may skip: the arms of the branch, what a jump in
 * those passes over, and the functions that either calls. The sequence of the statements is
 * ignored, so a variable that is ever given such a value counts as made up throughout.
 */
#include "source/c/made_up.h"

#include "source/c/arguments.h"
#include "source/c/branch.h"
#include "source/c/context.h"
#include "source/c/reach.h"
#include "source/c/record.h"

struct made_up {
	struct program *program;
	const struct body *body;
	/* The remedy for each field, and by node_declared_at() for each variable and function's result. */
	const char **fields;
	GHashTable *names;
	/* The branches, jumps and functions that mark_skipped() has been through. */
	GHashTable *skipped;
	bool changed;
};

static const char *remedy_of_name(const struct made_up *made_up, const struct node *name)
{
	return g_hash_table_lookup(made_up->names, GUINT_TO_POINTER(node_declared_at(name)));
}

static const char *remedy_of_use(const struct made_up *made_up, const struct use *use)
{
	u32 first, end = part_fields(use->part, &made_up->program->record, &first);

	for (u32 f = first; f < end && use->access & LL_READ; f++)
		if (made_up->fields[f])
			return made_up->fields[f];
	return NULL;
}

const char *made_up_remedy(const struct made_up *made_up, struct node *expression)
{
	const char *remedy = NULL;

	if (!expression || expression->kind == CXCursor_UnaryExpr)
		return NULL;
	if (expression->use)
		return remedy_of_use(made_up, expression->use);
	if (expression->kind == CXCursor_DeclRefExpr)
		return remedy_of_name(made_up, expression);
	for (struct node *child = expression->first; child && !remedy; child = child->next)
		remedy = made_up_remedy(made_up, child);
	return remedy;
}

static void mark_name(struct made_up *made_up, const struct node *name, const char *remedy)
{
	if (!remedy || remedy_of_name(made_up, name) ||
	    record_is_pointer(made_up->program, name->type))
		return;
	g_hash_table_insert(made_up->names, GUINT_TO_POINTER(node_declared_at(name)),
			    (void *)remedy);
	made_up->changed = true;
}

/* Marks the field or variable that @object lies in, or is reached through, unless it ends with @scope. */
static void mark_object(struct made_up *made_up, struct node *object, const char *remedy,
			const struct node *scope)
{
	struct node *name = object;
	u32 first, end;

	while (name && !name->use && name->kind != CXCursor_DeclRefExpr)
		name = name->kind == CXCursor_CStyleCastExpr ? name->last : name->first;
	if (!name || !remedy)
		return;
	if (!name->use) {
		if (!scope || !node_is_local(name) || !node_is_declared_in(name, scope) ||
		    (name != object && type_has_target(name->type)))
			mark_name(made_up, name, remedy);
		return;
	}
	end = part_fields(name->use->part, &made_up->program->record, &first);
	for (u32 f = first; f < end; f++) {
		made_up->changed |= !made_up->fields[f];
		made_up->fields[f] = made_up->fields[f] ?: remedy;
	}
}

static bool may_store_through(const struct node *pointer)
{
	return type_has_target(pointer->type) && !type_is_const(type_target(pointer->type));
}

static void mark_skipped(struct made_up *made_up, struct node *scope, u32 from, u32 to,
			 const char *remedy);

/* A jump within a loop also skips the later turns, and so what comes before it in the text. */
static void mark_passed_over(struct made_up *made_up, struct node *jump, const char *remedy)
{
	struct node *scope = branch_target(jump);
	u32 from = jump->start, to = scope->end;

	if (scope->kind == CXCursor_LabelStmt && jump->kind == CXCursor_GotoStmt) {
		from = MIN(jump->start, scope->start);
		to = MAX(jump->start, scope->start);
		scope = NULL;
	}
	for (struct node *loop = branch_loop_around(jump); loop; loop = branch_loop_around(loop))
		if (loop->end <= to && (!scope || node_within(loop, scope)))
			from = MIN(from, loop->start);
	if (!scope)
		scope = unit_owner(&made_up->program->unit, jump)->root;
	mark_skipped(made_up, scope, from, to, remedy);
}

/* Marks what is stored between two offsets in @scope, and is still there after them. */
static void mark_skipped(struct made_up *made_up, struct node *scope, u32 from, u32 to,
			 const char *remedy)
{
	struct unit *unit = &made_up->program->unit;
	const struct node text = { .start = to == scope->end ? scope->start : from, .end = to };

	for_each_node(node, scope) {
		struct definition *callee = unit_callee(unit, node);

		if (node->start < from || node->start >= to)
			continue;
		if (node_is_assignment(node))
			mark_object(made_up, node_inner(node->first), remedy, &text);
		if (node->parent && node->parent->kind == CXCursor_CallExpr &&
		    may_store_through(node))
			mark_object(made_up, node, remedy, &text);
		if (callee && g_hash_table_add(made_up->skipped, callee))
			mark_skipped(made_up, callee->root, 0, callee->root->end, remedy);
		/* Where a whole function is skipped, its jumps and its result add nothing. */
		if (!from || !branch_target(node))
			continue;
		if (node->kind == CXCursor_ReturnStmt && node->first)
			mark_name(made_up, unit_owner(unit, node)->root, remedy);
		if (g_hash_table_add(made_up->skipped, node))
			mark_passed_over(made_up, node, remedy);
	}
}

/* What is stored through a pointer goes back to whatever the pointer was given. */
static void spread_value(struct made_up *made_up, struct node *variable, struct node *value)
{
	mark_name(made_up, variable, made_up_remedy(made_up, value));
	if (may_store_through(variable) && type_has_target(value->type))
		mark_object(made_up, value, remedy_of_name(made_up, variable), NULL);
}

static void spread_call(struct made_up *made_up, struct node *call)
{
	for_each_argument(argument, call) {
		struct node *parameter = unit_parameter_for(&made_up->program->unit, argument);

		if (parameter)
			spread_value(made_up, parameter, argument);
		else if (may_store_through(argument))
			mark_object(made_up, argument, made_up_remedy(made_up, call), NULL);
	}
}

static void spread(struct made_up *made_up, struct definition *definition, struct node *node)
{
	struct node *test = branch_test(node);
	const char *remedy = made_up_remedy(made_up, test);

	if (remedy && g_hash_table_add(made_up->skipped, node))
		mark_skipped(made_up, node, branch_is_loop(node) ? node->start : test->end,
			     node->end, remedy);
	else if (node_initialiser(node))
		spread_value(made_up, node, node_initialiser(node));
	else if (node_is_operator(node, "=") && node_is_local(node->first))
		spread_value(made_up, node_inner(node->first), node->last);
	else if (node_is_assignment(node))
		mark_object(made_up, node->first, made_up_remedy(made_up, node), NULL);
	else if (node->kind == CXCursor_ReturnStmt)
		mark_name(made_up, definition->root, made_up_remedy(made_up, node));
	else if (node->kind == CXCursor_CallExpr)
		spread_call(made_up, node);
}

/* Whether the program would have given the file-scope variable another value than it has here. */
static bool is_unset(const struct made_up *made_up, const struct definition *definition)
{
	const struct variable *variable = reach_variable(made_up->program, definition);

	if (variable)
		return !variable->set_by_init && !reach_includes(made_up->body, variable->setter);
	/* Nothing in this file gives it a value, so another file does. */
	return !definition->body && !node_initialiser(definition->root) &&
	       clang.getCursorLinkage(definition->cursor) == CXLinkage_External &&
	       !type_is_const(definition->root->type);
}

static void mark_inputs(struct made_up *made_up)
{
	const struct body *body = made_up->body;

	for_each(parameter, body->numbers)
		if (!arguments_is_given(made_up->program->settings, parameter))
			mark_name(made_up, parameter,
				  phrase("Give the real one with --arg %s=VALUE",
					 node_name(parameter)));
	for_each(context, body->contexts)
		mark_name(made_up, context->parameter,
			  phrase("%s, to choose %s", context_remedy(body),
				 node_name(context->parameter)));
	for_each(definition, body->reach)
		if (is_unset(made_up, definition))
			mark_name(made_up, definition->root,
				  phrase("Set %s in " INIT_NAME "()", definition->name));
}

static void mark_fields(struct made_up *made_up, const struct use *use, const bool *fields)
{
	const struct program *program = made_up->program;
	u32 first, end = part_fields(use->part, &program->record, &first);

	for (u32 f = first; f < end; f++)
		if (fields[f] && !made_up->fields[f])
			made_up->fields[f] = phrase("Set %s in " INIT_NAME "(%s *r, size_t i)",
						    use->part->path, program->record_spelling);
}

struct made_up *made_up_new(struct pool *pool, struct program *program, const struct body *body,
			    const bool *fields)
{
	struct made_up *made_up =
		pool_object(pool, struct made_up, program, body,
			    pool_array(pool, const char *, program->record.nr_fields),
			    pool_table(pool, NULL, NULL), pool_table(pool, NULL, NULL));
	for_each_node_of(node, body->reach)
		if (node->use)
			mark_fields(made_up, node->use, fields);
	mark_inputs(made_up);
	do {
		made_up->changed = false;
		for_each(definition, body->reach)
			for_each_node(node, definition->body)
				spread(made_up, definition, node);
	} while (made_up->changed);
	return made_up;
}
