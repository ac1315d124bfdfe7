// SPDX-License-Identifier: GPL-2.0
/* Reads the user's tree into a snapshot. */
#include <unistd.h>

#include "base/interrupt.h"
#include "build/project/workspace.h"

#define MAX_TREE_BYTES (4ULL << 30)
#define MAX_TREE_FILES 200000
/* A larger file is taken for data: it is copied as it is, and its size and time stand for it. */
#define MAX_TEXT_BYTES (32 << 20)

struct import {
	struct workspace *workspace;
	/* Folders of layoutlab's own, which may lie in the tree. */
	struct stat cache, scratch;
	u64 nr_bytes, nr_files;
};

static bool is_left_out(const struct import *import, const char *path, const struct stat *status)
{
	const char *name = basename(path);

	/* Ninja's list of headers is binary, names the user's tree, and is made again. */
	return !strcmp(name, ".git") || !strcmp(name, ".ninja_deps") || S_ISSOCK(status->st_mode) ||
	       S_ISCHR(status->st_mode) || S_ISBLK(status->st_mode) ||
	       file_is_same(status, &import->cache) || file_is_same(status, &import->scratch);
}

static int count(void *context, const char *path, const char *full, const struct stat *status)
{
	struct import *import = context;

	if (is_left_out(import, path, status))
		return WALK_SKIP;
	import->nr_bytes += status->st_size;
	if (import->nr_bytes <= MAX_TREE_BYTES && ++import->nr_files <= MAX_TREE_FILES)
		return interrupt_pending() ? -EINTR : 0;
	return bad_input(
		import->workspace->diagnostics,
		phrase("%s is too large to copy: the limits are %s and %s files",
		       import->workspace->project.root, phrase_bytes(MAX_TREE_BYTES),
		       phrase_count(MAX_TREE_FILES)),
		"Run layoutlab in the program's own folder. Move large data out of it, and leave a symlink.");
}

static void digest(struct workspace *workspace, const struct entry *entry, const char *bytes,
		   size_t len)
{
	g_autofree char *head = g_strdup_printf("%s/%o/%zu", entry->path, entry->mode, len);

	if (names_have(workspace->own_outputs, entry->path))
		return;
	g_checksum_update(workspace->digest, (const u8 *)head, (ssize_t)strlen(head) + 1);
	g_checksum_update(workspace->digest, (const u8 *)bytes, (ssize_t)len);
}

static int import_file(struct workspace *workspace, struct entry *entry, const char *full,
		       const struct stat *status)
{
	g_autoptr(GString) contents = NULL;
	g_autofree char *bytes = NULL;
	size_t len;
	int err;

	/* Whatever an earlier build made must be made again, and every source must be newer. */
	if (entry->kind != ENTRY_PLAIN)
		entry->mtime = snapshot_aged();
	else if (snapshot_is_aged(entry->mtime))
		entry->mtime = (struct timespec){ snapshot_aged().tv_sec + 1 };
	if (status->st_size > MAX_TEXT_BYTES) {
		const char *stamp = phrase("%ld %ld %ld", (long)status->st_size,
					   (long)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);

		entry->target = workspace_keep(workspace, full);
		entry->size = status->st_size;
		digest(workspace, entry, stamp, strlen(stamp));
		return 0;
	}
	err = file_read(workspace->diagnostics, full, &bytes, &len);
	if (err)
		return err;
	digest(workspace, entry, bytes, len);
	contents = g_string_new_len(bytes, (ssize_t)len);
	if (strstr(full, "/meson-private/") && g_str_has_suffix(full, ".dat") && *bytes == '\x80')
		err = relocate_pickle(workspace, full, contents);
	else
		relocate_text(workspace, contents);
	return err   ?:
		       snapshot_store(&workspace->copy, workspace->source, entry, contents->str,
				      contents->len);
}

static int import_entry(void *context, const char *path, const char *full,
			const struct stat *status)
{
	struct import *import = context;
	struct workspace *workspace = import->workspace;
	bool regular = S_ISREG(status->st_mode);
	enum entry_kind kind;
	struct entry *entry;

	if (interrupt_pending())
		return -EINTR;
	if (is_left_out(import, path, status))
		return WALK_SKIP;
	if ((regular || S_ISDIR(status->st_mode)) && access(full, R_OK)) {
		warn(workspace->diagnostics,
		     phrase("%s cannot be read, so it is left out of the private copy.", path));
		return WALK_SKIP;
	}
	/* A compiler would take a precompiled header in place of one that has changed. */
	kind = regular ? snapshot_kind(path, full) : ENTRY_PLAIN;
	if (kind == ENTRY_PRECOMPILED)
		return 0;
	entry = snapshot_add(&workspace->copy, workspace->source,
			     pool_object(workspace->pool, struct entry,
					 workspace_keep(workspace, path), status->st_mode, kind,
					 status->st_mtim));
	if (regular)
		return import_file(workspace, entry, full, status);
	if (S_ISLNK(entry->mode))
		entry->target = workspace_keep(workspace, relocate_link(workspace, path));
	digest(workspace, entry, entry->target ?: "", strlen(entry->target ?: ""));
	return 0;
}

int workspace_import(struct workspace *workspace)
{
	const char *root = workspace->project.root;
	struct import import = { workspace };

	stat(workspace->cached ? phrase("%s/..", workspace->home) : workspace->home, &import.cache);
	stat(workspace->project.scratch, &import.scratch);
	return snapshot_walk(root, count, &import)				   ?:
		       workspace_new_snapshot(workspace, NULL, &workspace->source) ?:
		       snapshot_walk(root, import_entry, &import);
}
