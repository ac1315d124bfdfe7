// SPDX-License-Identifier: GPL-2.0
#include <langinfo.h>
#include <locale.h>
#include <signal.h>

#include "base/clock.h"
#include "base/progress.h"
#include "base/suggest.h"
#include "build/supervise.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "cmd/partial.h"
#include "cmd/target.h"
#include "source/target.h"
#include "study/experiment.h"

#define COMMANDS(X) \
	X(tune)     \
	X(profile)  \
	X(list)     \
	X(show)     \
	X(model) X(run) X(explain) X(sweep) X(ops) X(emit) X(patch) X(report) X(compare) X(doctor)

#define DECLARE(name) extern const struct command name##_command;
#define ENTRY(name) &name##_command,

COMMANDS(DECLARE)
static const struct command *const commands[] = { COMMANDS(ENTRY) };

enum {
	EXIT_USAGE = 2,
	EXIT_INTERRUPTED = 128 + SIGINT
};

static void print_usage(FILE *out)
{
	fputs("usage: layoutlab COMMAND [ARGUMENT]... [OPTION]...\n\n"
	      "Finds the memory layout that suits a record, its loops and this machine.\n\n",
	      out);
	for (u32 i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nlayoutlab COMMAND --help lists a command's options. To start:\n"
	      "  layoutlab run particle8\n",
	      out);
}

static int find_command(struct diagnostics *diagnostics, const char *name,
			const struct command **command)
{
	struct names names = {};

	for (u32 i = 0; i < ARRAY_SIZE(commands); i++) {
		*command = commands[i];
		if (!strcmp((*command)->name, name))
			return 0;
		names_add(&names, (*command)->name);
	}
	return bad_input(diagnostics, phrase("unknown command '%s'.%s", name, suggest(name, names)),
			 "See layoutlab --help.");
}

/* A command, with all that it is run on. */
struct invocation {
	const struct command *command;
	struct options options;
	struct study study;
};

static bool runs_users_code(const struct invocation *invocation)
{
	const struct source *source = invocation->command->run_on_target ?
					      target_source(invocation->options.operands[0]) :
					      NULL;

	return source && source->untrusted;
}

/* Whatever can be refused quickly is refused before a target is loaded. */
static int check_and_run(struct study *study, const struct command *command,
			 const struct options *options)
{
	struct settings settings = *study->settings;
	struct experiment *experiment;
	int err = output_check(study) ?: command->check ? command->check(study) : 0;

	if (err || command->run)
		return err ?: command->run(study, options);
	settings.whole_arrays = command->whole_arrays;
	err = target_open(study, &settings, options->operands[0], &experiment);
	return err ?: command->run_on_target(experiment, options);
}

static int invoke(void *context)
{
	struct invocation *invocation = context;
	struct study *study = &invocation->study;
	int status;

	study->start = clock_seconds();
	study->keep = partial_keep;
	status = check_and_run(study, invocation->command, &invocation->options);
	study_clear(study);
	pool_clear(pool_scratch());
	return status;
}

/* Whatever cuts a command short, what it had measured is reported. */
static int run_supervised(struct invocation *invocation)
{
	const struct command *command = invocation->command;
	struct study *study = &invocation->study;
	const struct supervised supervised = { invoke, invocation, runs_users_code(invocation),
					       study->settings->timeout, &study->diagnostics };
	json_auto_t *partial = NULL;
	int err, stop = 0;

	err = partial_open(&study->diagnostics) ?: supervise(&supervised, &stop);
	/* An input that is refused has no result, but a sweep may meet a limit at its last counts. */
	if (err && (err != -EINVAL || command->open_ended))
		partial = partial_load(err == -EINTR ? "was interrupted" : "failed",
				       command->open_ended ? command->name : "run");
	if (partial && output_document(study, partial))
		return -EIO;
	if (err == -EINTR && !partial && command->measures && stop != SIGPIPE)
		remark(&study->diagnostics, "interrupted, with nothing to report");
	if (stop == SIGINT && command->open_ended && (partial || !err))
		return 0;
	if (stop)
		supervise_raise(stop);
	return err;
}

static int dispatch(struct invocation *invocation, int argc, char **argv)
{
	struct diagnostics *diagnostics = &invocation->study.diagnostics;
	int err;

	if (argc < 2) {
		print_usage(stderr);
		return -EINVAL;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		print_usage(stdout);
		return 0;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("layoutlab " LL_VERSION);
		return 0;
	}

	/* Parsing puts the words in another order. */
	for (int i = 0; i < argc; i++)
		list_add(&invocation->study.pool, invocation->study.command,
			 i ? argv[i] : "layoutlab");
	err = find_command(diagnostics, argv[1], &invocation->command) ?:
		      options_parse(diagnostics, &invocation->options, invocation->command,
				    argc - 1, argv + 1);
	if (err)
		return MIN(err, 0);
	if (invocation->command->measures || runs_users_code(invocation))
		return run_supervised(invocation);
	return invoke(invocation);
}

/*
 * Of the user's locale, only whether it has UTF-8 counts. Numbers must read and print alike everywhere,
 * and libclang does not start where the lower case of I is not i.
 */
static void choose_character_set(void)
{
	bool utf8 = setlocale(LC_CTYPE, "") && !strcmp(nl_langinfo(CODESET), "UTF-8");

	if (!utf8 || !setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "C");
}

int main(int argc, char **argv)
{
	struct invocation invocation = {
		.options = { OPTIONS_DEFAULTS },
		.study = { &invocation.options.settings, { .notify = output_diagnostic } },
	};
	int status;

	choose_character_set();
	status = dispatch(&invocation, argc, argv);
	progress_clear();
	if (fflush(stdout) && status >= 0)
		status = fail(&invocation.study.diagnostics,
			      phrase("cannot write to standard output: %s", g_strerror(errno)));
	study_clear(&invocation.study);
	pool_clear(&invocation.options.pool);
	if (status >= 0)
		return status;
	return status == -EINVAL ? EXIT_USAGE : status == -EINTR ? EXIT_INTERRUPTED : EXIT_FAILURE;
}
