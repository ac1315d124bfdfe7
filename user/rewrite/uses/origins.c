// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a pointer back from where it gets the struct's type, to find what memory it is. Other
 * pointers to that memory see the struct too, so each origin is then searched from.
 */
#include "rewrite/uses/inquiry.h"

static bool is_doubted(struct step step)
{
	return step.way & WAY_DOUBT && step.way & WAY_INDIRECT;
}

static bool is_mixed_up(struct step step)
{
	return is_doubted(step) && step.way & WAY_STORED;
}

static struct finding finding_of(const struct trace *trace, const struct step *step,
				 struct spot spot, const char *cause, const char *format)
{
	return (struct finding){ spot, cause, phrase(format, trace->shape->name), step };
}

/* How the search goes on from an origin depends on all the ways that lead to it. */
static void remember(struct trace *trace, struct step step, u32 way)
{
	struct step *known = g_hash_table_lookup(trace->origins, step.vertex);

	if (!known) {
		known = pool_copy(pool_scratch(), step);
		known->way = way;
		g_hash_table_insert(trace->origins, step.vertex, known);
	} else if (known->way & WAY_FAINT) {
		known->way = way;
	} else if (!(way & WAY_FAINT)) {
		known->way |= way;
	}
}

static void remember_raw(struct trace *trace, struct step step)
{
	remember(trace, step, WAY_RAW | (is_mixed_up(step) ? WAY_DOUBT | WAY_FAINT : 0));
}

/* Records are carved from other memory here. */
static void carve(struct trace *trace, struct step step, const char *format)
{
	if (!is_doubted(step) && !(step.way & WAY_RAW))
		inquiry_refuse(trace->inquiry,
			       finding_of(trace, NULL, *step.start, "own allocator", format),
			       BLOCKS_MEMORY | CHANGE_SIZE);
}

static void judge_odd_size(struct trace *trace, struct step step, const struct operation *origin)
{
	struct inquiry *inquiry = trace->inquiry;
	struct finding finding =
		finding_of(trace, &step, origin->spot, "odd size",
			   "this allocates a size that is no multiple of that of %s");
	u32 size = trace_size_of(trace, origin->length), last = inquiry->record->members.nr - 1;
	bool open = shape_ends_with_array(trace->shape, U64_MAX);

	inquiry_refuse(inquiry, finding,
		       (trace_is_record(trace) ? BLOCKS_MEMORY : CHANGE_ALIGNMENT) |
			       (size & SIZE_MORE && !(size & SIZE_ODD) ? 0 : CHANGE_SIZE));
	trace->extended |= !(size & SIZE_MANY);
	if (open && shape_ends_with_array(inquiry->record, U64_MAX))
		inquiry_tie(inquiry, finding, TIE_LAST, last, last);
	/* The members that do not fit must be the same ones. */
	if (origin->bytes >= 0 && (u64)origin->bytes < trace->shape->size)
		inquiry_depend(inquiry, finding, trace->shape, 0, origin->bytes * 8, true);
	else if (!open && origin->bytes < 0 && !(step.way & WAY_INDIRECT) &&
		 size & (SIZE_ODD | SIZE_MIXED) && origin->allocator)
		inquiry_depend(inquiry, finding, trace->shape, 0, U64_MAX, true);
}

static void add_allocation(struct trace *trace, struct step step, const struct operation *origin)
{
	u32 size = trace_size_of(trace, origin->length);
	struct record_site site;

	if (!trace_is_record(trace)) {
		inquiry_refuse(trace->inquiry,
			       finding_of(trace, &step, origin->spot, "embedded",
					  "this allocates a %s, which has the record in it"),
			       CHANGE_ALIGNMENT);
	} else if (!origin->site || (size & SIZE_MIXED && step.way & WAY_INDIRECT)) {
		inquiry_refuse(
			trace->inquiry,
			(struct finding){
				origin->spot, "own allocator",
				phrase("%s comes from %s(), which is not malloc() or a wrapper, or is called for other types too",
				       trace->shape->name, origin->name),
				&step },
			BLOCKS_MEMORY | (size ? 0 : CHANGE_SIZE));
	} else if (size && !(size & (SIZE_MORE | SIZE_ODD | SIZE_MIXED))) {
		site = *origin->site;
		site.single = !(size & SIZE_MANY);
		if (origin->shape != trace->shape)
			site.unit = NULL;
		inquiry_add_site(trace->inquiry, &site);
	}
}

static void reach_allocation(struct trace *trace, struct step step, struct operation *origin)
{
	u32 size = trace_size_of(trace, origin->length);
	bool generic = size & SIZE_MIXED && step.way & WAY_INDIRECT;

	if (size)
		g_hash_table_add(trace->accounted, origin);
	if (step.way & (WAY_RAW | WAY_MOVED) ||
	    (!size && is_doubted(step) && step.way & WAY_SCALAR)) {
		carve(trace,
		      size ? (struct step){ .way = step.way & WAY_RAW, .start = step.start } : step,
		      "a %s is carved from a larger block");
		remember_raw(trace, step);
		return;
	}
	if (!size && origin->shape && step.way & WAY_INDIRECT &&
	    step.way & (WAY_DOUBT | WAY_DISGUISED | WAY_STORED))
		return;
	trace->in_arrays |= size & SIZE_MANY;
	add_allocation(trace, step, origin);
	if (origin->allocator ?
		    !size || size & (SIZE_MORE | SIZE_ODD) || (size & SIZE_MIXED && !generic) :
		    size & (SIZE_MORE | SIZE_ODD))
		judge_odd_size(trace, step, origin);
	remember(trace, step,
		 WAY_UNTYPED | (generic || (!size && is_doubted(step)) ?
					WAY_INDIRECT | WAY_STORED | WAY_DOUBT :
					0));
}

/* A variable or a member, of a type other than a struct, whose address is taken for the struct's. */
static void reach_object(struct trace *trace, struct step step, const struct shape *shape, u64 bits,
			 bool filled)
{
	struct finding finding = finding_of(trace, NULL, *step.start, "cast",
					    "memory of another type is used as a %s");

	if (shape_has_members(shape_element(shape)))
		return;
	if (shape->kind == SHAPE_ARRAY) {
		carve(trace, step, "a %s is placed in an array of another type");
		remember_raw(trace, step);
		if (filled && !is_doubted(step))
			inquiry_refuse(trace->inquiry, finding, BLOCKS_ALL);
	} else if (!is_doubted(step) && !(step.way & WAY_RAW)) {
		trace->inquiry->mixed = true;
		inquiry_depend(trace->inquiry, finding, trace->shape, 0,
			       step.way & WAY_MOVED ? U64_MAX : bits, true);
	}
}

static void reach_member(struct trace *trace, struct step step, const struct shape_member *member)
{
	/* The search from the member finds the way back to its own struct. */
	if (member->owner != trace->shape || (member->bit && !(step.way & WAY_MOVED)))
		reach_object(trace, step, member->shape,
			     member->owner == trace->shape ? U64_MAX :
							     member->owner->size * 8 - member->bit,
			     false);
}

static bool allocates(const struct trace *trace, const struct operation *origin)
{
	return !origin->function || origin->function->allocates ||
	       (origin->function->given_size && trace_size_of(trace, origin->length));
}

static void reach_origin(struct trace *trace, struct step step, struct operation *origin)
{
	struct finding finding = {
		origin->spot, "foreign memory",
		phrase("memory from %s is used as a %s", origin->name, trace->shape->name), &step
	};

	switch (origin->kind) {
	case OPERATION_ALLOCATE:
		if (allocates(trace, origin))
			reach_allocation(trace, step, origin);
		break;
	case OPERATION_OBJECT:
		reach_object(trace, step, origin->shape, origin->shape->size * 8, origin->filled);
		break;
	case OPERATION_CALLER:
		finding.reason =
			phrase("%s() is called from outside, with bytes that are used as a %s",
			       origin->name, trace->shape->name);
		if (!is_mixed_up(step) && !(step.way & WAY_RAW) &&
		    (step.way & WAY_UNTYPED || (origin->filled && !is_doubted(step))))
			inquiry_refuse(trace->inquiry, finding, BLOCKS_ALL);
		break;
	case OPERATION_STRING:
		if (!is_doubted(step) && !(step.way & WAY_RAW))
			inquiry_refuse(trace->inquiry, finding, BLOCKS_ALL);
		break;
	default:
		if (!is_mixed_up(step) || !strcmp(origin->name, "mmap()"))
			inquiry_refuse(trace->inquiry, finding, BLOCKS_ALL);
	}
}

static void go(struct trace *trace, struct step step, u32 way, const struct edge *edge)
{
	search_add(&trace->backward, step_with(step, way), edge->from);
}

static void convert_from_struct(struct trace *trace, struct step step, const struct edge *edge)
{
	bool sure = !(step.way & WAY_INDIRECT) ||
		    !(step.way & (WAY_DOUBT | WAY_STORED | WAY_DISGUISED));
	enum relation relation;

	if (step.way & (WAY_MOVED | WAY_RAW) || edge->past) {
		carve(trace, step, "a %s is placed beside another struct");
		if (!is_doubted(step) || step.way & WAY_RAW)
			go(trace, step, WAY_RAW, edge);
		return;
	}
	relation = inquiry_view(trace->inquiry, inquiry_cast(edge, &step), trace->shape,
				edge->before, sure);
	trace->inquiry->mixed |= relation == NESTED || (relation && !(step.way & WAY_STORED));
	if (relation == NESTED)
		go(trace, step, WAY_DISGUISED, edge);
}

static void convert(struct trace *trace, struct step step, const struct edge *edge)
{
	const struct shape *first = shape_first(trace->shape), *before = edge->before;

	if (before == trace->shape)
		return;
	if (shape_has_members(before)) {
		convert_from_struct(trace, step, edge);
		return;
	}
	/* bsearch() may be given a key in place of a record that starts with it. */
	if (shape_element(first) == before && !(step.way & (WAY_MOVED | WAY_RAW | WAY_STORED)) &&
	    (before->kind != SHAPE_BYTE || is_doubted(step)))
		inquiry_depend(trace->inquiry, inquiry_cast(edge, &step), trace->shape, 0,
			       first->size * 8, true);
	if (!is_mixed_up(step) || !shape_is_scalar(before) || before->kind == SHAPE_BYTE)
		go(trace, step, shape_is_scalar(before) ? WAY_SCALAR : 0, edge);
}

static void move(struct trace *trace, struct step step, struct edge *edge)
{
	u32 size = trace_size_of(trace, edge->by);

	if (!edge->before || (edge->before->size <= 1 && trace_is_offset(edge->by)))
		return;
	if (edge->before == trace->graph->address && !is_doubted(step) && !(step.way & WAY_RAW))
		inquiry_refuse(trace->inquiry,
			       finding_of(trace, NULL, *step.start, "integer",
					  "a pointer to %s is computed as an integer"),
			       BLOCKS_MEMORY);
	go(trace, step,
	   edge->kind == EDGE_MASK || (size && !(size & (SIZE_MORE | SIZE_ODD))) ? 0 : WAY_MOVED,
	   edge);
}

static void follow(struct trace *trace, struct step step, struct edge *edge)
{
	switch (edge->kind) {
	case EDGE_RESULT:
		if (!allocates(trace, edge->to->origin))
			go(trace, step, 0, edge);
		else if (!is_doubted(step) || trace_size_of(trace, edge->to->origin->length))
			go(trace, (struct step){ .start = step.start }, WAY_RAW, edge);
		break;
	case EDGE_COPY:
		go(trace, step, 0, edge);
		break;
	case EDGE_CONVERT:
		convert(trace, step, edge);
		break;
	case EDGE_ADD:
	case EDGE_SUBTRACT:
	case EDGE_MASK:
		move(trace, step, edge);
		break;
	case EDGE_PART:
	case EDGE_ELEMENT:
		break;
	default:
		if (!is_doubted(step) && !(step.way & (WAY_RAW | WAY_MOVED)))
			inquiry_refuse(trace->inquiry,
				       finding_of(trace, NULL, *step.start, "integer",
						  "a pointer to %s is computed as an integer"),
				       BLOCKS_MEMORY | CHANGE_SIZE);
	}
}

void trace_start_backward(struct trace *trace)
{
	for_each(edge, trace->shape->arriving)
		convert(trace,
			(struct step){
				edge->to,
				graph_holds(trace->graph, edge->from, trace->shape) ? WAY_DOUBT : 0,
				&edge->spot },
			edge);
}

void trace_backward(struct trace *trace)
{
	struct step step, *origin;
	GHashTableIter iterator;

	while (search_next(&trace->backward, &step)) {
		struct vertex *vertex = step.vertex;

		if ((step.way & WAY_RAW && vertex->recycled) ||
		    (is_mixed_up(step) && vertex->is_text))
			continue;
		if (vertex == trace->graph->number && !is_doubted(step) &&
		    !(step.way & (WAY_MOVED | WAY_RAW)))
			inquiry_refuse(trace->inquiry,
				       finding_of(trace, NULL, *step.start, "integer",
						  "a pointer to %s is made from a number"),
				       BLOCKS_ALL);
		if (vertex->origin)
			reach_origin(trace, step, vertex->origin);
		if (vertex->member && vertex->member->address == vertex)
			reach_member(trace, step, vertex->member);
		for_each_in(edge, vertex)
			follow(trace, step, edge);
	}
	g_hash_table_iter_init(&iterator, trace->origins);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&origin))
		search_add(&trace->forward, *origin, origin->vertex);
	g_hash_table_remove_all(trace->origins);
}
