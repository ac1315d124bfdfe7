/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a saved result, which is untrusted. */
#ifndef SAVED_H
#define SAVED_H

#include "base/util.h"

/* Above the largest record in the most layouts. */
#define MAX_SAVED_BYTES (256U << 20)

/* "-" is standard input. */
int saved_load(json_t **result, const char *path);
/* @name is for messages. */
int saved_read(json_t **result, FILE *stream, const char *name);

#endif
