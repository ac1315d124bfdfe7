// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "build/project/workspace.h"

struct names workspace_keep_names(struct workspace *workspace, struct names names)
{
	struct names kept = {};

	for_each(name, names)
		list_add(workspace->pool, kept, workspace_keep(workspace, name));
	return kept;
}

struct names workspace_environment(struct names environment, struct names settings)
{
	struct names result =
		list_select(old, environment,
			    !list_find(new, settings, !strncmp(old, new, strcspn(new, "=") + 1)));

	names_append(&result, settings);
	return result;
}

int workspace_new_snapshot(struct workspace *workspace, const char *path,
			   struct snapshot **snapshot)
{
	const char *name = path ?: phrase("%s/pack", workspace->project.scratch);
	int pack = open(name, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (pack < 0)
		return fail(workspace->diagnostics, phrase("%s: %s", name, strerror(errno)));
	if (!path)
		unlink(name);
	*snapshot = snapshot_new(&workspace->copy, pack);
	return 0;
}

static int find_root(struct workspace *workspace)
{
	struct project *project = &workspace->project;
	const char *given = project->study->settings->root ?: ".";
	const char *here = pool_keep(workspace->pool, realpath(".", NULL));

	project->root = here ? pool_keep(workspace->pool, realpath(given, NULL)) : NULL;
	if (!project->root)
		return bad_input(workspace->diagnostics, phrase("%s: %s", given, strerror(errno)));
	if (!strcmp(project->root, "/"))
		return bad_input(workspace->diagnostics, "the whole file system cannot be copied",
				 "Run layoutlab in the program's own folder.");
	project->below = workspace_below(project->root, here);
	if (project->below)
		return 0;
	return bad_input(
		workspace->diagnostics, phrase("--root %s does not hold the working folder", given),
		"Name a folder above this one, as in --root .., or run layoutlab in there.");
}

static void take_environment(struct workspace *workspace)
{
	/* An outer make's options and job slots are not meant for this build. */
	bool under_make = getenv("MAKELEVEL");

	for_each(variable, names_from((const char *const *)environ)) {
		if (under_make &&
		    g_regex_match_simple("^(MAKE(FLAGS|LEVEL|OVERRIDES|_TERM...)|MFLAGS)=",
					 variable, G_REGEX_RAW, 0))
			continue;
		if (!g_str_has_prefix(variable, "TMPDIR="))
			variable = relocate_word(workspace, variable);
		list_add(workspace->pool, workspace->environment,
			 workspace_keep(workspace, variable));
	}
}

static void release(void *context)
{
	struct workspace *workspace = context;

	g_checksum_free(workspace->digest);
	g_mutex_clear(&workspace->paths_lock);
}

/* The copy has the name of the user's folder, since a build may go by that. */
static int make_home(struct workspace *workspace)
{
	struct project *project = &workspace->project;
	char *name = pool_printf(workspace->pool, "%s", basename(project->root));
	int err = file_make_folder(workspace->diagnostics, workspace->pool, &project->scratch);

	if (err)
		return err;
	project->scratch = pool_keep(workspace->pool, realpath(project->scratch, NULL));
	err = cache_open(workspace);
	if (err)
		return err;
	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.", '_');
	project->tree = pool_printf(workspace->pool, "%s/" COPY_NAME "/%s", workspace->home, name);
	workspace->copy = (struct copy){ workspace->diagnostics, workspace->pool, project->tree };
	return workspace_write_tools(workspace);
}

static void note_outputs(struct project *project)
{
	const char *output = project->study->settings->output;

	project_note_output(project, "/proc/self/fd/1");
	project_note_output(project, "/proc/self/fd/2");
	if (output)
		project_note_output(project, output);
}

int project_open(struct study *study, struct project **project)
{
	struct pool *pool = &study->pool;
	struct workspace *workspace =
		pool_object(pool, struct workspace, { study }, &study->diagnostics, pool,
			    .digest = g_checksum_new(G_CHECKSUM_SHA1),
			    .paths = pool_table(pool, g_str_hash, g_str_equal));
	int err;

	*project = &workspace->project;
	g_mutex_init(&workspace->paths_lock);
	pool_adopt(pool, workspace, release);
	interrupt_catch();
	err = find_root(workspace) ?: make_home(workspace);
	if (err)
		return err;
	relocate_init(workspace);
	take_environment(workspace);
	note_outputs(*project);
	err = workspace_import(workspace);
	if (err)
		return err;
	remark(workspace->diagnostics,
	       "working in a private copy of this folder. It is no sandbox: what the build or the command does outside the folder is done each time.");
	if (cache_load(workspace))
		return project_show(*project, (*project)->original);
	cache_forget(workspace);
	err = workspace_build_original(workspace);
	if (!err)
		cache_save(workspace);
	return err;
}

int project_show(struct project *project, struct version *version)
{
	return snapshot_restore(&workspace_of(project)->copy, version->snapshot);
}

void project_drop(struct project *project, struct version *version)
{
	if (version && version != project->original)
		snapshot_drop(version->snapshot);
}
