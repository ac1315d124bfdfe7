/* SPDX-License-Identifier: GPL-2.0 */
/* What the figures of `explain` allow one to say. */
#ifndef ADVISE_GAP_H
#define ADVISE_GAP_H

#include "study/result.h"

enum gap_kind {
	GAP_CLEAR,
	GAP_NONE,
	GAP_NOISY
};

/* For a ratio either way round. */
enum gap_kind gap_kind(struct interval ratio);

/* Whether little or nothing of @gap is left in @treated. */
bool gap_closes(struct interval gap, struct interval treated);

/*
 * Sets the finding and share of a cause from its ratio and control. @gap is the gap under
 * the user's own conditions, and @cached is that of struct cause.
 */
void gap_judge_cause(struct tested_cause *cause, struct interval gap, bool cached);

#endif
