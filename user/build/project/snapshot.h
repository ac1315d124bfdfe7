/* SPDX-License-Identifier: GPL-2.0 */
/* States of the private copy, to any of which it can be put back. */
#ifndef PROJECT_SNAPSHOT_H
#define PROJECT_SNAPSHOT_H

#include "base/file.h"

enum entry_kind {
	ENTRY_PLAIN,
	/* An object file, an archive, or libtool's stand-in for either. */
	ENTRY_OBJECT,
	/* An executable or a shared library. */
	ENTRY_PROGRAM,
	ENTRY_PRECOMPILED,
};

/* A file, folder, symlink or FIFO. Snapshots in which it is the same share it. */
struct entry {
	const char *path;
	mode_t mode;
	enum entry_kind kind;
	struct timespec mtime;
	/* A file's contents are at `offset` in the open file `pack`, unless they are in `target`. */
	u64 size, offset;
	int pack;
	/* A symlink's text; or the user's own file, if that is too large to keep twice. */
	const char *target;
	/* What stat() said when it was last known to be in the copy. */
	struct timespec seen_mtime;
	ino_t seen_inode;
};

struct snapshot {
	/* A folder comes before what is in it. */
	LIST_OF(struct entry) entries;
	GHashTable *by_path;
	/* Holds the contents that no earlier snapshot has; -1 once they are dropped. */
	int pack;
};

struct copy {
	struct diagnostics *diagnostics;
	struct pool *pool;
	const char *top;
	/* What it held before the last build or run changed it. */
	const struct snapshot *current;
};

/* Return it from a visit to leave out what is in a folder. */
#define WALK_SKIP 1
typedef int walk_fn(void *context, const char *path, const char *full, const struct stat *status);
/* Visits all that is below @top, in order of name. Follows no symlink. */
int snapshot_walk(const char *top, walk_fn *visit, void *context);
/* Removes @path and all below it, read-only or not. */
void snapshot_remove(const char *path);

/* An empty snapshot, which takes over the open file @pack. */
struct snapshot *snapshot_new(struct copy *copy, int pack);
struct entry *snapshot_add(struct copy *copy, struct snapshot *snapshot, struct entry *entry);
struct entry *snapshot_find(const struct snapshot *snapshot, const char *path);
/* Appends @len @bytes to the pack, as the contents of @entry. */
int snapshot_store(struct copy *copy, struct snapshot *snapshot, struct entry *entry,
		   const char *bytes, size_t len);
void snapshot_drop(struct snapshot *snapshot);

/* Fills the empty @snapshot with what the copy holds now. */
int snapshot_take(struct copy *copy, struct snapshot *snapshot);
int snapshot_restore(struct copy *copy, const struct snapshot *snapshot);
/* The files that have been made, changed or removed since either of those. */
struct names snapshot_changes(struct copy *copy);

enum entry_kind snapshot_kind(const char *path, const char *full);
/* A time before that of any source, which makes a build system make the file again. */
struct timespec snapshot_aged(void);
bool snapshot_is_aged(struct timespec time);

#endif
