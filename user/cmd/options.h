/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. An option is one table row, from which parsing, help and errors all come. */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include "study/study.h"

/* All that a command line says. */
struct options {
	struct settings settings;
	/* What follows the command's name, apart from the options. */
	char **operands;
	/* It owns the lists. */
	struct pool pool;

	/* What only one command reads. */
	struct {
		const char *name;
		int variant;
	} emit;
	struct {
		const char *header;
		char **vectorised;
	} patch;
	struct {
		u64 from;
		struct numbers threads;
	} sweep;
	struct {
		int as_json;
	} list;
	struct {
		bool check;
	} doctor;
	struct {
		double threshold_percent;
		bool exact, force;
	} compare;
	struct {
		const char *patch, *check;
		char **records;
	} tune;
};

#define OPTIONS_DEFAULTS                                                    \
	.settings = { SETTINGS_DEFAULTS }, .emit.variant = LL_VARIANT_auto, \
	.compare.threshold_percent = 10

/* One option, as it was given. */
struct option_use {
	const struct option_row *row;
	const char *text;
	/* Where its value goes. */
	void *slot;
	struct pool *pool;
	struct diagnostics *diagnostics;
};

struct option_row {
	/* Without dashes. A table ends with a row that has no help. */
	const char *name;
	char letter;
	/* The argument as the help shows it, or NULL if there is none. */
	const char *argument;
	const char *help;
	int (*parse)(const struct option_use *use);
	/* Of its slot: OPTION() or SETTING(). */
	size_t offset;
};

#define OPTION(member) offsetof(struct options, member)
#define SETTING(member) offsetof(struct options, settings.member)

/* Parsers, by the type of the slot. */
int option_flag(const struct option_use *use); /* bool */
int option_text(const struct option_use *use); /* const char * */
int option_list(const struct option_use *use); /* char **, one more each time */
int option_count(const struct option_use *use); /* u64, from 1 */
int option_real(const struct option_use *use); /* double, above 0; "5%" is 5 */
int option_loop(const struct option_use *use); /* struct loop_requests */
int option_loop_file(const struct option_use *use); /* the same */
int option_thread_list(const struct option_use *use); /* struct numbers */
/* int: the position of the text in the row's argument, which is "a|b|c". */
int option_choice(const struct option_use *use);

extern const struct option_row options_for_record[], options_for_loop[], options_for_pass[],
	options_for_threads[], options_for_search[];
extern const struct option_row options_for_measure[], options_for_counter[], options_for_model[];
extern const struct option_row options_for_output[], options_for_program[];

struct command {
	const char *name;
	/* As the help shows them, with a word for each; NULL if there are none. */
	const char *operands;
	const char *summary;
	const char *example;
	/* Ends with NULL. A command's own options are a table in its own file. */
	const struct option_row *tables[10];
	/* Optional. Refuses settings that this command cannot take, before any work is done. */
	int (*check)(struct study *study);
	/*
	 * A command has one of these, and the second if its operand is a TARGET, which is then loaded
	 * for it. Both return 0, a negative errno, or a positive exit status.
	 */
	int (*run)(struct study *study, const struct options *options);
	int (*run_on_target)(struct experiment *experiment, const struct options *options);
	/* It needs "-- COMMAND...", which goes to the settings. */
	bool runs_program;
	/* It sets the member of struct settings that has this name. */
	bool whole_arrays;
	/* It times something, so a signal or a crash leaves a partial result to report. */
	bool measures;
	/* Its first results stand without the rest, so Ctrl-C ends it with exit status 0. */
	bool open_ended;
};

/* Fills @options from what follows the command's name. Returns 1 once it has printed the help. */
int options_parse(struct diagnostics *diagnostics, struct options *options,
		  const struct command *command, int argc, char **argv);

#endif
