// SPDX-License-Identifier: GPL-2.0
/*
 * What a build makes names the copy by its absolute path, so it is of use again only at that path.
 * So each tree and build command has a home in the cache, in which the copy is made. While a command
 * works there it holds a lock, and another one uses a temporary folder. Between commands the home
 * holds what the build wrote, the preprocessed files, and an index. The index is removed first and
 * written last, and has a digest of the user's files and environment.
 */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "build/project/workspace.h"

#define MAX_CACHE_BYTES (2ULL << 30)
#define MAX_HOMES 32
#define INDEX_NAME "index"
#define OUTPUTS_NAME "outputs"

/* A change to what the index means must change this. */
#define INDEX_VERSION "1 " LL_VERSION
#define ENTRY_TYPE "(ayuuxxttay)"
#define COMPILATION_TYPE "(ayayayaayayaay)"
#define TRANSLATION_TYPE "(ayayayayu)"
#define LINK_TYPE "(aybaay)"
#define INDEX_TYPE \
	"(ssaayaayda" ENTRY_TYPE "a" COMPILATION_TYPE "a" TRANSLATION_TYPE "a" LINK_TYPE ")"

/* These differ from one shell or call to the next, and no build goes by them. */
#define PASSING_VARIABLES                                                                   \
	"^(_|SHLVL|(OLD)?PWD|TMPDIR|COLUMNS|LINES|DISPLAY|WINDOWID|STY|(SSH|TERM|TMUX|XDG|" \
	"DBUS|HYPERFINE)\\w*)="

struct home {
	const char *path;
	double age;
	u64 nr_bytes;
};

static const char *in_home(const struct workspace *workspace, const char *name)
{
	return phrase("%s/%s", workspace->home, name);
}

/* Returns the open folder, or -1 if another command has it. */
static int lock(const char *home)
{
	int fd = open(home, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat held, named;

	if (fd < 0 || (!flock(fd, LOCK_EX | LOCK_NB) && !fstat(fd, &held) && !stat(home, &named) &&
		       file_is_same(&held, &named)))
		return fd;
	close(fd);
	return -1;
}

static int add_size(void *context, const char *path, const char *full, const struct stat *status)
{
	*(u64 *)context += status->st_size;
	return 0;
}

/* Removes the homes that were used longest ago, and what a command that was killed has left. */
static void prune(const char *cache)
{
	g_autoptr(GDir) folder = g_dir_open(cache, 0, NULL);
	LIST_OF(struct home) homes = {};
	u64 nr_bytes = 0, nr = 0;
	const char *name;

	while (folder && (name = g_dir_read_name(folder))) {
		const char *path = phrase("%s/%s", cache, name);
		struct stat status;
		bool whole = !stat(phrase("%s/" INDEX_NAME, path), &status);

		list_add_new(pool_scratch(), homes, path, whole ? -(double)status.st_mtime : NAN);
	}
	for_each(home, list_sort(homes, age)) {
		int fd = lock(home->path);

		if (fd < 0)
			continue;
		for_each(passing, names_of(COPY_NAME, KEEPER_NAME, SHIM_NAME, CLOCKS_NAME))
			snapshot_remove(phrase("%s/%s", home->path, passing));
		snapshot_walk(home->path, add_size, &home->nr_bytes);
		if (isnan(home->age) || nr == MAX_HOMES ||
		    nr_bytes + home->nr_bytes > MAX_CACHE_BYTES) {
			snapshot_remove(home->path);
		} else {
			nr_bytes += home->nr_bytes;
			nr++;
		}
		close(fd);
	}
}

static void leave(void *context)
{
	struct workspace *workspace = context;

	snapshot_remove(in_home(workspace, COPY_NAME));
	if (!workspace->cached) {
		close(workspace->home_fd);
		return;
	}
	g_file_set_contents_full(in_home(workspace, OUTPUTS_NAME),
				 names_join(workspace->own_outputs, "\n"), -1,
				 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
	close(workspace->home_fd);
	prune(phrase_take(g_path_get_dirname(workspace->home)));
}

/* Few makefiles work in a folder whose path has a space or the like in it. */
static bool enter_cache(struct workspace *workspace)
{
	const struct project *project = &workspace->project;
	const char *base = getenv("XDG_CACHE_HOME"), *home;
	g_autofree char *name =
		g_compute_checksum_for_string(G_CHECKSUM_SHA1,
					      phrase("%s\n%s\n%s", project->root, project->below,
						     workspace_build_command(workspace)),
					      -1);

	if (!base || *base != '/')
		base = phrase("%s/.cache", g_get_home_dir());
	home = phrase("%s/layoutlab/builds/%.12s", base, name);
	if (!g_regex_match_simple("^[\\w./+-]*$", home, G_REGEX_RAW, 0) ||
	    g_mkdir_with_parents(home, 0700) || access(home, W_OK))
		return false;
	workspace->home = pool_keep(workspace->pool, realpath(home, NULL));
	workspace->home_fd = workspace->home ? lock(workspace->home) : -1;
	return workspace->home_fd >= 0;
}

int cache_open(struct workspace *workspace)
{
	g_autofree char *outputs = NULL;

	workspace->cached = enter_cache(workspace);
	if (!workspace->cached) {
		workspace->home = pool_printf(workspace->pool, "%s/home",
					      workspace->project.scratch);
		workspace->home_fd = mkdir(workspace->home, 0700) ? -1 : lock(workspace->home);
		if (workspace->home_fd < 0)
			return fail(workspace->diagnostics,
				    phrase("%s: %s", workspace->home, strerror(errno)));
	}
	pool_adopt(workspace->pool, workspace, leave);
	snapshot_remove(in_home(workspace, COPY_NAME));
	if (g_file_get_contents(in_home(workspace, OUTPUTS_NAME), &outputs, NULL, NULL))
		workspace->own_outputs = workspace_keep_names(workspace,
							      names_split(outputs, "\n"));
	return 0;
}

void cache_forget(struct workspace *workspace)
{
	for_each(name, names_of(INDEX_NAME, PACK_NAME, PREPROCESSED_NAME))
		snapshot_remove(in_home(workspace, name));
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *key_of(const struct workspace *workspace)
{
	struct names parts =
		list_select(variable, workspace->environment,
			    !g_regex_match_simple(PASSING_VARIABLES, variable, G_REGEX_RAW, 0));

	names_add(&parts, INDEX_VERSION);
	names_add(&parts, g_checksum_get_string(workspace->digest));
	qsort(parts.at, parts.nr, sizeof(*parts.at), by_text);
	return phrase_take(
		g_compute_checksum_for_string(G_CHECKSUM_SHA1, names_join(parts, "\n"), -1));
}

/* A digest that changes if any of these files does, or if one of the cache's own is lost. */
static const char *stamp_of(const struct workspace *workspace, struct names files)
{
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
	u64 kept_bytes = 0;

	files = (struct names){ .any = list_copy(files.any) };
	names_add(&files, in_home(workspace, PACK_NAME));
	for_each(file, files) {
		struct stat status = {};

		stat(file, &status);
		g_checksum_update(digest, (const u8 *)&status.st_size, sizeof(status.st_size));
		g_checksum_update(digest, (const u8 *)&status.st_ctim, sizeof(status.st_ctim));
	}
	snapshot_walk(in_home(workspace, PREPROCESSED_NAME), add_size, &kept_bytes);
	return phrase("%s %llu", g_checksum_get_string(digest), (unsigned long long)kept_bytes);
}

static GVariant *of_names(struct names names)
{
	return g_variant_new_bytestring_array(names.at, (ssize_t)names.nr);
}

static struct names to_names(struct workspace *workspace, GVariant *taken)
{
	g_autoptr(GVariant) array = taken;
	g_autofree const char **strings = g_variant_get_bytestring_array(array, NULL);

	return workspace_keep_names(workspace, names_from(strings));
}

/* What the build wrote, and with a mode of 0 what it removed. */
static GVariant *save_entries(const struct workspace *workspace)
{
	const struct snapshot *built = workspace->project.original->snapshot;
	GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" ENTRY_TYPE));
	struct snapshot changed = {};

	for_each(entry, built->entries)
		if (entry != snapshot_find(workspace->source, entry->path))
			list_add(pool_scratch(), changed.entries, entry);
	for_each(entry, workspace->source->entries)
		if (!snapshot_find(built, entry->path))
			list_add_new(pool_scratch(), changed.entries, entry->path);
	for_each(entry, changed.entries)
		g_variant_builder_add(&all, "(^ayuuxxtt^ay)", entry->path, entry->mode, entry->kind,
				      (gint64)entry->mtime.tv_sec, (gint64)entry->mtime.tv_nsec,
				      entry->size, entry->offset, entry->target ?: "");
	return g_variant_builder_end(&all);
}

static void load_entries(struct workspace *workspace, GVariantIter *saved, struct snapshot *built)
{
	struct snapshot *changed = snapshot_new(&workspace->copy, -1);
	struct entry entry = { .pack = built->pack };
	gint64 seconds, nanoseconds;

	while (g_variant_iter_next(saved, "(^&ayuuxxtt^&ay)", &entry.path, &entry.mode, &entry.kind,
				   &seconds, &nanoseconds, &entry.size, &entry.offset,
				   &entry.target)) {
		entry.path = workspace_keep(workspace, entry.path);
		entry.target = *entry.target ? workspace_keep(workspace, entry.target) : NULL;
		entry.mtime = (struct timespec){ seconds, nanoseconds };
		snapshot_add(&workspace->copy, changed, pool_copy(workspace->pool, entry));
	}
	for_each(each, workspace->source->entries)
		if (!snapshot_find(changed, each->path))
			snapshot_add(&workspace->copy, built, each);
	for_each(each, changed->entries)
		if (each->mode)
			snapshot_add(&workspace->copy, built, each);
}

static GVariant *save_compilations(const struct project *project)
{
	GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" COMPILATION_TYPE));

	for_each(each, project->compilations)
		g_variant_builder_add(&all, "(^ay^ay^ay@aay^ay@aay)", each->path, each->directory,
				      each->compiler, of_names(each->flags), each->preprocessed,
				      of_names(each->reads));
	return g_variant_builder_end(&all);
}

static void load_compilations(struct workspace *workspace, GVariantIter *saved)
{
	char *path, *directory, *compiler, *preprocessed;
	struct pool *pool = workspace->pool;
	GVariant *flags, *reads;

	while (g_variant_iter_next(saved, "(^ay^ay^ay@aay^ay@aay)", &path, &directory, &compiler,
				   &flags, &preprocessed, &reads))
		list_add_new(pool, workspace->project.compilations, pool_keep(pool, path),
			     pool_keep(pool, directory), pool_keep(pool, compiler),
			     to_names(workspace, flags), pool_keep(pool, preprocessed),
			     to_names(workspace, reads));
}

static GVariant *save_translations(const struct workspace *workspace)
{
	GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" TRANSLATION_TYPE));

	for_each(each, workspace->translations)
		g_variant_builder_add(&all, "(^ay^ay^ay^ayu)", each->path, each->directory,
				      each->output, each->flags, each->compilation);
	return g_variant_builder_end(&all);
}

static void load_translations(struct workspace *workspace, GVariantIter *saved)
{
	char *path, *directory, *output, *flags;
	struct pool *pool = workspace->pool;
	u32 compilation;

	while (g_variant_iter_next(saved, "(^ay^ay^ay^ayu)", &path, &directory, &output, &flags,
				   &compilation))
		list_add_new(pool, workspace->translations, pool_keep(pool, path),
			     pool_keep(pool, directory), pool_keep(pool, output),
			     pool_keep(pool, flags), compilation);
}

static GVariant *save_links(const struct project *project)
{
	GVariantBuilder all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" LINK_TYPE));

	for_each(each, project->links)
		g_variant_builder_add(&all, "(^ayb@aay)", each->output, each->shared,
				      of_names(each->arguments));
	return g_variant_builder_end(&all);
}

static void load_links(struct workspace *workspace, GVariantIter *saved)
{
	GVariant *arguments;
	gboolean shared;
	char *output;

	while (g_variant_iter_next(saved, "(^ayb@aay)", &output, &shared, &arguments))
		list_add_new(workspace->pool, workspace->project.links,
			     pool_keep(workspace->pool, output), shared,
			     to_names(workspace, arguments));
}

void cache_save(struct workspace *workspace)
{
	const struct project *project = &workspace->project;
	g_autoptr(GVariant) index = g_variant_ref_sink(g_variant_new(
		"(ss@aay@aayd****)", key_of(workspace), stamp_of(workspace, workspace->outside),
		of_names(workspace->outside), of_names(project->foreign), project->build_seconds,
		save_entries(workspace), save_compilations(project), save_translations(workspace),
		save_links(project)));

	/* Without an index, the next command builds again. */
	g_file_set_contents_full(in_home(workspace, INDEX_NAME), g_variant_get_data(index),
				 (ssize_t)g_variant_get_size(index), G_FILE_SET_CONTENTS_CONSISTENT,
				 0600, NULL);
}

bool cache_load(struct workspace *workspace)
{
	g_autoptr(GVariantIter) entries = NULL, compilations = NULL, translations = NULL,
				links = NULL;
	struct project *project = &workspace->project;
	g_autoptr(GVariant) index = NULL;
	GVariant *outside, *foreign;
	struct names foreign_names;
	const char *key, *stamp;
	char *bytes;
	size_t len;

	if (!g_file_get_contents(in_home(workspace, INDEX_NAME), &bytes, &len, NULL))
		return false;
	index = g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE(INDEX_TYPE), bytes, len,
							   false, g_free, bytes));
	g_variant_get(index, "(&s&s@aay@aayda*a*a*a*)", &key, &stamp, &outside, &foreign,
		      &project->build_seconds, &entries, &compilations, &translations, &links);
	foreign_names = to_names(workspace, foreign);
	if (strcmp(stamp, stamp_of(workspace, to_names(workspace, outside))) ||
	    strcmp(key, key_of(workspace)))
		return false;
	project->foreign = foreign_names;
	project->original =
		pool_object(workspace->pool, struct version,
			    snapshot_new(&workspace->copy, open(in_home(workspace, PACK_NAME),
								O_RDONLY | O_CLOEXEC)));
	load_entries(workspace, entries, project->original->snapshot);
	load_compilations(workspace, compilations);
	load_translations(workspace, translations);
	load_links(workspace, links);
	utimensat(AT_FDCWD, in_home(workspace, INDEX_NAME), NULL, 0);
	return true;
}
