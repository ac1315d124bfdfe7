/* SPDX-License-Identifier: GPL-2.0 */
/* Predicts what a pass touches and what it misses, without running it. */
#ifndef MODEL_H
#define MODEL_H

#include "study/experiment.h"
#include "cmd/options.h"

/* --cache, --tlb and --exact. */
extern const struct option_row model_options[];

/* Finds a bad option. A command that measures calls it first. */
int model_check(void);

/*
 * Sets "model" in the row of each loop and layout at @count, adding the rows that are missing, and
 * the result's own "model", which is the geometry that it assumed. A row that has a "page_size" is
 * modelled on pages of that size.
 */
int model_fill(struct experiment *experiment, u64 count, json_t *result);

/* The share of the records, in a line-aligned array, that lie on more than one line. */
double model_straddling_share(const struct ll_record *record);

#endif
