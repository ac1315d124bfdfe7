// SPDX-License-Identifier: GPL-2.0
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "cmd/output.h"
#include "cmd/options.h"

#define FORMATTED(format)                              \
	({                                             \
		va_list args;                          \
		char *made;                            \
		va_start(args, format);                \
		made = g_strdup_vprintf(format, args); \
		va_end(args);                          \
		made;                                  \
	})

#define give_up(format, ...) (fprintf(stderr, "# " format "\n", __VA_ARGS__), abort())

void run_clear(struct run *run)
{
	g_clear_pointer(&run->out, g_free);
	g_clear_pointer(&run->err, g_free);
}

struct run shell(const char *format, ...)
{
	g_autofree char *line = FORMATTED(format);
	g_autofree char *cli = g_canonicalize_filename(getenv("LAYOUTLAB") ?: "build/layoutlab",
						       NULL);
	g_autofree char *folder = g_path_get_dirname(cli);
	g_autofree char *path = g_strconcat(folder, ":", getenv("PATH"), NULL);
	g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "PATH", path, true);
	char **argv = (char *[]){ "/bin/sh", "-c", line, NULL };
	g_autoptr(GError) error = NULL;
	struct run run;
	int status;

	if (!g_spawn_sync(NULL, argv, env, 0, NULL, NULL, &run.out, &run.err, &status, &error))
		give_up("%s: %s", line, error->message);
	run.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return run;
}

json_t *cli_json(const char *format, ...)
{
	g_autofree char *arguments = FORMATTED(format);
	struct run run __run = shell("layoutlab %s --format json", arguments);
	json_error_t error;
	json_t *json;

	if (run.status)
		give_up("layoutlab %s: status %d: %s", arguments, run.status, run.err);
	json = json_loads(run.out, 0, &error);
	if (!json)
		give_up("layoutlab %s: line %d of its output: %s", arguments, error.line,
			error.text);
	return json;
}

bool cli_refuses(int status, const char *words, const char *format, ...)
{
	g_autofree char *arguments = FORMATTED(format);
	struct run run __run = shell("layoutlab %s", arguments);

	if (run.status == status && strstr(run.err, words))
		return true;
	fprintf(stderr, "# layoutlab %s: wanted status %d and '%s', got %d: %s\n", arguments,
		status, words, run.status, run.err);
	return false;
}

const char *string_at(const json_t *json, const char *path)
{
	if (!json_is_string(tree_at(json, path)))
		give_up("%s is not a string", path);
	return json_string_value(tree_at(json, path));
}

double present_number_at(const json_t *json, const char *path)
{
	if (!json_is_number(tree_at(json, path)))
		give_up("%s is not a number", path);
	return json_number_value(tree_at(json, path));
}

json_t *row_of(const json_t *result, const char *loop, const char *layout)
{
	json_t *row;
	size_t i;

	json_array_foreach(tree_at(result, "results"), i, row)
		if (!strcmp(string_at(row, "loop"), loop) &&
		    !strcmp(string_at(row, "layout"), layout))
			return row;
	give_up("there is no row for %s in %s", loop, layout);
	return NULL;
}

/* The harness ends a test with _exit(), so a process of its own waits to remove the folder. */
static const char *scratch_folder(void)
{
	static char *folder;
	char **argv = (char *[]){ "/bin/sh", "-c", "cat; rm -rf \"$0\"", NULL, NULL };
	int held_open;

	if (folder)
		return folder;
	folder = g_dir_make_tmp("layoutlab-test-XXXXXX", NULL);
	argv[3] = folder;
	if (!folder ||
	    !g_spawn_async_with_pipes(NULL, argv, NULL,
				      G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
				      NULL, NULL, &held_open, NULL, NULL, NULL))
		give_up("cannot make a folder in %s", g_get_tmp_dir());
	return folder;
}

const char *scratch_path(const char *name)
{
	g_autofree char *path = g_build_filename(scratch_folder(), name, NULL);

	return g_intern_string(path);
}

const char *scratch_file(const char *name, const char *text)
{
	const char *path = scratch_path(name);

	if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL))
		give_up("cannot write %s", path);
	return path;
}

struct study *test_study(void)
{
	static const struct settings settings = { SETTINGS_DEFAULTS };
	static struct study study = { &settings, { .notify = output_diagnostic } };

	return &study;
}

/* A study, with the command line that it was made from. */
struct own_study {
	struct study study;
	struct options options;
};

void experiment_drop(struct experiment **experiment)
{
	g_autofree struct own_study *own = *experiment ? (void *)(*experiment)->study : NULL;

	if (!own)
		return;
	study_clear(&own->study);
	pool_clear(&own->options.pool);
}

struct experiment *experiment_of(const char *format, ...)
{
	static const struct command command = {
		.name = "test",
		.operands = "TARGET",
		.tables = { options_for_record, options_for_loop, options_for_pass,
			    options_for_threads, options_for_measure, options_for_model },
	};
	g_autofree char *arguments = FORMATTED(format);
	g_autofree char *line = g_strconcat("test ", arguments, NULL);
	struct own_study *own = g_new(struct own_study, 1);
	struct options *options = &own->options;
	struct experiment *experiment;
	char **argv;
	int argc;

	*own = (struct own_study){ { &options->settings, { .notify = output_diagnostic } },
				   { OPTIONS_DEFAULTS } };
	if (!g_shell_parse_argv(line, &argc, &argv, NULL) ||
	    options_parse(&own->study.diagnostics, options, &command, argc,
			  pool_adopt(&options->pool, argv, (void (*)(void *))g_strfreev)) ||
	    target_load(&own->study, &options->settings, options->operands[0], &experiment))
		give_up("there is no experiment %s", arguments);
	return experiment;
}
