// SPDX-License-Identifier: GPL-2.0
/*
 * There is one copy of the tree on disk, and each version is a snapshot of it: a list of entries,
 * with the contents of the files in a pack. Taking a snapshot stores only the files whose stat()
 * has changed, and restoring one writes only those that differ. So a change of version costs a walk
 * and the few files that the builds made differently, and the same step undoes what a run wrote.
 */
#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "build/project/snapshot.h"

#define YEAR_SECONDS (365L * 24 * 3600)

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int walk_folder(GString *full, size_t top_len, walk_fn *visit, void *context)
{
	struct dirent **names = NULL;
	int nr = scandir(full->str, &names, NULL, by_name), err = 0;
	size_t len = full->len;

	for (int i = 0; i < nr; i++) {
		const char *name = names[i]->d_name;
		struct stat status;

		g_string_append_printf(full, "/%s", name);
		if (err >= 0 && strcmp(name, ".") && strcmp(name, "..") &&
		    !lstat(full->str, &status)) {
			err = visit(context, full->str + top_len + 1, full->str, &status);
			if (!err && S_ISDIR(status.st_mode))
				err = walk_folder(full, top_len, visit, context);
		}
		g_string_truncate(full, len);
		free(names[i]);
	}
	free(names);
	return MIN(err, 0);
}

int snapshot_walk(const char *top, walk_fn *visit, void *context)
{
	g_autoptr(GString) full = g_string_new(top);

	return walk_folder(full, full->len, visit, context);
}

static int open_up(void *unused, const char *path, const char *full, const struct stat *status)
{
	if (S_ISDIR(status->st_mode) && (status->st_mode & 0700) != 0700)
		chmod(full, status->st_mode | 0700);
	return 0;
}

void snapshot_remove(const char *path)
{
	if (!unlink(path) || errno == ENOENT)
		return;
	chmod(path, 0700);
	snapshot_walk(path, open_up, NULL);
	file_remove_folder((void *)path);
}

void snapshot_drop(struct snapshot *snapshot)
{
	if (snapshot->pack >= 0)
		close(snapshot->pack);
	snapshot->pack = -1;
}

static void release(void *snapshot)
{
	snapshot_drop(snapshot);
}

struct snapshot *snapshot_new(struct copy *copy, int pack)
{
	GHashTable *by_path = pool_table(copy->pool, g_str_hash, g_str_equal);

	return pool_adopt(copy->pool,
			  pool_object(copy->pool, struct snapshot, .by_path = by_path,
				      .pack = pack),
			  release);
}

struct entry *snapshot_add(struct copy *copy, struct snapshot *snapshot, struct entry *entry)
{
	g_hash_table_insert(snapshot->by_path, (void *)entry->path, entry);
	return list_add(copy->pool, snapshot->entries, entry);
}

struct entry *snapshot_find(const struct snapshot *snapshot, const char *path)
{
	return snapshot ? g_hash_table_lookup(snapshot->by_path, path) : NULL;
}

static int copy_failed(struct copy *copy, const char *verb, const char *path)
{
	return fail(copy->diagnostics,
		    phrase("cannot %s %s in the private copy: %s", verb, path, strerror(errno)),
		    errno == ENOSPC ? "Free some space, or set XDG_CACHE_HOME and TMPDIR." : NULL);
}

static void reserve(struct snapshot *snapshot, struct entry *entry, u64 size)
{
	entry->pack = snapshot->pack;
	entry->offset = lseek(snapshot->pack, 0, SEEK_END);
	entry->size = size;
}

int snapshot_store(struct copy *copy, struct snapshot *snapshot, struct entry *entry,
		   const char *bytes, size_t len)
{
	reserve(snapshot, entry, len);
	for (ssize_t done; len; bytes += done, len -= done) {
		done = write(snapshot->pack, bytes, len);
		if (done < 0)
			return copy_failed(copy, "keep", entry->path);
	}
	return 0;
}

static bool transfer(int to, int from, off_t offset, u64 size)
{
	errno = ENODATA;
	for (ssize_t done; size; size -= done) {
		done = sendfile(to, from, &offset, size);
		if (done <= 0)
			return false;
	}
	return true;
}

enum entry_kind snapshot_kind(const char *path, const char *full)
{
	int fd = open(full, O_RDONLY | O_CLOEXEC);
	Elf32_Ehdr head = {};
	const char *start = (const char *)&head;

	if (fd >= 0 && read(fd, &head, sizeof(head)) < 0)
		head = (Elf32_Ehdr){};
	if (fd >= 0)
		close(fd);
	if (!memcmp(start, ELFMAG, SELFMAG))
		return head.e_type == ET_REL ? ENTRY_OBJECT : ENTRY_PROGRAM;
	if (!memcmp(start, "gpch", 4) || !memcmp(start, "CPCH", 4))
		return ENTRY_PRECOMPILED;
	if (!memcmp(start, "!<arch>", 7) || !memcmp(start, "!<thin>", 7) ||
	    !memcmp(start, "BC\xc0\xde", 4) || g_str_has_suffix(path, ".lo") ||
	    g_str_has_suffix(path, ".la"))
		return ENTRY_OBJECT;
	return ENTRY_PLAIN;
}

struct timespec snapshot_aged(void)
{
	return (struct timespec){ YEAR_SECONDS };
}

bool snapshot_is_aged(struct timespec time)
{
	return time.tv_sec <= YEAR_SECONDS;
}

static bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* The entry of the current snapshot at @path, if the copy still holds it. */
static struct entry *untouched(struct copy *copy, const char *path, const struct stat *status)
{
	struct entry *entry = snapshot_find(copy->current, path);

	if (!entry || S_ISDIR(status->st_mode))
		return entry && S_ISDIR(entry->mode) ? entry : NULL;
	if (entry->mode != status->st_mode || entry->seen_inode != status->st_ino ||
	    !same_time(entry->seen_mtime, status->st_mtim))
		return NULL;
	return !S_ISREG(entry->mode) || entry->size == (u64)status->st_size ? entry : NULL;
}

static void note_seen(struct entry *entry, const struct stat *status)
{
	entry->seen_mtime = status->st_mtim;
	entry->seen_inode = status->st_ino;
}

struct visit {
	struct copy *copy;
	struct snapshot *taken;
	const struct snapshot *wanted;
	/* The paths that the walk has found, or has left in place. */
	GHashTable *present;
	struct names changes;
};

static int take_contents(struct visit *visit, struct entry *entry, const char *full, u64 size)
{
	int fd = open(full, O_RDONLY | O_CLOEXEC), err = 0;

	entry->kind = snapshot_kind(entry->path, full);
	reserve(visit->taken, entry, size);
	if (fd < 0 || !transfer(entry->pack, fd, 0, size))
		err = copy_failed(visit->copy, "keep", entry->path);
	if (fd >= 0)
		close(fd);
	return err;
}

static int take_entry(void *context, const char *path, const char *full, const struct stat *status)
{
	struct visit *visit = context;
	struct pool *pool = visit->copy->pool;
	struct entry *entry = untouched(visit->copy, path, status);

	open_up(NULL, path, full, status);
	if (entry) {
		snapshot_add(visit->copy, visit->taken, entry);
		return 0;
	}
	if (S_ISSOCK(status->st_mode) || S_ISCHR(status->st_mode) || S_ISBLK(status->st_mode))
		return 0;
	entry = snapshot_add(visit->copy, visit->taken,
			     pool_object(pool, struct entry, pool_printf(pool, "%s", path),
					 status->st_mode, .mtime = status->st_mtim));
	note_seen(entry, status);
	if (S_ISLNK(entry->mode))
		entry->target = pool_keep(pool, g_file_read_link(full, NULL));
	return S_ISREG(entry->mode) ? take_contents(visit, entry, full, status->st_size) : 0;
}

int snapshot_take(struct copy *copy, struct snapshot *snapshot)
{
	int err = snapshot_walk(copy->top, take_entry, &(struct visit){ copy, snapshot });

	copy->current = err ? NULL : snapshot;
	return err;
}

static int remove_unwanted(void *context, const char *path, const char *full,
			   const struct stat *status)
{
	struct visit *visit = context;
	struct entry *wanted = snapshot_find(visit->wanted, path);

	if (wanted && (S_ISDIR(status->st_mode) ? S_ISDIR(wanted->mode) :
						  wanted == untouched(visit->copy, path, status))) {
		g_hash_table_add(visit->present, (void *)wanted->path);
		return open_up(NULL, path, full, status);
	}
	snapshot_remove(full);
	return WALK_SKIP;
}

static bool place_file(const struct entry *entry, const char *full)
{
	int from = entry->target ? open(entry->target, O_RDONLY | O_CLOEXEC) : entry->pack;
	int to = open(full, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	bool done = from >= 0 && to >= 0 && transfer(to, from, (off_t)entry->offset, entry->size) &&
		    !fchmod(to, entry->mode & ALLPERMS);

	if (entry->target && from >= 0)
		close(from);
	return to >= 0 && !close(to) && done;
}

static int place(struct copy *copy, struct entry *entry)
{
	g_autofree char *full = g_build_filename(copy->top, entry->path, NULL);
	const struct timespec times[] = { entry->mtime, entry->mtime };
	struct stat status;
	bool done;

	if (S_ISDIR(entry->mode))
		done = !mkdir(full, (entry->mode & ALLPERMS) | 0700);
	else if (S_ISLNK(entry->mode))
		done = !symlink(entry->target, full);
	else if (S_ISFIFO(entry->mode))
		done = !mkfifo(full, 0600) && !chmod(full, entry->mode & ALLPERMS);
	else
		done = place_file(entry, full);
	if (!done || utimensat(AT_FDCWD, full, times, AT_SYMLINK_NOFOLLOW) || lstat(full, &status))
		return copy_failed(copy, "write", entry->path);
	entry->mode = status.st_mode;
	note_seen(entry, &status);
	return 0;
}

int snapshot_restore(struct copy *copy, const struct snapshot *snapshot)
{
	g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
	int err = 0;

	if (g_mkdir_with_parents(copy->top, 0700) || chmod(copy->top, 0700))
		return copy_failed(copy, "make", copy->top);
	snapshot_walk(copy->top, remove_unwanted,
		      &(struct visit){ copy, .wanted = snapshot, .present = present });
	for_each(entry, snapshot->entries)
		if (!err && !g_hash_table_contains(present, entry->path))
			err = place(copy, entry);
	copy->current = err ? NULL : snapshot;
	return err;
}

static int note_change(void *context, const char *path, const char *full, const struct stat *status)
{
	struct visit *visit = context;
	struct entry *entry = snapshot_find(visit->copy->current, path);

	if (entry)
		g_hash_table_add(visit->present, (void *)entry->path);
	if (!S_ISDIR(status->st_mode) && !S_ISFIFO(status->st_mode) &&
	    !untouched(visit->copy, path, status))
		names_add(&visit->changes, phrase("%s", path));
	return open_up(NULL, path, full, status);
}

struct names snapshot_changes(struct copy *copy)
{
	g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
	struct visit visit = { copy, .present = present };

	snapshot_walk(copy->top, note_change, &visit);
	for_each(entry, copy->current->entries)
		if (!S_ISDIR(entry->mode) && !g_hash_table_contains(present, entry->path))
			names_add(&visit.changes, entry->path);
	return visit.changes;
}
