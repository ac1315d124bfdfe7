// SPDX-License-Identifier: GPL-2.0
/* Judges what is done with a pointer to a whole struct, once it has lost its type. */
#include "rewrite/uses/inquiry.h"

static struct finding finding_of(const struct trace *trace, const struct step *step,
				 const struct operation *operation, const char *cause,
				 const char *verb)
{
	return (struct finding){ operation->spot, cause,
				 phrase("%s %s %s",
					operation->name ?: node_text(operation->spot.node), verb,
					trace->shape->name),
				 step };
}

static void depend(struct trace *trace, struct finding finding, long long bytes)
{
	if (bytes < 0 || finding.start->way & WAY_MOVED)
		inquiry_refuse(trace->inquiry, finding, BLOCKS_BYTES);
	else
		inquiry_depend(trace->inquiry, finding, trace->shape, 0, bytes * 8, true);
}

/* The other side of a copy has the struct's bytes too. */
static void follow_copy(struct trace *trace, struct step step, const struct operation *operation,
			u32 way)
{
	struct vertex *other = operation->pointer == step.vertex ? operation->other :
								   operation->pointer;

	if (operation->kind == OPERATION_COPY)
		search_add(&trace->backward,
			   (struct step){ .way = way | WAY_UNTYPED, .start = &operation->spot },
			   other);
}

static bool is_for_another(const struct trace *trace, const struct operation *operation)
{
	return operation->shape && shape_has_members(operation->shape) &&
	       !trace_size_of(trace, operation->length);
}

static void operate_on_raw(struct trace *trace, struct step step, struct operation *operation)
{
	const struct function *function = operation->function;
	bool doubt = step.way & WAY_DOUBT && step.way & WAY_FAINT;

	if (operation->kind == OPERATION_COPY && trace_size_of(trace, operation->length)) {
		follow_copy(trace, step, operation, WAY_INDIRECT | WAY_STORED | WAY_DOUBT);
		return;
	}
	switch (operation->kind) {
	case OPERATION_ACCESS:
	case OPERATION_ELEMENT:
		if (operation->shape->kind == SHAPE_POINTER || (function && function->allocates))
			return;
		/* fall through */
	case OPERATION_COPY:
	case OPERATION_TYPED:
		if (doubt || step.way & WAY_RECYCLED)
			return;
		/* fall through */
	case OPERATION_BYTES:
	case OPERATION_UNKNOWN:
		/* A buffer that only shares a container with records counts if it is input or output. */
		if (is_for_another(trace, operation) ||
		    (doubt &&
		     (operation->kind == OPERATION_UNKNOWN || strstr(operation->name, "mem"))))
			return;
		inquiry_refuse(trace->inquiry,
			       finding_of(trace, &step, operation, "bytes",
					  "works on the bytes of memory that may hold a"),
			       BLOCKS_BYTES | CHANGE_POOL);
		break;
	default:
		break;
	}
}

static void access_scalar(struct trace *trace, struct step step, const struct operation *operation)
{
	const struct shape *first = shape_first(trace->shape);

	if (step.way & WAY_DOUBT && !(step.way & WAY_MOVED) &&
	    operation->shape->kind != SHAPE_BYTE &&
	    shape_element(first)->kind != operation->shape->kind)
		return;
	depend(trace, finding_of(trace, &step, operation, "bytes", "reads or writes bytes of a"),
	       operation->bytes);
	/* A generic list finds its next node at the start of this one. */
	if (operation->shape->kind == SHAPE_POINTER && shape_pointee(first) == trace->shape)
		search_add(&trace->forward, step_with(step, WAY_DOUBT),
			   graph_target(trace->graph, operation->pointer, operation->shape).vertex);
}

static void take_for_text(struct trace *trace, struct step step, const struct operation *operation)
{
	struct finding finding = finding_of(trace, &step, operation, "bytes",
					    "finds a string in the bytes of a");
	const struct shape *first = shape_first(trace->shape);

	if (shape_element(first)->kind == SHAPE_BYTE && first->kind == SHAPE_ARRAY &&
	    !(step.way & WAY_MOVED))
		depend(trace, finding, MAX((long long)first->size, operation->bytes));
	else if (!(step.way & WAY_DOUBT))
		inquiry_refuse(trace->inquiry, finding, BLOCKS_ALL);
}

static void add_site(struct trace *trace, const struct operation *operation, bool shared, u32 size)
{
	struct record_site site;

	if (!trace_is_record(trace) || !operation->site)
		return;
	site = *operation->site;
	site.shared = shared;
	site.single = size && !(size & (SIZE_MANY | SIZE_MORE | SIZE_ODD | SIZE_MIXED));
	if (operation->shape != trace->shape)
		site.unit = NULL;
	inquiry_add_site(trace->inquiry, &site);
}

static bool is_member_beside(const struct node *node, const struct node *other)
{
	return node->kind == CXCursor_MemberRefExpr &&
	       clang.equalCursors(clang.getCursorSemanticParent(node_declaration(node)),
				  clang.getCursorSemanticParent(node_declaration(other)));
}

/* Whether it takes a void pointer and a length from one struct, which is a table's key of any type. */
static bool takes_stored_length(const struct operation *operation)
{
	struct node *call = (struct node *)operation->spot.node;

	return call && node_find(key, call,
				 key->kind == CXCursor_MemberRefExpr &&
					 type_kind(type_target(key->type)) == CXType_Void &&
					 node_find(length, call,
						   type_is_integer(length->type) &&
							   is_member_beside(length, key)));
}

/* Without its size, code could not tell how many bytes it has, so they must be a string's. */
static bool is_for_strings(struct trace *trace, struct step step, const struct operation *operation)
{
	return step.way & WAY_STORED && !(step.way & WAY_MOVED) && !trace->size_travels &&
	       operation->bytes < 0 && !takes_stored_length(operation) &&
	       (graph_holds(trace->graph, step.vertex, trace->graph->character) ||
		graph_holds(trace->graph, step.vertex, trace->graph->byte));
}

static bool is_whole(const struct trace *trace, struct step step, const struct operation *operation)
{
	u32 size = trace_size_of(trace, operation->length);

	if (!size || step.way & WAY_MOVED || (size & SIZE_MIXED && !(step.way & WAY_INDIRECT)))
		return false;
	if (operation->kind == OPERATION_SORT || operation->kind == OPERATION_SEARCH)
		return size & SIZE_MIXED || !(size & (SIZE_MORE | SIZE_ODD));
	return !(size & SIZE_ODD) || shape_ends_with_array(trace->shape, 1) ||
	       (size & SIZE_MIXED && trace->size_travels);
}

static void operate_on_memory(struct trace *trace, struct step step, struct operation *operation)
{
	struct finding finding = finding_of(trace, &step, operation, "part",
					    "has a length that is not the size of a");
	u32 size = trace_size_of(trace, operation->length);
	u64 bytes = trace->shape->size;

	if (step.way & WAY_INDIRECT && is_for_another(trace, operation)) {
		inquiry_view(trace->inquiry, finding, trace->shape, operation->shape, false);
		if (step.way & (WAY_DISGUISED | WAY_DOUBT) ||
		    graph_holds(trace->graph, step.vertex, operation->shape))
			return;
	}
	if (!size && is_for_strings(trace, step, operation))
		return;
	if (operation->kind == OPERATION_BYTES) {
		depend(trace, finding_of(trace, &step, operation, "bytes", "uses the bytes of a"),
		       operation->bytes);
	} else if (is_whole(trace, step, operation)) {
		g_hash_table_add(trace->accounted, operation);
		trace->copied_untyped |= size & SIZE_MIXED;
		add_site(trace, operation, size & SIZE_MIXED, size);
		if (size & (SIZE_MORE | SIZE_ODD) || !operation->site)
			inquiry_refuse(trace->inquiry, finding, CHANGE_GROUPS);
		follow_copy(trace, step, operation,
			    size & SIZE_MIXED ? WAY_INDIRECT | WAY_STORED | WAY_DOUBT : 0);
	} else if (operation->bytes > 0 && bytes && !(step.way & WAY_MOVED) &&
		   (operation->bytes % bytes == 0 ||
		    (operation->shape && shape_has_at(operation->shape, 0, trace->shape)))) {
		finding.cause = "size";
		inquiry_refuse(trace->inquiry, finding, BLOCKS_SIZE);
		follow_copy(trace, step, operation, 0);
	} else if (!(step.way & WAY_RECYCLED) || operation->kind != OPERATION_FILL) {
		depend(trace, finding, operation->bytes);
	}
}

static void release(struct trace *trace, struct step step, const struct operation *operation)
{
	if (!trace_is_record(trace))
		return;
	if (operation->site && !(step.way & WAY_MOVED))
		add_site(trace, operation, step.way & (WAY_INDIRECT | WAY_DISGUISED), 0);
	else
		inquiry_refuse(trace->inquiry,
			       finding_of(trace, &step, operation, "own allocator",
					  "is not a plain free() of a"),
			       BLOCKS_MEMORY);
}

void trace_operate(struct trace *trace, struct step step, struct operation *operation)
{
	if (step.way & WAY_RAW) {
		operate_on_raw(trace, step, operation);
		return;
	}
	if (step.way & WAY_FAINT && operation->kind != OPERATION_FREE)
		return;
	switch (operation->kind) {
	case OPERATION_ACCESS:
		access_scalar(trace, step, operation);
		break;
	case OPERATION_TEXT:
		take_for_text(trace, step, operation);
		break;
	case OPERATION_TYPED:
	case OPERATION_UNKNOWN:
		if (operation->kind == OPERATION_UNKNOWN ||
		    !(step.way & (WAY_DOUBT | WAY_DISGUISED)))
			inquiry_refuse(trace->inquiry,
				       finding_of(trace, &step, operation, "no source",
						  "has no source here, and gets a"),
				       BLOCKS_ALL);
		break;
	case OPERATION_BYTES:
	case OPERATION_COPY:
	case OPERATION_FILL:
	case OPERATION_SORT:
	case OPERATION_SEARCH:
		operate_on_memory(trace, step, operation);
		break;
	case OPERATION_FREE:
		release(trace, step, operation);
		break;
	case OPERATION_PAGES:
		inquiry_refuse(trace->inquiry,
			       finding_of(trace, &step, operation, "pages",
					  "works on the pages of a"),
			       CHANGE_GROUPS);
		break;
	case OPERATION_PASS:
		if (step.way & WAY_INDIRECT || trace_size_of(trace, operation->length))
			break;
		if (operation->parameter->is_length)
			list_add(pool_scratch(), trace->passes, operation);
		/* A table may keep both, and compare that many bytes later as it does strings. */
		if (operation->shape && !shape_has_members(operation->shape) &&
		    operation->bytes > 0 && (u64)operation->bytes < trace->shape->size)
			depend(trace,
			       finding_of(trace, &step, operation, "part",
					  "gets the first bytes of a"),
			       operation->bytes);
		trace->size_travels |= operation->bytes == (long long)trace->shape->size;
		break;
	case OPERATION_DISTANCE:
		if (*operation->name == '-' && operation->shape != trace->shape)
			list_add(pool_scratch(), trace->differences, operation);
		break;
	case OPERATION_ALLOCATE:
		list_add(pool_scratch(), trace->resizes, operation);
		break;
	default:
		break;
	}
}
