/* SPDX-License-Identifier: GPL-2.0 */
/* The text file of --order file:PATH. */
#ifndef SOURCE_INDICES_H
#define SOURCE_INDICES_H

#include "base/diagnostics.h"

/*
 * Reads at least one index, into memory for g_free(). Unless @count is 0, an index that is not
 * below it is refused.
 */
int indices_read(struct diagnostics *diagnostics, const char *path, u64 count, u32 **indices,
		 u64 *nr);

#endif
