/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. An option is one table row, from which parsing, help and errors all come. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "core/variant.h"
#include "study/study.h"

struct option_row {
	/* Without dashes. A table ends with a row that has no help. */
	const char *name;
	char letter;
	/* The argument as the help shows it, or NULL if there is none. */
	const char *argument;
	const char *help;
	int (*parse)(const struct option_row *row, const char *text);
	void *slot;
};

/* Parsers, by the type of the slot. */
int option_flag(const struct option_row *row, const char *text); /* bool */
int option_text(const struct option_row *row, const char *text); /* const char * */
int option_list(const struct option_row *row, const char *text); /* char **, NULL-terminated */
int option_count(const struct option_row *row, const char *text); /* u64, from 1 */
int option_real(const struct option_row *row, const char *text); /* double, above 0; "5%" is 5 */
/* int: the position of the text in the row's argument, which is "a|b|c". */
int option_choice(const struct option_row *row, const char *text);

enum backend_choice {
	BACKEND_AUTO,
	BACKEND_KERNEL,
	BACKEND_USER
};

/* Lists and texts are NULL when the option was not given. */
struct options {
	/* The whole command line, and what follows the command's name apart from the options. */
	char **argv;
	char **operands;

	/* record_options */
	char **add;
	const char *cc;
	const char *cflags;
	char **includes;
	char **defines;

	/* loop_options */
	char **loops;
	char **layouts;
	const char *hot;
	char **args;
	/* Set by a command that splits an array into its elements only if --layout names that. */
	bool whole_arrays;

	/* pass_options */
	u64 count;
	const char *order;
	u64 seed;
	int huge_pages;

	/* measure_options */
	int cpu;
	int backend;
	enum ll_variant variant;
	int irqs_off;
	/* For sampling; 0 leaves it to the command. */
	double seconds;
	/* The half-width of an interval at which sampling stops, in percent. */
	double precision;

	/* output_options */
	const char *format;
	const char *output;
};

extern struct options options;
extern const struct option_row record_options[], loop_options[], pass_options[];
extern const struct option_row measure_options[], output_options[];

struct command {
	const char *name;
	/* As the help shows them, and how many there are. */
	const char *operands;
	unsigned int nr_operands;
	const char *summary;
	const char *example;
	/* Ends with NULL. A command's own options are a table in its own file. */
	const struct option_row *tables[10];
	/* Returns 0, a negative errno, or a positive exit status. */
	int (*run)(struct study *study);
	/* It times something, so a signal or a crash leaves a partial result to report. */
	bool measures;
	/* Its first results stand without the rest, so Ctrl-C ends it with exit status 0. */
	bool open_ended;
};

/* Fills `options` from what follows the command's name. Returns 1 once it has printed the help. */
int options_parse(const struct command *command, int argc, char **argv);
/* Frees the lists and restores the defaults. */
void options_reset(void);

#endif
