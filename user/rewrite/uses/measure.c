// SPDX-License-Identifier: GPL-2.0
/* Reads sizeof, _Alignof and offsetof, whose values change with the layout. */
#include "rewrite/uses/reader.h"

static bool is_sizeof(const struct node *node)
{
	return node->kind == CXCursor_UnaryExpr && reader_starts_with(node, "sizeof");
}

/* libclang shows no type here but the names in it, so the declarator is read from the text. */
static struct shape *measured(struct reader *reader, struct node *node, bool *array)
{
	struct node *child = node->first;
	struct shape *shape;

	*array = false;
	if (!child)
		return reader->graph->nothing;
	shape = clang.isExpression(child->kind) ?
			reader_shape(reader, child) :
			shape_of(reader->graph, reader->file, child->type);
	for (u32 at = child->end; at < node->end && !*array; at++) {
		if (node->text[at] == '*')
			return reader->graph->untyped;
		*array = node->text[at] == '[';
	}
	*array |= shape->kind == SHAPE_ARRAY;
	return shape_element(shape);
}

static bool aligns_allocation(struct reader *reader, struct node *node)
{
	struct node *call = node_user(node);
	const struct allocator *allocator;

	if (!call || call->kind != CXCursor_CallExpr)
		return false;
	allocator = library_allocator(cursor_name(call->cursor));
	return allocator && allocator->alignment == node_argument_number(node_outer(node));
}

struct value reader_measure(struct reader *reader, struct node *node)
{
	struct graph *graph = reader->graph;
	struct spot spot = reader_spot(reader, node);
	struct value value = { graph->number, reader_shape(reader, node) };
	bool array, unevaluated = reader->unevaluated;
	struct shape *shape = measured(reader, node, &array);
	struct node *operand = node->first && node->first->end == node->end ? node->first : NULL;

	reader_type(reader, node, operand);
	if (operand) {
		reader->unevaluated = true;
		reader_place(reader, operand);
		reader->unevaluated = unevaluated;
	}
	if (!shape_has_members(shape))
		return value;
	graph_site(graph, shape, is_sizeof(node) ? SITE_SIZEOF : SITE_ALIGNOF, spot);
	if (!is_sizeof(node)) {
		if (!aligns_allocation(reader, node))
			graph_flaw(graph, shape,
				   (struct flaw){
					   spot, "size",
					   phrase("%s depends on the layout", node_text(node)),
					   CHANGE_ALIGNMENT | CHANGE_GROUPS });
		return value;
	}
	shape->instantiated = true;
	if (conduct_reports_failure(reader, node))
		return value;
	shape->measure = shape->measure ?: graph_vertex(graph);
	value.vertex = graph_vertex(graph);
	graph_edge(graph, (struct edge){ array ? EDGE_MULTIPLY : EDGE_COPY, shape->measure,
					 value.vertex, spot });
	return value;
}

struct node *reader_unit(struct reader *reader, struct node *node, struct shape **shape)
{
	struct shape *other;
	struct node *unit;
	bool array;

	node = reader_uncast(node);
	if (is_sizeof(node)) {
		*shape = measured(reader, node, &array);
		return node;
	}
	if (node->kind != CXCursor_BinaryOperator || !node_is_operator(node, "*"))
		return NULL;
	unit = reader_unit(reader, node->first, shape);
	if (unit && shape_has_members(*shape))
		return unit;
	node = reader_unit(reader, node->last, &other);
	if (node)
		*shape = other;
	return node ?: unit;
}

static void add_offset(struct reader *reader, struct node *node, struct shape_member *member,
		       struct vertex *value)
{
	struct graph *graph = reader->graph;
	struct spot spot = reader_spot(reader, node);
	struct record_site *site = graph_site(graph, member->owner, SITE_OFFSETOF, spot);

	if (site)
		site->member = member->name;
	member->owner->instantiated = true;
	member->offset = member->offset ?: graph_vertex(graph);
	member->offset->member = member;
	graph_edge(graph, (struct edge){ EDGE_COPY, member->offset, value, spot });
}

struct value reader_offsetof(struct reader *reader, struct node *node)
{
	struct value value = { graph_vertex(reader->graph), reader_shape(reader, node) };
	struct shape *shape = NULL;

	for_each_child(child, node) {
		const char *name = cursor_name(child->cursor);
		struct shape_member *member;

		if (!shape)
			shape = shape_of(reader->graph, reader->file, child->type);
		if (child->kind != CXCursor_MemberRef || !*name)
			continue;
		do {
			member = shape_member(shape_element(shape), name);
			if (member) {
				add_offset(reader, node, member, value.vertex);
				shape = member->shape;
			}
		} while (member && !*member->name);
	}
	reader_type(reader, node, NULL);
	return value;
}

struct value reader_handmade_offsetof(struct reader *reader, struct node *node)
{
	bool difference = node->kind == CXCursor_BinaryOperator;
	struct node *address = difference ? reader_uncast(node->first) : node, *pointer, *lvalue;
	struct value value = { NULL, reader_shape(reader, node) };
	bool unevaluated = reader->unevaluated;

	if (address->kind != CXCursor_UnaryOperator || !node_is_operator(address, "&") ||
	    !reader_outermost(reader, address->first, &pointer))
		return value;
	if (difference ?
		    !node_is_operator(node, "-") ||
			    !shape_is_untyped(reader_shape(reader, node->first)) ||
			    !node_is_spelt_as(reader_uncast(pointer), reader_uncast(node->last)) :
		    !node_is_null(pointer))
		return value;
	/* The address of a member of nothing is a number, whatever its type. */
	value = (struct value){ graph_vertex(reader->graph),
				difference ? value.shape : reader->graph->address };
	for (lvalue = node_inner(address->first); lvalue && !node_within(lvalue, pointer);
	     lvalue = lvalue->first ? node_inner(lvalue->first) : NULL) {
		struct shape *base = lvalue->first ? reader_shape(reader, lvalue->first) : NULL;
		struct shape_member *member = NULL;

		if (base && lvalue->kind == CXCursor_MemberRefExpr)
			member = shape_member(shape_pointee(base) ?: base,
					      cursor_name(lvalue->cursor));
		if (member)
			add_offset(reader, node, member, value.vertex);
	}
	reader->unevaluated = true;
	reader_place(reader, address->first);
	if (difference)
		reader_value(reader, reader_uncast(node->last));
	reader->unevaluated = unevaluated;
	return value;
}
