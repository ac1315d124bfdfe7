// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>
#include <unistd.h>

#include "base/file.h"

int file_read(struct diagnostics *diagnostics, const char *path, char **bytes, size_t *len)
{
	g_autoptr(GError) error = NULL;

	g_file_get_contents(path, bytes, len, &error);
	return error ? fail(diagnostics, error->message) : 0;
}

int file_write(struct diagnostics *diagnostics, const char *path, const char *bytes, ssize_t len)
{
	g_autoptr(GError) error = NULL;

	/* GLib 2.74 would leave the end of a longer file in place. */
	unlink(path);
	g_file_set_contents_full(path, bytes, len, G_FILE_SET_CONTENTS_NONE, 0600, &error);
	return error ? fail(diagnostics, error->message) : 0;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	return remove(path);
}

void file_remove_folder(void *folder)
{
	nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

int file_make_folder(struct diagnostics *diagnostics, struct pool *pool, const char **folder)
{
	g_autoptr(GError) error = NULL;
	char *name = g_dir_make_tmp("layoutlab-XXXXXX", &error);

	if (!name)
		return fail(diagnostics, error->message);
	*folder = pool_adopt(pool, pool_keep(pool, name), file_remove_folder);
	return 0;
}
