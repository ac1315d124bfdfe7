// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the address of a member, to see whether it is used beyond that member. An array is taken to
 * be indexed within its bounds, unless a constant shows otherwise.
 */
#include "rewrite/uses/inquiry.h"

enum {
	/* It is an array, or is in one; it was passed on with the member's size. */
	WAY_IN_ARRAY = WAY_RECYCLED << 1,
	WAY_BOUNDED = WAY_RECYCLED << 2,
	/* It was moved by a constant within the member; it was moved backwards. */
	WAY_NUDGED = WAY_RECYCLED << 3,
	WAY_BACK = WAY_RECYCLED << 4,
};

#define ALIGNED_ACCESSES \
	"^_mm\\d*_(maskz?_)?(load|store|stream|stream_load)r?_(ps|pd|si\\d\\d\\d|epi\\d+)\\("

struct chase {
	struct trace *trace;
	struct shape_member *member;
	struct search search;
};

static struct finding finding_at(const struct chase *chase, const struct step *step,
				 struct spot spot)
{
	return (struct finding){ spot, "member address",
				 phrase("%s may go from '%s' to other members of %s",
					node_text(spot.node), chase->member->name,
					chase->trace->shape->name),
				 step };
}

/* @bytes are used from the pointer on, or with UNKNOWN_BYTES all that there are. */
static void use(struct chase *chase, struct step step, struct spot spot, long long bytes)
{
	const struct shape_member *member = chase->member;
	long long offset = step.way & WAY_INDIRECT ? 0 : step.offset;
	long long from = (long long)member->bit + MIN(offset, 0) * 8;
	u64 to = member->bit + (MAX(offset, 0) + MAX(bytes, 0)) * 8;

	if (step.way & WAY_MOVED || bytes < 0) {
		if (step.way & (WAY_IN_ARRAY | WAY_BOUNDED))
			return;
		to = U64_MAX;
	}
	if (step.way & WAY_BOUNDED || (step.way & WAY_IN_ARRAY && step.way & WAY_STORED) ||
	    (member == shape_last(member->owner) && shape_ends_with_array(member->shape, 1)) ||
	    (offset >= 0 && to <= member->bit + member->bits))
		return;
	inquiry_depend(chase->trace->inquiry, finding_at(chase, &step, spot), member->owner,
		       step.way & WAY_BACK ? 0 : MAX(from, 0),
		       to == U64_MAX ? member->owner->size * 8 :
				       MAX(to, member->bit + member->bits),
		       false);
}

/* Members of one type that follow each other may be indexed like an array. */
static void use_run(struct chase *chase, struct step step, struct spot spot)
{
	const struct shape_members members = chase->member->owner->members;
	const struct shape *shape = shape_element(chase->member->shape);
	u32 first = 0, last;

	if (step.way & (WAY_IN_ARRAY | WAY_BOUNDED))
		return;
	while (members.at[first] != chase->member)
		first++;
	for (last = first;
	     members.at[last + 1] && shape_element(members.at[last + 1]->shape) == shape;)
		last++;
	while (step.way & WAY_BACK && first && shape_element(members.at[first - 1]->shape) == shape)
		first--;
	if (first < last)
		inquiry_depend(chase->trace->inquiry, finding_at(chase, &step, spot),
			       chase->member->owner, members.at[first]->bit,
			       members.at[last]->bit + members.at[last]->bits, false);
}

static void keep_offset(struct chase *chase, struct step step, struct spot spot)
{
	const struct shape_member *member = chase->member;
	struct finding finding = { spot, "first member",
				   phrase("%s relies on the offset of '%s' in %s",
					  node_text(spot.node), member->name, member->owner->name),
				   &step };

	inquiry_depend(chase->trace->inquiry, finding, member->owner, 0,
		       member->bit + trace_is_record(chase->trace), true);
}

static bool is_at_start(const struct chase *chase, struct step step)
{
	return !chase->member->bit && !(step.way & WAY_MOVED) && !step.offset &&
	       (!(step.way & WAY_STORED) || shape_has_members(chase->member->shape));
}

static void release(struct chase *chase, struct step step, const struct operation *operation)
{
	struct trace *trace = chase->trace;

	if (!(is_at_start(chase, step) || (step.way & WAY_BACK && !(step.way & WAY_STORED))))
		return;
	keep_offset(chase, step, operation->spot);
	search_add(&trace->forward,
		   step_with((struct step){ .start = step.start }, WAY_INDIRECT | WAY_FAINT),
		   step.vertex);
}

static void refuse_stride(struct chase *chase, const struct step *step, struct spot spot)
{
	inquiry_refuse(chase->trace->inquiry,
		       (struct finding){
			       spot, "byte stride",
			       phrase("%s may step from '%s' of one %s to that of the next",
				      node_text(spot.node), chase->member->name,
				      chase->trace->shape->name),
			       step },
		       BLOCKS_SIZE);
}

static bool measures_record(const struct chase *chase, const struct node *node)
{
	return list_find(site, chase->trace->shape->sites,
			 site->kind == SITE_SIZEOF && node_within(site->node, node));
}

/* As in (name - all[0].name) / sizeof(*all). */
static bool is_in_records(const struct chase *chase, struct node *distance)
{
	struct node *user = node_user(distance);

	while (user && user->kind == CXCursor_CStyleCastExpr)
		user = node_user(user);
	return user && node_is_operator(user, "/", "%") && measures_record(chase, user->last);
}

/* What a function without source is told about the member by its name, or by its other arguments. */
static void hand_over(struct chase *chase, const struct step *step, const struct operation *call)
{
	const struct shape *shape = chase->trace->shape;
	struct finding finding = {
		call->spot, "alignment",
		phrase("%s needs '%s' aligned, and its declaration does not say so", call->name,
		       chase->member->name),
		step
	};

	if (measures_record(chase, call->spot.node))
		refuse_stride(chase, step, call->spot);
	if (g_regex_match_simple(ALIGNED_ACCESSES, call->name, G_REGEX_RAW, 0) &&
	    !list_find(child, cursor_children(chase->member->spot.node->cursor),
		       clang.isAttribute(child->kind)))
		inquiry_refuse(chase->trace->inquiry, finding,
			       CHANGE_ORDER | CHANGE_GROUPS | (shape->size % 16 ? CHANGE_POOL : 0));
}

static u32 operate(struct chase *chase, struct step step, const struct operation *operation)
{
	struct vertex *other = operation->pointer == step.vertex ? operation->other :
								   operation->pointer;
	bool direct = !(step.way & WAY_INDIRECT);

	if (operation->kind == OPERATION_TYPED || operation->kind == OPERATION_UNKNOWN)
		hand_over(chase, &step, operation);
	switch (operation->kind) {
	case OPERATION_ACCESS:
		if (direct || step.way & WAY_MOVED || !(step.way & WAY_IN_ARRAY))
			use(chase, step, operation->spot, operation->bytes);
		break;
	case OPERATION_TEXT:
		if (direct && (operation->bytes >= 0 || chase->member->shape->kind == SHAPE_BYTE))
			use(chase, step, operation->spot, operation->bytes);
		break;
	case OPERATION_SORT:
	case OPERATION_SEARCH:
		/* It moves whole records, which must start there. */
		if (measures_record(chase, operation->spot.node)) {
			refuse_stride(chase, &step, operation->spot);
			keep_offset(chase, step, operation->spot);
		}
		/* fall through */
	case OPERATION_TYPED:
		use_run(chase, step, operation->spot);
		break;
	case OPERATION_BYTES:
	case OPERATION_UNKNOWN:
	case OPERATION_COPY:
	case OPERATION_FILL:
		if (direct && operation->bytes < 0 &&
		    trace_size_of(chase->trace, operation->length))
			step.way &= ~WAY_IN_ARRAY;
		use(chase, step, operation->spot, operation->bytes);
		break;
	case OPERATION_PASS:
		if (!direct || operation->bytes < 0 ||
		    !(operation->shape || operation->parameter->is_length))
			break;
		use(chase, step, operation->spot, operation->bytes);
		return WAY_BOUNDED;
	case OPERATION_ALLOCATE:
	case OPERATION_FREE:
		release(chase, step, operation);
		break;
	case OPERATION_EQUAL:
		if (is_at_start(chase, step) && vertices_have(&chase->trace->held, other))
			keep_offset(chase, step, operation->spot);
		break;
	case OPERATION_DISTANCE:
		if (is_in_records(chase, operation->spot.node))
			refuse_stride(chase, &step, operation->spot);
		if ((vertices_have(&chase->trace->held, other) && !(step.way & WAY_STORED)) ||
		    (direct && !(step.way & WAY_IN_ARRAY) && other && !other->named))
			keep_offset(chase, step, operation->spot);
		break;
	default:
		break;
	}
	return 0;
}

static void convert(struct chase *chase, struct step step, const struct edge *edge)
{
	struct trace *trace = chase->trace;
	struct shape *after = edge->after, *own = shape_element(chase->member->shape);
	bool accounted;

	if (after == own || !(shape_is_scalar(after) || shape_has_members(after)) ||
	    shape_has_at(own, 0, after)) {
		search_add(&chase->search, step, edge->to);
		return;
	}
	if (shape_has_at(after, 0, trace->shape)) {
		if ((!chase->member->bit && !(step.way & WAY_IN_ARRAY && step.way & WAY_STORED)) ||
		    (step.way & WAY_BACK && !(step.way & WAY_STORED && step.way & WAY_IN_ARRAY)))
			keep_offset(chase, step, edge->spot);
		return;
	}
	accounted = step.way & WAY_INDIRECT && graph_holds(trace->graph, edge->from, after);
	if (shape_has_members(after)) {
		if (!accounted && !(step.way & WAY_STORED) &&
		    (!(step.way & WAY_INDIRECT) || !shape_has_at(after, 0, own)))
			use(chase, step, edge->spot, (long long)after->size);
		return;
	}
	if (after->kind == SHAPE_FLOAT && after->size >= 16 && !accounted)
		inquiry_refuse(trace->inquiry, inquiry_cast(edge, &step),
			       BLOCKS_MEMORY | CHANGE_ORDER);
	if (!accounted || !(step.way & WAY_STORED))
		search_add(&chase->search, step, edge->to);
}

/* As in v[i * stride] or v += stride, for a member that is one number. */
static bool is_stride(const struct chase *chase, struct step step, const struct edge *edge)
{
	u32 size = trace_size_of(chase->trace, edge->by);

	if (size && (!(size & SIZE_MIXED) || !(step.way & WAY_STORED)))
		return true;
	if (step.way & (WAY_IN_ARRAY | WAY_BOUNDED | WAY_STORED) || !chase->trace->shape->indexed ||
	    !edge->by || edge->before->size <= 1)
		return false;
	return (edge->by->in && !edge->by->named && edge->by->in->kind == EDGE_MULTIPLY) ||
	       edge->spot.node->kind == CXCursor_CompoundAssignOperator;
}

static void move(struct chase *chase, struct step step, const struct edge *edge)
{
	const struct shape *own = chase->member->shape, *unit = edge->before;
	bool constant = edge->bytes != UNKNOWN_BYTES;

	if (!unit || (unit->size <= 1 && trace_is_offset(edge->by)))
		return;
	if (is_stride(chase, step, edge))
		refuse_stride(chase, &step, edge->spot);
	if (constant && !(step.way & WAY_INDIRECT)) {
		step.offset += edge->bytes;
		step.way |= step.offset < 0 ? WAY_BACK : 0;
		/* Once it is in a variable, its offset is forgotten. */
		if (step.offset < 0 || (u64)step.offset * 8 >= chase->member->bits)
			step.way |= edge->to->out && !edge->to->operations.nr &&
						    !(step.way & WAY_IN_ARRAY) ?
					    WAY_MOVED :
					    0;
	} else if (constant && edge->bytes >= 0 && (u64)edge->bytes * 8 < chase->member->bits &&
		   !(step.way & WAY_NUDGED)) {
		step.way |= WAY_NUDGED;
	} else if (unit->size > 1 && unit != chase->trace->graph->address &&
		   (unit == own || shape_has_members(unit) || shape_has_members(own))) {
		use_run(chase, step_with(step, edge->kind == EDGE_SUBTRACT ? WAY_BACK : 0),
			edge->spot);
	} else {
		step.way |= WAY_MOVED | (edge->kind == EDGE_SUBTRACT ? WAY_BACK : 0);
	}
	search_add(&chase->search, step, edge->to);
}

static void follow(struct chase *chase, struct step step, const struct edge *edge)
{
	if (step.vertex == chase->member->address)
		step.start = &edge->spot;
	switch (edge->kind) {
	case EDGE_RESULT:
		if (!edge->to->origin->function->allocates)
			search_add(&chase->search, step, edge->to);
		break;
	case EDGE_PART:
	case EDGE_ELEMENT:
		step.offset = edge->bytes;
		search_add(&chase->search,
			   step_with(step, edge->kind == EDGE_ELEMENT ? WAY_IN_ARRAY : 0),
			   edge->to);
		break;
	case EDGE_COPY:
	case EDGE_MASK:
		search_add(&chase->search, step, edge->to);
		break;
	case EDGE_CONVERT:
		convert(chase, step, edge);
		break;
	case EDGE_ADD:
	case EDGE_SUBTRACT:
		move(chase, step, edge);
		break;
	default:
		break;
	}
}

void trace_member(struct trace *trace, struct shape_member *member, struct step step)
{
	struct chase chase = { trace, member };

	/* An empty array in the middle of a struct marks a place. */
	if (member->shape->kind == SHAPE_ARRAY &&
	    (member->bits || member == shape_last(member->owner)))
		step.way |= WAY_IN_ARRAY;
	search_add(&chase.search, step, step.vertex);
	while (search_next(&chase.search, &step)) {
		u32 way = 0;

		/* Strings go everywhere, and nothing that is far from an array counts. */
		if (step.way & WAY_IN_ARRAY && step.way & WAY_STORED)
			continue;
		for_each(operation, step.vertex->operations)
			if (operation->pointer == step.vertex || operation->other == step.vertex)
				way |= operate(&chase, step, operation);
		for_each_out(edge, step.vertex)
			follow(&chase, step_with(step, way), edge);
	}
	search_clear(&chase.search);
}
