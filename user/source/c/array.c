// SPDX-License-Identifier: GPL-2.0
/* Finds the one plain loop of a function that takes the whole array, so that it can be replaced. */
#include "source/c/branch.h"
#include "source/c/for.h"
#include "source/c/program.h"

#define PLAIN_LOOP "Keep one `for (size_t i = 0; i < n; i++)` that uses records[i] alone"

struct lifter {
	struct program *program;
	struct definition *function;
	struct array_loop *array;
	/* Pointers to a record that are declared outside the body, and have been set inside it. */
	GArray *assigned;
};

/* The subscript or the arithmetic that @name is the pointer of, or NULL. */
static struct node *offset_of(struct node *name)
{
	struct node *parent = node_outer(name)->parent;

	if (parent->kind == CXCursor_ArraySubscriptExpr)
		return node_is_constant_of(parent->last, 0) ? NULL : parent;
	return node_is_operator(parent, "+") ? parent : NULL;
}

/* The outermost loop around the first offset from the array; else that offset; else NULL. */
static struct node *find_loop(struct node *body, const struct node *records)
{
	struct node *stray = NULL;

	for_each_node(node, body) {
		struct node *loop = NULL;

		if (!node_refers_to(node, records->cursor) || !offset_of(node))
			continue;
		for (struct node *above = node; above; above = above->parent)
			if (branch_is_loop(above))
				loop = above;
		if (loop)
			return loop;
		stray = stray ?: node;
	}
	return stray;
}

static bool is_end(const struct array_loop *array, struct node *address, const struct node *count)
{
	struct node *offset, *base = address_parts(address, &offset);

	return base && node_refers_to(base, array->records->cursor) &&
	       node_refers_to(offset, count->cursor);
}

/* Whether @variable starts as n, in the same type, or as records + n. */
static bool holds_bound(const struct lifter *lifter, struct node *variable)
{
	const struct array_loop *array = lifter->array;
	struct node *value = node_initialiser(variable);

	if (!value || !cursor_is_local(variable->cursor) || node_has_attribute(variable))
		return false;
	if (is_record_pointer(lifter->program, variable->type))
		return is_end(array, value, array->count);
	return node_refers_to(value, array->count->cursor) &&
	       clang.getCanonicalType(variable->type).kind ==
		       clang.getCanonicalType(array->count->type).kind;
}

/* The loop whose header has the only mention of @variable, or NULL. */
static struct node *only_user(struct node *body, const struct node *variable)
{
	struct node *mention = NULL;

	for_each_node(node, body) {
		if (!node_refers_to(node, variable->cursor))
			continue;
		if (mention)
			return NULL;
		mention = node;
	}
	for (struct node *above = mention; above; above = above->parent)
		if (branch_is_loop(above))
			return node_within(mention, above->last) ? NULL : above;
	return NULL;
}

/* Nothing can change a bound that only the header mentions, and it goes with the header. */
static void find_bound(const struct lifter *lifter)
{
	struct array_loop *array = lifter->array;

	for_each_child(statement, lifter->function->body) {
		struct node *variable = statement->first, *loop;

		if (statement->kind != CXCursor_DeclStmt || !variable || variable->next ||
		    !holds_bound(lifter, variable))
			continue;
		loop = only_user(lifter->function->body, variable);
		if (loop && (loop == array->loop || node_within(array->loop, statement))) {
			array->loop = loop;
			array->bound = statement;
			statement->role = ROLE_BOUND;
			return;
		}
	}
}

static bool read_header(const struct lifter *lifter)
{
	struct array_loop *array = lifter->array;
	const struct node *bound = array->bound ? array->bound->first : array->count;
	struct node *parent = array->loop->parent;
	struct for_header header;

	/* A pragma wraps the loop in a statement of its own. */
	if (parent->kind == CXCursor_UnexposedStmt)
		parent = parent->parent;
	if (parent != lifter->function->body || !for_header_read(&header, array->loop))
		return false;
	array->body = array->loop->last;
	array->counter = node_declaration(header.counter);
	array->walks_pointer = is_record_pointer(lifter->program, header.counter->type);
	if (!array->walks_pointer)
		return type_is_integer(header.counter->type) && type_is_integer(bound->type) &&
		       node_is_constant_of(header.start, 0) &&
		       node_refers_to(header.limit, bound->cursor);
	return node_refers_to(header.start, array->records->cursor) &&
	       (type_is_integer(bound->type) ? is_end(array, header.limit, bound) :
					       node_refers_to(header.limit, bound->cursor));
}

static bool is_in_other_loop(const struct array_loop *array, const struct node *node)
{
	bool in_loop = false;

	for (; node && node != array->loop; node = node->parent)
		in_loop |= branch_is_loop(node);
	return in_loop && !node;
}

static void check_records(const struct lifter *lifter, struct node *name)
{
	const struct array_loop *array = lifter->array;
	struct node *offset = offset_of(name), *outer = node_outer(name);

	if (offset && node_within(offset, array->body) && outer == offset->first &&
	    node_refers_to(node_inner(offset->last), array->counter))
		offset->role = offset->kind == CXCursor_ArraySubscriptExpr ? ROLE_ELEMENT :
									     ROLE_ELEMENT_ADDRESS;
	else if (offset && is_in_other_loop(array, offset))
		refuse_node(
			lifter->function, offset, "Give each loop a function of its own",
			"is in a second loop, other than the one that goes through the records first");
	else if (node_is_only_tested(name))
		return;
	else if (node_in_sizeof(name))
		refuse_node(lifter->function, node_in_sizeof(name), MOVE_OUT,
			    "depends on the layout");
	else
		refuse_node(lifter->function, outer->parent, IN_LOGGED_ORDER,
			    "reaches a record other than the one that the loop is visiting");
}

static void refuse_course(const struct lifter *lifter, struct node *node, const char *remedy,
			  const char *what)
{
	lifter->array->skips = true;
	refuse_node(lifter->function, node, remedy, what);
}

static void check_jump(const struct lifter *lifter, struct node *jump)
{
	const struct node *target = branch_target(jump);
	struct array_loop *array = lifter->array;

	array->continues |= target == array->body;
	if (node_within(jump, array->body) && !node_within(target, array->body))
		refuse_course(lifter, jump, ONE_RECORD,
			      "ends the pass early, so the time for each record would be wrong");
}

/* A view lasts for one visit, so each visit must set such a pointer before it uses it. */
static void check_outer_pointer(struct lifter *lifter, struct node *name, CXCursor variable)
{
	struct node *parent = name->parent;

	if (node_within(name, lifter->array->body)) {
		for (u32 i = 0; i < lifter->assigned->len; i++) {
			struct node *assignment = g_array_index(lifter->assigned, struct node *, i);

			if (node_refers_to(assignment->first, variable) &&
			    !node_within(name, assignment))
				return;
		}
		if (node_is_operator(parent, "=") && parent->first == name &&
		    parent->parent == lifter->array->body) {
			g_array_append_val(lifter->assigned, parent);
			return;
		}
	}
	refuse_node(lifter->function, name, "Keep the record's index, or the fields that you need",
		    "points to a record beyond that record's visit");
}

static void check_local(struct lifter *lifter, struct node *name, CXCursor variable)
{
	struct array_loop *array = lifter->array;
	u32 declared_at = location_offset(clang.getCursorLocation(variable));
	bool inside = node_within(name, array->body);
	bool is_counter = clang.equalCursors(variable, array->counter);
	bool is_count = node_refers_to(name, array->count->cursor);
	bool written = flow_of(&lifter->program->unit, name).access & LL_WRITE;

	if (declared_at >= array->body->start && declared_at < array->body->end)
		return;
	if (node_refers_to(name, array->records->cursor)) {
		check_records(lifter, name);
	} else if (is_counter && array->walks_pointer && inside) {
		if (node_is_operator(name->parent, "="))
			refuse_course(lifter, name->parent, PLAIN_LOOP,
				      "changes the loop's course");
	} else if (is_record_pointer(lifter->program, name->type)) {
		check_outer_pointer(lifter, name, variable);
	} else if (written && (is_count || (is_counter && inside))) {
		refuse_course(lifter, name->parent, PLAIN_LOOP, "changes the loop's course");
	} else if (is_counter || is_count) {
		array->independent &= node_outer(name)->parent->role != ROLE_NONE;
	} else if (written && inside) {
		array->independent = false;
	}
}

bool in_loop_header(const struct array_loop *array, const struct node *node)
{
	return (node_within(node, array->loop) && !node_within(node, array->body)) ||
	       (array->bound && node_within(node, array->bound));
}

static void check_function(struct lifter *lifter)
{
	struct array_loop *array = lifter->array;
	struct node *kept = static_local(array->body);

	for_each_node(node, lifter->function->body) {
		if (in_loop_header(array, node))
			continue;
		if (node->kind == CXCursor_DeclRefExpr && cursor_is_local(node_declaration(node)))
			check_local(lifter, node, node_declaration(node));
		else if (node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt ||
			 node->kind == CXCursor_ReturnStmt)
			check_jump(lifter, node);
		else if (node->kind == CXCursor_GotoStmt || node->kind == CXCursor_LabelStmt)
			refuse_course(lifter, node,
				      "Use `continue`, or move the body into a function",
				      "jumps within a loop that has to be replaced");
	}
	if (kept)
		refuse_node(lifter->function, kept, "Declare it at file scope",
			    "would exist once for each copy of the loop's body");
	for_each_child(statement, lifter->function->body)
		array->independent &= node_within(array->loop, statement) ||
				      statement->kind == CXCursor_DeclStmt;
}

void check_array_loop(struct program *program, struct definition *function)
{
	g_autoptr(GArray) assigned = g_array_new(false, false, sizeof(struct node *));
	struct array_loop array = {
		.records = node_parameter(function->root, 0),
		.count = node_parameter(function->root, 1),
		.independent = true,
	};
	struct lifter lifter = { program, function, &array, assigned };

	if (!array.count || !type_is_integer(array.count->type))
		return;
	array.loop = find_loop(function->body, array.records);
	if (!array.loop)
		return;
	find_bound(&lifter);
	if (!read_header(&lifter))
		return;
	check_function(&lifter);
	function->array = g_memdup2(&array, sizeof(array));
}
