/* SPDX-License-Identifier: GPL-2.0 */
/* What changing and converting the records costs in each layout, and when converting pays. */
#ifndef EMIT_OPERATIONS_H
#define EMIT_OPERATIONS_H

#include "study/experiment.h"

/* Appends to @result a row for each operation and layout. No layout may have pointers. */
int operations_measure(struct experiment *experiment, u64 count, double seconds, json_t *result);

/*
 * Sets "break_even" in @result, which has the operations' rows. @passes is a result of measure() at
 * the same count.
 */
void break_even_fill(const struct experiment *experiment, u64 count, json_t *passes,
		     json_t *result);

#endif
