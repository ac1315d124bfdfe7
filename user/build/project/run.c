// SPDX-License-Identifier: GPL-2.0
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include "build/project/process.h"

/* A file that the command names by way of ".." is not beside the copy. */
static const char *reach(const struct workspace *workspace, const char *word)
{
	const struct project *project = &workspace->project;
	const char *here = phrase("%s/%s", project->root, project->below);
	const char *full = phrase_take(g_canonicalize_filename(word, here));

	return relocate_word(workspace,
			     g_str_has_prefix(word, "../") && !access(full, F_OK) ? full : word);
}

/* Starting a program or loading a library opens it, whichever script does so. -1 if that is hidden. */
static int watch_programs(const struct workspace *workspace, const struct version *version)
{
	int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	for_each(entry, version->snapshot->entries) {
		if (watcher < 0 || entry->kind != ENTRY_PROGRAM || snapshot_is_aged(entry->mtime))
			continue;
		if (inotify_add_watch(watcher, workspace_file(workspace, entry->path),
				      IN_OPEN | IN_ONESHOT) < 0) {
			close(watcher);
			return -1;
		}
	}
	return watcher;
}

static bool saw_a_program(int watcher)
{
	bool saw = poll(&(struct pollfd){ watcher, POLLIN }, 1, 0) > 0;

	close(watcher);
	return saw;
}

int project_run(struct project *project, struct version *version, const struct launch *launch,
		struct outcome *outcome)
{
	const struct settings *settings = project->study->settings;
	struct workspace *workspace = workspace_of(project);
	const char *name = launch->follows ? "follower" : "run";
	struct launch bounded = *launch;
	struct process process = {
		.environment = workspace_environment(workspace->environment, launch->environment),
		.directory = workspace_folder(workspace),
		.in = -1,
		.out = g_intern_string(phrase("%s/%s.out", project->scratch, name)),
		.err = g_intern_string(phrase("%s/%s.err", project->scratch, name)),
		.launch = &bounded,
	};
	int watcher, err = launch->follows ? 0 : project_show(project, version);

	/* The last run's files may still be mapped. */
	unlink(process.out);
	unlink(process.err);
	if (launch->fast_clocks)
		process.environment = workspace_preload(workspace, process.environment,
							CLOCKS_NAME);
	bounded.timeout = launch->timeout ?: settings->timeout;
	for_each(word, names_from(launch->command ?: (const char *const *)settings->command))
		names_add(&process.command, reach(workspace, word));
	if (!err && !launch->follows)
		err = input_attach(workspace, &process);
	if (err)
		return err;
	watcher = version->ran_built || launch->follows ? -1 : watch_programs(workspace, version);
	err = process_run(workspace, &process, outcome);
	input_detach(workspace, &process);
	if (watcher >= 0)
		version->ran_built = saw_a_program(watcher);
	outcome->ran_built = watcher < 0 || version->ran_built;
	outcome->written = workspace_keep_names(workspace, snapshot_changes(&workspace->copy));
	return err;
}

int project_check_ran(struct project *project, const struct outcome *outcome)
{
	if (outcome->ran_built)
		return 0;
	return bad_input(
		&project->study->diagnostics,
		phrase("the command ran no program that '%s' builds",
		       workspace_build_command(workspace_of(project))),
		"Name the program by its path in this folder, as in ./sim, and give --build a command that makes it.");
}

const char *project_describe_end(const struct outcome *outcome)
{
	const char *log = process_log_end(outcome->err), *how;

	if (outcome->timed_out)
		how = "did not end within the time-out";
	else if (outcome->interrupted)
		how = "was interrupted";
	else if (WIFSIGNALED(outcome->status))
		how = phrase("was ended by a signal (%s)", strsignal(WTERMSIG(outcome->status)));
	else
		how = phrase("ended with status %d", WEXITSTATUS(outcome->status));
	return *log ? phrase("%s:\n%s", how, log) : how;
}
