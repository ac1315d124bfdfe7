// SPDX-License-Identifier: GPL-2.0
/* Reads the expressions that stand for objects, for their cells or for their addresses. */
#include "rewrite/uses/reader.h"

static struct node *unwrapped(struct node *node)
{
	while (node_is_wrapper(node))
		node = node->first;
	return node;
}

static struct variable *variable_of(struct reader *reader, struct node *node)
{
	CXCursor declaration;

	if (node->kind != CXCursor_DeclRefExpr)
		return NULL;
	declaration = node_declaration(node);
	if (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl)
		return NULL;
	return reader_variable(reader, declaration);
}

/* libclang gives a parameter that is declared as an array that type, and all that is made of it. */
struct shape *reader_shape(struct reader *reader, struct node *node)
{
	struct shape *shape = shape_of(reader->graph, reader->file, node->type);
	struct variable *variable;

	if (shape->kind != SHAPE_ARRAY)
		return shape_decayed(reader->graph, shape);
	node = unwrapped(node);
	variable = variable_of(reader, node);
	if (variable ?
		    variable->shape->kind == SHAPE_ARRAY :
		    node->kind == CXCursor_MemberRefExpr ||
			    node->kind == CXCursor_ArraySubscriptExpr ||
			    node->kind == CXCursor_StringLiteral ||
			    node->kind == CXCursor_CompoundLiteralExpr ||
			    (node->kind == CXCursor_UnaryOperator && node_is_operator(node, "*")))
		return shape;
	return shape_decayed(reader->graph, shape);
}

/* What a member is taken from. libclang shows some of the anonymous members on the way. */
static struct node *base_of(struct node *node)
{
	do {
		node = node->first;
	} while (node && node->kind == CXCursor_MemberRefExpr && !*cursor_name(node->cursor));
	return node;
}

/* The member that @node names or that leads to it, and whether it is reached by "->". */
static struct shape_member *member_of(struct reader *reader, struct node *node, bool *arrow)
{
	struct shape *shape;

	if (node->kind != CXCursor_MemberRefExpr || !base_of(node))
		return NULL;
	shape = reader_shape(reader, base_of(node));
	*arrow = shape->kind == SHAPE_POINTER;
	return shape_member(*arrow ? shape->target : shape, cursor_name(node->cursor));
}

static struct shape_member *next_inside(struct shape_member *member, struct node *node)
{
	return *member->name ? NULL : shape_member(member->shape, cursor_name(node->cursor));
}

/* i[p] is p[i]. */
static struct node *pointer_of(struct reader *reader, struct node *subscript)
{
	return reader_shape(reader, subscript->first)->kind == SHAPE_POINTER ? subscript->first :
									       subscript->last;
}

static struct node *index_of(struct reader *reader, struct node *subscript)
{
	return pointer_of(reader, subscript) == subscript->first ? subscript->last :
								   subscript->first;
}

/* The array that @node is an element of, unless it is reached by a pointer or is out of bounds. */
static struct node *array_of(struct reader *reader, struct node *node)
{
	struct node *array, *index;
	struct shape *shape;
	long long at;

	if (node->kind != CXCursor_ArraySubscriptExpr || !node->first)
		return NULL;
	array = node_inner(pointer_of(reader, node));
	index = index_of(reader, node);
	shape = reader_shape(reader, array);
	if (shape->kind != SHAPE_ARRAY ||
	    (array->kind == CXCursor_MemberRefExpr && node_is_constant(index, &at) &&
	     (u64)at >= shape->size / MAX(shape->target->size, 1)))
		return NULL;
	return array;
}

struct shape_member *reader_outermost(struct reader *reader, struct node *node,
				      struct node **pointer)
{
	for (node = unwrapped(node);; node = unwrapped(node)) {
		struct node *array = array_of(reader, node);
		struct shape_member *member;
		bool arrow;

		member = member_of(reader, node, &arrow);
		if (!member && !array)
			return NULL;
		node = array ?: base_of(node);
		if (member && arrow) {
			*pointer = node;
			return member;
		}
	}
}

struct vertex *reader_variable_address(struct reader *reader, struct variable *variable)
{
	struct graph *graph = reader->graph;

	if (!variable->address) {
		variable->address = graph_origin(graph, (struct operation){ OPERATION_OBJECT,
									    variable->spot,
									    variable->name });
		variable->address->origin->shape = variable->shape;
		graph_point(graph, variable->spot, variable->address, variable->shape,
			    (struct value){ variable->cell, shape_element(variable->shape) });
	}
	return variable->address;
}

static struct vertex *member_address(struct graph *graph, struct shape_member *member)
{
	if (!member->address) {
		member->address = graph_vertex(graph);
		member->address->member = member;
		graph_point(graph, member->spot, member->address, member->shape,
			    graph_member(graph, member));
	}
	return member->address;
}

/* An object, and the address that is wanted of it or of a part. */
struct path {
	struct vertex *address;
	struct spot spot;
	/* From the object to that part. */
	enum edge_kind kind;
	long long bytes;
};

static struct value walk(struct reader *reader, struct node *node, struct path *path);

static void lead(struct reader *reader, struct vertex *from, const struct path *path)
{
	if (!path || !from)
		return;
	graph_edge(reader->graph, (struct edge){ path->kind, from, path->address, path->spot,
						 .bytes = path->bytes });
	if (path->kind == EDGE_COPY)
		graph_merge(reader->graph, from, path->address);
}

static struct value walk_member(struct reader *reader, struct node *node, struct path *path)
{
	struct graph *graph = reader->graph;
	struct shape_member *outer, *inner = NULL;
	u64 bit = 0, passed = 0;
	struct path above;
	bool arrow;

	outer = member_of(reader, node, &arrow);
	if (!outer) {
		reader_type(reader, node, NULL);
		return (struct value){ NULL, reader_shape(reader, node) };
	}
	for (struct shape_member *each = outer; each; each = next_inside(each, node))
		bit += each->bit;
	for (struct shape_member *each = outer; each; each = next_inside(each, node)) {
		struct record_site *site = each != outer ?
						   NULL :
						   graph_site(graph, each->owner, SITE_MEMBER,
							      reader_spot(reader, node));

		if (site) {
			site->member = each->name;
			site->addressed = path;
		}
		inner = each;
		each->accessed = true;
		passed += each->bit;
		if (!path)
			continue;
		above = *path;
		above.bytes += (long long)(bit - passed) / 8;
		if (!*each->name && above.kind == EDGE_COPY)
			above.kind = EDGE_PART;
		if (*each->name && each->shape->kind == SHAPE_ARRAY && above.kind == EDGE_PART)
			above.kind = EDGE_ELEMENT;
		lead(reader, member_address(graph, each), &above);
	}
	if (path) {
		above = *path;
		above.bytes += (long long)bit / 8;
		if (above.kind != EDGE_ELEMENT)
			above.kind = inner->shape->kind == SHAPE_ARRAY ? EDGE_ELEMENT : EDGE_PART;
	}
	if (arrow)
		reader_value(reader, base_of(node));
	else
		walk(reader, base_of(node), path ? &above : NULL);
	return graph_member(graph, inner);
}

/* A buffer that is read or written by its name may have a record in it. */
static void note_element(struct reader *reader, struct node *node, struct node *array)
{
	struct shape *shape = reader_shape(reader, node);
	struct variable *variable;
	struct shape_member *member;
	bool arrow;

	if (!shape_is_scalar(shape) || shape->kind == SHAPE_POINTER)
		return;
	while (array_of(reader, array))
		array = array_of(reader, array);
	variable = variable_of(reader, array);
	member = member_of(reader, array, &arrow);
	while (member && next_inside(member, array))
		member = next_inside(member, array);
	if (variable || member)
		graph_operation(reader->graph,
				(struct operation){
					OPERATION_ELEMENT, reader_spot(reader, node),
					.pointer = member ? member_address(reader->graph, member) :
							    reader_variable_address(reader,
										    variable),
					.shape = shape, .function = reader->function });
}

/* The variable of which @node is the address, whatever it is cast to; or NULL. */
static struct variable *addressed_variable(struct reader *reader, struct node *node)
{
	node = reader_uncast(node);
	if (node->kind != CXCursor_UnaryOperator || !node_is_operator(node, "&"))
		return NULL;
	return variable_of(reader, unwrapped(node->first));
}

struct value reader_uncast_target(struct reader *reader, struct node *node, struct vertex *pointer)
{
	struct variable *variable = addressed_variable(reader, node);
	struct shape *shape = reader_shape(reader, reader_uncast(node));

	if (variable)
		return (struct value){ variable->cell, shape_element(variable->shape) };
	if (!shape->target)
		return (struct value){ NULL, reader->graph->nothing };
	while (pointer && !pointer->named && pointer->in && pointer->in->kind == EDGE_CONVERT &&
	       pointer->in->after != shape_element(shape->target))
		pointer = pointer->in->from;
	return graph_target(reader->graph, pointer, shape->target);
}

static struct value walk_pointer(struct reader *reader, struct node *node, struct path *path)
{
	struct shape *shape = reader_shape(reader, node);
	struct value pointer, cell;
	struct variable *punned;

	if (node->kind == CXCursor_ArraySubscriptExpr)
		pointer = reader_move(reader, node, pointer_of(reader, node),
				      index_of(reader, node), false);
	else
		pointer = reader_value(reader, node->first);
	reader->through = pointer.vertex;
	cell = graph_target(reader->graph, pointer.vertex, shape);
	if (path && path->kind == EDGE_COPY)
		lead(reader, pointer.vertex, path);
	if (!path && !reader->unevaluated && shape_is_scalar(shape_element(shape)))
		graph_operation(reader->graph,
				(struct operation){ OPERATION_ACCESS, reader_spot(reader, node),
						    .pointer = pointer.vertex,
						    .bytes = (long long)shape->size, .shape = shape,
						    .function = reader->function });
	/* *(char **)&p is a cast of p, and nothing else can be there. */
	punned = node->kind == CXCursor_UnaryOperator ? addressed_variable(reader, node->first) :
							NULL;
	if (punned && graph_is_pun(reader->graph, punned->shape, shape))
		return (struct value){ punned->cell, punned->shape };
	return cell;
}

static struct value walk_element(struct reader *reader, struct node *node, struct path *path)
{
	struct node *array = array_of(reader, node);
	struct path above;

	if (!array || (path && path->kind == EDGE_COPY))
		return walk_pointer(reader, node, path);
	graph_observe(reader->graph, reader_spot(reader, node),
		      reader_value(reader, index_of(reader, node)));
	shape_element(reader_shape(reader, node))->indexed = true;
	if (!path) {
		note_element(reader, node, array);
		return walk(reader, array, NULL);
	}
	above = *path;
	above.kind = EDGE_ELEMENT;
	return walk(reader, array, &above);
}

static struct value walk_object(struct reader *reader, struct node *node, struct variable *variable,
				const struct path *path)
{
	struct shape *element = shape_element(variable->shape);

	variable->used = true;
	if (!variable->spot.node)
		variable->spot = reader_spot(reader, node);
	if (path && path->kind == EDGE_COPY) {
		graph_site(reader->graph, element, SITE_ADDRESS, path->spot);
		lead(reader, reader_variable_address(reader, variable), path);
	}
	return (struct value){ variable->cell, element };
}

static struct value walk_literal(struct reader *reader, struct node *node, const struct path *path)
{
	struct graph *graph = reader->graph;
	struct variable literal = { "a compound literal", reader_spot(reader, node),
				    reader_shape(reader, node), graph_cell(graph, false) };
	struct shape *element = shape_element(literal.shape);
	struct value cell = walk_object(reader, node, &literal, path);

	if (literal.address)
		literal.address->origin->filled = true;
	element->instantiated = true;
	element->in_arrays |= element != literal.shape;
	graph_site(graph, element, SITE_LITERAL, literal.spot);
	reader_type(reader, node, node->last);
	if (node->last)
		reader_initialise(reader, node->last, literal.shape, cell);
	return cell;
}

static struct value walk(struct reader *reader, struct node *node, struct path *path)
{
	struct variable *variable;
	struct value value;

	node = unwrapped(node);
	variable = variable_of(reader, node);
	if (variable)
		return walk_object(reader, node, variable, path);
	if (node->kind == CXCursor_MemberRefExpr)
		return walk_member(reader, node, path);
	if (node->kind == CXCursor_ArraySubscriptExpr && node->first)
		return walk_element(reader, node, path);
	if (node->kind == CXCursor_UnaryOperator && node_is_operator(node, "*"))
		return walk_pointer(reader, node, path);
	if (node->kind == CXCursor_CompoundLiteralExpr)
		return walk_literal(reader, node, path);
	if (node->kind == CXCursor_StringLiteral) {
		if (path)
			path->address->origin = pool_object(reader->graph->pool, struct operation,
							    OPERATION_STRING,
							    reader_spot(reader, node), "a string");
		return (struct value){ NULL, reader->graph->character };
	}
	value = reader_value(reader, node);
	if (path && path->kind == EDGE_COPY && value.shape->kind == SHAPE_POINTER)
		lead(reader, value.vertex, path);
	return value;
}

struct value reader_place(struct reader *reader, struct node *node)
{
	struct shape *shape = reader_shape(reader, node);

	if (!reader->unevaluated)
		graph_site(reader->graph, shape, SITE_VALUE, reader_spot(reader, unwrapped(node)));
	return walk(reader, node, NULL);
}

/* For an array, this is what it decays to as well. */
struct value reader_address(struct reader *reader, struct node *node)
{
	struct node *user = node_wrapped(node)->parent;
	struct path path = { graph_vertex(reader->graph),
			     reader_spot(reader, node_is_operator(user, "&") ? user : node) };

	walk(reader, node, &path);
	return (struct value){ path.address,
			       shape_pointer(reader->graph,
					     shape_element(reader_shape(reader, node))) };
}
