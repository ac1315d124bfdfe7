/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind build/project.h share. */
#ifndef PROJECT_WORKSPACE_H
#define PROJECT_WORKSPACE_H

#include "build/project.h"
#include "build/project/snapshot.h"

/* A compiler's cache or a remote compiler would keep the compiler from being seen. */
#define LOCAL_COMPILERS "CCACHE_DISABLE=1", "DISTCC_HOSTS=localhost", "ICECC=disable"

/* One time that the build compiled a C file. Those that give the same text share a compilation. */
struct translation {
	/* The file is from the top of the tree, and the other two are absolute. */
	const char *path, *directory, *output;
	/* The flags, as one text. */
	const char *flags;
	u32 compilation;
};

/* How a changed tree is built, from the quickest to the surest. */
enum build_way {
	BUILD_IN_PARALLEL,
	BUILD_AGAIN,
	BUILD_AFRESH,
};

struct version {
	struct snapshot *snapshot;
	/* A run has been seen to use what its build made. */
	bool ran_built;
};

struct workspace {
	struct project project;
	struct diagnostics *diagnostics;
	struct pool *pool;

	/* Holds the copy, the tools and the preprocessed files. It is in the cache if `cached`. */
	const char *home;
	bool cached;
	/* The home, open and locked. */
	int home_fd;
	/* The ways in which a file may spell the root. */
	struct names root_names;
	/* The user's own, with paths that lead to the copy. */
	struct names environment;

	struct copy copy;
	/* The user's files, before any build. */
	struct snapshot *source;
	/* Of all that the build depends on, but for `outside`. */
	GChecksum *digest;
	/* The files outside the tree that the build is known to have read. */
	struct names outside;
	/* The files of the tree that layoutlab itself has written. */
	struct names own_outputs;

	LIST_OF(struct translation) translations;
	enum build_way way;

	struct input *input;
	/* What project_path() has found. */
	GHashTable *paths;
	GMutex paths_lock;
};

static inline struct workspace *workspace_of(const struct project *project)
{
	return (struct workspace *)project;
}

static inline const char *workspace_build_command(const struct workspace *workspace)
{
	return workspace->project.study->settings->build ?: "make";
}

static inline const char *workspace_file(const struct workspace *workspace, const char *path)
{
	return phrase_take(g_build_filename(workspace->project.tree, path, NULL));
}

/* The user's working folder, in the copy. */
static inline const char *workspace_folder(const struct workspace *workspace)
{
	return workspace_file(workspace, workspace->project.below);
}

#define workspace_keep(workspace, text) ((const char *)pool_printf((workspace)->pool, "%s", text))

/* open.c */
struct names workspace_keep_names(struct workspace *workspace, struct names names);
/* @environment with @settings, each NAME=VALUE, in place of the variables that they name. */
struct names workspace_environment(struct names environment, struct names settings);
/* An empty snapshot, whose pack is a new file at @path, or one without a name if that is NULL. */
int workspace_new_snapshot(struct workspace *workspace, const char *path,
			   struct snapshot **snapshot);

/* files.c: @path from the folder @top, or NULL if it is not in there. Both are absolute. */
const char *workspace_below(const char *top, const char *path);

/* import.c: fills `source` from the user's tree, and adds it to `digest`. */
int workspace_import(struct workspace *workspace);

/* relocate.c: these make what names the user's tree name the copy. */
void relocate_init(struct workspace *workspace);
/* Returns whether it changed @text. */
bool relocate_text(const struct workspace *workspace, GString *text);
const char *relocate_word(const struct workspace *workspace, const char *word);
/* The text for the copy of the user's symlink at @path. */
const char *relocate_link(const struct workspace *workspace, const char *path);
/* For the file @full, in which Meson keeps Python objects. */
int relocate_pickle(const struct workspace *workspace, const char *full, GString *bytes);

/* tools.c: writes these to `home`. */
#define KEEPER_NAME "keeper"
#define SHIM_NAME "shim.so"
#define CLOCKS_NAME "clocks.so"
int workspace_write_tools(struct workspace *workspace);
/* A path for @name in `home` that is short enough for a socket, and has no space in it. */
const char *workspace_short_name(const struct workspace *workspace, const char *name);
/* @environment, with the tool @name preloaded. */
struct names workspace_preload(const struct workspace *workspace, struct names environment,
			       const char *name);

/* build.c: builds `source`, and fills in the project. */
int workspace_build_original(struct workspace *workspace);
int workspace_write_changes(struct workspace *workspace, struct new_files changes);

/* cache.c: sets `home`. */
int cache_open(struct workspace *workspace);
/* Fills in the project, if an earlier command built the same tree; else only the time of its build. */
bool cache_load(struct workspace *workspace);
/* Empties the home, but for the tools and the copy. */
void cache_forget(struct workspace *workspace);
void cache_save(struct workspace *workspace);
#define COPY_NAME "copy"
#define PACK_NAME "built"
#define PREPROCESSED_NAME "preprocessed"

#endif
