/* SPDX-License-Identifier: GPL-2.0 */
/* Where output goes. A NULL @path, or "-", is standard output. */
#ifndef BASE_DESTINATION_H
#define BASE_DESTINATION_H

#include "base/diagnostics.h"

bool destination_is_terminal(const char *path);

/* Refuses a path that cannot be written, and changes nothing. */
int destination_check(struct diagnostics *diagnostics, const char *path);

/* Whether writing to @path would replace the file @input, under any of its names. */
bool destination_replaces(const char *path, const char *input);

/* Replaces a regular file only by a complete one, through any symlinks. Writes to anything else. */
int destination_write(struct diagnostics *diagnostics, const char *path, const char *text,
		      size_t len);

#endif
