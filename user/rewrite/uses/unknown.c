// SPDX-License-Identifier: GPL-2.0
/* Code without source, of which only the types of its arguments tell what it can reach. */
#include "rewrite/uses/reader.h"

static void expose(struct graph *graph, struct operation use, struct shape *shape);

static void expose_cell(struct graph *graph, struct operation use, struct value cell)
{
	use.length = NULL;
	use.shape = NULL;
	use.bytes = UNKNOWN_BYTES;
	if (cell.shape->kind == SHAPE_POINTER)
		unknown_give(graph, use, cell);
	if (shape_pointee(cell.shape) == graph->character) {
		use.kind = OPERATION_TEXT;
		use.pointer = cell.vertex;
		graph_operation(graph, use);
	} else {
		unknown_take(graph, use, cell);
	}
}

static void expose(struct graph *graph, struct operation use, struct shape *shape)
{
	if (shape->exposed)
		return;
	shape->exposed = true;
	graph_flaw(graph, shape,
		   (struct flaw){ use.spot, "no source",
				  phrase("%s can reach a %s, and has no source here", use.name,
					 shape->name),
				  ~0U });
	for_each(member, shape->members)
		expose_cell(graph, use, graph_member(graph, member));
}

void unknown_take(struct graph *graph, struct operation use, struct value value)
{
	struct shape *pointee = shape_pointee(value.shape);

	graph_observe(graph, use.spot, value);
	use.pointer = value.vertex;
	use.kind = pointee && !shape_is_untyped(value.shape) ? OPERATION_TYPED : OPERATION_UNKNOWN;
	if (pointee || value.shape->kind == SHAPE_VA_LIST ||
	    value.shape->size == graph->pointer_bytes)
		graph_operation(graph, use);
	if (shape_has_members(pointee ?: value.shape))
		expose(graph, use, pointee ?: value.shape);
	else if (pointee && pointee->kind == SHAPE_POINTER)
		expose_cell(graph, use, graph_target(graph, value.vertex, pointee));
}

void unknown_give(struct graph *graph, struct operation origin, struct value target)
{
	struct shape *pointee = shape_pointee(target.shape);
	struct value value = { NULL, target.shape };

	origin = (struct operation){ pointee == graph->character ? OPERATION_STRING :
								   OPERATION_FOREIGN,
				     origin.spot, origin.name };
	if (shape_has_members(pointee ?: target.shape))
		expose(graph, origin, pointee ?: target.shape);
	if (shape_is_integer(target.shape))
		value.vertex = graph->number;
	else if (pointee)
		value.vertex = graph_origin(graph, origin);
	if (pointee && (pointee->kind == SHAPE_VOID || pointee->kind == SHAPE_FUNCTION))
		graph_edge(graph,
			   (struct edge){ EDGE_COPY, graph->unknown->address, value.vertex });
	graph_assign(graph, origin.spot, target, value);
}

/* Libraries have allocators too. One that takes or gives a struct knows more than its size. */
static bool manages_memory(struct graph *graph, struct call *call, const char *name)
{
	bool frees = wrapper_name_has(name, FREEING_WORDS);

	if (!frees &&
	    !(wrapper_name_has(name, ALLOCATING_WORDS) && shape_is_untyped(call->result.shape)))
		return false;
	for (u32 i = 0; i < call->nr; i++)
		if (call->arguments[i].shape->kind == SHAPE_POINTER &&
		    !shape_is_untyped(call->arguments[i].shape))
			return false;
	for (u32 i = 0; i < call->nr; i++)
		if (shape_is_untyped(call->arguments[i].shape))
			graph_operation(graph, (struct operation){ OPERATION_FREE, call->spot, name,
								   call->arguments[i].vertex });
	if (!frees)
		call_allocate(graph, call, NULL, NULL);
	return true;
}

void unknown_call(struct graph *graph, struct call *call, const char *name)
{
	const char *shown = *name ? intern(phrase("%s()", name)) : "a function pointer's target";

	if (manages_memory(graph, call, name))
		return;
	for (u32 i = 0; i < call->nr; i++) {
		struct operation use = { OPERATION_TEXT, call->spot, shown,
					 call->arguments[i].vertex, .bytes = UNKNOWN_BYTES };
		bool sized = shape_is_untyped(call->arguments[i].shape) &&
			     call_guess_length(graph, call, i, &use) >= 0;

		/* Any other constant may be a flag. */
		if (!use.shape)
			use.bytes = UNKNOWN_BYTES;
		use.length = NULL;
		if (!sized && shape_pointee(call->arguments[i].shape) == graph->character)
			graph_operation(graph, use);
		else
			unknown_take(graph, use, call->arguments[i]);
	}
	unknown_give(graph, (struct operation){ .spot = call->spot, .name = shown }, call->result);
}
