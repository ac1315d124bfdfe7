/* SPDX-License-Identifier: GPL-2.0 */
/* How the fields of a group follow each other in its block. */
#ifndef LL_PACKING_H
#define LL_PACKING_H

#include "grouping.h"

/* Sets the offsets and steps of @layout's places, and its groups' sizes and alignments. */
int ll_packing_apply(struct ll_layout *layout, const struct ll_record *record,
		     const struct ll_grouping *grouping);

#endif
