/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a saved result, which is untrusted. */
#ifndef SAVED_H
#define SAVED_H

#include "report/format.h"

/* Above the largest record in the most layouts. */
#define MAX_SAVED_BYTES (256U << 20)

/* Gives a document for format_load(). "-" is standard input. */
int saved_load(json_t **document, const char *path);
/* @name is for messages. */
int saved_read(json_t **document, FILE *stream, const char *name);

#endif
