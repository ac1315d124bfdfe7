/* SPDX-License-Identifier: GPL-2.0 */
/* Draws a result as --format and -o ask. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "report/format.h"

/* Finds a bad format or an unwritable path. A command calls it before it does any work. */
int output_check(void);

/* Refuses an output that would replace @input. Whoever reads a user's file calls this first. */
int output_spare(const char *input);

/* The name of the format that the options chose. Valid once output_check() has passed. */
const char *output_format(void);

int output_result(const struct result *result);
/* The same for a saved result. JSON and CSV keep the keys that this version does not know. */
int output_document(const json_t *document);

/* For what is not a result: to standard output, or in place of -o's file once it is complete. */
int output_text(const char *text, size_t len);

#endif
