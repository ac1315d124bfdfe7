/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a saved result, which is untrusted. */
#ifndef REPORT_SAVED_H
#define REPORT_SAVED_H

#include "report/format.h"
#include "study/study.h"

/* This is more than the result for the largest record in the most layouts takes. */
#define MAX_SAVED_BYTES (256U << 20)

/* Gives a document for format_load(). "-" is standard input. */
int saved_load(struct study *study, json_t **document, const char *path);
/* @name is for messages. */
int saved_read(struct diagnostics *diagnostics, json_t **document, FILE *stream, const char *name);

#endif
