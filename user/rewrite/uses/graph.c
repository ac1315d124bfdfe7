// SPDX-License-Identifier: GPL-2.0
#include "rewrite/uses/graph.h"

struct vertex *graph_vertex(struct graph *graph)
{
	return pool_object(graph->pool, struct vertex, graph->nr_vertices++);
}

struct vertex *graph_cell(struct graph *graph, bool stored)
{
	return pool_object(graph->pool, struct vertex, graph->nr_vertices++, true, stored);
}

struct edge *graph_edge(struct graph *graph, struct edge model)
{
	struct edge *edge;

	if (!model.from || !model.to)
		return NULL;
	edge = pool_copy(graph->pool, model);
	edge->next_out = edge->from->out;
	edge->next_in = edge->to->in;
	edge->from->out = edge;
	edge->to->in = edge;
	return edge;
}

struct operation *graph_operation(struct graph *graph, struct operation model)
{
	struct vertex *vertices[] = { model.pointer, model.other, model.length };
	struct operation *operation = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(vertices); i++) {
		if (!vertices[i] || vertices[i] == graph->number)
			continue;
		operation = operation ?: pool_copy(graph->pool, model);
		list_add(graph->pool, vertices[i]->operations, operation);
	}
	return operation;
}

struct vertex *graph_origin(struct graph *graph, struct operation origin)
{
	struct vertex *vertex = graph_vertex(graph);

	vertex->origin = graph_operation(graph, origin) ?: pool_copy(graph->pool, origin);
	return vertex;
}

void graph_observe(struct graph *graph, struct spot spot, struct value value)
{
	if (shape_is_integer(value.shape) || value.shape->kind == SHAPE_VA_LIST)
		graph_operation(graph, (struct operation){ OPERATION_OBSERVE, spot,
							   .length = value.vertex });
}

static struct memory *memory_of(struct graph *graph, struct vertex *vertex)
{
	struct memory *memory = vertex->memory ?: pool_array(graph->pool, struct memory, 1);

	for (; memory->merged; memory = memory->merged)
		memory->merged = memory->merged->merged ?: memory->merged;
	vertex->memory = memory;
	return memory;
}

static void join(struct graph *graph, struct vertex *a, struct vertex *b)
{
	if (a == b)
		return;
	graph_edge(graph, (struct edge){ EDGE_COPY, a, b });
	graph_edge(graph, (struct edge){ EDGE_COPY, b, a });
}

void graph_merge(struct graph *graph, struct vertex *a, struct vertex *b)
{
	while (a && b) {
		struct memory *kept = memory_of(graph, a), *gone;

		b->memory = b->memory ?: kept;
		gone = memory_of(graph, b);
		if (kept == gone)
			return;
		gone->merged = kept;
		join(graph, kept->integers, gone->integers);
		join(graph, kept->pointers, gone->pointers);
		a = kept->pointers;
		b = gone->pointers;
		kept->integers = kept->integers ?: gone->integers;
		kept->pointers = a ?: b;
	}
}

/* Single bytes are not followed: all the strings of a program would be one cell. */
static bool is_followed(const struct shape *shape)
{
	return shape->kind == SHAPE_POINTER || shape->kind == SHAPE_VA_LIST ||
	       shape->kind == SHAPE_INTEGER;
}

struct value graph_target(struct graph *graph, struct vertex *pointer, struct shape *shape)
{
	struct memory *memory;
	struct vertex **cell;

	shape = shape_element(shape);
	if (!pointer || !is_followed(shape))
		return (struct value){ NULL, shape };
	memory = memory_of(graph, pointer);
	cell = shape->kind == SHAPE_INTEGER ? &memory->integers : &memory->pointers;
	if (!*cell) {
		*cell = graph_cell(graph, true);
		(*cell)->anonymous = true;
	}
	return (struct value){ *cell, shape };
}

void graph_alias(struct graph *graph, struct spot spot, struct value a, struct value b)
{
	if (a.vertex && b.vertex && a.vertex != b.vertex) {
		graph_assign(graph, spot, a, b);
		graph_assign(graph, spot, b, a);
	}
}

void graph_point(struct graph *graph, struct spot spot, struct vertex *pointer, struct shape *shape,
		 struct value cell)
{
	graph_alias(graph, spot, graph_target(graph, pointer, shape), cell);
}

bool graph_is_pun(const struct graph *graph, const struct shape *a, const struct shape *b)
{
	return a != b && (a->kind == SHAPE_POINTER || b->kind == SHAPE_POINTER) &&
	       a != graph->address && b != graph->address && is_followed(a) && is_followed(b) &&
	       a->size == b->size;
}

/* A cell has pointers of one shape, so converting a pointer to it converts what is in it too. */
static void convert_targets(struct graph *graph, const struct edge *edge)
{
	struct shape *before = edge->before, *after = edge->after;

	if (shape_has_members(before) || shape_has_members(after)) {
		graph_overlay(graph, edge->spot, before, after);
		return;
	}
	if (before->kind != after->kind && graph_is_pun(graph, before, after))
		graph_alias(graph, edge->spot, graph_target(graph, edge->from, before),
			    graph_target(graph, edge->to, after));
	before = before->kind == SHAPE_POINTER ? before : graph->untyped;
	after = after->kind == SHAPE_POINTER ? after : graph->untyped;
	if (before == after)
		graph_merge(graph, edge->before == graph->address ? graph->integers : edge->from,
			    edge->after == graph->address ? graph->integers : edge->to);
	else
		graph_alias(graph, edge->spot,
			    graph_target(graph,
					 edge->before == graph->address ? graph->integers :
									  edge->from,
					 before),
			    graph_target(graph,
					 edge->after == graph->address ? graph->integers : edge->to,
					 after));
}

static struct shape *pointee_of(struct graph *graph, const struct shape *shape)
{
	return shape_pointee(shape)		    ?:
		       shape->kind == SHAPE_VA_LIST ? graph->nothing :
						      graph->address;
}

static struct vertex *converted(struct graph *graph, struct spot spot, struct value value,
				struct shape *shape)
{
	struct shape *before = pointee_of(graph, value.shape), *after = pointee_of(graph, shape);
	struct edge *edge;

	if (before == after)
		return value.vertex;
	edge = graph_edge(graph, (struct edge){ EDGE_CONVERT, value.vertex, graph_vertex(graph),
						spot, .before = before, .after = after });
	list_add(graph->pool, before->leaving, edge);
	list_add(graph->pool, after->arriving, edge);
	convert_targets(graph, edge);
	return edge->to;
}

struct value graph_convert(struct graph *graph, struct spot spot, struct value value,
			   struct shape *shape)
{
	struct vertex *vertex = value.vertex;

	if (shape == value.shape || shape->kind == SHAPE_VOID)
		return (struct value){ shape == value.shape ? vertex : NULL, shape };
	if (!is_followed(shape)) {
		graph_observe(graph, spot, value);
		return (struct value){ vertex && shape->kind == SHAPE_BYTE ? graph->number : NULL,
				       shape };
	}
	if (value.shape->kind == SHAPE_FLOAT)
		vertex = graph->number;
	if (!vertex || vertex == graph->number)
		return (struct value){ shape->kind == SHAPE_INTEGER ? vertex : NULL, shape };
	vertex = converted(graph, spot, value, shape);
	if (shape->kind == SHAPE_INTEGER && shape->size < graph->pointer_bytes)
		vertex = graph_edge(graph,
				    (struct edge){ EDGE_NARROW, vertex, graph_vertex(graph), spot })
				 ->to;
	return (struct value){ vertex, shape };
}

void graph_assign(struct graph *graph, struct spot spot, struct value target, struct value value)
{
	const struct shape *pointee = shape_pointee(target.shape);

	if (shape_has_members(target.shape) && shape_has_members(value.shape) &&
	    target.shape != value.shape)
		graph_convert(graph, spot,
			      (struct value){ graph_vertex(graph),
					      shape_pointer(graph, value.shape) },
			      shape_pointer(graph, target.shape));
	value = graph_convert(graph, spot, value, target.shape);
	if (!is_followed(target.shape) || value.vertex == target.vertex ||
	    !graph_edge(graph, (struct edge){ EDGE_COPY, value.vertex, target.vertex, spot }))
		return;
	if (target.shape->kind == SHAPE_VA_LIST || (pointee && !shape_has_members(pointee)))
		graph_merge(graph, value.vertex, target.vertex);
}

/* In a union, pointers share a cell with each other, and with integers that could hold them. */
static bool is_shared(const struct graph *graph, const struct shape_member *member)
{
	const struct shape *shape = shape_element(member->shape);

	return member->owner->kind == SHAPE_UNION && is_followed(shape) &&
	       shape->size == graph->pointer_bytes &&
	       list_find(each, member->owner->members,
			 shape_element(each->shape)->kind == SHAPE_POINTER);
}

struct value graph_member(struct graph *graph, struct shape_member *member)
{
	struct shape *owner = member->owner;

	if (!member->cell && is_shared(graph, member)) {
		owner->cell = owner->cell ?: graph_cell(graph, true);
		member->cell = owner->cell;
	}
	member->cell = member->cell ?: graph_cell(graph, true);
	member->cell->member = member;
	return (struct value){ member->cell, member->cell == owner->cell ?
						     graph->untyped :
						     shape_element(member->shape) };
}

void graph_overlay(struct graph *graph, struct spot spot, struct shape *a, struct shape *b)
{
	if (a == b || !shape_has_members(a) || !shape_has_members(b) ||
	    !g_hash_table_add(graph->overlaid,
			      (void *)intern(phrase("%p %p", MIN(a, b), MAX(a, b)))))
		return;
	for (size_t i = 0; i < MIN(a->members.nr, b->members.nr); i++) {
		struct shape_member *first = a->members.at[i], *second = b->members.at[i];

		if (first->bit != second->bit || first->bits != second->bits ||
		    first->shape->kind != second->shape->kind)
			break;
		/* Differing members after the shared ones must not look like a cast. */
		if (first->shape == second->shape) {
			graph_alias(graph, spot, graph_member(graph, first),
				    graph_member(graph, second));
		} else if (first->shape->kind == SHAPE_POINTER) {
			struct value between = { graph_cell(graph, true), graph->untyped };

			graph_alias(graph, spot, graph_member(graph, first), between);
			graph_alias(graph, spot, graph_member(graph, second), between);
		}
	}
}

void graph_label(struct graph *graph, struct shape *shape, struct label label)
{
	label.is_array = shape->kind == SHAPE_ARRAY;
	for (; shape->target; shape = shape->target)
		label.is_pointer |= shape->kind == SHAPE_POINTER;
	if (shape_has_members(shape) && !shape->outside && *label.name)
		list_add(graph->pool, shape->labels, pool_copy(graph->pool, label));
}

void graph_flaw(struct graph *graph, struct shape *shape, struct flaw flaw)
{
	if (!shape_has_members(shape) || shape->outside)
		return;
	flaw.reason = intern(flaw.reason);
	list_add(graph->pool, shape->flaws, pool_copy(graph->pool, flaw));
}

struct record_site *graph_site(struct graph *graph, struct shape *shape, enum site_kind kind,
			       struct spot spot)
{
	if (!shape->record)
		return NULL;
	return list_add_new(graph->pool, shape->sites, kind, spot.file, spot.node);
}
