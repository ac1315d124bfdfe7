/* SPDX-License-Identifier: GPL-2.0 */
/* The lines that one thread writes and another touches. */
#ifndef MODEL_SHARING_H
#define MODEL_SHARING_H

#include "study/experiment.h"

/* A bit for each figure that this sets. */
#define SHARING_FIGURES                                                \
	(1U << MODEL_SHARED_LINES | 1U << MODEL_FALSELY_SHARED_LINES | \
	 1U << MODEL_TRULY_SHARED_LINES)

/*
 * Sets the shared lines in each row at @count. A visit is taken to make every access that it may, so
 * they are marked as upper bounds if @overcounted.
 */
void sharing_fill(struct experiment *experiment, u64 count, bool overcounted);

#endif
