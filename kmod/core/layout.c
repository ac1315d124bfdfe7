// SPDX-License-Identifier: GPL-2.0
#include "packing.h"

/*
 * Page-aligned columns would all fall in one L1 set, so each starts further in. An odd number of
 * lines reaches every set, and seven keep a column's loads clear of its neighbour's recent stores,
 * which the CPU tells apart by the low 12 address bits alone.
 */
#define STAGGER_BYTES (7 * LL_LINE_BYTES)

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

u32 ll_key_set_add(struct ll_key_set *set, u64 key)
{
	for (u32 i = 0; i < set->nr; i++)
		if (set->keys[i] == key)
			return i;
	set->keys[set->nr] = key;
	return set->nr++;
}
