// SPDX-License-Identifier: GPL-2.0
#include "model/object.h"

u64 object_lines(const struct ll_record *record, const struct ll_layout *layout,
		 const struct ll_loop *loop)
{
	g_autofree bool *touched = NULL;
	u64 nr = 0;

	if (!object_is_one_struct(layout))
		return 0;
	touched = g_new0(bool, layout->groups->block_bytes / LL_LINE_BYTES + 1);
	for (u32 f = 0; f < record->nr_fields; f++) {
		u64 start = layout->places[f].offset, end = start + record->fields[f].size;

		for (u64 line = start / LL_LINE_BYTES;
		     loop->access[f] && line * LL_LINE_BYTES < end; line++) {
			nr += !touched[line];
			touched[line] = true;
		}
	}
	return nr;
}
