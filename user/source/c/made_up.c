// SPDX-License-Identifier: GPL-2.0
/*
 * Made-up values enter a loop in its fields, numbers, contexts and file-scope variables. From there
 * they spread through assignments, arguments and results until nothing changes. The sequence of the
 * statements is ignored, so a variable that is ever given such a value counts as made up throughout.
 */
#include "source/c/made_up.h"

#include "source/c/branch.h"

#define keep_printf(made_up, ...) \
	experiment_keep((made_up)->program->experiment, g_strdup_printf(__VA_ARGS__))

struct made_up {
	struct program *program;
	const struct body *body;
	/* The remedy for each field, and by key_of() for each variable and function's result. */
	const char **fields;
	GHashTable *names;
	bool changed;
};

static void *key_of(const struct node *name)
{
	CXCursor declaration = clang.getCanonicalCursor(node_declaration(name));

	return GUINT_TO_POINTER(location_offset(clang.getCursorLocation(declaration)));
}

static const char *remedy_of_name(const struct made_up *made_up, const struct node *name)
{
	return g_hash_table_lookup(made_up->names, key_of(name));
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

/* The same for whether @node runs at all, as far as the branches around it tell. */
static const char *remedy_of_course(const struct made_up *made_up, const struct node *node)
{
	for (; node->parent; node = node->parent) {
		struct node *test = branch_test(node->parent);
		const char *remedy = test == node ? NULL : made_up_remedy(made_up, test);

		if (remedy)
			return remedy;
	}
	return NULL;
}

static void mark_name(struct made_up *made_up, const struct node *name, const char *remedy)
{
	if (!remedy || remedy_of_name(made_up, name) ||
	    is_record_pointer(made_up->program, name->type))
		return;
	g_hash_table_insert(made_up->names, key_of(name), (void *)remedy);
	made_up->changed = true;
}

/* Marks the field or variable that @object lies in, or is reached through. */
static void mark_object(struct made_up *made_up, struct node *object, const char *remedy)
{
	u32 first, end;

	while (object && !object->use && object->kind != CXCursor_DeclRefExpr)
		object = object->kind == CXCursor_CStyleCastExpr ? object->last : object->first;
	if (!object || !remedy)
		return;
	if (!object->use) {
		mark_name(made_up, object, remedy);
		return;
	}
	end = part_fields(object->use->part, &made_up->program->record, &first);
	for (u32 f = first; f < end; f++) {
		made_up->changed |= !made_up->fields[f];
		made_up->fields[f] = made_up->fields[f] ?: remedy;
	}
}

static bool may_store_through(const struct node *pointer)
{
	return type_has_target(pointer->type) && !type_is_const(type_target(pointer->type));
}

static void spread_call(struct made_up *made_up, struct node *call)
{
	struct definition *callee = unit_referenced(&made_up->program->unit,
						    node_inner(call->first));
	bool followed = callee && callee->body && body_reaches(made_up->body, callee);
	int n = 0;

	for (struct node *argument = call->first->next; argument; argument = argument->next) {
		struct node *parameter = followed ? node_parameter(callee->root, n++) : NULL;

		if (parameter)
			mark_name(made_up, parameter, made_up_remedy(made_up, argument));
		if (may_store_through(argument))
			mark_object(
				made_up, argument,
				(parameter ? remedy_of_name(made_up, parameter) : made_up_remedy(made_up, call)) ?:
					remedy_of_course(made_up, call));
	}
}

/* What a loop leaves in its variables depends on when it is left. */
static void spread_break(struct made_up *made_up, const struct node *jump)
{
	const char *remedy = remedy_of_course(made_up, jump);

	for_each_node(node, remedy ? branch_target(jump) : NULL)
		if (node_is_assignment(node))
			mark_object(made_up, node->first, remedy);
}

static void spread(struct made_up *made_up, struct definition *definition, struct node *node)
{
	struct node *value = node_initialiser(node);

	if (value) {
		mark_name(made_up, node, made_up_remedy(made_up, value));
		if (may_store_through(node))
			mark_object(made_up, value, remedy_of_name(made_up, node));
	} else if (node_is_assignment(node)) {
		mark_object(made_up, node->first,
			    made_up_remedy(made_up, node) ?: remedy_of_course(made_up, node));
	} else if (node->kind == CXCursor_ReturnStmt && node->first) {
		mark_name(made_up, definition->root,
			  made_up_remedy(made_up, node) ?: remedy_of_course(made_up, node));
	} else if (node->kind == CXCursor_CallExpr) {
		spread_call(made_up, node);
	} else if (node->kind == CXCursor_BreakStmt) {
		spread_break(made_up, node);
	}
}

/* Whether the program would have given the file-scope variable another value than it has here. */
static bool is_unset(const struct made_up *made_up, const struct definition *definition)
{
	const GArray *variables = made_up->program->variables;

	for (u32 i = 0; i < variables->len; i++) {
		const struct variable *variable = &g_array_index(variables, struct variable, i);

		if (variable->definition == definition)
			return !variable->set_by_init &&
			       !body_reaches(made_up->body, variable->setter);
	}
	/* Nothing in this file gives it a value, so another file does. */
	return !definition->body && !node_initialiser(definition->root) &&
	       clang.getCursorLinkage(definition->cursor) == CXLinkage_External &&
	       !type_is_const(definition->root->type);
}

static void mark_inputs(struct made_up *made_up)
{
	const struct body *body = made_up->body;

	for_each_number(parameter, body) {
		g_autofree char *name = node_name(parameter);

		if (!argument_is_given(made_up->program->experiment->settings, parameter))
			mark_name(made_up, parameter,
				  keep_printf(made_up, "Give the real one with --arg %s=VALUE",
					      name));
	}
	for (u32 i = 0; i < body->contexts->len; i++) {
		const struct context *context = &g_array_index(body->contexts, struct context, i);
		g_autofree char *name = node_name(context->parameter);

		mark_name(made_up, context->parameter,
			  keep_printf(made_up, "%s, to choose %s", context_remedy(body), name));
	}
	for (u32 i = 0; i < body->reach->len; i++) {
		const struct definition *definition = body->reach->pdata[i];

		if (is_unset(made_up, definition))
			mark_name(made_up, definition->root,
				  keep_printf(made_up, "Set %s in " INIT_NAME "()",
					      definition->name));
	}
}

static void mark_fields(struct made_up *made_up, const GPtrArray *uses, const bool *fields)
{
	const struct program *program = made_up->program;

	for (u32 i = 0; i < uses->len; i++) {
		const struct use *use = uses->pdata[i];
		u32 first, end = part_fields(use->part, &program->record, &first);

		for (u32 f = first; f < end; f++)
			if (fields[f] && !made_up->fields[f])
				made_up->fields[f] =
					keep_printf(made_up,
						    "Set %s in " INIT_NAME "(%s *r, size_t i)",
						    use->part->path, program->record_spelling);
	}
}

struct made_up *made_up_new(struct program *program, const struct body *body, const bool *fields)
{
	struct made_up *made_up = g_new0(struct made_up, 1);

	made_up->program = program;
	made_up->body = body;
	made_up->names = g_hash_table_new(NULL, NULL);
	made_up->fields = g_new0(const char *, program->record.nr_fields);
	for (u32 i = 0; i < body->reach->len; i++)
		mark_fields(made_up, ((struct definition *)body->reach->pdata[i])->uses, fields);
	mark_inputs(made_up);
	do {
		made_up->changed = false;
		for (u32 i = 0; i < body->reach->len; i++) {
			struct definition *definition = body->reach->pdata[i];

			for_each_node(node, definition->body)
				spread(made_up, definition, node);
		}
	} while (made_up->changed);
	return made_up;
}

void made_up_delete(struct made_up *made_up)
{
	g_hash_table_unref(made_up->names);
	g_free(made_up->fields);
	g_free(made_up);
}
