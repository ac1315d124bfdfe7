// SPDX-License-Identifier: GPL-2.0
/* Reads an expression for its value. */
#include "rewrite/uses/reader.h"

/* A smaller constant that is cast to a pointer is a mark, and nothing is there. */
#define LEAST_ADDRESS 4096

static struct value read_literal(struct reader *reader, struct node *node, struct shape *shape)
{
	bool zero = strspn(node->text + node->start, "0xXuUlL") >= node->end - node->start;

	return (struct value){ zero ? NULL : reader->graph->number, shape };
}

static struct value read_lvalue(struct reader *reader, struct node *node, struct shape *shape)
{
	struct value cell;

	if (shape->kind == SHAPE_ARRAY)
		return reader_address(reader, node);
	cell = reader_place(reader, node);
	if (shape->kind == SHAPE_BYTE)
		return (struct value){ reader->graph->number, shape };
	if (!shape_is_scalar(shape) && shape->kind != SHAPE_VA_LIST)
		return (struct value){ NULL, shape };
	return graph_convert(reader->graph, reader_spot(reader, node), cell, shape);
}

static struct value read_name(struct reader *reader, struct node *node, struct shape *shape)
{
	switch (node_declaration(node).kind) {
	case CXCursor_FunctionDecl:
		return reader_function(reader, node);
	case CXCursor_VarDecl:
	case CXCursor_ParmDecl:
		return read_lvalue(reader, node, shape);
	default:
		return (struct value){ reader->graph->number, shape };
	}
}

/* p + 1, or &p[1]. */
static bool is_next_object(struct node *node)
{
	node = node_inner(node);
	if (node->kind == CXCursor_UnaryOperator && node_is_operator(node, "&") &&
	    node_inner(node->first)->kind == CXCursor_ArraySubscriptExpr)
		return node_is_constant_of(node_inner(node->first)->last, 1);
	return node->kind == CXCursor_BinaryOperator && node_is_operator(node, "+") &&
	       node_is_constant_of(node->last, 1);
}

static struct value read_cast(struct reader *reader, struct node *node, struct shape *shape)
{
	struct graph *graph = reader->graph;
	struct spot spot = reader_spot(reader, node);
	struct value value, result;
	long long address;

	reader_type(reader, node, node->last);
	value = reader_value(reader, node->last);
	if (value.vertex == graph->number && shape->kind == SHAPE_POINTER &&
	    node_is_constant(node->last, &address) && address >= LEAST_ADDRESS) {
		result = (struct value){ graph_vertex(graph), shape };
		unknown_give(graph, (struct operation){ .spot = spot, .name = "a fixed address" },
			     result);
		return result;
	}
	result = graph_convert(graph, spot, value, shape);
	if (result.vertex != value.vertex && result.vertex && result.vertex->in &&
	    value.shape->kind == SHAPE_POINTER)
		result.vertex->in->past = is_next_object(node->last);
	return result;
}

/* The value is that of any of the expressions from @first on. */
static struct value read_choice(struct reader *reader, struct node *first, struct shape *shape)
{
	struct value result = { graph_vertex(reader->graph), shape };

	for (struct node *each = first; each; each = each->next) {
		struct value value;

		if (!clang.isExpression(each->kind)) {
			reader_statement(reader, each);
			continue;
		}
		value = reader_value(reader, each);
		if (value.shape == shape ||
		    (shape_is_integer(shape) && shape_is_integer(value.shape)))
			graph_assign(reader->graph, reader_spot(reader, each), result, value);
		else
			graph_observe(reader->graph, reader_spot(reader, each), value);
	}
	return result;
}

static void test_value(struct reader *reader, struct node *node, struct value value)
{
	if (shape_is_integer(value.shape))
		graph_operation(reader->graph,
				(struct operation){ OPERATION_TEST, reader_spot(reader, node),
						    .length = value.vertex });
}

void reader_test(struct reader *reader, struct node *node)
{
	test_value(reader, node, reader_value(reader, node));
}

/* a ?: b. libclang shows a three times. */
static struct value read_either(struct reader *reader, struct node *node, struct shape *shape)
{
	struct value first = reader_value(reader, node->first);
	struct value result = read_choice(reader, node->last, shape);

	test_value(reader, node, first);
	graph_assign(reader->graph, reader_spot(reader, node), result, first);
	return result;
}

static struct value read_atomic(struct reader *reader, struct node *node, struct shape *shape)
{
	struct call *call;
	u32 nr = 0;

	for_each_child(child, node)
		nr++;
	call = call_new(reader->graph, reader_spot(reader, node), "an atomic operation", nr, shape);
	nr = 0;
	for_each_child(child, node)
		call->arguments[nr++] = reader_value(reader, child);
	library_atomic(reader->graph, call);
	return call->result;
}

static struct value read_unexposed(struct reader *reader, struct node *node, struct shape *shape)
{
	struct node *second = node->first ? node->first->next : NULL;

	if (node_is_implicit_cast(node))
		return read_cast(reader, node, shape);
	if (second && second->next && second->start == node->start &&
	    second->end == node->first->end)
		return read_either(reader, node, shape);
	if (reader_starts_with(node, "__builtin_offsetof"))
		return reader_offsetof(reader, node);
	if (reader_starts_with(node, "__builtin_va_arg"))
		return read_cast(reader, node, shape);
	if (reader_starts_with(node, "__atomic_") || reader_starts_with(node, "__c11_atomic_"))
		return read_atomic(reader, node, shape);
	return read_choice(reader, node->first, shape);
}

static struct value read_block(struct reader *reader, struct node *block, struct shape *shape)
{
	struct value value = { NULL, shape };

	for_each_child(child, block) {
		while (!child->next && child->kind == CXCursor_LabelStmt && child->first)
			child = child->first;
		if (clang.isExpression(child->kind))
			value = reader_value(reader, child);
		else
			reader_statement(reader, child);
	}
	return graph_convert(reader->graph, reader_spot(reader, block), value, shape);
}

static struct value read_unary(struct reader *reader, struct node *node, struct shape *shape)
{
	struct value value;

	if (node_is_wrapper(node))
		return reader_value(reader, node->first);
	if (node_is_operator(node, "*", "&") && shape_points_to(shape, SHAPE_FUNCTION) &&
	    reader_shape(reader, node->first) == shape)
		return reader_value(reader, node->first);
	if (node_is_operator(node, "*"))
		return read_lvalue(reader, node, shape);
	if (!node_is_operator(node, "&"))
		return reader_unary(reader, node);
	value = reader_handmade_offsetof(reader, node);
	if (value.vertex)
		return value;
	value = reader_address(reader, node->first);
	/* Where a va_list parameter is a pointer, libclang's type for its address is wrong. */
	return (struct value){ value.vertex, shape };
}

struct value reader_value(struct reader *reader, struct node *node)
{
	struct shape *shape = reader_shape(reader, node);
	struct value result;

	switch (node->kind) {
	case CXCursor_IntegerLiteral:
		return read_literal(reader, node, shape);
	case CXCursor_CharacterLiteral:
	case CXCursor_FloatingLiteral:
		return (struct value){ shape_is_integer(shape) ? reader->graph->number : NULL,
				       shape };
	case CXCursor_DeclRefExpr:
		return read_name(reader, node, shape);
	case CXCursor_StringLiteral:
		return reader_address(reader, node);
	case CXCursor_UnaryExpr:
		return reader_measure(reader, node);
	default:
		break;
	}
	if (!node->first)
		return (struct value){ shape_is_integer(shape) ? reader->graph->number : NULL,
				       shape };
	switch (node->kind) {
	case CXCursor_ParenExpr:
		return reader_value(reader, node->first);
	case CXCursor_MemberRefExpr:
	case CXCursor_ArraySubscriptExpr:
	case CXCursor_CompoundLiteralExpr:
		return read_lvalue(reader, node, shape);
	case CXCursor_CStyleCastExpr:
		return read_cast(reader, node, shape);
	case CXCursor_UnaryOperator:
		return read_unary(reader, node, shape);
	case CXCursor_BinaryOperator:
	case CXCursor_CompoundAssignOperator:
		return reader_binary(reader, node);
	case CXCursor_ConditionalOperator:
		reader_test(reader, node->first);
		return read_choice(reader, node->first->next, shape);
	case CXCursor_CallExpr:
		return reader_call(reader, node);
	case CXCursor_StmtExpr:
		return read_block(reader, node->first, shape);
	case CXCursor_InitListExpr:
		result = (struct value){ graph_vertex(reader->graph), shape };
		reader_initialise(reader, node, shape, result);
		return result;
	default:
		return read_unexposed(reader, node, shape);
	}
}
