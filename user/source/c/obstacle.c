// SPDX-License-Identifier: GPL-2.0
/*
 * Names what keeps a function from being a plain loop over its records. How it comes by each record
 * is looked at first, since no change to the loop's header would mend a link or an index.
 */
#include "source/c/adapt.h"
#include "source/c/array.h"
#include "source/c/branch.h"
#include "source/c/flow.h"
#include "source/c/for.h"
#include "source/c/obstacle.h"
#include "source/c/reach.h"
#include "source/c/record.h"

struct finder {
	struct program *program;
	/* The one to refuse. The obstacle may lie in one of its helpers. */
	struct definition *function;
	/* It has no parameter for its records, so it is refused whatever is found. */
	bool must_refuse;
};

/* The table of `table[index]` or `table + index`, with @index set; else NULL. */
static struct node *table_of(const struct program *program, struct node *node, struct node **index)
{
	if ((node->kind != CXCursor_ArraySubscriptExpr && !node_is_operator(node, "+", "-")) ||
	    !record_is_pointer(program, node->first->type) || !type_is_integer(node->last->type) ||
	    node_is_constant_of(node->last, 0))
		return NULL;
	*index = node_inner(node->last);
	return node_inner(node->first);
}

/* Whether @node is only where a loop starts or ends, and not a record that it visits. */
static bool is_limit(struct node *node)
{
	struct node *user;

	while (node_is_operator(node_user(node), "&"))
		node = node_user(node);
	user = node_user(node);
	return user->kind == CXCursor_BinaryOperator && type_is_integer(user->type) &&
	       type_has_target(node->type);
}

/* The loop around @name that steps that variable, or NULL. */
static struct node *loop_that_steps(struct node *name)
{
	CXCursor variable = node_declaration(name);

	for (struct node *loop = branch_loop_around(name); loop; loop = branch_loop_around(loop))
		for_each_node(node, loop)
			if (node_is_assignment(node) && branch_loop_around(node) == loop &&
			    node_refers_to(node_inner(node->first), variable) &&
			    (!node_is_operator(node, "=") ||
			     (node_is_operator(node_inner(node->last), "+") &&
			      node_mentions(node->last, variable))) &&
			    (loop->kind != CXCursor_ForStmt || !node_within(node, loop->last)))
				return loop;
	return NULL;
}

/* The loop whose counter @index is, or NULL. */
static struct node *counted_by(struct node *index)
{
	if (node_is_operator(index, "++", "--"))
		index = node_inner(index->first);
	return index->kind == CXCursor_DeclRefExpr ? loop_that_steps(index) : NULL;
}

static bool is_neighbour(struct node *index)
{
	long long distance;

	if (node_is_operator(index, "%"))
		index = node_inner(index->first);
	return node_is_operator(index, "+", "-") && counted_by(node_inner(index->first)) &&
	       node_is_constant(index->last, &distance);
}

static const char *index_fault(struct node *table, struct node *index)
{
	if (counted_by(index))
		return NULL;
	if (is_neighbour(index) || counted_by(table))
		return "is a neighbour of the record that the loop is visiting";
	return "picks a record by an index that is not a loop's counter";
}

/* What is wrong with the place from which @node takes a pointer to a record, or NULL. */
static const char *pointer_fault(const struct finder *finder, struct node *node)
{
	const struct program *program = finder->program;
	struct node *source = node, *user = node_user(node), *index;

	if (!record_is_pointer(program, node->type) || type_is_array(node->type) ||
	    node_is_only_tested(node) || node_is_null(node) ||
	    (table_of(program, user, &index) && counted_by(index)) ||
	    (node_is_assignment(user) && user->first == node_outer(node)))
		return NULL;
	if (node->kind == CXCursor_CStyleCastExpr || node_is_implicit_cast(node)) {
		source = node_inner(node->last);
		if (record_is_pointer(program, source->type))
			return NULL;
	}
	if (source->kind == CXCursor_MemberRefExpr && !type_is_array(source->type))
		return "follows a link to a record";
	if (node_is_operator(source, "*"))
		return "takes a record from a link, or from a table of pointers";
	if (source->kind == CXCursor_ArraySubscriptExpr)
		return "takes a record from a table of pointers";
	if (source->kind == CXCursor_CallExpr && (finder->must_refuse || source != node))
		return "gets a record from a call";
	return source != node ? "casts other memory to a record" : NULL;
}

static void check_source(const struct finder *finder, struct node *node)
{
	struct node *index, *table = table_of(finder->program, node, &index);
	const char *fault = table ? index_fault(table, index) : pointer_fault(finder, node);

	if (fault && !is_limit(node))
		refuse_node(finder->function, node, IN_LOGGED_ORDER, fault);
}

/* Quotes the statement without its body. */
static void refuse_statement(const struct finder *finder, const struct node *statement,
			     const char *remedy, const char *what)
{
	struct node head = *statement;

	if (statement->kind == CXCursor_DoStmt)
		head.end = head.start + strlen("do");
	else if (statement->first != statement->last)
		head.end = (branch_is_loop(statement) ? head.last : head.first->next)->start;
	while (head.end > head.start && g_ascii_isspace(head.text[head.end - 1]))
		head.end--;
	refuse_node(finder->function, &head, remedy, what);
}

static void check_nesting(const struct finder *finder, struct node *loop)
{
	for (struct node *above = loop->parent; above->parent; above = above->parent) {
		if (branch_is_loop(above))
			refuse_statement(finder, above, ONE_RECORD,
					 "has the loop over the records nested in it");
		else if (above->kind == CXCursor_IfStmt || above->kind == CXCursor_SwitchStmt)
			refuse_statement(finder, above, ONE_RECORD,
					 "guards the loop over the records");
	}
}

/* What @assignment adds to its variable, or subtracts from it; 0 if that is not a constant. */
static long long step_of(struct node *assignment)
{
	struct node *sum = node_inner(assignment->last);
	long long step = 0;

	if (assignment->kind == CXCursor_UnaryOperator)
		return 1;
	if (node_is_operator(assignment, "+=", "-="))
		node_is_constant(sum, &step);
	else if (node_is_operator(assignment, "=") && node_is_operator(sum, "+", "-") &&
		 node_is_spelt_as(sum->first, assignment->first))
		node_is_constant(sum->last, &step);
	return llabs(step);
}

/* The order of a loop is known if it steps @counter just once, and no outer loop picks its start. */
static const char *remedy_of_loop(const struct finder *finder, struct node *loop,
				  struct node *counter)
{
	long long stride = 0;
	u32 nr_steps = 0;

	for_each_node(node, loop) {
		if (!node_is_assignment(node) ||
		    branch_loop_around(node) == branch_loop_around(loop) ||
		    !node_refers_to(node_inner(node->first), node_declaration(counter)))
			continue;
		stride = step_of(node);
		nr_steps++;
	}
	if (nr_steps != 1 || !stride || branch_loop_around(loop))
		return IN_LOGGED_ORDER;
	return stride == 1 ? ONE_RECORD :
			     phrase(ONE_RECORD ", and give that --order stride:%lld", stride);
}

static void check_header(const struct finder *finder, struct node *loop, struct node *table,
			 struct node *counter)
{
	struct definition *function = finder->function;
	struct node *offset, *parent = loop->parent;
	const char *remedy = remedy_of_loop(finder, loop, counter);
	struct for_header header;

	if (loop->kind != CXCursor_ForStmt) {
		refuse_statement(finder, loop, remedy,
				 "is not a `for` loop that counts the records");
		return;
	}
	if (!for_header_read(&header, loop) && header.flawed == loop)
		refuse_statement(finder, loop, remedy, header.flaw);
	else if (header.flawed)
		refuse_node(function, header.flawed, remedy, header.flaw);
	else if (type_is_integer(header.counter->type) ? !node_is_constant_of(header.start, 0) :
							 !!for_address_parts(header.start, &offset))
		refuse_node(function, loop->first, remedy,
			    "does not start the loop at the first record");
	check_nesting(finder, loop);
	if (parent->kind == CXCursor_UnexposedStmt)
		parent = parent->parent;
	if (parent->parent->parent && !is_refused(function))
		refuse_statement(finder, loop, ONE_RECORD,
				 "is inside a block, and not a statement of the function itself");
	if (is_refused(function) || !node_within(loop, function->root))
		return;
	table = table ?: header.start;
	if (!adapt_takes_table(function, table))
		refuse_node(
			function, table, ONE_RECORD,
			"holds the records, and is no parameter or global, nor a member of one");
	else if (finder->must_refuse ||
		 node_refers_to(table, node_parameter(function->root, 0)->cursor))
		refuse_node(function, header.limit, ONE_RECORD,
			    "may not be the number of records in the table, or its end");
}

static void check_stepping(const struct finder *finder, struct node *node)
{
	struct node *counter, *table = table_of(finder->program, node, &counter), *loop = NULL;

	if (table) {
		loop = counted_by(counter);
		counter = node_is_assignment(counter) ? node_inner(counter->first) : counter;
	} else if (node_is_assignment(node) && !node_is_operator(node, "=") &&
		   record_is_pointer(finder->program, node->type)) {
		counter = node_inner(node->first);
		loop = loop_that_steps(counter) ?: branch_loop_around(node);
	}
	if (loop)
		check_header(finder, loop, table, counter);
}

static void check_loops(const struct finder *finder, struct definition *definition)
{
	bool recursive = reach_is_recursive(&finder->program->unit, definition);

	for_each_node(node, definition->body)
		if (recursive || branch_loop_around(node))
			check_source(finder, node);
	for_each_node(node, definition->body)
		check_stepping(finder, node);
}

void obstacle_find_in_loops(struct program *program, struct definition *function)
{
	size_t before = function->obstacles->entries.nr;

	check_loops(&(struct finder){ program, function }, function);
	function->irregular = function->obstacles->entries.nr > before;
}

void obstacle_find_any(struct program *program, const struct body *body)
{
	const struct finder finder = { program, body->function, true };

	body->function->irregular = true;
	for (u32 i = body->reach.nr; i--;) {
		struct definition *definition = body->reach.at[i];

		if (!definition->body)
			continue;
		check_loops(&finder, definition);
		for_each_node(node, definition->body)
			check_source(&finder, node);
	}
	/* Each of the reasons that follow is vaguer, and is given only for want of a better. */
	if (is_refused(body->function))
		return;
	for_each_node(node, body->function->body) {
		struct definition *callee = unit_referenced(&program->unit, node);

		if (callee && callee->body && reach_has_record(program, callee))
			refuse_node(body->function, node_user(node),
				    "Name the function that has the loop with --loop",
				    "leaves the records to another function");
	}
	for_each_node(node, body->function->root)
		if (!is_refused(body->function) && node->parent &&
		    record_is_involved(program, node->type))
			refuse_node(body->function, node, ONE_RECORD,
				    "is in no loop that steps through the records");
}

/* Whether @node, which involves the record, is one that is being visited, or next to it. */
static bool is_visited(struct program *program, const struct definition *definition,
		       struct node *node)
{
	const struct array_loop *array = definition->array;
	struct node *index, *user = node_user(node);
	struct definition *callee = unit_callee(&program->unit, user);

	if (user->kind == CXCursor_UnaryExpr || (array && array_in_header(array, node)))
		return true;
	if (table_of(program, node, &index))
		return node->role || (array && node_within(node, array->body) &&
				      is_neighbour(index) && user->kind == CXCursor_MemberRefExpr);
	if (node->kind == CXCursor_DeclRefExpr ? !node_is_local(node) :
						 !node_is_operator(node, "&"))
		return false;
	return user->kind == CXCursor_MemberRefExpr || table_of(program, user, &index) ||
	       (record_is_pointer(program, node->type) &&
		(user->kind == CXCursor_VarDecl || (callee && callee->has_views)));
}

/* Whether a described loop, which takes each of its fields whole and nothing else, lacks @node. */
static bool is_undescribed(struct program *program, const struct definition *definition,
			   struct node *node)
{
	const struct array_loop *array = definition->array;
	struct node *index;
	long long constant;

	if (branch_test(node) || node->kind == CXCursor_GotoStmt)
		return !array || node != array->loop || array->skips;
	if (node->use && (flow_of(&program->unit, node->use->last).escape ||
			  type_has_target(node->use->last->type)))
		return true;
	if (node->kind == CXCursor_ArraySubscriptExpr && !table_of(program, node, &index) &&
	    !node_is_constant(node->last, &constant))
		return true;
	return clang.isExpression(node->kind) && node_inner(node) == node &&
	       record_is_involved(program, node->type) && !is_visited(program, definition, node);
}

bool obstacle_allows_description(struct program *program, const struct body *body)
{
	for_each(definition, body->reach)
		for_each_node(node, definition->has_views ? definition->body : NULL)
			if (is_undescribed(program, definition, node))
				return false;
	return body->first_scalar && !body->loop.pair && reach_accesses(body);
}
