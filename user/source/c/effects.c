// SPDX-License-Identifier: GPL-2.0
/*
 * What a loop's text says about how one pass may bear on the next. It takes two things to make passes
 * differ: a change that the next pass sees, and a branch, address or call that depends on values.
 * Only a loop with both is watched (repeat.c). Every doubt is settled in favour of watching closely.
 */
#include "source/c/array.h"
#include "source/c/branch.h"
#include "source/c/context.h"
#include "source/c/for.h"
#include "source/c/reach.h"
#include "source/c/record.h"

/* The functions of libc that give out memory, or take it back. */
#define ALLOCATORS "alloc|free|memalign|dup|map$|asprintf|getline|getdelim"

/* Those that take a few instructions, whatever the values. */
#define QUICK_CALLS "^(__builtin_)?(expect|l*abs|(fabs|fmin|fmax|sqrt|floor|ceil|copysign)f?)$"
/* A branch is cheap if at most so many operations follow it, or so many turns of an inner loop. */
#define FEW_OPERATIONS 16
#define FEW_TURNS 4

/* Those that effects_cost() takes for an instruction or two. */
#define CHEAP_FUNCTIONS \
	"l*abs|f(abs|min|max)f?|sqrtf?|copysignf?|floorf?|ceilf?|expect|mem.*|(popcount|c[lt]z)l*|is(nan|inf.*|finite)|prefetch"
#define DIVISION_COST 4

/* The watched copy sees how much these do. */
static const char *const watched_calls[] = { "memcpy", "memmove", "memset", NULL };

/* Whether @root has a pointer that may lead to something other than a record. */
static bool has_other_pointer(struct program *program, struct node *root)
{
	return node_find(node, root,
			 type_kind(node->type) == CXType_Pointer &&
				 !record_is_pointer(program, node->type) &&
				 (node->kind == CXCursor_DeclRefExpr ||
				  node->kind == CXCursor_MemberRefExpr ||
				  node->kind == CXCursor_CallExpr ||
				  node->kind == CXCursor_CStyleCastExpr ||
				  node->kind == CXCursor_ArraySubscriptExpr));
}

u32 effects_cost(struct node *node)
{
	if (node->kind == CXCursor_CallExpr)
		return node_is_named(node, "sqrtf?") ? DIVISION_COST :
						       node_is_named(node, CHEAP_FUNCTIONS);
	if (node_is_operator(node, "/", "/=", "%", "%="))
		return DIVISION_COST;
	return node->kind == CXCursor_CompoundAssignOperator ||
	       (node->kind == CXCursor_BinaryOperator && !node_is_operator(node, "="));
}

static bool may_divide_by_zero(struct node *node)
{
	long long value;

	return node_is_operator(node, "/", "%", "/=", "%=") && type_is_integer(node->type) &&
	       !node_is_constant(node->last, &value);
}

/* Whether what @node costs, or where it leads, may depend on a value. */
static bool depends_on_values(struct node *node)
{
	long long value;

	if (branch_test(node) || branch_is_loop(node) || node->kind == CXCursor_IndirectGotoStmt)
		return true;
	if (node->kind == CXCursor_ArraySubscriptExpr)
		return !node->role && !node_is_constant(node->last, &value);
	/* libclang has no kind of its own for an atomic operation. */
	return (node->kind == CXCursor_UnexposedExpr && node->first != node->last) ||
	       may_divide_by_zero(node) ||
	       (node_is_operator(node, "*") && node->first == node->last) ||
	       type_kind(node->type) == CXType_LongDouble;
}

static bool may_run_long(struct node *node)
{
	struct for_header header;
	long long start, limit;

	if (for_header_read(&header, node) && node_is_constant(header.start, &start) &&
	    node_is_constant(header.limit, &limit))
		return start < 0 || limit > FEW_TURNS;
	return branch_is_loop(node) || node->kind == CXCursor_LabelStmt;
}

struct reading {
	const struct body *body;
	struct effects effects;
	bool varies, passes_address;
	/* Since the last test, in the sequence of the text. */
	u32 nr_operations;
	/* The first assignment through another pointer, and the first to anything but a local. */
	struct node *elsewhere, *assignment;
};

/* Whether @assignment is to a field or a variable that is itself the pointer, or to a context. */
static bool is_plain_target(const struct body *body, struct node *assignment)
{
	struct node *target = node_inner(assignment->first);

	return target->kind == CXCursor_DeclRefExpr || target->use ||
	       (target->first &&
		list_find(context, body->contexts,
			  node_refers_to(node_inner(target->first), context->parameter->cursor)));
}

static void read_call(struct program *program, struct reading *reading, struct node *call)
{
	const char *name = node_name(call);
	bool allocates = g_regex_match_simple(ALLOCATORS, name, G_REGEX_RAW, 0);

	if (unit_callee(&program->unit, call))
		return;
	reading->varies = true;
	reading->effects.costly_branches |= !g_regex_match_simple(QUICK_CALLS, name, G_REGEX_RAW,
								  0);
	reading->effects.calls_out |=
		!g_str_has_prefix(name, "__builtin_") &&
		!cursor_in_system_header(node_declaration(node_inner(call->first)));
	for_each_argument(argument, call) {
		if (!type_has_target(argument->type) ||
		    node_inner(argument)->kind == CXCursor_StringLiteral)
			continue;
		reading->passes_address |= !g_strv_contains(watched_calls, name);
		if (!allocates && !type_is_const(type_target(argument->type)) &&
		    has_other_pointer(program, argument))
			reading->elsewhere = reading->elsewhere ?: call;
	}
	reading->effects.allocates |= reading->effects.calls_out || allocates;
}

static void read_definition(struct program *program, struct reading *reading,
			    const struct definition *definition)
{
	const struct array_loop *array = definition->array;

	for_each_node(node, definition->root) {
		if (array && (node == array->loop || array_in_header(array, node)))
			continue;
		reading->varies |= depends_on_values(node);
		if (branch_test(node)) {
			reading->nr_operations = 0;
			reading->effects.branches |= !for_header_read(&(struct for_header){}, node);
		}
		reading->nr_operations += node->kind == CXCursor_BinaryOperator ||
					  node->kind == CXCursor_CompoundAssignOperator;
		reading->effects.costly_branches |= may_run_long(node) ||
						    reading->nr_operations > FEW_OPERATIONS;
		if (node->kind == CXCursor_MemberRefExpr && has_other_pointer(program, node))
			reading->varies = true;
		if (node->kind == CXCursor_CallExpr)
			read_call(program, reading, node);
		if (!node_is_assignment(node) || node_is_local(node->first))
			continue;
		reading->assignment = reading->assignment ?: node;
		if (has_other_pointer(program, node->first) &&
		    !is_plain_target(reading->body, node))
			reading->elsewhere = reading->elsewhere ?: node;
	}
}

/* The first store to a field that the loop reads too, or NULL. */
static struct node *first_update(const struct program *program, const struct body *body)
{
	u32 field;

	for_each(definition, body->reach)
		for_each(use, definition->uses)
			if (use->access & LL_WRITE &&
			    part_fields(use->part, &program->record, &field) &&
			    body->loop.access[field] & LL_READ)
				return use->first;
	return NULL;
}

struct effects effects_of(struct program *program, const struct body *body)
{
	struct node *update = first_update(program, body);
	struct reading reading = { body };
	struct effects *effects = &reading.effects;

	for_each(definition, body->reach)
		read_definition(program, &reading, definition);
	effects->costly_branches |= reach_is_recursive(&program->unit, body->function);
	effects->writes_elsewhere = reading.elsewhere;
	effects->may_change = reading.varies && (update || program->has_state ||
						 reading.elsewhere || effects->calls_out);
	effects->hides_work = effects->calls_out || (reading.passes_address && update);
	effects->place = node_place(reading.elsewhere	       ?:
					    update	       ?:
					    reading.assignment ?:
								 body->function->root);
	return *effects;
}
