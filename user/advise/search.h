/* SPDX-License-Identifier: GPL-2.0 */
/* Proposes layouts beyond the named ones, for measurement to decide between. */
#ifndef ADVISE_SEARCH_H
#define ADVISE_SEARCH_H

#include "study/experiment.h"

/*
 * Adds a few groupings, and an order for the fields of one struct, where the model sees a gain and
 * the settings allow. The layouts are then complete, so it also notes those that are not eligible.
 */
int search_propose(struct experiment *experiment, u64 count);

#endif
