/* SPDX-License-Identifier: GPL-2.0 */
/* A result as the JSON document that docs/result.schema.json describes. */
#ifndef REPORT_FORMAT_H
#define REPORT_FORMAT_H

#include "report/keys.h"
#include "study/result.h"

#define RESULT_FORMAT 1

/* The keys of a struct result_machine, which doctor's output has too. */
extern const struct key format_machine_keys[];

json_t *format_save(const struct result *result);

/* Fills a zeroed @result, whatever @document holds. The result borrows the document's strings. */
void format_load(struct result *result, const json_t *document);

#endif
