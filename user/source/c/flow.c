// SPDX-License-Identifier: GPL-2.0
/*
 * Follows an object from its name to its loads and stores. A pointer into a field is sound in any
 * layout for as long as it stays inside that field, and does not outlive the visit. The search goes up
 * the syntax tree from the name, as an object until its address is taken and then as a pointer. A
 * pointer that goes into a local, a parameter or a result is followed from every mention of that.
 */
#include "source/c/flow.h"
#include "source/c/loops.h"

#define LEAVES "leads out of the field, and what lies beside it depends on the layout"
#define IS_KEPT "has its address kept, and that depends on the layout"

struct search {
	struct unit *unit;
	struct flow flow;
	/* The variables and functions that a pointer has passed through, each with its room. */
	GHashTable *seen;
	/* For flow_list_steps(); else NULL. */
	struct nodes *steps;
	struct pool *pool;
};

/* The functions of libc whose last argument is the number of bytes that they touch. */
#define SIZED_FUNCTIONS "memcpy|memmove|memset|memcmp|memchr|strncpy|bzero"

/* @room is the size of the object or array that may be reached from there. */
static void follow_object(struct search *search, struct node *node, u64 room);
static void follow_pointer(struct search *search, struct node *node, u64 room);

static void escape(struct search *search, const char *how)
{
	search->flow.access = LL_READ | LL_WRITE;
	search->flow.escape = search->flow.escape ?: how;
}

static void add_step(struct search *search, struct node *node)
{
	if (search->steps)
		list_add(search->pool, *search->steps, node);
}

static bool first_time(struct search *search, const struct node *name, u64 room)
{
	return g_hash_table_add(search->seen,
				g_strdup_printf("%u %llu", node_declared_at(name), room));
}

/* @offset is in elements, or NULL for one step. Bounds within an array are the user's affair. */
static void check_offset(struct search *search, const struct node *pointer, struct node *offset,
			 u64 room)
{
	u64 size = type_size(type_target(pointer->type)) ?: 1;
	long long value = 1;
	bool constant = offset && node_is_constant(offset, &value);

	add_step(search, pointer->parent);
	if (value && (room <= size || (constant && value > (long long)(room / size))))
		escape(search, LEAVES);
}

static void follow_variable(struct search *search, struct node *variable, u64 room)
{
	struct node *function = unit_owner(search->unit, variable)->root;

	if (!first_time(search, variable, room))
		return;
	for_each_node(node, function) {
		struct node *parent;

		if (!node_refers_to(node, node_declaration(variable)))
			continue;
		parent = node_wrapped(node)->parent;
		if (node_is_operator(parent, "&")) {
			escape(search, IS_KEPT);
		} else if (node_is_implicit_cast(parent)) {
			follow_pointer(search, parent, room);
		} else if (parent->kind == CXCursor_CompoundAssignOperator ||
			   parent->kind == CXCursor_UnaryOperator) {
			check_offset(search, node, NULL, room);
			follow_pointer(search, parent, room);
		}
	}
}

static void follow_assignment(struct search *search, struct node *assignment, u64 room)
{
	if (!node_is_local(assignment->first)) {
		escape(search, IS_KEPT);
		return;
	}
	follow_variable(search, node_inner(assignment->first), room);
	follow_pointer(search, assignment, room);
}

static void follow_return(struct search *search, struct node *statement, u64 room)
{
	struct definition *function = unit_owner(search->unit, statement);

	search->flow.exposed |= loops_may_be(search->unit->compiler->settings, function);
	if (!first_time(search, function->root, room))
		return;
	for_each_node_of(node, search->unit->definitions)
		if (node->kind == CXCursor_CallExpr &&
		    unit_referenced(search->unit, node_inner(node->first)) == function)
			follow_pointer(search, node, room);
}

/* A size that varies is trusted for an array only. */
static bool overruns(struct node *argument, u64 room)
{
	long long size;

	if (node_is_constant(argument->parent->last, &size))
		return (u64)size > room;
	return type_size(type_target(node_inner(argument)->type)) >= room;
}

static void follow_library_call(struct search *search, struct node *argument, u64 room)
{
	struct node *call = argument->parent;
	CXType target = type_target(argument->type);

	add_step(search, call);
	search->flow.opaque = true;
	search->flow.exposed |= !cursor_is_library(node_declaration(node_inner(call->first)));
	search->flow.access |= type_is_const(target) ? LL_READ : LL_READ | LL_WRITE;
	if (type_size(target) > room ||
	    (node_is_named(call, SIZED_FUNCTIONS) && overruns(argument, room)))
		escape(search, LEAVES);
	if (type_has_target(call->type))
		follow_pointer(search, call, room);
}

static void follow_call(struct search *search, struct node *argument, u64 room)
{
	struct node *callee = node_inner(argument->parent->first);
	struct definition *function = unit_referenced(search->unit, callee);
	struct node *parameter = NULL;

	if (function && function->body)
		parameter = node_parameter(function->root, node_argument_number(argument));
	if (parameter)
		follow_variable(search, parameter, room);
	/* A system header's inline function may be in the other compiler's dialect. */
	if (!parameter || function->in_system_header)
		follow_library_call(search, argument, room);
}

static void follow_dereference(struct search *search, struct node *object, u64 room)
{
	if (type_size(object->type) > room)
		escape(search, LEAVES);
	follow_object(search, object, room);
}

static void follow_operator(struct search *search, struct node *node, u64 room)
{
	struct node *parent = node->parent;
	struct node *other = node == parent->first ? parent->last : parent->first;
	bool yields_pointer = type_has_target(parent->type);

	if (node_is_operator(parent, "=")) {
		follow_assignment(search, parent, room);
	} else if (yields_pointer) {
		if (!node_is_operator(parent, ","))
			check_offset(search, node, other, room);
		follow_pointer(search, parent, room);
	} else {
		search->flow.compared = true;
	}
}

static void follow_pointer(struct search *search, struct node *node, u64 room)
{
	struct node *parent = node->parent;
	bool yields_pointer = type_has_target(parent->type);
	long long index;

	if (node_is_only_tested(node) || parent->kind == CXCursor_UnaryExpr)
		return;
	if (node_is_operator(parent, "*") || parent->kind == CXCursor_MemberRefExpr)
		add_step(search, parent);
	if (node_is_operator(parent, "*")) {
		follow_dereference(search, parent, room);
	} else if (parent->kind == CXCursor_ArraySubscriptExpr) {
		struct node *offset = node == parent->first ? parent->last : parent->first;

		check_offset(search, node, offset, room);
		if (node_is_constant(offset, &index) && index * type_size(parent->type) == room &&
		    !node_is_operator(node_wrapped(parent)->parent, "&"))
			escape(search, LEAVES);
		follow_dereference(search, parent, room);
	} else if (parent->kind == CXCursor_MemberRefExpr) {
		if (type_size(type_target(node->type)) > room)
			escape(search, LEAVES);
		follow_object(search, parent, type_size(parent->type));
	} else if (parent->kind == CXCursor_BinaryOperator) {
		follow_operator(search, node, room);
	} else if (parent->kind == CXCursor_CallExpr) {
		follow_call(search, node, room);
	} else if (parent->kind == CXCursor_ReturnStmt) {
		follow_return(search, parent, room);
	} else if (yields_pointer && cursor_is_local(parent->cursor)) {
		follow_variable(search, parent, room);
	} else if (yields_pointer && (node_is_wrapper(parent) || node_is_implicit_cast(parent) ||
				      parent->kind == CXCursor_CStyleCastExpr ||
				      parent->kind == CXCursor_ConditionalOperator)) {
		follow_pointer(search, parent, room);
	} else if (parent->kind == CXCursor_UnexposedExpr && !yields_pointer &&
		   !node_is_implicit_cast(parent) &&
		   (parent->type.kind != CXType_Void || node == parent->first)) {
		/* An atomic operation. A store keeps any operand but its first. */
		search->flow.access = LL_READ | LL_WRITE;
	} else {
		escape(search, IS_KEPT);
	}
}

static void follow_object(struct search *search, struct node *node, u64 room)
{
	struct node *parent = node_wrapped(node)->parent;
	bool is_first = parent->first == node_wrapped(node);

	if (parent->kind == CXCursor_MemberRefExpr) {
		follow_object(search, parent, type_size(parent->type));
	} else if (parent->kind == CXCursor_ArraySubscriptExpr ||
		   node_is_operator(parent, "__real__", "__imag__")) {
		follow_object(search, parent, room);
	} else if (node_is_operator(parent, "&") ||
		   (node_is_implicit_cast(parent) && type_is_array(node->type))) {
		search->flow.addressed = true;
		follow_pointer(search, parent, room);
	} else if (node_is_implicit_cast(parent) || parent->kind == CXCursor_InitListExpr) {
		search->flow.access |= LL_READ;
	} else if (is_first && node_is_operator(parent, "=")) {
		search->flow.access |= LL_WRITE;
	} else if (parent->kind != CXCursor_UnaryExpr && parent->kind != CXCursor_VarDecl &&
		   parent->kind != CXCursor_CStyleCastExpr) {
		/* All but sizeof and typeof: ++, +=, an operand of asm, and whatever else there is. */
		search->flow.access |= LL_READ | LL_WRITE;
	}
}

/* Goes on through members and subscripts, but stops short of what has no address. */
static struct node *extent_of(struct node *node)
{
	for (;;) {
		struct node *next = node_wrapped(node)->parent;

		if (node_is_implicit_cast(next) && type_is_array(node->type))
			next = next->parent->kind == CXCursor_ArraySubscriptExpr ? next->parent :
										   NULL;
		else if (next->kind != CXCursor_MemberRefExpr ||
			 clang.getFieldDeclBitWidth(node_declaration(next)) >= 0)
			next = NULL;
		if (!next)
			return node;
		node = next;
	}
}

static struct flow run(struct search search, void (*follow)(struct search *, struct node *, u64),
		       struct node *node, u64 room)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	search.seen = seen;
	follow(&search, node, room);
	return search.flow;
}

struct flow flow_of(struct unit *unit, struct node *lvalue)
{
	struct search search = { unit, { .extent = extent_of(lvalue) } };

	return node_in_sizeof(lvalue) ? search.flow :
					run(search, follow_object, lvalue, type_size(lvalue->type));
}

void flow_list_steps(struct unit *unit, struct node *lvalue, struct pool *pool, struct nodes *steps)
{
	run((struct search){ unit, .steps = steps, pool }, follow_object, lvalue,
	    type_size(lvalue->type));
}

bool flow_may_store(struct unit *unit, struct node *node, struct node *place)
{
	CXCursor outer = clang.getCursorSemanticParent(node_declaration(place));

	if (!clang.isExpression(node->kind) || node != node_inner(node))
		return false;
	if (type_is_same_record(node->type, clang.getCursorType(outer)))
		return node_user(node)->kind != CXCursor_MemberRefExpr &&
		       flow_of(unit, node).access & LL_WRITE;
	if (!node_is_operator(node, "*") && node->kind != CXCursor_ArraySubscriptExpr)
		return node_names_same(node, place) && flow_of(unit, node).access & LL_WRITE;
	return type_kind(node->type) == type_kind(place->type) &&
	       !type_is_array(node_inner(node->first)->type) &&
	       flow_of(unit, node).access & LL_WRITE &&
	       node_find_in(address, unit->definitions,
			    node_is_operator(address, "&") && address->first == address->last &&
				    node_names_same(node_inner(address->first), place));
}

struct flow flow_from_value(struct unit *unit, struct node *lvalue)
{
	return run((struct search){ unit }, follow_pointer, lvalue, U32_MAX);
}

struct flow flow_from(struct unit *unit, struct node *parameter, u64 size)
{
	return run((struct search){ unit }, follow_variable, parameter, size);
}
