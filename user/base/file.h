/* SPDX-License-Identifier: GPL-2.0 */
/* Whole files, and the temporary folders that hold them. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <sys/stat.h>

#include "base/diagnostics.h"

/* Whether two names lead to one file. */
static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Sets @bytes, for g_free(), and @len. */
int file_read(struct diagnostics *diagnostics, const char *path, char **bytes, size_t *len);
/* For a temporary file, which only its owner may read. A @len of -1 stands for a string. */
int file_write(struct diagnostics *diagnostics, const char *path, const char *bytes, ssize_t len);

/* Makes a temporary folder, which is removed with all its files when @pool is cleared. */
int file_make_folder(struct diagnostics *diagnostics, struct pool *pool, const char **folder);
void file_remove_folder(void *folder);

#endif
