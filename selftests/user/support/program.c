// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/output.h"
#include "program.h"

void program_add(const char *path, const char *text)
{
	g_autofree char *folder = g_path_get_dirname(path);

	unlink(path);
	if (g_mkdir_with_parents(folder, 0755) ||
	    !g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE,
				      g_str_has_prefix(text, "#!") ? 0755 : 0644, NULL))
		g_error("cannot write %s", path);
}

const char *program_write_files(struct names files)
{
	static unsigned int nr_programs;
	const char *folder = scratch_path(phrase("program%u", nr_programs++));
	g_autofree char *cli = g_canonicalize_filename(getenv("LAYOUTLAB") ?: "build/layoutlab",
						       NULL);

	setenv("LAYOUTLAB", cli, 1);
	setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
	if (g_mkdir_with_parents(folder, 0755) || chdir(folder))
		g_error("cannot make %s", folder);
	for (size_t i = 0; i + 1 < files.nr; i += 2)
		program_add(files.at[i], files.at[i + 1]);
	return folder;
}

static void print_unless_remark(void *context, const struct diagnostic *entry)
{
	if (entry->kind != DIAGNOSTIC_REMARK)
		output_diagnostic(context, entry);
}

struct study *program_study(const char *build, const char *command)
{
	/* It holds on to them, so that they are not reported as leaks. */
	static struct pool kept;
	struct settings *settings = pool_object(&kept, struct settings, SETTINGS_DEFAULTS,
						.build = build);
	const char *words[4] = { "sh", "-c", command, NULL };

	settings->timeout = 120;
	settings->command = command ? pool_copy(&kept, words) : NULL;
	/* The harness ends a test with _exit(), which would leave the study's folder behind. */
	setenv("TMPDIR", scratch_path(""), 1);
	return pool_object(&kept, struct study, settings, { .notify = print_unless_remark });
}

struct project *program_open(const char *build, const char *command)
{
	struct project *project;

	if (project_open(program_study(build, command), &project))
		g_error("the program does not build");
	return project;
}

const char *program_read(const char *path)
{
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return phrase_take(text) ?: "(missing)";
}

const char *program_output(struct project *project, struct version *version)
{
	struct outcome outcome;

	if (project_run(project, version, &(struct launch){}, &outcome) ||
	    project_check_ran(project, &outcome))
		return "(failed)";
	return outcome.status ? project_describe_end(&outcome) : program_read(outcome.out);
}

const char *program_state(void)
{
	struct run run __run = shell("find . -printf '%%p %%s %%C@\\n' | sort | cksum");

	return phrase("%s", run.out);
}

bool program_shell(const char *command)
{
	struct run run __run = shell("%s", command);

	if (run.status)
		fprintf(stderr, "# %s: %s%s\n", command, run.out, run.err);
	return !run.status;
}
