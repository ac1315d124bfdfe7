/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one layout rule. A layout divides the fields into groups. A group is an array of blocks, and
 * a block holds `lanes` records, field by field. The blocks may be reached through pointers.
 */
#ifndef LL_LAYOUT_H
#define LL_LAYOUT_H

#include "order.h"
#include "record.h"

enum ll_pointers {
	LL_DIRECT,
	LL_POINTERS_ORDERED,
	LL_POINTERS_SHUFFLED
};

struct ll_group {
	u64 block_bytes;
	u32 align;
	/* Of the first block, in the group's page-aligned buffer. */
	u32 start;
	/* The lowest number among its fields. */
	u32 first_field;
};

struct ll_place {
	/* Of lane 0, in its block. Behind pointers this counts the object's header. */
	u64 offset;
	/* From one lane to the next. */
	u32 step;
	u32 group;
	/*
	 * 0, or the alignment that bars before its name ask for: a line for one, and a pair of lines
	 * for two. That starts there or, in a grouping, at each block.
	 */
	u8 line_bytes;
};

struct ll_layout {
	const char *name;
	/* The user's own grouping or field order, not one of the named layouts. */
	bool custom;
	/* On a tie the layout with the lower rank, the simpler one, wins. */
	u32 rank;
	/* With several, there is one group. */
	u32 lanes;
	/* With pointers there is one group and one lane, and a table of 8-byte pointers. */
	enum ll_pointers pointers;
	u32 nr_groups;
	struct ll_group *groups;
	/* One for each field of the record. */
	struct ll_place *places;
};

/* A layout name whose code the built-in experiments hold. */
struct ll_stock_layout {
	const char *name;
	/* The walks (a bit for each) for which it is measured when no layout is asked for. */
	u32 default_walks;
};

/* Starts with aos and ends with a NULL name. */
extern const struct ll_stock_layout ll_stock_layouts[];

/*
 * @name is a named layout, a grouping such as "x,y/vx,vy/" followed by a star for the rest, or
 * "struct:x,y,z", which is one struct with its fields in just that order. In both, "a..b" is the
 * fields from a to b as declared.
 */
int ll_layout_new(struct ll_layout **layout, const struct ll_record *record, const char *name,
		  struct ll_error *error);
void ll_layout_delete(struct ll_layout *layout);

/* The bars that ask in a layout's name for as much of @align as they can. */
static inline const char *ll_bars(u32 align)
{
	return align >= LL_LINE_PAIR_BYTES ? "||" : align >= LL_LINE_BYTES ? "|" : "";
}

/* From slot 0 to @slot, for a field whose lanes are @step apart. */
static inline u64 ll_slot_offset(u64 slot, u64 lanes, u64 block_bytes, u64 step)
{
	return slot / lanes * block_bytes + slot % lanes * step;
}

/* Where @field of the record in @slot lives, counted from its group's first block. */
static inline u64 ll_layout_offset(const struct ll_layout *layout, u32 field, u64 slot)
{
	const struct ll_place *place = &layout->places[field];

	return place->offset + ll_slot_offset(slot, layout->lanes,
					      layout->groups[place->group].block_bytes,
					      place->step);
}

/* From @field of one slot to that of the next, as long as no block of several lanes ends there. */
static inline u64 ll_layout_step(const struct ll_layout *layout, u32 field)
{
	const struct ll_place *place = &layout->places[field];

	return layout->lanes > 1 ? place->step : layout->groups[place->group].block_bytes;
}

/* Record i is in slot i, except that shuffled pointers put it in ll_permute(@slots, i). */
void ll_layout_slots(struct ll_permutation *slots, u64 count, u64 seed);

/* The blocks of one group, without its start. */
u64 ll_group_bytes(const struct ll_layout *layout, u32 group, u64 count);
/* The blocks of all groups, and the table of pointers if there is one. */
u64 ll_layout_bytes(const struct ll_layout *layout, u64 count);

/* The first field of @group that @loop accesses, or nr_fields if it leaves the group alone. */
u32 ll_group_leader(const struct ll_record *record, const struct ll_layout *layout,
		    const struct ll_loop *loop, u32 group);

/* A hash that is equal for layouts in which @loop compiles to the same code. */
u64 ll_layout_code_key(const struct ll_record *record, const struct ll_layout *layout,
		       const struct ll_loop *loop);
/* A hash that is equal for layouts in which @loop also touches the same pattern of addresses. */
u64 ll_layout_access_key(const struct ll_record *record, const struct ll_layout *layout,
			 const struct ll_loop *loop);

/* The different access keys among some layouts. Only one layout for each needs to be measured. */
struct ll_key_set {
	u32 nr;
	u64 keys[LL_MAX_LAYOUTS];
};

/* The number of @key in @set, which adds it at the end if it is new. */
u32 ll_key_set_add(struct ll_key_set *set, u64 key);

#endif
