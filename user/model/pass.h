/* SPDX-License-Identifier: GPL-2.0 */
/* Which bytes of which records a pass accesses, whatever their layout. */
#ifndef MODEL_PASS_H
#define MODEL_PASS_H

#include "study/experiment.h"

/* Bytes of one field. */
struct piece {
	u32 field;
	u32 offset;
	u32 size;
};

/* A shape is what a pass accesses in one record. Most loops have only one. */
struct shapes {
	/* The pieces of one shape after another, each by rising offset in the record. */
	GArray *pieces;
	/* For each shape the u32 position of its first piece, and then their number. */
	GArray *starts;
	/* The shape of each of the first nr_traced records, or NULL if all have shape 0. */
	u32 *of_record;
	/* 0 unless the shapes come from running the loop. */
	u64 nr_traced;
};

struct pass {
	const struct ll_record *record;
	struct ll_order order;
	bool pair;
	u64 seed;
	u64 count;
	u64 entries;
	struct ll_permutation shuffle;
	struct shapes shapes;
	/* Of a logged order: each record that it visits, once. */
	const u32 *distinct;
	u64 nr_distinct;
	u64 useful_bytes;
};

/* Unless @exact, a loop is traced over no more records than it can visit quickly. */
int pass_init(struct pass *pass, struct pool *pool, struct experiment *experiment,
	      const struct loop *loop, u64 count, bool exact);

/* The same loop over fewer records, in any order but a logged one. It borrows from @pass. */
struct pass pass_resized(const struct pass *pass, u64 count);
/* The same records, each visited once. It borrows from @pass too. */
struct pass pass_without_repeats(const struct pass *pass);

/* Records beyond those that were traced are taken to repeat them. */
static inline u32 pass_shape(const struct pass *pass, u64 record)
{
	const struct shapes *shapes = &pass->shapes;

	if (!shapes->nr_traced || !shapes->of_record)
		return 0;
	return shapes->of_record[record < shapes->nr_traced ? record : record % shapes->nr_traced];
}

static inline bool pass_partly_traced(const struct pass *pass)
{
	return pass->shapes.nr_traced && pass->shapes.nr_traced < pass->count;
}

static inline u32 shapes_count(const struct shapes *shapes)
{
	return shapes->starts->len - 1;
}

static inline u32 shape_start(const struct shapes *shapes, u32 shape)
{
	return g_array_index(shapes->starts, u32, shape);
}

#endif
