// SPDX-License-Identifier: GPL-2.0
#include "source/c/adapt.h"
#include "source/c/array.h"
#include "source/c/context.h"
#include "source/c/loops.h"
#include "source/c/obstacle.h"
#include "source/c/reach.h"
#include "source/c/record.h"

#define SIGNATURES "Start with (T *r), (T *a, T *b) or (T *records, size_t n)"
#define MAX_OFFERS 16

const struct loop_request *loops_request(const struct settings *settings,
					 const struct definition *function)
{
	return list_with(settings->loops, name, function->name);
}

bool loops_may_be(const struct settings *settings, const struct definition *function)
{
	return function->body && strcmp(function->name, INIT_NAME) &&
	       (clang.getCursorLinkage(function->cursor) == CXLinkage_External ||
		loops_request(settings, function));
}

static bool takes_record(const struct program *program, const struct definition *function)
{
	return node_find_child(child, function->root,
			       child->kind == CXCursor_ParmDecl &&
				       (record_is_type(program, child->type) ||
					record_is_pointer(program, child->type)));
}

static void check_signature(struct program *program, struct body *body)
{
	struct definition *function = body->function;
	struct node *parameter = node_parameter(function->root, 0);
	struct node *second = node_parameter(function->root, 1);
	CXType result = clang.getResultType(function->root->type);

	body->first_scalar = record_is_pointer(program, parameter->type);
	body->loop.pair = body->first_scalar && second && record_is_pointer(program, second->type);
	if (body->first_scalar && !body->loop.pair)
		array_check_loop(program, function);
	if (!function->array)
		obstacle_find_in_loops(program, function);
	body->first_scalar += body->loop.pair || function->array;

	for (int n = body->first_scalar; (parameter = node_parameter(function->root, n)); n++) {
		if (record_is_involved(program, parameter->type))
			refuse(function, parameter, SIGNATURES, "%s() has no loop's parameters",
			       function->name);
		else if (type_is_number(parameter->type))
			list_add(program->pool, body->numbers, parameter);
		else
			context_add(program, body, parameter);
	}
	if (record_is_type(program, result) || record_is_pointer(program, result))
		refuse(function, function->root, "Return one of its fields",
		       "%s() returns a record, or its address", function->name);
	if (clang.Cursor_isVariadic(function->cursor) &&
	    function->root->type.kind == CXType_FunctionProto)
		refuse(function, function->root, SIGNATURES, "%s() is variadic", function->name);
}

/* The text of the copy that --loop asks for, if @function needs one and is not refused. */
static const char *chosen_copy(struct program *program, struct definition *function)
{
	if (!loops_may_be(program->settings, function) ||
	    !loops_request(program->settings, function) || is_adapter(function) ||
	    !adapt_is_needed(program, function))
		return NULL;
	return adapt_text(program, function);
}

/* The copies take their originals' names, and the file is parsed again with them. */
static int adapt_chosen(struct program *program, const char *wanted)
{
	struct names copies = {};

	for_each(function, program->unit.definitions) {
		const char *copy = chosen_copy(program, function);

		if (copy)
			names_add(&copies, copy);
	}
	return copies.nr ? unit_append(&program->unit, names_join(copies, "")) ?:
			   record_find(program, wanted) :
			   0;
}

static void add_body(struct program *program, struct definition *function)
{
	struct body *body = list_add_new(program->pool, program->bodies, function,
					 reach_of(&program->unit, function));

	function->abandoned = is_refused(function);
	if (takes_record(program, function))
		check_signature(program, body);
	else
		obstacle_find_any(program, body);
	pragma_check(program, body,
		     !program->settings->loops.nr || loops_request(program->settings, function));
}

/* Whether it is measured as it stands, or else owed a reason. */
static bool needs_body(struct program *program, struct definition *function)
{
	if (chosen_copy(program, function) || !loops_may_be(program->settings, function))
		return false;
	if (loops_request(program->settings, function))
		return takes_record(program, function) || reach_has_record(program, function);
	return takes_record(program, function) &&
	       (is_refused(function) || !adapt_is_needed(program, function));
}

int loops_find(struct program *program, const char *wanted)
{
	int err = adapt_chosen(program, wanted);

	if (err)
		return err;
	for_each(function, program->unit.definitions)
		if (needs_body(program, function))
			add_body(program, function);
	return 0;
}

static bool is_offered(struct program *program, struct definition *function)
{
	if (!function->body || !function->in_main_file || function == program->init ||
	    loops_request(program->settings, function) || !strcmp(function->name, "main"))
		return false;
	if (list_find(body, program->bodies, reach_includes(body, function)))
		return false;
	return adapt_is_needed(program, function) ||
	       (!program->bodies.nr && takes_record(program, function));
}

void loops_offer_others(struct program *program)
{
	struct definitions offered = {};

	for_each(function, program->unit.definitions)
		if (offered.nr < MAX_OFFERS && is_offered(program, function))
			list_add(pool_scratch(), offered, function);
	for_each(function, offered) {
		struct diagnostics *obstacles = diagnostics_new(program->pool);
		struct loop loop = { .core.name = function->name, .obstacles = obstacles };

		diagnose(obstacles, DIAGNOSTIC_BAD_INPUT,
			 phrase("%s() is measured only if --loop names it", function->name),
			 phrase("Choose from: --loop %s",
				names_join(list_names(offered, name), " --loop ")),
			 node_place(function->root));
		experiment_add_loop(program->experiment, &loop);
	}
}
