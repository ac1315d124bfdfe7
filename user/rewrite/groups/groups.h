/* SPDX-License-Identifier: GPL-2.0 */
/* The edits that put a record in a pool, or divide it into groups. */
#ifndef GROUPS_GROUPS_H
#define GROUPS_GROUPS_H

#include "core/layout.h"
#include "rewrite/edits.h"
#include "rewrite/uses/uses.h"

/*
 * Asks @edits for the layout, or for a pool if @layout is NULL. @experiment has the record's fields.
 * Returns -EINVAL once it has added to @obstacles, as it does those of @uses that are in the way. The
 * @notes that it adds are interned.
 */
int groups_rewrite(struct edits *edits, const struct facts *facts, const struct record_uses *uses,
		   const struct experiment *experiment, const struct ll_layout *layout,
		   struct diagnostics *obstacles, struct names *notes);

/* Adds what stands in the way of a pool, or else of every grouping. It compiles nothing. */
void groups_obstacles(const struct facts *facts, const struct record_uses *uses, bool pool,
		      struct diagnostics *obstacles);

#endif
