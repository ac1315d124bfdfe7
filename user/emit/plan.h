/* SPDX-License-Identifier: GPL-2.0 */
/* How records are copied between an array of structs and a layout. */
#ifndef EMIT_PLAN_H
#define EMIT_PLAN_H

#include "emit/header.h"

#define VECTOR_BYTES 16

/* Fields that lie side by side in the record and in their group, so that one copy takes all. */
struct run {
	u32 first_field, last_field;
	u32 offset, size;
	u32 group;
	/*
	 * The bytes that a conversion copies for it, of which any excess is overwritten later; or 0
	 * if it is transposed with a window.
	 */
	u32 packed_bytes, unpacked_bytes;
};

/* Sixteen bytes of the record, whose narrow columns are transposed together. */
struct window {
	u32 offset;
	/* The size of the narrowest column. It takes 16 / unit records to fill a vector of that. */
	u32 unit;
	/* The column that starts at each byte, or NULL. */
	const struct run *at[VECTOR_BYTES];
};

struct plan {
	/* The layout is that of the array. */
	bool verbatim;
	GArray *runs, *windows;
	/* How many records go into the layout at a time, and how many come out. */
	u32 tile, batch;
	/* How many records beyond those a copy may touch. */
	u32 reach;
	/* A tile and a batch are small enough to be staged, so a conversion can bypass the caches. */
	bool streams;
	/* For each group, whether `project` copies it. */
	bool *hot;
	/* One block of every group, and of the hot ones. */
	u64 block_bytes, hot_bytes;
};

#define plan_run(plan, r) (&g_array_index((plan)->runs, struct run, r))
#define plan_window(plan, w) (&g_array_index((plan)->windows, struct window, w))

void plan_init(struct plan *plan, const struct ll_record *record, const struct ll_layout *layout);
void plan_release(struct plan *plan);

#endif
