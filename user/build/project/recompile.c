// SPDX-License-Identifier: GPL-2.0
/* Runs the compilers of the build again, without the build. */
#include "base/interrupt.h"
#include "base/machine.h"
#include "build/project/workspace.h"

struct batch {
	const struct workspace *workspace;
	struct names flags, environment;
};

/* The first line marker names the file as the build did, which decides what __FILE__ is. */
static const char *source_name(const struct workspace *workspace,
			       const struct compilation *compilation)
{
	FILE *file = fopen(compilation->preprocessed, "re");
	char name[PATH_MAX];
	bool found = file && fscanf(file, "# %*u \"%4095[^\n]", name) == 1 && strrchr(name, '"');

	if (file)
		fclose(file);
	if (!found)
		return workspace_file(workspace, compilation->path);
	*strrchr(name, '"') = 0;
	return phrase_take(g_strcompress(name));
}

static void run_one(void *item, void *context)
{
	const struct batch *batch = context;
	struct compiler_run *run = item;
	const struct compilation *compilation = run->compilation;
	struct names command = names_of(compilation->compiler);
	int status = -1;

	names_append(&command, compilation->flags);
	names_append(&command, batch->flags);
	names_append(&command, names_of("-x", "c", source_name(batch->workspace, compilation)));
	run->out = run->err = NULL;
	if (!interrupt_pending())
		g_spawn_sync(compilation->directory, (char **)command.at,
			     (char **)batch->environment.at, 0, machine_unpin, NULL, &run->out,
			     &run->err, &status, NULL);
	run->out = run->out ?: g_strdup("");
	run->err = run->err ?: g_strdup("");
	run->failed = status;
	pool_clear(pool_scratch());
}

int project_run_compiler(struct project *project, struct new_files changes, struct names flags,
			 struct compiler_run *runs, size_t nr)
{
	struct workspace *workspace = workspace_of(project);
	struct batch batch = { workspace, flags,
			       workspace_environment(workspace->environment,
						     names_of(LOCAL_COMPILERS, "LC_ALL=C")) };
	int err = project_show(project, project->original) ?:
			  workspace_write_changes(workspace, changes);
	GThreadPool *threads = g_thread_pool_new(run_one, &batch, (int)g_get_num_processors(), true,
						 NULL);

	for (size_t i = 0; !err && i < nr; i++)
		g_thread_pool_push(threads, &runs[i], NULL);
	g_thread_pool_free(threads, false, true);
	err = diagnostics_first(err, project_show(project, project->original));
	return err ?: interrupt_pending() ? -EINTR : 0;
}
