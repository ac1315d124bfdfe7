// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a pointer to a whole struct from where it loses its type until it has that type again.
 *
 * A generic container mixes the pointers of all its users, so a pointer seems to reach casts that
 * are meant for others. Such a cast is accounted for if a pointer of its own type takes the same way.
 * It then counts only as far as C would let it read the struct: by a common start, or as bytes.
 */
#include "rewrite/uses/inquiry.h"

static void go(struct trace *trace, struct step step, u32 way, const struct edge *edge)
{
	search_add(&trace->forward, step_with(step, way | (edge->to->recycled ? WAY_RECYCLED : 0)),
		   edge->to);
}

static bool is_accounted_for(struct trace *trace, struct step step, const struct edge *edge)
{
	return step.way & WAY_INDIRECT &&
	       (step.way & WAY_DOUBT || graph_holds(trace->graph, edge->from, edge->after));
}

static void convert_to_struct(struct trace *trace, struct step step, const struct edge *edge)
{
	struct inquiry *inquiry = trace->inquiry;
	bool doubt = step.way & WAY_INDIRECT && (step.way & (WAY_STORED | WAY_DISGUISED) ||
						 is_accounted_for(trace, step, edge));
	const struct shape_member *first = list_first(edge->after->members);
	enum relation relation;

	if (step.way & WAY_MOVED) {
		if (!(step.way & WAY_DOUBT))
			inquiry_refuse(inquiry, inquiry_cast(edge, &step),
				       edge->after == trace->shape ? BLOCKS_SIZE | CHANGE_POOL :
								     BLOCKS_BYTES);
		return;
	}
	if (edge->after == trace->shape)
		return;
	relation = inquiry_view(inquiry, inquiry_cast(edge, &step), trace->shape, edge->after,
				!doubt);
	if (relation == NESTED)
		go(trace, step, WAY_DISGUISED, edge);
	else if (relation == SIBLINGS &&
		 (!(step.way & WAY_STORED) || first->name == trace->shape->members.at[0]->name))
		go(trace, step, WAY_FAINT, edge);
}

static void convert_to_scalar(struct trace *trace, struct step step, const struct edge *edge)
{
	const struct shape *first = shape_first(trace->shape), *after = edge->after;
	bool accounted = is_accounted_for(trace, step, edge);
	bool mixed_up = accounted && step.way & WAY_STORED && !(step.way & WAY_MOVED);

	if (after->kind == SHAPE_FLOAT && after->size >= 16 && !accounted)
		inquiry_refuse(trace->inquiry, inquiry_cast(edge, &step), BLOCKS_MEMORY);
	if (!mixed_up ||
	    (trace->size_travels && shape_is_integer(after) &&
	     (after->kind == SHAPE_BYTE || !(step.way & WAY_UNTYPED))) ||
	    (step.way & WAY_SCALAR && after->kind == SHAPE_BYTE)) {
		go(trace, step, WAY_SCALAR | (accounted ? WAY_DOUBT : 0), edge);
		return;
	}
	if (shape_element(first) == after)
		inquiry_depend(trace->inquiry, inquiry_cast(edge, &step), trace->shape, 0,
			       first->size * 8, true);
	if (after->kind == SHAPE_BYTE)
		go(trace, step, WAY_FAINT | WAY_SCALAR, edge);
}

static void convert(struct trace *trace, struct step step, const struct edge *edge)
{
	struct graph *graph = trace->graph;

	if (step.way & (WAY_FAINT | WAY_RAW)) {
		if (edge->after != trace->shape && edge->after != graph->address &&
		    (!shape_has_members(edge->after) ||
		     (step.way & WAY_RAW && !(step.way & WAY_MOVED))))
			go(trace, step, 0, edge);
	} else if (edge->past && edge->before == trace->shape && trace->extended &&
		   !trace->in_arrays) {
		return;
	} else if (shape_has_members(edge->after)) {
		convert_to_struct(trace, step, edge);
	} else if (edge->after == graph->address) {
		if (!(step.way & WAY_STORED) || !is_accounted_for(trace, step, edge))
			go(trace, step, 0, edge);
	} else if (shape_is_scalar(edge->after)) {
		convert_to_scalar(trace, step, edge);
	} else {
		go(trace, step, 0, edge);
	}
}

static void move(struct trace *trace, struct step step, struct edge *edge)
{
	u32 size = trace_size_of(trace, edge->by);
	struct finding finding = { edge->spot, "byte stride", NULL, &step };

	if (!edge->before || step.way & WAY_FAINT)
		return;
	if (step.way & WAY_RAW || edge->before == trace->shape) {
		go(trace, step, step.way & WAY_RAW ? WAY_MOVED : 0, edge);
		return;
	}
	if (shape_has_members(edge->before) ||
	    (edge->before->size <= 1 && trace_is_offset(edge->by)))
		return;
	finding.reason = phrase("%s moves a pointer to %s by bytes", node_text(edge->spot.node),
				trace->shape->name);
	if (size && !(size & (SIZE_MORE | SIZE_ODD)) && !(step.way & WAY_MOVED) &&
	    (edge->before->size <= 1 || edge->before == trace->graph->address)) {
		g_hash_table_add(trace->accounted, edge);
		inquiry_refuse(trace->inquiry, finding, CHANGE_GROUPS);
		trace->inquiry->uses->indexed |= trace_is_record(trace);
		if (!trace->extended || trace->in_arrays)
			go(trace, step, 0, edge);
	} else if (step.way & WAY_RECYCLED && edge->kind == EDGE_SUBTRACT &&
		   !(step.way & WAY_MOVED)) {
		/* An allocator looks for its header. */
		inquiry_refuse(trace->inquiry, finding, BLOCKS_MEMORY);
	} else {
		go(trace, step, WAY_MOVED, edge);
	}
}

static void follow(struct trace *trace, struct step step, struct edge *edge)
{
	const struct function *callee;

	switch (edge->kind) {
	case EDGE_RESULT:
		callee = edge->to->origin->function;
		if (!callee->allocates && !(step.way & WAY_RAW && callee->given_size))
			go(trace, step, 0, edge);
		break;
	case EDGE_COPY:
	case EDGE_MASK:
		go(trace, step, 0, edge);
		break;
	case EDGE_CONVERT:
		if (edge->before != trace->shape)
			convert(trace, step, edge);
		break;
	case EDGE_ADD:
	case EDGE_SUBTRACT:
		move(trace, step, edge);
		break;
	default:
		break;
	}
}

void trace_start_forward(struct trace *trace)
{
	for_each(edge, trace->shape->leaving)
		convert(trace, (struct step){ edge->from, .start = &edge->spot }, edge);
}

/* Old containers hold char *, so that no cast shows where a string comes out of one. */
static bool is_among_strings(struct trace *trace, struct step step)
{
	if (step.way & WAY_FAINT && step.way & WAY_SCALAR)
		return step.vertex->is_text || step.vertex->stored;
	return step.vertex->is_text && step.way & WAY_STORED && !trace->size_travels &&
	       !(step.way & (WAY_MOVED | WAY_RAW)) &&
	       shape_element(shape_first(trace->shape))->kind != SHAPE_BYTE;
}

void trace_forward(struct trace *trace)
{
	struct step step;

	while (search_next(&trace->forward, &step)) {
		if (is_among_strings(trace, step))
			continue;
		if (!(step.way & (WAY_FAINT | WAY_RAW))) {
			bitset_add(&trace->held, step.vertex->number);
			bitset_add(&trace->inquiry->reached, step.vertex->number);
		}
		for_each(operation, step.vertex->operations)
			if (operation->pointer == step.vertex || operation->other == step.vertex)
				trace_operate(trace, step, operation);
		for_each_out(edge, step.vertex)
			follow(trace, step, edge);
	}
}

void trace_finish_forward(struct trace *trace)
{
	for_each(operation, trace->differences)
		if (vertices_have(&trace->held, operation->pointer) &&
		    vertices_have(&trace->held, operation->other))
			inquiry_refuse(trace->inquiry,
				       (struct finding){
					       operation->spot, "byte stride",
					       phrase("%s is a distance between records in bytes",
						      node_text(operation->spot.node)) },
				       BLOCKS_SIZE);
	for_each(operation, trace->resizes)
		if (trace_is_record(trace) && !g_hash_table_contains(trace->accounted, operation))
			inquiry_refuse(trace->inquiry,
				       (struct finding){
					       operation->spot, "own allocator",
					       phrase("%s() may resize a %s by another measure",
						      operation->name, trace->shape->name) },
				       BLOCKS_MEMORY);
	/* A function that copies whole records for one caller may copy a part for another. */
	for_each(operation, trace->passes) {
		struct finding finding = {
			operation->spot, "part",
			phrase("%s() gets a %s with a length that is not its size", operation->name,
			       trace->shape->name)
		};

		if (!trace->copied_untyped)
			break;
		inquiry_depend(trace->inquiry, finding, trace->shape, 0,
			       operation->bytes < 0 ? U64_MAX : operation->bytes * 8ULL, true);
	}
}
