// SPDX-License-Identifier: GPL-2.0
/*
 * A layout of one struct is something that the user declares, so it moves the record's members and
 * not its leaves. Sorting places them by falling alignment, one zone at a time, and fills the hole
 * before each with smaller ones. Finding the least size is bin packing, so where this does worse
 * than the author did, the author's order stands.
 */
#include "packing.h"

/* What malloc() or a managed runtime keeps in front of each object. */
#define OBJECT_HEADER_BYTES 16

static void append_field(struct ll_layout *layout, const struct ll_record *record, u32 f)
{
	struct ll_unit unit = ll_field_unit(&record->fields[f]);
	struct ll_place *place = &layout->places[f];
	struct ll_group *group = &layout->groups[place->group];

	place->step = ll_round_up(unit.size, unit.align);
	place->offset = ll_round_up(group->block_bytes, unit.align);
	group->block_bytes = place->offset + (u64)(layout->lanes - 1) * place->step + unit.size;
	group->align = ll_max(group->align, unit.align);
}

static void obey_bars(struct ll_layout *layout, u32 f)
{
	const struct ll_place *place = &layout->places[f];
	struct ll_group *group = &layout->groups[place->group];

	if (!place->line_bytes)
		return;
	group->block_bytes = ll_round_up(group->block_bytes, place->line_bytes);
	group->align = ll_max(group->align, place->line_bytes);
}

static void put_member(struct ll_layout *layout, const struct ll_record *record,
		       const struct ll_member *member, u64 offset)
{
	for (u32 f = member->first; f < member->end; f++) {
		u32 inside = record->fields[f].offset - member->offset;

		layout->places[f].offset = offset + inside;
		layout->places[f].step = ll_min(ll_field_unit(&record->fields[f]).size,
						member->size - inside);
	}
	layout->groups->block_bytes = offset + member->size;
	layout->groups->align = ll_max(layout->groups->align, member->align);
}

/* With @in_step, it keeps its place in its line, so that a zone in it still starts where it did. */
static void append_member(struct ll_layout *layout, const struct ll_record *record,
			  const struct ll_member *member, bool in_step)
{
	u64 offset = ll_round_up(layout->groups->block_bytes, member->align);

	if (in_step && member->offset % member->align == 0)
		offset += (member->offset - offset) % LL_LINE_BYTES;
	put_member(layout, record, member, offset);
}

static void place_as_declared(struct ll_layout *layout, const struct ll_record *record)
{
	const struct ll_member all = { .end = record->nr_fields, .size = record->size };

	put_member(layout, record, &all,
		   layout->pointers ? ll_max(OBJECT_HEADER_BYTES, record->align) : 0);
	layout->groups->align = layout->pointers ? ll_max(record->align, sizeof(void *)) :
						   record->align;
}

/* Whether the @nr fields at @sequence start with all of @member's, as declared and with no bar. */
static bool lists_whole(const struct ll_layout *layout, const struct ll_member *member,
			const u32 *sequence, u32 nr)
{
	for (u32 i = 1; i < member->end - member->first; i++)
		if (i == nr || sequence[i] != member->first + i ||
		    layout->places[sequence[i]].line_bytes)
			return false;
	return true;
}

static void place_in_sequence(struct ll_layout *layout, const struct ll_record *record,
			      const u32 *sequence)
{
	for (u32 i = 0; i < record->nr_fields;) {
		struct ll_member member = ll_record_member(record, sequence[i]);

		obey_bars(layout, sequence[i]);
		if (layout->custom &&
		    lists_whole(layout, &member, sequence + i, record->nr_fields - i)) {
			append_member(layout, record, &member, member.spans_zones);
			i += member.end - member.first;
		} else {
			append_field(layout, record, sequence[i++]);
		}
	}
	if (layout->custom)
		layout->groups->align = ll_max(layout->groups->align, record->align);
}

static void place_by_alignment(struct ll_layout *layout, const struct ll_record *record,
			       const u32 *sequence)
{
	for (u32 f = 0; f < record->nr_fields; f++)
		obey_bars(layout, f);
	for (u32 align = LL_MAX_ALIGN; align; align /= 2)
		for (u32 i = 0; i < record->nr_fields; i++)
			if (ll_field_unit(&record->fields[sequence[i]]).align == align)
				append_field(layout, record, sequence[i]);
}

/* The members of a zone that are free to move. One that has its place is left with no size. */
struct sorter {
	struct ll_layout *layout;
	const struct ll_record *record;
	struct ll_member *members;
	u32 nr;
};

/* The most aligned member that fits before @limit, and of those the largest; or NULL. */
static struct ll_member *best_fit(const struct sorter *sorter, u64 limit)
{
	u64 end = sorter->layout->groups->block_bytes;
	struct ll_member *best = NULL;

	for (u32 i = 0; i < sorter->nr && end < limit; i++) {
		struct ll_member *member = &sorter->members[i];

		if (!member->size || ll_round_up(end, member->align) + member->size > limit)
			continue;
		if (!best || member->align > best->align ||
		    (member->align == best->align && member->size > best->size))
			best = member;
	}
	return best;
}

/* Whatever fits the hole before a member is less aligned, which bounds the recursion. */
static void place_after_hole(const struct sorter *sorter, struct ll_member *member)
{
	u64 offset = ll_round_up(sorter->layout->groups->block_bytes, member->align);
	struct ll_member *smaller;

	while ((smaller = best_fit(sorter, offset)))
		place_after_hole(sorter, smaller);
	put_member(sorter->layout, sorter->record, member, offset);
	member->size = 0;
}

/* Places the members that have gathered in @sorter, and empties it. */
static void sort_members(struct sorter *sorter)
{
	for (u32 align = LL_MAX_ALIGN; align; align /= 2)
		for (u32 i = 0; i < sorter->nr; i++)
			if (sorter->members[i].size && sorter->members[i].align == align)
				place_after_hole(sorter, &sorter->members[i]);
	sorter->nr = 0;
}

static int place_sorted(struct ll_layout *layout, const struct ll_record *record)
{
	struct sorter sorter = { layout, record,
				 ll_calloc(record->nr_fields, sizeof(*sorter.members)) };
	struct ll_group *group = layout->groups;

	if (!sorter.members)
		return -ENOMEM;
	group->align = record->align;
	for (u32 f = 0; f < record->nr_fields;) {
		struct ll_member member = ll_record_member(record, f);
		bool in_step = member.spans_zones || record->fields[f].starts_zone;

		if (record->fields[f].pinned || (in_step && f) || member.spans_zones) {
			sort_members(&sorter);
			append_member(layout, record, &member, in_step);
		} else {
			sorter.members[sorter.nr++] = member;
		}
		f = member.end;
	}
	sort_members(&sorter);
	if (ll_round_up(group->block_bytes, group->align) > record->size)
		place_as_declared(layout, record);
	ll_free(sorter.members);
	return 0;
}

int ll_packing_apply(struct ll_layout *layout, const struct ll_record *record,
		     const struct ll_grouping *grouping)
{
	if (grouping->packing == LL_BY_ALIGNMENT && layout->nr_groups == 1 && !layout->custom)
		return place_sorted(layout, record);
	if (grouping->packing == LL_AS_DECLARED)
		place_as_declared(layout, record);
	else if (grouping->packing == LL_IN_SEQUENCE)
		place_in_sequence(layout, record, grouping->sequence);
	else
		place_by_alignment(layout, record, grouping->sequence);
	return 0;
}
