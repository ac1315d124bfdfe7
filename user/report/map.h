/* SPDX-License-Identifier: GPL-2.0 */
/* A picture of cache lines, drawn from the places that the result gives for each field. */
#ifndef REPORT_MAP_H
#define REPORT_MAP_H

#include "core/bounds.h"
#include "report/page.h"

enum map_use {
	USE_USED,
	/* Only a profile has these two. */
	USE_WRITTEN,
	USE_SELDOM,
	USE_WASTED,
	USE_PADDING,
	NR_USES
};

struct map_span {
	u32 bytes;
	enum map_use use;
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
	struct map_span spans[LL_LINE_BYTES];
};

struct map {
	/* The title is NULL where the text before says what it shows. */
	const char *title, *caption;
	/* What each use is called. */
	const char *const *legend;
	LIST_OF(struct map_line) lines;
	/* More lines follow that are not drawn. */
	bool cut;
};

/* For the first @nr_layouts, the lines of the first records, with the hot fields standing out. */
void map_draw_record(struct page *page, size_t nr_layouts);
/* For each layout, the lines that @loop fetches at the start of a pass. */
void map_draw_loop(struct page *page, const struct result_loop *loop);
/* The lines of one @record, whose fields have these @uses. */
void map_draw_uses(struct page *page, const struct profile_record *record,
		   const enum map_use *uses);

#endif
