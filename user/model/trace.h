/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the bytes that a compiled loop really accesses, by running it. */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H

#include "model/pass.h"

/* Fills @shapes, which has none yet, from a pass that visits @nr_visited of @count records. */
int trace_shapes(struct shapes *shapes, struct experiment *experiment, const struct loop *loop,
		 u64 count, u64 nr_visited);

#endif
