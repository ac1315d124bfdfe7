/* SPDX-License-Identifier: GPL-2.0 */
/* A result is one JSON tree, described by docs/result.schema.json. All output is drawn from it. */
#ifndef RESULT_H
#define RESULT_H

#include "study/experiment.h"

#define RESULT_FORMAT 1

/*
 * Has "format", "kind", "command", "target", "record", "layouts", "notes" and "unavailable".
 * Unless @kind is "show" it also has "seed", "machine", "loops" and an empty "results".
 */
json_t *result_new(const char *kind, const struct experiment *experiment);

/* The "command" of any result. */
json_t *result_command(void);

/* Appends to "results", and returns, a row with "loop", "layout", "order", "count" and so on. */
json_t *result_add_row(json_t *result, const struct loop *loop, const struct ll_layout *layout,
		       u64 count);
/* The last such row, or NULL. */
json_t *result_row(json_t *result, const struct loop *loop, const struct ll_layout *layout,
		   u64 count);

/* Gives the reason why the figures called @key are null. */
void result_unavailable(json_t *result, const char *key, const char *format, ...) __printf(3, 4);

#endif
