/* SPDX-License-Identifier: GPL-2.0 */
/* Follows every path through one visit of a loop, to find the accesses that made-up values decide. */
#ifndef C_VISIT_H
#define C_VISIT_H

#include "source/c/made_up.h"
#include "source/c/paths.h"

/* In place of a field: work beyond the records, such as an inner loop, a call or a look-up. */
#define VISIT_WORK U32_MAX

struct visit_access {
	u32 field;
	struct paths_entry entry;
};

struct visit_accesses {
	LIST_OF(struct visit_access);
};

/* A field has one for each element used. The list is freed with the experiment. */
struct visit_accesses visit_accesses(struct program *program, const struct body *body,
				     const struct made_up *made_up);

#endif
