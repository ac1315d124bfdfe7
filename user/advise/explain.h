/* SPDX-License-Identifier: GPL-2.0 */
/* Finds why one layout is faster than another. */
#ifndef ADVISE_EXPLAIN_H
#define ADVISE_EXPLAIN_H

#include "study/experiment.h"

/* Fills the experiment's result. Its time counts from @start, a value of now_seconds(). */
int explain_gap(struct experiment *experiment, double start);

#endif
