/* SPDX-License-Identifier: GPL-2.0 */
/* Unified diffs, which patch -p1 and git apply take. */
#ifndef TEXT_DIFF_H
#define TEXT_DIFF_H

#include "build/project.h"

/*
 * Sets @diff, which @study keeps, to the change from the tree at @root to @files. The paths in it
 * lose their first @skip bytes.
 */
int diff_make(struct study *study, const char *root, struct new_files files, size_t skip,
	      const char **diff);

#endif
