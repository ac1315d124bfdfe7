// SPDX-License-Identifier: GPL-2.0
/* Other types that share a record's bytes, and what its definition alone stands in the way of. */
#include "rewrite/uses/inquiry.h"

struct finding inquiry_cast(const struct edge *edge, const struct step *step)
{
	const struct shape *ends[] = { edge->before, edge->after };
	const char *names[2];

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		names[i] = ends[i]->name && *ends[i]->name ? ends[i]->name : "another type";
	return (struct finding){ edge->spot, "cast",
				 phrase("%s turns a pointer to %s into one to %s",
					edge->spot.node ? node_text(edge->spot.node) : "this",
					names[0], names[1]),
				 step };
}

/* The first @bits of @shape, which is at @base, are read as those of @other. */
static void share(struct inquiry *inquiry, struct finding finding, const struct shape *shape,
		  const struct shape *other, u64 base, u64 bits)
{
	if (bits <= base || shape_has_at(other, base, shape))
		return;
	if (shape == inquiry->record || shape->kind == SHAPE_ARRAY) {
		inquiry_depend(inquiry, finding, shape_element(shape), 0, bits - base, true);
		return;
	}
	for_each(member, shape->members)
		if (inquiry_contains(inquiry, member->shape))
			share(inquiry, finding, member->shape, other, base + member->bit, bits);
}

/* Whether a pointer to @from is cast to one to @to anywhere. */
static bool becomes(struct graph *graph, struct shape *from, const struct shape *to)
{
	return list_find(edge, to->arriving,
			 edge->before == from || graph_holds(graph, edge->from, from));
}

enum relation inquiry_view(struct inquiry *inquiry, struct finding finding, struct shape *shape,
			   struct shape *other, bool sure)
{
	const struct shape_member *last = shape_last(other);
	u64 whole = other->size * 8, bits;

	if (shape_has_at(other, 0, shape))
		return NESTED;
	if (shape_has_at(shape, 0, other)) {
		share(inquiry, finding, shape, other, 0, whole);
		return NESTED;
	}
	bits = shape_common_bits(shape, other, sure);
	/* Casts in both directions, of structs that start alike, are how C does subtypes. */
	if ((sure && !(bits && becomes(inquiry->graph, other, shape) &&
		       becomes(inquiry->graph, shape, other))) ||
	    (bits && !other->instantiated && other->kind == SHAPE_STRUCT)) {
		share(inquiry, finding, shape, other, 0,
		      last && last->bits ? MAX(bits, last->bit + last->bits) : U64_MAX);
		return NESTED;
	}
	share(inquiry, finding, shape, other, 0, bits);
	if (!bits)
		return UNRELATED;
	return (last && bits >= last->bit + last->bits) || bits >= shape->size * 8 ? NESTED :
										     SIBLINGS;
}

/* C lets a program write one member of a union and read another, and nothing shows that it does not. */
static void check_union(struct inquiry *inquiry, struct shape *shape)
{
	for_each(member, shape->members) {
		if (!inquiry_contains(inquiry, member->shape))
			continue;
		for_each(other, list_select(each, shape->members, each != member && each->accessed))
			share(inquiry,
			      (struct finding){
				      other->spot, "union",
				      phrase("the union's member '%s' shares the bytes of %s",
					     other->name, inquiry->record->name) },
			      member->shape, other->shape, 0,
			      !shape->instantiated ?
				      shape_common_bits(member->shape, other->shape, false) :
			      other->bits ?:
					    U64_MAX);
	}
}

static bool is_packed(const struct shape *shape)
{
	long long alignment = clang.Type_getAlignOf(clang.getCursorType(shape->spot.node->cursor));

	for_each(member, shape->members) {
		CXCursor field = member->spot.node->cursor;
		long long wanted = clang.Type_getAlignOf(clang.getCursorType(field));

		if (wanted > 0 && clang.getFieldDeclBitWidth(field) < 0 &&
		    (wanted > alignment || member->bit % (wanted * 8)))
			return true;
	}
	return false;
}

/* The program makes the records itself, and no order changes the alignment of a member. */
static bool may_reorder_packed(const struct inquiry *inquiry)
{
	const struct shape_members members = inquiry->record->members;

	return uses_sites(inquiry->uses, SITE_ALLOCATION).nr &&
	       !list_find(member, members,
			  !shape_is_scalar(member->shape) || member->bits != members.at[0]->bits ||
				  member->bits != member->shape->size * 8);
}

static void check_record(struct inquiry *inquiry, struct shape *shape)
{
	const struct facts_record *record = shape->record;
	struct shape_member *last = shape_last(shape);
	struct finding finding = { shape->spot, "definition" };

	if (record->outside)
		finding.reason = "it is defined outside the tree";
	else if (project_generates(inquiry->graph->facts->project, record->path))
		finding.reason = "the build generates this file, so a change to it would not last";
	else if (list_find(other, inquiry->graph->structs,
			   other != shape && other->record == record))
		finding.reason = "macros give it different members in different files";
	if (finding.reason)
		inquiry_refuse(inquiry, finding, BLOCKS_ALL);
	if (is_packed(shape))
		inquiry_refuse(inquiry,
			       (struct finding){
				       shape->spot, "packed",
				       "it is packed, as a format of a file or a device is" },
			       BLOCKS_SIZE | CHANGE_ALIGNMENT |
				       (may_reorder_packed(inquiry) ? 0 : CHANGE_ORDER));
	if (!shape_ends_with_array(shape, 1))
		return;
	finding =
		(struct finding){ last->spot, "trailing array",
				  phrase("'%s' may go on past the end of the struct", last->name) };
	inquiry_tie(inquiry, finding, TIE_LAST, shape->members.nr - 1, shape->members.nr - 1);
	if (shape_ends_with_array(shape, 0))
		inquiry_refuse(inquiry, finding, CHANGE_POOL | CHANGE_GROUPS);
}

void inquiry_check_definitions(struct inquiry *inquiry)
{
	check_record(inquiry, inquiry->record);
	for_each(holder, inquiry->holders) {
		if (holder->kind == SHAPE_UNION)
			check_union(inquiry, holder);
		if (holder->atomic)
			inquiry_refuse(inquiry,
				       (struct finding){ holder->spot, "atomic",
							 "it is accessed atomically as a whole" },
				       BLOCKS_BYTES | CHANGE_ALIGNMENT);
		/* A holder's own initialisers do not depend on the order inside the record. */
		for_each(flaw, holder->flaws)
			if (holder == inquiry->record || strcmp(flaw->cause, "initialiser"))
				inquiry_refuse(inquiry,
					       (struct finding){ flaw->spot, flaw->cause,
								 flaw->reason },
					       flaw->blocks);
	}
}
