// SPDX-License-Identifier: GPL-2.0
/*
 * A pointer to a record becomes a pointer to a view. That is sound if it comes from the loop's
 * parameters, and is only passed on or used to name a member. All else is refused.
 */
#include "source/c/array.h"
#include "source/c/flow.h"
#include "source/c/obstacle.h"
#include "source/c/reach.h"
#include "source/c/record.h"

#define USE_FIELDS "Use the fields one by one, through the pointer"

struct checker {
	struct program *program;
	struct definition *definition;
};

/* A link to another record may be tested or cleared, as no record is reached that way. */
static bool is_unfollowed(struct node *node)
{
	struct node *outer = node_outer(node);

	return node->type.kind != CXType_Record && !type_is_array(node->type) &&
	       (node_is_only_tested(node) ||
		(node_is_operator(outer->parent, "=") && outer == outer->parent->first &&
		 node_is_null(outer->parent->last) && node_is_only_tested(outer->parent)));
}

/* Judges how an expression that involves the record comes about. */
static void check_origin(const struct checker *checker, struct node *node)
{
	bool pointer = record_is_pointer(checker->program, node->type);

	if (checker->definition->irregular || node->role || node_is_wrapper(node) ||
	    node_is_operator(node, "*") || (pointer && node_is_null(node)))
		return;
	if (!pointer && !record_is_type(checker->program, node->type))
		refuse_node(checker->definition, node, MOVE_OUT,
			    "leads to records outside the visit");
	else if (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr) {
		if (!node_is_local(node) && !(pointer && is_unfollowed(node)))
			refuse_node(checker->definition, node, IN_LOGGED_ORDER,
				    "leads to a record outside the visit");
	} else if (node->kind == CXCursor_ArraySubscriptExpr) {
		if (!pointer && !node_is_constant_of(node->last, 0))
			refuse_node(checker->definition, node, IN_LOGGED_ORDER,
				    "is another record, whose place depends on the layout");
	} else if (!pointer) {
		refuse_node(checker->definition, node, USE_FIELDS,
			    "is a whole record, taken by value");
	} else if (node->kind == CXCursor_CallExpr) {
		if (!unit_callee(&checker->program->unit, node))
			refuse_node(checker->definition, node, MOVE_OUT,
				    "gives a record from outside the visit");
	} else if (node->kind == CXCursor_CStyleCastExpr ||
		   (node_is_implicit_cast(node) &&
		    !record_is_pointer(checker->program, node->first->type))) {
		refuse_node(checker->definition, node, USE_FIELDS, "casts to a record");
	} else if (!node_is_implicit_cast(node) && node->kind != CXCursor_ConditionalOperator &&
		   !node_is_operator(node, "&", "=", ",")) {
		refuse_node(checker->definition, node, IN_LOGGED_ORDER,
			    "is arithmetic on a record's address, which depends on the layout");
	}
}

static void check_argument(const struct checker *checker, struct node *argument)
{
	struct definition *callee = unit_callee(&checker->program->unit, argument->parent);

	if (!callee)
		refuse_node(checker->definition, argument->parent,
			    "Define the function in this file",
			    "passes a record to code that cannot be rewritten");
	else if (clang.Cursor_isVariadic(callee->cursor) ||
		 !unit_parameter_for(&checker->program->unit, argument))
		refuse_node(checker->definition, argument->parent, USE_FIELDS,
			    "passes a record to a variadic function");
}

/*
 * Judges what becomes of it. A parent that involves the record is judged in its own turn. The last
 * reason would only repeat an earlier one about a whole record, or about an irregular loop.
 */
static void check_consumer(const struct checker *checker, struct node *node)
{
	struct node *parent = node->parent;
	bool pointer = record_is_pointer(checker->program, node->type);

	if (parent->kind == CXCursor_UnaryExpr)
		refuse_node(checker->definition, parent, MOVE_OUT, "depends on the layout");
	else if (parent->kind == CXCursor_CallExpr)
		check_argument(checker, node);
	else if (parent->kind == CXCursor_MemberRefExpr || parent->kind == CXCursor_ReturnStmt ||
		 (parent->kind != CXCursor_InitListExpr &&
		  record_is_involved(checker->program, parent->type)) ||
		 (pointer && node_is_only_tested(node)))
		return;
	else if (node_is_operator(parent, "==", "!="))
		node->compared = !node_is_null(node);
	else if (node_is_implicit_cast(parent) && parent->parent->kind == CXCursor_CallExpr)
		refuse_node(checker->definition, parent->parent, USE_FIELDS,
			    "takes the record's bytes, which depend on the layout");
	else if (!checker->definition->irregular && (pointer || !is_refused(checker->definition)))
		refuse_node(checker->definition,
			    node_is_implicit_cast(parent) ? parent->parent : parent, USE_FIELDS,
			    "uses the record's address, which depends on the layout");
}

static void check_type_name(const struct checker *checker, struct node *node)
{
	struct node *parent = node->parent;
	bool declares = parent->kind == CXCursor_VarDecl || parent->kind == CXCursor_ParmDecl ||
			parent == checker->definition->root;

	if (declares || (parent->kind == CXCursor_CStyleCastExpr && node_is_null(parent) &&
			 parent->parent->kind != CXCursor_MemberRefExpr))
		node->role = ROLE_TYPE;
	else
		refuse_node(checker->definition, parent, MOVE_OUT, "depends on the layout");
}

static void check_variable(const struct checker *checker, struct node *node)
{
	if (!record_is_pointer(checker->program, node->type) ||
	    (node->kind == CXCursor_VarDecl && type_is_array(node->type)))
		refuse_node(checker->definition, node, USE_FIELDS,
			    "holds whole records, or a table of them");
	else if (!cursor_is_local(node->cursor))
		refuse_node(checker->definition, node, MOVE_OUT, "keeps a record beyond the visit");
	else if (type_target_is_volatile(node->type))
		refuse_node(checker->definition, node, "Make the members volatile instead",
			    "is volatile as a whole, which a layout would not keep");
}

static struct node *member_above(struct node *node)
{
	struct node *parent = node_wrapped(node)->parent;

	return parent->kind == CXCursor_MemberRefExpr ? parent : NULL;
}

/* Follows p->a.b.c for as long as it names parts of the record. */
static void add_use(const struct checker *checker, struct node *node)
{
	struct use use = { .part = checker->program->top };
	struct flow flow;

	for (struct node *next = node; next && use.part; next = member_above(next)) {
		const char *name = node_name(next);

		/* The compiler names anonymous members on the way. */
		if (!*name)
			continue;
		use.first = use.first ?: next;
		use.last = next;
		use.part = part_find(use.part, name);
	}
	if (!use.part || !use.first) {
		refuse_node(checker->definition, use.last ?: node, "Give the member a size",
			    "lies beyond the record, where the next one starts");
		return;
	}
	flow = flow_of(&checker->program->unit, use.last);
	if (flow.escape)
		refuse_node(checker->definition, use.last,
			    "Name each field, or make them one array", flow.escape);
	use.access = flow.access;
	use.addressed = flow.addressed;
	use.first->use = list_add(checker->program->pool, checker->definition->uses,
				  pool_copy(checker->program->pool, use));
	(part_width(use.part) ? use.first : flow.extent)->traced = use.first->use;
}

static bool signature_has_record(const struct program *program, CXType function)
{
	for (int i = 0; i < clang.getNumArgTypes(function); i++)
		if (record_is_involved(program, clang.getArgType(function, i)))
			return true;
	return record_is_involved(program, clang.getResultType(function));
}

static void check_function_name(const struct checker *checker, struct node *node)
{
	if (node->kind == CXCursor_DeclRefExpr &&
	    signature_has_record(checker->program, node->type) && !node_is_called(node))
		refuse_node(checker->definition, node, "Call it by name",
			    "takes a record, and is used as a function pointer");
}

/* Returns whether the node involves the record. */
static bool check_node(const struct checker *checker, struct node *node)
{
	struct program *program = checker->program;

	if (node->kind == CXCursor_MemberRefExpr && node->first &&
	    (record_is_type(program, node->first->type) ||
	     record_is_pointer(program, node->first->type)))
		add_use(checker, node);
	check_function_name(checker, node);
	if (!record_is_involved(program, node->type))
		return false;
	if (node->kind == CXCursor_TypeRef) {
		check_type_name(checker, node);
	} else if (node->kind == CXCursor_VarDecl || node->kind == CXCursor_ParmDecl) {
		check_variable(checker, node);
	} else if (clang.isExpression(node->kind)) {
		check_origin(checker, node);
		check_consumer(checker, node);
	} else {
		refuse_node(checker->definition, node, MOVE_OUT,
			    "makes a new type from the record");
	}
	return true;
}

static bool is_element(const struct node *node)
{
	for (; node; node = node->parent)
		if (node->role == ROLE_ELEMENT || node->role == ROLE_ELEMENT_ADDRESS)
			return true;
	return false;
}

/* The loop's own header, and what is inside records[i], are replaced whole. */
static bool is_replaced(const struct definition *definition, const struct node *node)
{
	const struct array_loop *array = definition->array;

	if (!array || node->kind == CXCursor_TypeRef)
		return false;
	return is_element(node->parent) || array_in_header(array, node);
}

void check_definition(struct program *program, struct definition *definition)
{
	const struct checker checker = { program, definition };

	if (definition->checked)
		return;
	definition->checked = true;
	for_each_node(node, definition->root) {
		/* Of a variable, only the functions in its initialiser matter. */
		if (!definition->body)
			check_function_name(&checker, node);
		else if (!is_replaced(definition, node))
			definition->has_views |= check_node(&checker, node);
	}
	if (definition->has_views && reach_is_recursive(&program->unit, definition))
		refuse(definition, definition->root, "Write it as a loop",
		       "%s() is recursive, so it cannot be inlined for each layout",
		       definition->name);
}
