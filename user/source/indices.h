/* SPDX-License-Identifier: GPL-2.0 */
/* The text file of --order file:PATH. */
#ifndef SOURCE_INDICES_H
#define SOURCE_INDICES_H

#include "base/util.h"

/*
 * Reads at least one index, into memory for g_free(). If --count was given, an index that is not
 * below it is refused.
 */
int indices_read(const char *path, u32 **indices, u64 *nr);

#endif
