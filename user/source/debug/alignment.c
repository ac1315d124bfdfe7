// SPDX-License-Identifier: GPL-2.0
/* Neither format records packing, and BTF records no alignment: both are read from the offsets. */
#include "source/debug/type.h"

/* Something is out of line although nothing was spent on holes. */
static bool is_packed(const struct type *type)
{
	bool misaligned = false;
	u64 end = 0;

	for (u32 i = 0; i < type->nr_members; i++) {
		const struct type_member *member = &type->members[i];

		if (member->bit_offset >= end + 8)
			return false;
		end = ll_max(end, member_end_bit(member));
		misaligned |= type->size % member->type->align ||
			      (!member->bit_width && member->bit_offset / 8 % member->type->align);
	}
	return misaligned && ll_div_up(end, 8) == type->size;
}

/* A gap that ends on a line is taken to be there for the line, though less might explain it. */
static void account_for_gap(struct type *type, struct type_member *next, u64 end)
{
	u64 place = next ? next->bit_offset / 8 : type->size;
	u32 align = next ? next->align : type->align;

	/* The least alignment above the natural one that moves @end to that place, if any does. */
	if (ll_round_up(end, align) >= place)
		return;
	while (ll_round_up(end, align) != place) {
		align *= 2;
		if (align > ll_min(ll_lowest_bit(type->size), LL_MAX_ALIGN))
			return;
	}
	if (place % LL_LINE_BYTES == 0 && type->size % LL_LINE_BYTES == 0) {
		align = (u32)ll_max(align, LL_LINE_BYTES);
		type->line_aligned = true;
		if (next)
			next->starts_line = true;
	}
	type->align = (u32)ll_max(type->align, align);
}

void type_settle_alignment(struct type *type, bool infer)
{
	bool packed = is_packed(type);
	u64 end = 0;

	type->align = packed ? 1 : (u32)ll_min(type->align ?: 1, ll_lowest_bit(type->size));
	for (u32 i = 0; i < type->nr_members; i++) {
		struct type_member *member = &type->members[i];
		u64 align = member->align ?: packed ? 1 : member->type->align;

		align = ll_min(align, ll_lowest_bit(type->size));
		if (!member->bit_width)
			align = ll_min(align, ll_lowest_bit(member->bit_offset / 8));
		member->align = (u32)align;
		type->align = (u32)ll_max(type->align, align);
		if (infer && !member->bit_width)
			account_for_gap(type, member, ll_div_up(end, 8));
		end = ll_max(end, member_end_bit(member));
	}
	if (infer && type->nr_members)
		account_for_gap(type, NULL, ll_div_up(end, 8));
}
