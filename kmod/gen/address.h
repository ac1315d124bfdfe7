/* SPDX-License-Identifier: GPL-2.0 OR MIT-0 */
/* ll_layout_offset() as the text of a C expression, for the loops and for emitted headers. */
#ifndef LL_GEN_ADDRESS_H
#define LL_GEN_ADDRESS_H

#include "core/layout.h"

/* Expressions for a record's block and lane, each fit to be multiplied. */
struct gen_slot {
	char block[48], lane[48];
};

/* What to add to a group's start, and then to that, for a field's place to complete its address. */
struct gen_address {
	char to_block[80], to_lane[80];
};

/* @number is a variable, or a short expression in parentheses. */
static inline struct gen_slot gen_slot(const struct ll_layout *layout, const char *number)
{
	struct gen_slot slot;

	if (layout->lanes > 1)
		snprintf(slot.block, sizeof(slot.block), "%s / %u", number, layout->lanes);
	else
		snprintf(slot.block, sizeof(slot.block), "%s", number);
	snprintf(slot.lane, sizeof(slot.lane), "%s %% %u", number, layout->lanes);
	return slot;
}

static inline struct gen_address gen_address(const struct ll_layout *layout, u32 field,
					     const struct gen_slot *slot)
{
	const struct ll_place *place = &layout->places[field];
	struct gen_address address = {};

	snprintf(address.to_block, sizeof(address.to_block), " + %s * %llu", slot->block,
		 layout->groups[place->group].block_bytes);
	if (layout->lanes > 1)
		snprintf(address.to_lane, sizeof(address.to_lane), " + %s * %u", slot->lane,
			 place->step);
	return address;
}

#endif
