// SPDX-License-Identifier: GPL-2.0
#include "grouping.h"

/*
 * Page-aligned columns would all fall in one L1 set, so each starts further in. An odd number of
 * lines reaches every set, and seven keep a column's loads clear of its neighbour's recent stores,
 * which the CPU tells apart by the low 12 address bits alone.
 */
#define STAGGER_BYTES (7 * LL_LINE_BYTES)

/* What malloc() or a managed runtime keeps in front of each object. */
#define OBJECT_HEADER_BYTES 16

static void append_field(struct ll_layout *layout, const struct ll_record *record, u32 f)
{
	const struct ll_field *field = &record->fields[f];
	struct ll_place *place = &layout->places[f];
	struct ll_group *group = &layout->groups[place->group];

	place->step = ll_round_up(field->size, field->align);
	place->offset = ll_round_up(group->block_bytes, field->align);
	group->block_bytes = place->offset + (u64)(layout->lanes - 1) * place->step + field->size;
	group->align = ll_max(group->align, field->align);
}

static void start_line(struct ll_group *group)
{
	group->block_bytes = ll_round_up(group->block_bytes, LL_LINE_BYTES);
	group->align = ll_max(group->align, LL_LINE_BYTES);
}

static void put_member(struct ll_layout *layout, const struct ll_record *record,
		       const struct ll_member *member, u64 offset)
{
	for (u32 f = member->first; f < member->end; f++) {
		layout->places[f].offset = offset + record->fields[f].offset - member->offset;
		layout->places[f].step = record->fields[f].size;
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
		    layout->places[sequence[i]].starts_line)
			return false;
	return true;
}

static void place_in_sequence(struct ll_layout *layout, const struct ll_record *record,
			      const u32 *sequence)
{
	for (u32 i = 0; i < record->nr_fields;) {
		struct ll_member member = ll_record_member(record, sequence[i]);

		if (layout->places[sequence[i]].starts_line)
			start_line(layout->groups);
		if (layout->custom && record->fields[member.first].nested.size &&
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
		if (layout->places[f].starts_line)
			start_line(&layout->groups[layout->places[f].group]);
	for (u32 align = LL_MAX_ALIGN; align; align /= 2)
		for (u32 i = 0; i < record->nr_fields; i++)
			if (record->fields[sequence[i]].align == align)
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

static int ll_packing_apply(struct ll_layout *layout, const struct ll_record *record,
		     const struct ll_grouping *grouping)
{
	if (grouping->packing == LL_AS_DECLARED)
		place_as_declared(layout, record);
	else if (grouping->packing == LL_IN_SEQUENCE)
		place_in_sequence(layout, record, grouping->sequence);
	else if (layout->nr_groups == 1 && !layout->custom)
		return place_sorted(layout, record);
	else
		place_by_alignment(layout, record, grouping->sequence);
	return 0;
}

static void place_groups(struct ll_layout *layout, const struct ll_record *record,
			 const struct ll_grouping *grouping)
{
	for (u32 f = record->nr_fields; f--;)
		layout->groups[layout->places[f].group].first_field = f;
	for (u32 g = 0; g < layout->nr_groups; g++) {
		struct ll_group *group = &layout->groups[g];

		if (grouping->padded)
			group->block_bytes += LL_LINE_BYTES;
		group->block_bytes = ll_round_up(group->block_bytes, group->align);
		if (!grouping->unstaggered)
			group->start = ll_round_up(g * STAGGER_BYTES, group->align) % LL_PAGE_BYTES;
	}
}

static int build(struct ll_layout *layout, const struct ll_record *record, struct ll_error *error)
{
	struct ll_grouping grouping = { .sequence = ll_calloc(record->nr_fields, sizeof(u32)) };
	int err = -ENOMEM;

	layout->places = ll_calloc(record->nr_fields, sizeof(*layout->places));
	if (layout->places && grouping.sequence)
		err = ll_grouping_parse(&grouping, layout, record, error);
	if (!err) {
		layout->groups = ll_calloc(layout->nr_groups, sizeof(*layout->groups));
		err = layout->groups ? ll_packing_apply(layout, record, &grouping) : -ENOMEM;
	}
	if (!err)
		place_groups(layout, record, &grouping);
	ll_free(grouping.sequence);
	return err;
}

int ll_layout_new(struct ll_layout **layout, const struct ll_record *record, const char *name,
		  struct ll_error *error)
{
	size_t name_bytes = strlen(name) + 1;
	struct ll_layout *made = ll_calloc(1, sizeof(*made) + name_bytes);
	int err = -ENOMEM;

	if (made) {
		made->name = memcpy(made + 1, name, name_bytes);
		err = build(made, record, error);
	}
	if (err) {
		ll_layout_delete(made);
		return err == -ENOMEM ? ll_no_memory(error) : err;
	}
	*layout = made;
	return 0;
}

void ll_layout_delete(struct ll_layout *layout)
{
	if (!layout)
		return;
	ll_free(layout->groups);
	ll_free(layout->places);
	ll_free(layout);
}

void ll_layout_slots(struct ll_permutation *slots, u64 count, u64 seed)
{
	/* Not the random order's permutation, with which it must have nothing in common. */
	ll_permutation_init(slots, count, ~seed);
}

u64 ll_group_bytes(const struct ll_layout *layout, u32 group, u64 count)
{
	return ll_size_mul(ll_div_up(count, layout->lanes), layout->groups[group].block_bytes);
}

u64 ll_layout_bytes(const struct ll_layout *layout, u64 count)
{
	u64 bytes = layout->pointers ? ll_size_mul(count, sizeof(void *)) : 0;

	for (u32 g = 0; g < layout->nr_groups; g++)
		bytes = ll_size_add(bytes, ll_group_bytes(layout, g, count));
	return bytes;
}

u32 ll_group_leader(const struct ll_record *record, const struct ll_layout *layout,
		    const struct ll_loop *loop, u32 group)
{
	u32 f = layout->groups[group].first_field;

	while (f < record->nr_fields && !(loop->access[f] && layout->places[f].group == group))
		f++;
	return f;
}

static u64 hash_in(u64 hash, u64 value)
{
	return ll_mix(hash + value + 1);
}

u64 ll_layout_code_key(const struct ll_record *record, const struct ll_layout *layout,
		       const struct ll_loop *loop)
{
	u64 key = hash_in(layout->lanes * 2ULL, layout->pointers != LL_DIRECT);

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_place *place = &layout->places[f];

		if (!loop->access[f])
			continue;
		key = hash_in(key, ll_group_leader(record, layout, loop, place->group));
		key = hash_in(key, layout->groups[place->group].block_bytes);
		key = hash_in(key, place->offset);
	}
	return key;
}

u64 ll_layout_access_key(const struct ll_record *record, const struct ll_layout *layout,
			 const struct ll_loop *loop)
{
	u64 key = hash_in(ll_layout_code_key(record, layout, loop), layout->pointers);
	u32 origin = layout->groups[layout->places[loop->first_field].group].start;

	/* Moving all groups by the same number of lines changes nothing that can be measured. */
	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->access[f])
			key = hash_in(key,
				      (layout->groups[layout->places[f].group].start - origin) %
					      LL_PAGE_BYTES);
	return key;
}
