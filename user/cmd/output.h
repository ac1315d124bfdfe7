/* SPDX-License-Identifier: GPL-2.0 */
/* Draws a result as --format and -o ask. */
#ifndef CMD_OUTPUT_H
#define CMD_OUTPUT_H

#include "report/format.h"
#include "study/study.h"

/* Finds a bad format or an unwritable path. A command calls it before it does any work. */
int output_check(struct study *study);

/* The name of the format that the settings choose. Valid once output_check() has passed. */
const char *output_format(struct study *study);

int output_result(struct study *study, const struct result *result);
/* The same for a saved result. JSON and CSV keep the keys that this version does not know. */
int output_document(struct study *study, const json_t *document);

/* For what is not a result: to standard output, or in place of -o's file once it is complete. */
int output_text(struct study *study, const char *text, size_t len);

#endif
