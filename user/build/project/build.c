// SPDX-License-Identifier: GPL-2.0
/*
 * A makefile may miss a dependency, so no build is left to decide what is out of date. The code that
 * must be made again is removed; or, where the build may not know how to make it, it is given a time
 * before that of every source. Then the result is checked: each file that had to be compiled was, and
 * each program is back. With nothing stale to link, a makefile that is not safe in parallel can only
 * fail, so that is tried first, then the command as it is, and then the same from the user's files.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/progress.h"
#include "build/project/observer.h"

#define MAX_JOBS 8

struct build {
	struct workspace *workspace;
	struct new_files changes;
	const struct substitution *substitution;
	struct names flags;
	/* For each compilation, whether it must be compiled. */
	bool *needed;
	struct observer observer;
	struct outcome outcome;
};

static const char *build_log(const struct workspace *workspace)
{
	return phrase("%s/build.log", workspace->project.scratch);
}

/* @observer is optional. */
static int run_build(struct workspace *workspace, struct names environment,
		     struct observer *observer, struct outcome *outcome)
{
	struct process process = {
		names_of("/bin/sh", "-c",
			 relocate_word(workspace, workspace_build_command(workspace))),
		workspace_environment(environment, names_of(LOCAL_COMPILERS)),
		workspace_folder(workspace),
		-1,
		build_log(workspace),
		build_log(workspace),
	};
	int err = observer ? observer_attach(observer, &process) : 0;

	err = err ?: process_run(workspace, &process, outcome);
	if (observer)
		observer_detach(observer);
	return err ?: outcome->interrupted ? -EINTR : 0;
}

static const char *describe_failure(const struct workspace *workspace,
				    const struct outcome *outcome)
{
	g_autoptr(GString) text = g_string_new(project_describe_end(outcome));

	g_string_replace(text, workspace->project.tree, workspace->project.root, 0);
	return phrase("the build, '%s', %s", workspace_build_command(workspace), text->str);
}

static int take_version(struct workspace *workspace, const char *pack, struct version **version)
{
	*version = pool_array(workspace->pool, struct version, 1);
	return workspace_new_snapshot(workspace, pack, &(*version)->snapshot) ?:
		       snapshot_take(&workspace->copy, (*version)->snapshot);
}

int workspace_build_original(struct workspace *workspace)
{
	struct observer observer = { workspace, .first = true };
	struct project *project = &workspace->project;
	struct outcome outcome;
	int err;

	mkdir(phrase("%s/" PREPROCESSED_NAME, workspace->home), 0700);
	/* Only a build that compiled everything tells how long a clean one takes. */
	observer.may_reuse = objects_begin(workspace) && project->build_seconds;
	progress_show("building", 0);
	err = snapshot_restore(&workspace->copy, workspace->source) ?:
		      run_build(workspace, workspace->environment, &observer, &outcome);
	objects_end(workspace);
	if (err)
		return err;
	if (outcome.status)
		return bad_input(
			workspace->diagnostics, describe_failure(workspace, &outcome),
			"Give the command that builds the program with --build. If it needs files above this folder, add --root.");
	project->build_seconds = fmax(outcome.wall_seconds,
				      observer.reused ? project->build_seconds : 0);
	return take_version(workspace, phrase("%s/" PACK_NAME, workspace->home), &project->original) ?:
		       compilations_collect(&observer);
}

/* A change is made from the user's text, so it too may name the user's tree. */
static int write_relocated(struct workspace *workspace, const char *path, const char *text,
			   size_t len)
{
	g_autoptr(GString) relocated = g_string_new_len(text, (ssize_t)len);

	relocate_text(workspace, relocated);
	return file_write(workspace->diagnostics, path, relocated->str, (ssize_t)relocated->len);
}

int workspace_write_changes(struct workspace *workspace, struct new_files changes)
{
	for_each(change, changes) {
		const char *full = workspace_file(workspace, change->path);
		const char *folder = phrase_take(g_path_get_dirname(full));
		int err;

		if (!project_path(&workspace->project, "/", folder))
			return fail(workspace->diagnostics, "it lies outside the folder",
				    .place = change->path);
		g_mkdir_with_parents(folder, 0700);
		err = write_relocated(workspace, full, change->text, change->len);
		if (err)
			return err;
	}
	return 0;
}

/* The objects that need not be made again. For libtool, make goes by NAME.lo and not .libs/NAME.o. */
static GHashTable *spared_objects(const struct build *build)
{
	GHashTable *spared = pool_table(pool_scratch(), g_str_hash, g_str_equal);

	for (int needed = 0; needed < 2; needed++) {
		for_each(each, build->workspace->translations) {
			const char *folder = phrase_take(g_path_get_dirname(each->output));
			const char *stand_in = phrase_take(g_canonicalize_filename(
				phrase("%s%s", g_str_has_suffix(folder, "/.libs") ? "../" : "",
				       command_renamed(each->output, ".lo")),
				folder));

			if (build->needed[each->compilation] != needed)
				continue;
			for_each(name, names_of(each->output, stand_in))
				if (needed)
					g_hash_table_remove(spared, name);
				else
					g_hash_table_add(spared, (void *)name);
		}
	}
	return spared;
}

static bool is_linked(const struct project *project, const struct entry *entry)
{
	return entry->kind == ENTRY_PROGRAM && !snapshot_is_aged(entry->mtime) &&
	       list_with(project->links, output, entry->path);
}

static void outdate_code(const struct build *build)
{
	const struct timespec times[] = { snapshot_aged(), snapshot_aged() };
	const struct workspace *workspace = build->workspace;
	GHashTable *spared = spared_objects(build);

	for_each(entry, workspace->copy.current->entries) {
		const char *full;

		if (entry->kind == ENTRY_PLAIN || snapshot_is_aged(entry->mtime))
			continue;
		full = workspace_file(workspace, entry->path);
		if (entry->kind == ENTRY_OBJECT && g_hash_table_contains(spared, full))
			continue;
		if (entry->kind != ENTRY_PROGRAM || is_linked(&workspace->project, entry))
			unlink(full);
		else
			utimensat(AT_FDCWD, full, times, 0);
	}
}

/* A file that had to be compiled or linked and was not; or NULL. */
static const char *passed_over(const struct build *build)
{
	const struct workspace *workspace = build->workspace;
	const struct project *project = &workspace->project;
	g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
	bool *done = pool_array(pool_scratch(), bool, project->compilations.nr);

	for_each(file, build->observer.files) {
		const struct translation *original = observer_original(workspace,
								       &file->translation);

		if (original)
			done[original->compilation] = true;
	}
	/* The changes may have led the build to write a header anew. */
	for_each(path, snapshot_changes(&build->workspace->copy))
		g_hash_table_add(written, (void *)path);
	for (u32 i = 0; i < project->compilations.nr; i++)
		if (!done[i] &&
		    (build->needed[i] || list_find(path, project->compilations.at[i]->reads,
						   g_hash_table_contains(written, path))))
			return project->compilations.at[i]->path;
	for_each(entry, project->original->snapshot->entries)
		if (is_linked(project, entry) &&
		    access(workspace_file(workspace, entry->path), F_OK))
			return entry->path;
	return NULL;
}

static int build_in(struct build *build, enum build_way way)
{
	struct workspace *workspace = build->workspace;
	struct names environment = workspace->environment;
	int err = snapshot_restore(&workspace->copy, way == BUILD_AFRESH ? workspace->source :
					workspace->project.original->snapshot) ?:
			  workspace_write_changes(workspace, build->changes);

	if (err)
		return err;
	outdate_code(build);
	if (way == BUILD_IN_PARALLEL)
		environment = workspace_environment(
			environment,
			names_of(phrase("MAKEFLAGS=-j%u", MIN(g_get_num_processors(), MAX_JOBS))));
	build->observer = (struct observer){ workspace, .substitution = build->substitution,
					     .flags = build->flags };
	return run_build(workspace, environment, &build->observer, &build->outcome);
}

/* "make clean all" would do both at once. */
static bool may_run_in_parallel(const struct workspace *workspace)
{
	return !strstr(workspace_build_command(workspace), "clean") &&
	       !g_environ_getenv((char **)workspace->environment.at, "MAKEFLAGS");
}

/* The next build starts with the way that worked. No way mends a file that does not compile. */
static int build_somehow(struct build *build)
{
	struct workspace *workspace = build->workspace;
	enum build_way way = MAX(workspace->way, may_run_in_parallel(workspace) ? 0 : BUILD_AGAIN);

	for (;; way++) {
		int err = build_in(build, way);

		if (!err && !build->outcome.status && !passed_over(build)) {
			workspace->way = way;
			return 0;
		}
		if (err || way == BUILD_AFRESH ||
		    (way == BUILD_AGAIN && build->outcome.status && build->observer.source_failed))
			return err;
	}
}

static int finish(struct workspace *workspace, int err, const struct outcome *outcome,
		  struct version **version)
{
	if (!err && outcome->status)
		err = fail(workspace->diagnostics, describe_failure(workspace, outcome));
	err = err ?: take_version(workspace, NULL, version);
	return diagnostics_first(err,
				 project_show(&workspace->project, workspace->project.original));
}

static int build_version(struct build *build, struct version **version)
{
	struct workspace *workspace = build->workspace;
	int err = build_somehow(build);

	if (!err && !build->outcome.status && passed_over(build))
		err = fail(
			workspace->diagnostics,
			phrase("'%s' did not make it again, so its code would be stale",
			       workspace_build_command(workspace)),
			"Give --build a command that does the same each time, such as 'make clean && make'.",
			passed_over(build));
	return finish(workspace, err, &build->outcome, version);
}

int project_build_with_flags(struct project *project, struct new_files changes, struct names flags,
			     struct version **version)
{
	struct build build = { workspace_of(project), changes, .flags = flags,
			       .needed = pool_array(pool_scratch(), bool,
						    project->compilations.nr) };

	for (u32 i = 0; i < project->compilations.nr; i++)
		build.needed[i] =
			flags.nr ||
			list_find(change, changes,
				  names_have(project->compilations.at[i]->reads, change->path));
	return build_version(&build, version);
}

int project_build_changed(struct project *project, struct new_files changes,
			  struct version **version)
{
	return project_build_with_flags(project, changes, (struct names){}, version);
}

int project_build_substituted(struct project *project, const struct substitution *substitution,
			      struct version **version)
{
	struct build build = { workspace_of(project), .substitution = substitution,
			       .needed = pool_array(pool_scratch(), bool,
						    project->compilations.nr) };

	for (u32 i = 0; substitution->files && i < project->compilations.nr; i++)
		build.needed[i] = substitution->files[i];
	return build_version(&build, version);
}

static int apply_diff(struct workspace *workspace, const char *diff, size_t len, const char *folder)
{
	const char *path = phrase("%s/changes.patch", workspace->project.scratch);
	struct process process = {
		names_of("patch", "-p1", "--batch", "--forward", "--no-backup-if-mismatch", "-d",
			 folder, "-i", path),
		workspace->environment,
		workspace_folder(workspace),
		-1,
		build_log(workspace),
		build_log(workspace),
	};
	struct outcome outcome;
	int err = write_relocated(workspace, path, diff, len) ?:
			  process_run(workspace, &process, &outcome);

	if (err || outcome.interrupted)
		return err ?: -EINTR;
	return outcome.status ? fail(workspace->diagnostics,
				     phrase("patch -p1 %s", project_describe_end(&outcome))) :
				0;
}

int project_build_patched(struct project *project, const char *diff, size_t len, const char *folder,
			  struct version **version)
{
	struct workspace *workspace = workspace_of(project);
	const char *below = folder ? workspace_below(project->root, folder) : project->below;
	struct outcome outcome = {};
	int err;

	if (!below)
		return fail(workspace->diagnostics, "it lies outside the folder", .place = folder);
	err = snapshot_restore(&workspace->copy, workspace->source)			 ?:
		      apply_diff(workspace, diff, len, workspace_file(workspace, below)) ?:
		      run_build(workspace, workspace->environment, NULL, &outcome);
	return finish(workspace, err, &outcome, version);
}
