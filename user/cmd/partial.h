/* SPDX-License-Identifier: GPL-2.0 */
/* What has been measured so far, kept where it outlives the process that measures. */
#ifndef PARTIAL_H
#define PARTIAL_H

#include "base/util.h"

/* Comes before the measuring process is started. Without it, nothing is kept. */
int partial_open(void);

/* Keeps a copy of @result. The format says what comes next, as in "while modelling". */
void partial_save(const json_t *result, const char *format, ...) __printf(2, 3);
/* Whether the last copy is old enough for another to take a negligible share of the time. */
bool partial_is_stale(void);
/* Forgets the copy, once the whole result is about to be written. */
void partial_drop(void);

/* The last copy, marked as cut short; or NULL. @how is "was interrupted" or "failed". */
json_t *partial_load(const char *how);

#endif
