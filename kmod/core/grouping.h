/* SPDX-License-Identifier: GPL-2.0 */
/* What a layout's name asks for. packing.c turns that into offsets. */
#ifndef LL_GROUPING_H
#define LL_GROUPING_H

#include "layout.h"

/* How the fields of a group follow each other. */
enum ll_packing {
	LL_BY_ALIGNMENT,
	LL_IN_SEQUENCE,
	/* At the offsets that the record has. */
	LL_AS_DECLARED,
};

struct ll_grouping {
	enum ll_packing packing;
	bool padded;
	bool unstaggered;
	/* Every field once: as the name lists them, else as declared. */
	u32 *sequence;
};

/* Also sets all of @layout but its name, its groups, and the offsets and steps of its places. */
int ll_grouping_parse(struct ll_grouping *grouping, struct ll_layout *layout,
		      const struct ll_record *record, struct ll_error *error);

#endif
