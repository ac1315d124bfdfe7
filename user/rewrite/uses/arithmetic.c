// SPDX-License-Identifier: GPL-2.0
/* Reads operators. */
#include "rewrite/uses/reader.h"

/* A size is compared with such a constant, or divides it, only to guard against overflow. */
#define LEAST_LIMIT INT_MAX

/* Without the = of a compound assignment. */
static const char *operator_of(const struct node *node, char spelling[static 4])
{
	const char *text = node->text + node->first->end;
	size_t len;

	while (g_ascii_isspace(*text))
		text++;
	len = MIN(strspn(text, "+-*/%&|^<>=!,"), node->text + node->last->start - text);
	len = MIN(len, 3) - (len && node->kind == CXCursor_CompoundAssignOperator);
	memcpy(spelling, text, len);
	spelling[len] = '\0';
	return spelling;
}

static bool is_limit(struct reader *reader, struct node *node, struct value value)
{
	long long constant;

	return value.vertex == reader->graph->number && node_is_constant(node, &constant) &&
	       (u64)constant >= LEAST_LIMIT && (constant > 0 || !type_is_signed(node->type));
}

static struct value move(struct reader *reader, struct node *node, struct value pointer,
			 struct value index, long long count, bool back)
{
	struct graph *graph = reader->graph;
	struct shape *step = pointer.shape->target ?: graph->nothing;
	struct edge model = { back ? EDGE_SUBTRACT : EDGE_ADD, pointer.vertex, NULL,
			      reader_spot(reader, node),       index.vertex,   shape_element(step),
			      .bytes = UNKNOWN_BYTES };
	struct edge *edge;

	if (!index.vertex || !pointer.vertex)
		return pointer;
	if (count != UNKNOWN_BYTES && llabs(count) < INT_MAX && step->size < INT_MAX) {
		model.bytes = (back ? -count : count) * (long long)MAX(step->size, 1);
		model.kind = model.bytes < 0 ? EDGE_SUBTRACT : EDGE_ADD;
	}
	model.to = graph_vertex(graph);
	model.before->indexed = true;
	edge = graph_edge(graph, model);
	if (!shape_has_members(model.before))
		graph_merge(graph, edge->from, edge->to);
	graph_operation(graph, (struct operation){ OPERATION_MOVE, model.spot,
						   .length = index.vertex, .edge = edge });
	return (struct value){ edge->to, pointer.shape };
}

static long long count_of(struct reader *reader, struct node *node, struct value value)
{
	long long count;

	return value.vertex == reader->graph->number && node_is_constant(node, &count) ?
		       count :
		       UNKNOWN_BYTES;
}

struct value reader_move(struct reader *reader, struct node *node, struct node *pointer,
			 struct node *index, bool back)
{
	struct value by = reader_value(reader, index), value;
	long long count = count_of(reader, index, by);
	struct shape *shape = reader_shape(reader, pointer);
	struct node *cast = node_inner(pointer);

	/* (struct header *)p - 1 does not read what p points to as a header. */
	if (count != (back ? 1 : -1) || cast->kind != CXCursor_CStyleCastExpr ||
	    !shape_is_untyped(reader_shape(reader, cast->last)) || !shape->target)
		return move(reader, node, reader_value(reader, pointer), by, count, back);
	reader_type(reader, cast, cast->last);
	value = move(reader, node, reader_value(reader, cast->last), by,
		     (long long)MAX(shape->target->size, 1), true);
	return graph_convert(reader->graph, reader_spot(reader, node), value, shape);
}

static struct value calculate(struct reader *reader, struct node *node, const char *operator,
			      struct value a, struct value b)
{
	struct graph *graph = reader->graph;
	struct edge left = { EDGE_OTHER,
			     a.vertex,
			     NULL,
			     reader_spot(reader, node),
			     b.vertex,
			     graph->address,
			     .bytes = UNKNOWN_BYTES };
	struct value result = { graph->number, a.shape };
	struct edge right;

	if (!shape_is_integer(a.shape) || !shape_is_integer(b.shape)) {
		graph_observe(graph, left.spot, a);
		graph_observe(graph, left.spot, b);
		return (struct value){ NULL, a.shape };
	}
	if (((a.vertex ?: graph->number) == graph->number &&
	     (b.vertex ?: graph->number) == graph->number) ||
	    (*operator== '/' && is_limit(reader, node->first, a)))
		return result;
	if (*operator== '*' && count_of(reader, node->first, a) == 1)
		return b;
	if (*operator== '*' && count_of(reader, node->last, b) == 1)
		return a;
	if (*operator== '+' || * operator== '-')
		left.kind = *operator== '+' ? EDGE_ADD : EDGE_SUBTRACT;
	else if (strchr("&|^", *operator))
		left.kind = EDGE_MASK;
	else if (*operator== '*' || * operator== '<')
		left.kind = EDGE_MULTIPLY;
	else if (*operator== '/')
		left.kind = EDGE_DIVIDE;
	left.to = result.vertex = graph_vertex(graph);
	right = left;
	right.from = b.vertex;
	right.by = a.vertex;
	/* What is subtracted is no pointer in the result, and a shift's count is no factor. */
	if (*operator== '-')
		right.before = NULL;
	if (*operator== '<')
		right.kind = EDGE_OTHER;
	if (a.vertex != graph->number)
		graph_edge(graph, left);
	if (b.vertex != graph->number)
		graph_edge(graph, right);
	if (*operator== '-' && a.shape->size == graph->pointer_bytes && a.vertex &&
	     a.vertex != graph->number && b.vertex && b.vertex != graph->number)
		graph_operation(graph, (struct operation){ OPERATION_DISTANCE, left.spot, "-",
							   a.vertex, b.vertex });
	return result;
}

/* size <= SIZE_MAX / n guards against overflow, as n <= SIZE_MAX / size does. */
static struct node *dividend_of(struct node *node)
{
	return node_is_operator(node_inner(node), "/") ? node_inner(node)->first : node;
}

static void compare_with(struct reader *reader, struct node *node, struct value value,
			 struct node *bound, struct value limit)
{
	struct operation operation = { OPERATION_OBSERVE, reader_spot(reader, node),
				       .length = value.vertex };

	if (value.vertex == reader->graph->number)
		return;
	operation.bytes = count_of(reader, bound, limit) == 1;
	if (!limit.vertex || operation.bytes || is_limit(reader, bound, limit) ||
	    is_limit(reader, dividend_of(bound), limit))
		operation.kind = OPERATION_TEST;
	graph_operation(reader->graph, operation);
}

/* A comparison, or the difference of two pointers. */
static void compare(struct reader *reader, struct node *node, const char *operator)
{
	struct value a = reader_value(reader, node->first), b = reader_value(reader, node->last);
	struct shape *pointee = shape_pointee(a.shape);
	bool equality = strchr("=!", *operator);

	if (!pointee) {
		compare_with(reader, node, a, node->last, b);
		compare_with(reader, node, b, node->first, a);
		return;
	}
	pointee->indexed |= *operator== '-';
	if (a.vertex && b.vertex && (!equality || shape_is_untyped(a.shape)))
		graph_operation(reader->graph,
				(struct operation){ equality ? OPERATION_EQUAL : OPERATION_DISTANCE,
						    reader_spot(reader, node),
						    *operator== '-' ? "-" : "<", a.vertex, b.vertex,
						    .shape = pointee });
}

static struct value update(struct reader *reader, struct node *node, const char *operator,
			   struct value by)
{
	struct graph *graph = reader->graph;
	struct spot spot = reader_spot(reader, node);
	struct value cell = reader_place(reader, node->first);
	struct value value = graph_convert(graph, spot, cell, reader_shape(reader, node->first));
	struct value result;

	if (value.shape->kind == SHAPE_POINTER)
		result = move(reader, node, value, by, UNKNOWN_BYTES, *operator== '-');
	else
		result = calculate(reader, node, operator, value, by);
	if (value.shape->kind == SHAPE_BYTE)
		graph_observe(graph, spot, by);
	graph_assign(graph, spot, cell, result);
	return node->kind == CXCursor_UnaryOperator ? value : result;
}

static bool is_byte_in_memory(struct reader *reader, struct node *node)
{
	node = node_inner(node);
	return (node->kind == CXCursor_ArraySubscriptExpr ||
		(node->kind == CXCursor_UnaryOperator && node_is_operator(node, "*"))) &&
	       reader_shape(reader, node)->kind == SHAPE_BYTE;
}

/* A function that takes a void * and copies its bytes is a memcpy(), and may copy pointers. */
static bool copies_any_bytes(struct reader *reader, struct node *assignment)
{
	return reader->function && is_byte_in_memory(reader, assignment->first) &&
	       is_byte_in_memory(reader, assignment->last) &&
	       list_find(each, reader->function->parameters, each->shape == reader->graph->untyped);
}

static struct value assign(struct reader *reader, struct node *node)
{
	struct vertex *source;
	struct value value;

	reader->through = NULL;
	value = reader_value(reader, node->last);
	source = reader->through;
	graph_assign(reader->graph, reader_spot(reader, node), reader_place(reader, node->first),
		     value);
	if (copies_any_bytes(reader, node))
		graph_merge(reader->graph, source, reader->through);
	return value;
}

static struct value add(struct reader *reader, struct node *node, const char *operator)
{
	bool left = reader_shape(reader, node->first)->kind == SHAPE_POINTER;
	bool right = reader_shape(reader, node->last)->kind == SHAPE_POINTER;
	struct value value = reader_handmade_offsetof(reader, node);

	if (value.vertex)
		return value;
	if (left != right)
		return reader_move(reader, node, left ? node->first : node->last,
				   left ? node->last : node->first, *operator== '-');
	if (left) {
		compare(reader, node, operator);
		return (struct value){ reader->graph->number, reader_shape(reader, node) };
	}
	value = reader_value(reader, node->first);
	return calculate(reader, node, operator, value, reader_value(reader, node->last));
}

struct value reader_binary(struct reader *reader, struct node *node)
{
	struct value truth = { reader->graph->number, reader_shape(reader, node) }, first;
	char spelling[4];
	const char *operator= operator_of(node, spelling);

	if (node->kind == CXCursor_CompoundAssignOperator)
		return update(reader, node, operator, reader_value(reader, node->last));
	if (!strcmp(operator, "="))
		return assign(reader, node);
	if (!strcmp(operator, "&&") || !strcmp(operator, "||")) {
		reader_test(reader, node->first);
		reader_test(reader, node->last);
		return truth;
	}
	if (*operator&& strchr("=!<>", *operator) && (!operator[1] || operator[1] == '=')) {
		compare(reader, node, operator);
		return truth;
	}
	if (*operator== '+' || * operator== '-')
		return add(reader, node, operator);
	first = reader_value(reader, node->first);
	if (*operator== ',')
		return reader_value(reader, node->last);
	return calculate(reader, node, *operator ? operator : "%", first,
			 reader_value(reader, node->last));
}

struct value reader_unary(struct reader *reader, struct node *node)
{
	struct value number = { reader->graph->number, reader->graph->address };

	if (node_is_operator(node, "++", "--"))
		return update(reader, node, node_is_operator(node, "++") ? "+" : "-", number);
	if (node_is_operator(node, "+"))
		return reader_value(reader, node->first);
	if (!node_is_operator(node, "!"))
		return calculate(reader, node, node_is_operator(node, "~") ? "^" : "%",
				 reader_value(reader, node->first), number);
	reader_test(reader, node->first);
	return (struct value){ number.vertex, reader_shape(reader, node) };
}
