/* SPDX-License-Identifier: GPL-2.0 */
/* A picture of cache lines, drawn from the places that the result gives for each field. */
#ifndef MAP_H
#define MAP_H

#include "core/bounds.h"
#include "report/page.h"

enum use {
	USE_USED,
	USE_WASTED,
	USE_PADDING,
	NR_USES
};

struct span {
	u32 bytes;
	enum use use;
	/* NULL for padding. */
	const char *name;
	u64 record;
};

struct map_line {
	/* The offset in the group, after the group's number if there are several. */
	const char *label;
	/* The lines of the same group that are left out just before this one. */
	u64 skipped;
	u32 nr_spans;
	struct span spans[LL_LINE_BYTES];
};

struct map {
	const char *title, *caption;
	/* What each use is called. */
	const char *const *legend;
	/* Of struct map_line. */
	GArray *lines;
	/* More lines follow that are not drawn. */
	bool cut;
};

/* For the first @nr_layouts, the lines of the first records, with the hot fields standing out. */
void say_record_maps(struct page *page, size_t nr_layouts);
/* For each layout, the lines that @loop fetches at the start of a pass. */
void say_loop_maps(struct page *page, const struct result_loop *loop);

#endif
