// SPDX-License-Identifier: GPL-2.0
/* A layout's name is refused with a reason, or gives every field an aligned place of its own. */
#include "core/layout.h"
#include "fuzz.h"

static const struct ll_field fields[] = {
	{ "tag", NULL, 0, 1, 1 },
	{ "pos.x", NULL, 4, 4, 4, .hot = true },
	{ "pos.y", NULL, 8, 4, 4, .hot = true },
	{ "ready", "level busy", 12, 2, 2 },
	{ "id", NULL, 16, 8, 8 },
	{ "name", NULL, 24, 13, 1 },
	{ "lock", NULL, 64, 4, 64 },
};

static const struct ll_record record = { "item", 128, 64, ARRAY_SIZE(fields), fields };

static void check_place(const struct ll_layout *layout, u32 f, u64 slot)
{
	u32 group = layout->places[f].group;
	u64 at = ll_layout_offset(layout, f, slot);

	require(group < layout->nr_groups);
	require(at + fields[f].size <= ll_group_bytes(layout, group, slot + 1));
	require(layout->pointers || (layout->groups[group].start + at) % fields[f].align == 0);
	for (u32 other = 0; other < f; other++) {
		u64 there = ll_layout_offset(layout, other, slot);

		require(layout->places[other].group != group || there >= at + fields[f].size ||
			at >= there + fields[other].size);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *name = g_strndup((const char *)data, size);
	struct ll_error error = {};
	struct ll_layout *layout;

	if (ll_layout_new(&layout, &record, name, &error)) {
		require(error.text[0]);
		return 0;
	}
	for (u32 f = 0; f < record.nr_fields; f++) {
		check_place(layout, f, layout->lanes - 1);
		check_place(layout, f, layout->lanes);
	}
	ll_layout_delete(layout);
	return 0;
}
