/* SPDX-License-Identifier: GPL-2.0 */
/* What changing and converting the records costs in each layout. */
#ifndef MEASURE_OPERATIONS_H
#define MEASURE_OPERATIONS_H

#include "study/experiment.h"

/* Gives the experiment's result a row for each operation and layout. None may have pointers. */
int operations_measure(struct experiment *experiment, u64 count, double seconds);

#endif
