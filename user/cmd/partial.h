/* SPDX-License-Identifier: GPL-2.0 */
/* What has been measured so far, kept where it outlives the process that measures. */
#ifndef CMD_PARTIAL_H
#define CMD_PARTIAL_H

#include "base/diagnostics.h"
#include "report/format.h"

/* Comes before the measuring process is started. Without it, nothing is kept. */
int partial_open(struct diagnostics *diagnostics);

/* A struct study.keep, for the rows of @result that have times. */
void partial_keep(void *unused, const struct result *result, const char *stage);
/* Forgets the copy, once the whole result is about to be written. */
void partial_drop(void);

/* The last copy as a saved result, or NULL. A note says that the @what (a "run") @how ("failed"). */
json_t *partial_load(const char *how, const char *what);

#endif
