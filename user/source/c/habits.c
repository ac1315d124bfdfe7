// SPDX-License-Identifier: GPL-2.0
/* What a loop's text says about how one pass may bear on the next. */
#include "source/c/program.h"

/* The functions of libc that give out memory, or take it back. */
#define ALLOCATORS "alloc|free|memalign|dup|map$|asprintf|getline|getdelim"

/* The watched copy sees how much these do. */
static const char *const watched_calls[] = { "memcpy", "memmove", "memset", NULL };

/* Whether @root has a pointer that may lead to something other than a record. */
static bool has_other_pointer(struct program *program, struct node *root)
{
	for_each_node(node, root)
		if (clang.getCanonicalType(node->type).kind == CXType_Pointer &&
		    !is_record_pointer(program, node->type) &&
		    (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr ||
		     node->kind == CXCursor_CallExpr || node->kind == CXCursor_CStyleCastExpr ||
		     node->kind == CXCursor_ArraySubscriptExpr))
			return true;
	return false;
}

static bool may_divide_by_zero(struct node *node)
{
	long long value;

	return (node_is_operator(node, "/") || node_is_operator(node, "%") ||
		node_is_operator(node, "/=") || node_is_operator(node, "%=")) &&
	       type_is_integer(node->type) && !node_is_constant(node->last, &value);
}

/* Whether what @node costs, or where it leads, may depend on a value. */
static bool depends_on_values(struct node *node)
{
	long long value;

	switch (node->kind) {
	case CXCursor_IfStmt:
	case CXCursor_SwitchStmt:
	case CXCursor_ConditionalOperator:
	case CXCursor_ForStmt:
	case CXCursor_WhileStmt:
	case CXCursor_DoStmt:
	case CXCursor_IndirectGotoStmt:
		return true;
	case CXCursor_ArraySubscriptExpr:
		return !node->role && !node_is_constant(node->last, &value);
	default:
		/* libclang has no kind of its own for `a ?: b`, or for an atomic operation. */
		return (node->kind == CXCursor_UnexposedExpr && node->first != node->last) ||
		       may_divide_by_zero(node) || node_is_operator(node, "&&") ||
		       node_is_operator(node, "||") ||
		       (node_is_operator(node, "*") && node->first == node->last) ||
		       clang.getCanonicalType(node->type).kind == CXType_LongDouble;
	}
}

struct reading {
	const struct body *body;
	struct habits habits;
	bool varies, passes_address;
	/* The first assignment through another pointer, and the first to anything but a local. */
	struct node *elsewhere, *assignment;
};

/* Whether @assignment is to a field or a variable that is itself the pointer, or to a context. */
static bool is_plain_target(const struct body *body, struct node *assignment)
{
	struct node *target = node_inner(assignment->first);

	if (target->kind == CXCursor_DeclRefExpr || target->use)
		return true;
	for (u32 i = 0; i < body->contexts->len; i++)
		if (target->first &&
		    node_refers_to(
			    node_inner(target->first),
			    g_array_index(body->contexts, struct context, i).parameter->cursor))
			return true;
	return false;
}

static void read_call(struct program *program, struct reading *reading, struct node *call)
{
	const struct definition *callee = unit_referenced(&program->unit, node_inner(call->first));
	g_autofree char *name = node_name(call);
	bool allocates = g_regex_match_simple(ALLOCATORS, name, G_REGEX_RAW, 0);

	if (callee && callee->body && !callee->in_system_header)
		return;
	reading->varies = true;
	reading->habits.calls_out |= !g_str_has_prefix(name, "__builtin_") &&
				     !clang.Location_isInSystemHeader(clang.getCursorLocation(
					     node_declaration(node_inner(call->first))));
	for (struct node *argument = call->first->next; argument; argument = argument->next) {
		if (!type_has_target(argument->type) ||
		    node_inner(argument)->kind == CXCursor_StringLiteral)
			continue;
		reading->passes_address |= !g_strv_contains(watched_calls, name);
		if (!allocates && !type_is_const(type_target(argument->type)) &&
		    has_other_pointer(program, argument))
			reading->elsewhere = reading->elsewhere ?: call;
	}
	reading->habits.allocates |= reading->habits.calls_out || allocates;
}

static void read_definition(struct program *program, struct reading *reading,
			    const struct definition *definition)
{
	const struct array_loop *array = definition->array;

	for_each_node(node, definition->root) {
		if (array && (node == array->loop || in_loop_header(array, node)))
			continue;
		reading->varies |= depends_on_values(node);
		if (node->kind == CXCursor_MemberRefExpr && has_other_pointer(program, node))
			reading->varies = true;
		if (node->kind == CXCursor_CallExpr)
			read_call(program, reading, node);
		if (!node_is_assignment(node) ||
		    cursor_is_local(node_declaration(node_inner(node->first))))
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
	for (u32 i = 0; i < body->reach->len; i++) {
		const GPtrArray *uses = ((struct definition *)body->reach->pdata[i])->uses;

		for (u32 k = 0; k < uses->len; k++) {
			const struct use *use = uses->pdata[k];
			u32 field;

			if (use->access & LL_WRITE &&
			    part_fields(use->part, &program->record, &field) &&
			    body->loop.access[field] & LL_READ)
				return use->first;
		}
	}
	return NULL;
}

struct habits habits_of(struct program *program, const struct body *body)
{
	struct node *update = first_update(program, body);
	struct reading reading = { body };
	struct habits *habits = &reading.habits;

	for (u32 i = 0; i < body->reach->len; i++)
		read_definition(program, &reading, body->reach->pdata[i]);
	habits->writes_elsewhere = reading.elsewhere;
	habits->may_change = reading.varies && (update || program->has_state || reading.elsewhere ||
						habits->calls_out);
	habits->hides_work = habits->calls_out || (reading.passes_address && update);
	habits->place = experiment_keep(program->experiment,
					node_place(reading.elsewhere	      ?:
							   update	      ?:
							   reading.assignment ?:
							   body->function->root));
	return *habits;
}
