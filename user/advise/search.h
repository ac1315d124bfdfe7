/* SPDX-License-Identifier: GPL-2.0 */
/* Proposes layouts beyond the named ones, for measurement to decide between. */
#ifndef SEARCH_H
#define SEARCH_H

#include "study/experiment.h"

/*
 * Adds a few groupings, and an order for the fields of one struct, where the model sees a gain and
 * the options allow. The layouts are then complete, so it also notes those that are not eligible.
 */
int search_propose(struct experiment *experiment, u64 count);

#endif
