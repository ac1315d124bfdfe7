/* SPDX-License-Identifier: GPL-2.0 */
/* One struct with its members in another order, and perhaps on lines of their own. */
#ifndef ORDER_ORDER_H
#define ORDER_ORDER_H

#include "rewrite/members/work.h"
#include "rewrite/uses/uses.h"
#include "study/experiment.h"

struct reordering {
	struct edits *edits;
	struct diagnostics *obstacles;
	struct names *notes;
	const struct facts *facts;
	const struct record_uses *uses;
	/* The record as facts_record_load() gives it. */
	const struct ll_record *record;
	const struct part *top;
	const struct ll_layout *layout;

	/* The rest is order_rewrite()'s. */
	struct members *members;
	struct movables order;
	/* For each movable, by number: the size of the line that it must start, or 0. */
	u32 *line_bytes;
	/* The largest of those, and whether padding stands in for the alignment. */
	u32 alignment;
	bool padded;
	/* After the last member. */
	const char *last_lines;
};

/* Asks for all the edits, or adds obstacles and returns -EINVAL. */
int order_rewrite(struct reordering *reordering);

/* lines.c: whether the record can take `alignment`. If not, sets `padded` and says why. */
void order_choose_lines(struct reordering *reordering);
/* Marks the movables, and changes the allocations. */
void order_add_lines(struct reordering *reordering);

/* initialisers.c */
int order_initialisers(struct reordering *reordering);
/* Whether an object of @type, a type of @file, has the record in it. */
bool order_type_holds(const struct reordering *reordering, const struct facts_file *file,
		      CXType type);

/* effects.c: whether it could matter which of the two is evaluated first. */
bool order_values_interact(struct node *a, struct node *b);
bool order_value_has_effects(struct node *value);

#endif
