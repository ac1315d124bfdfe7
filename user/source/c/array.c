// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the one plain loop of a function that takes the whole array, so that it can be replaced. That
 * is the outermost loop that indexes the array, and its header must count from 0 to the count. Each
 * local and jump of the function is then checked, since the new loop may visit in any order.
 */
#include "source/c/array.h"
#include "source/c/branch.h"
#include "source/c/flow.h"
#include "source/c/for.h"
#include "source/c/obstacle.h"
#include "source/c/reach.h"
#include "source/c/record.h"

#define PLAIN_LOOP "Keep one `for (size_t i = 0; i < n; i++)` that uses records[i] alone"

struct checker {
	struct program *program;
	struct definition *function;
	struct array_loop *array;
	/* Pointers to a record that are declared outside the body, and have been set inside it. */
	struct nodes assigned;
};

/* The subscript or the arithmetic that @name is the pointer of, or NULL. */
static struct node *offset_of(struct node *name)
{
	struct node *parent = node_user(name);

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
	struct node *offset, *base = for_address_parts(address, &offset);

	return base && node_refers_to(base, array->records->cursor) &&
	       node_refers_to(offset, count->cursor);
}

/* Whether @variable starts as n, in the same type, or as records + n. */
static bool holds_bound(const struct checker *checker, struct node *variable)
{
	const struct array_loop *array = checker->array;
	struct node *value = node_initialiser(variable);

	if (!value || !cursor_is_local(variable->cursor) || node_has_attribute(variable))
		return false;
	if (record_is_pointer(checker->program, variable->type))
		return is_end(array, value, array->count);
	return node_refers_to(value, array->count->cursor) &&
	       type_kind(variable->type) == type_kind(array->count->type);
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
static void find_bound(const struct checker *checker)
{
	struct array_loop *array = checker->array;

	for_each_child(statement, checker->function->body) {
		struct node *variable = statement->first, *loop;

		if (statement->kind != CXCursor_DeclStmt || !variable || variable->next ||
		    !holds_bound(checker, variable))
			continue;
		loop = only_user(checker->function->body, variable);
		if (loop && (loop == array->loop || node_within(array->loop, statement))) {
			array->loop = loop;
			array->bound = statement;
			statement->role = ROLE_BOUND;
			return;
		}
	}
}

static bool read_header(const struct checker *checker)
{
	struct array_loop *array = checker->array;
	const struct node *bound = array->bound ? array->bound->first : array->count;
	struct node *parent = array->loop->parent;
	struct for_header header;

	/* A pragma wraps the loop in a statement of its own. */
	if (parent->kind == CXCursor_UnexposedStmt)
		parent = parent->parent;
	if (parent != checker->function->body || !for_header_read(&header, array->loop))
		return false;
	array->body = array->loop->last;
	array->counter = node_declaration(header.counter);
	array->walks_pointer = record_is_pointer(checker->program, header.counter->type);
	if (!array->walks_pointer)
		return type_is_integer(header.counter->type) && type_is_integer(bound->type) &&
		       node_is_constant_of(header.start, 0) &&
		       node_refers_to(header.limit, bound->cursor);
	return node_refers_to(header.start, array->records->cursor) &&
	       (type_is_integer(bound->type) ? is_end(array, header.limit, bound) :
					       node_refers_to(header.limit, bound->cursor));
}

static void check_records(const struct checker *checker, struct node *name)
{
	const struct array_loop *array = checker->array;
	struct node *offset = offset_of(name), *outer = node_outer(name);

	if (offset && node_within(offset, array->body) && outer == offset->first &&
	    node_refers_to(node_inner(offset->last), array->counter))
		offset->role = offset->kind == CXCursor_ArraySubscriptExpr ? ROLE_ELEMENT :
									     ROLE_ELEMENT_ADDRESS;
	else if (offset && !node_within(offset, array->loop) && branch_loop_around(offset))
		refuse_node(
			checker->function, offset, "Give each loop a function of its own",
			"is in a second loop, other than the one that goes through the records first");
	else if (node_is_only_tested(name))
		return;
	else if (node_in_sizeof(name))
		refuse_node(checker->function, node_in_sizeof(name), MOVE_OUT,
			    "depends on the layout");
	else
		refuse_node(checker->function, outer->parent, IN_LOGGED_ORDER,
			    "reaches a record other than the one that the loop is visiting");
}

static void refuse_course(const struct checker *checker, struct node *node, const char *remedy,
			  const char *what)
{
	checker->array->skips = true;
	refuse_node(checker->function, node, remedy, what);
}

static void check_jump(const struct checker *checker, struct node *jump)
{
	const struct node *target = branch_target(jump);
	struct array_loop *array = checker->array;

	array->continues |= target == array->body;
	if (node_within(jump, array->body) && !node_within(target, array->body))
		refuse_course(checker, jump, ONE_RECORD,
			      "ends the pass early, so the time for each record would be wrong");
}

/* A view lasts for one visit, so each visit must set such a pointer before it uses it. */
static void check_outer_pointer(struct checker *checker, struct node *name, CXCursor variable)
{
	struct node *parent = name->parent;

	if (node_within(name, checker->array->body)) {
		if (list_find(assignment, checker->assigned,
			      node_refers_to(assignment->first, variable) &&
				      !node_within(name, assignment)))
			return;
		if (node_is_operator(parent, "=") && parent->first == name &&
		    parent->parent == checker->array->body) {
			list_add(pool_scratch(), checker->assigned, parent);
			return;
		}
	}
	refuse_node(checker->function, name, "Keep the record's index, or the fields that you need",
		    "points to a record beyond that record's visit");
}

static void check_local(struct checker *checker, struct node *name, CXCursor variable)
{
	struct array_loop *array = checker->array;
	bool inside = node_within(name, array->body);
	bool is_counter = clang.equalCursors(variable, array->counter);
	bool is_count = node_refers_to(name, array->count->cursor);
	bool written = flow_of(&checker->program->unit, name).access & LL_WRITE;

	if (node_is_declared_in(name, array->body))
		return;
	if (node_refers_to(name, array->records->cursor)) {
		check_records(checker, name);
	} else if (is_counter && array->walks_pointer && inside) {
		if (node_is_operator(name->parent, "="))
			refuse_course(checker, name->parent, PLAIN_LOOP,
				      "changes the loop's course");
	} else if (record_is_pointer(checker->program, name->type)) {
		check_outer_pointer(checker, name, variable);
	} else if (written && (is_count || (is_counter && inside))) {
		refuse_course(checker, name->parent, PLAIN_LOOP, "changes the loop's course");
	} else if (is_counter || is_count) {
		array->independent &= node_user(name)->role != ROLE_NONE;
	} else if (written && inside) {
		array->independent = false;
	}
}

bool array_in_header(const struct array_loop *array, const struct node *node)
{
	return (node_within(node, array->loop) && !node_within(node, array->body)) ||
	       (array->bound && node_within(node, array->bound));
}

static void check_function(struct checker *checker)
{
	struct array_loop *array = checker->array;
	struct node *kept = reach_static_local(array->body);

	for_each_node(node, checker->function->body) {
		if (array_in_header(array, node))
			continue;
		if (node->kind == CXCursor_DeclRefExpr && node_is_local(node))
			check_local(checker, node, node_declaration(node));
		else if (node->kind == CXCursor_GotoStmt || node->kind == CXCursor_LabelStmt)
			refuse_course(checker, node,
				      "Use `continue`, or move the body into a function",
				      "jumps within a loop that has to be replaced");
		else if (branch_target(node))
			check_jump(checker, node);
	}
	if (kept)
		refuse_node(checker->function, kept, "Declare it at file scope",
			    "would exist once for each copy of the loop's body");
	for_each_child(statement, checker->function->body)
		array->independent &= node_within(array->loop, statement) ||
				      statement->kind == CXCursor_DeclStmt;
}

void array_check_loop(struct program *program, struct definition *function)
{
	struct array_loop array = {
		.records = node_parameter(function->root, 0),
		.count = node_parameter(function->root, 1),
		.independent = true,
	};
	struct checker checker = { program, function, &array };

	if (!array.count || !type_is_integer(array.count->type))
		return;
	array.loop = find_loop(function->body, array.records);
	if (!array.loop)
		return;
	find_bound(&checker);
	if (!read_header(&checker))
		return;
	check_function(&checker);
	function->array = pool_copy(program->pool, array);
}
