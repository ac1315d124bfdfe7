/* SPDX-License-Identifier: GPL-2.0 */
/* Predicts what a pass touches and what it misses, without running it. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "study/experiment.h"

/* Finds a bad setting. A command that measures calls it first. */
int model_check(struct study *study, const struct settings *settings);

/*
 * Models each loop and layout at @count, in its row of the experiment's result, and adds the rows
 * that are missing. A row that was measured is modelled on the pages that it got.
 */
int model_fill(struct experiment *experiment, u64 count);

#endif
