// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the values of sizeof and offsetof. A size may be that of an allocation, a copy or a sort of
 * the same struct, or be divided by itself; an offset may move a pointer. With any other use the
 * value must stay as it is.
 */
#include "rewrite/uses/inquiry.h"

static bool copies(const struct edge *edge)
{
	return edge->kind == EDGE_COPY || edge->kind == EDGE_NARROW || edge->kind == EDGE_RESULT ||
	       edge->kind == EDGE_CONVERT;
}

/* A multiple of the size that is divided by the size is a count. */
static bool is_divided(const struct trace *trace, const struct edge *edge)
{
	return edge->kind == EDGE_DIVIDE && trace_size_of(trace, edge->by) &&
	       !((trace_size_of(trace, edge->by) | trace_size_of(trace, edge->from)) &
		 (SIZE_MORE | SIZE_ODD | SIZE_MIXED));
}

static u32 effect_of(const struct trace *trace, const struct edge *edge)
{
	switch (edge->kind) {
	case EDGE_MULTIPLY:
		return SIZE_MANY;
	case EDGE_ADD:
		return trace_size_of(trace, edge->by) ? SIZE_MANY : SIZE_MORE;
	case EDGE_SUBTRACT:
		return trace_size_of(trace, edge->by) ? SIZE_MANY : SIZE_ODD;
	default:
		return copies(edge) ? 0 : SIZE_ODD;
	}
}

static bool has_other_values(const struct trace *trace, const struct vertex *vertex)
{
	for_each_in(edge, vertex)
		if (edge->kind == EDGE_COPY && !trace_size_of(trace, edge->from))
			return true;
	return false;
}

/* What an operator does to a size depends on its other operand, which an earlier pass tells. */
static void spread(struct trace *trace, bool first)
{
	GHashTable *sizes = g_hash_table_new(NULL, NULL);
	struct search search __search = {};
	struct step step;

	search_add(&search, (struct step){ .way = SIZE_ANY }, trace->shape->measure);
	while (search_next(&search, &step)) {
		if (!first && has_other_values(trace, step.vertex))
			step.way |= SIZE_MIXED;
		step.way |= GPOINTER_TO_UINT(g_hash_table_lookup(sizes, step.vertex));
		g_hash_table_insert(sizes, step.vertex, GUINT_TO_POINTER(step.way));
		for_each_out(edge, step.vertex)
			if (first || !is_divided(trace, edge))
				search_add(&search,
					   step_with(step, first ? 0 : effect_of(trace, edge)),
					   edge->to);
	}
	g_clear_pointer(&trace->sizes, g_hash_table_unref);
	trace->sizes = sizes;
}

/* An allocator gets the size without a pointer to go with it. */
static bool size_travels(struct trace *trace)
{
	struct search search __search = {};
	struct step step;

	search_add(&search, (struct step){}, trace->shape->measure);
	while (search_next(&search, &step)) {
		if (list_find(operation, step.vertex->operations,
			      operation->kind == OPERATION_PASS) ||
		    step.vertex->stored)
			return true;
		for_each_out(edge, step.vertex)
			if (trace_size_of(trace, edge->to) &&
			    !(edge->to->named && edge->to->for_allocator))
				search_add(&search, step, edge->to);
	}
	return false;
}

void trace_find_sizes(struct trace *trace)
{
	spread(trace, true);
	spread(trace, false);
	spread(trace, false);
	trace->size_travels = size_travels(trace);
}

static bool is_stored_visibly(struct graph *graph, const struct vertex *vertex)
{
	return vertex->anonymous || (vertex->member && vertex->stored &&
				     graph_bytes_leave(graph, vertex->member->owner));
}

static bool takes_size_rightly(struct trace *trace, const struct operation *operation, u32 size)
{
	switch (operation->kind) {
	case OPERATION_TEST:
		/* No multiple of a larger size is 1. */
		return !(size & SIZE_ODD) &&
		       (!operation->bytes || (trace->shape->size > 1 && !(size & SIZE_MORE)));
	case OPERATION_OBSERVE:
	case OPERATION_MOVE:
	case OPERATION_BYTES:
	case OPERATION_TEXT:
	case OPERATION_COPY:
	case OPERATION_FILL:
	case OPERATION_SORT:
	case OPERATION_SEARCH:
		return g_hash_table_contains(trace->accounted,
					     operation->edge ?: (void *)operation);
	case OPERATION_ALLOCATE:
		/* What the program's own functions do with it is followed there. */
		return (operation->function && !operation->allocator) || operation->in_wrapper ||
		       g_hash_table_contains(trace->accounted, operation);
	default:
		return true;
	}
}

static struct finding finding_at(struct spot spot, const char *cause, const char *what,
				 const struct step *step)
{
	return (struct finding){ spot, cause,
				 phrase("%s depends on %s", node_text(spot.node), what), step };
}

void trace_judge_sizes(struct trace *trace)
{
	const char *what = phrase("the size of %s", trace->shape->name);
	struct search search __search = {};
	struct step step;

	if (!trace->shape->measure)
		return;
	for_each_out(edge, trace->shape->measure)
		search_add(&search, (struct step){ .start = &edge->spot }, edge->to);
	while (search_next(&search, &step)) {
		struct operation *use = list_find(
			each, step.vertex->operations,
			!takes_size_rightly(trace, each, trace_size_of(trace, step.vertex)));

		if (use && use->kind == OPERATION_BYTES && !(step.way & WAY_INDIRECT))
			inquiry_refuse(trace->inquiry, finding_at(use->spot, "bytes", what, &step),
				       BLOCKS_BYTES);
		/* One use is enough for each sizeof: it may reach thousands. */
		if (use || is_stored_visibly(trace->graph, step.vertex)) {
			struct step end = { .way = WAY_INDIRECT, .start = use ? &use->spot : NULL };

			inquiry_refuse(
				trace->inquiry,
				(struct finding){
					*step.start, "size",
					phrase("%s is used for more than allocating and copying",
					       node_text(step.start->node)),
					&end },
				CHANGE_SIZE);
			continue;
		}
		for_each_out(edge, step.vertex)
			if (!is_divided(trace, edge))
				search_add(&search, step, edge->to);
	}
}

bool trace_is_offset(struct vertex *vertex)
{
	struct search search __search = {};
	bool found = false;
	struct step step;

	search_start(&search, vertex);
	while (search_next(&search, &step)) {
		if (step.vertex->member && step.vertex->member->offset == step.vertex)
			found = true;
		else if (!step.vertex->in && !step.vertex->named)
			return false;
		for_each_in(edge, step.vertex) {
			if (!copies(edge))
				return false;
			search_start(&search, edge->from);
		}
	}
	return found;
}

/* Returns whether the use follows the layout. */
static bool use_offset(struct trace *trace, struct shape_member *member, struct step step,
		       const struct operation *use)
{
	struct edge *edge = use->edge;

	if (use->kind == OPERATION_ALLOCATE)
		return member == shape_last(member->owner) ||
		       (use->function && !use->allocator && !use->function->allocates);
	if (use->kind == OPERATION_PASS || use->kind == OPERATION_UNKNOWN ||
	    use->kind == OPERATION_DISTANCE)
		return true;
	if (use->kind != OPERATION_MOVE || edge->before->size > 1 || !trace_is_offset(edge->by))
		return false;
	step.way = step.way & WAY_INDIRECT ? WAY_INDIRECT | WAY_STORED : 0;
	step.start = &edge->spot;
	step.vertex = edge->to;
	if (edge->kind == EDGE_ADD)
		trace_member(trace, member, step);
	else
		search_add(&trace->forward, step_with(step, step.way ? WAY_DOUBT : 0), edge->to);
	return true;
}

void trace_offsets(struct trace *trace, struct shape_member *member)
{
	struct inquiry *inquiry = trace->inquiry;
	const char *what = phrase("the offset of '%s'", member->name);
	struct search search __search = {};
	struct step step;
	u32 index = 0;

	while (member->owner->members.at[index] != member)
		index++;
	for_each_out(edge, member->offset) {
		search_add(&search, (struct step){ .start = &edge->spot }, edge->to);
		if (trace_is_record(trace))
			inquiry_tie(inquiry, finding_at(edge->spot, "offset", what, NULL), TIE_STAY,
				    index, index);
	}
	while (search_next(&search, &step)) {
		bool fixed = is_stored_visibly(trace->graph, step.vertex);

		for_each(use, step.vertex->operations)
			fixed |= !use_offset(trace, member, step, use);
		for_each_out(edge, step.vertex)
			if (!fixed)
				search_add(&search, step, edge->to);
		if (fixed)
			inquiry_depend(inquiry, finding_at(*step.start, "offset", what, NULL),
				       member->owner, 0,
				       member->bit + (trace_is_record(trace) ? 1 : 0), true);
	}
}
