/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the CLI as a user would, and reads what it prints. A failure here aborts the test. */
#ifndef SUPPORT_CLI_H
#define SUPPORT_CLI_H

#include "report/format.h"
#include "source/target.h"
#include "study/describe.h"
#include "tree.h"

struct run {
	/* The exit status, or 128 plus the signal's number. */
	int status;
	char *out;
	char *err;
};

void run_clear(struct run *run);
#define __run __attribute__((cleanup(run_clear)))

/* Runs a command line in sh, in which `layoutlab` is the CLI under test ($LAYOUTLAB). */
struct run shell(const char *format, ...) __printf(1, 2);

/* Runs "layoutlab ARGUMENTS --format json", which must succeed, and parses its output. */
json_t *cli_json(const char *format, ...) __printf(1, 2);

/* Whether "layoutlab ARGUMENTS" ends with @status and has @words in its message; else says why. */
bool cli_refuses(int status, const char *words, const char *format, ...) __printf(3, 4);

/* The string at tree_at(), which must be one. */
const char *string_at(const json_t *json, const char *path);

/*
 * number_at() gives NAN for a number that is missing, which passes any check that is written as a
 * negation. In tests the number must be there. To ask whether it is, use json_is_number().
 */
double present_number_at(const json_t *json, const char *path);
#define number_at present_number_at

/* The first row of a result for @loop and @layout, which must be there. */
json_t *row_of(const json_t *result, const char *loop, const char *layout);

/* For the member `loops` of struct settings. */
#define ONE_LOOP(name)                                                                           \
	{                                                                                        \
		.at = (struct loop_request *[]){ &(struct loop_request){ name }, NULL }, .nr = 1 \
	}

/* A path in a folder of the test's own, which goes when the test ends. The result is not freed. */
const char *scratch_path(const char *name);
/* The same, for a file that now holds @text. */
const char *scratch_file(const char *name, const char *text);

/* A study with the default settings, which prints its diagnostics. It is not freed. */
struct study *test_study(void);

/* The experiment of a command line such as "particle8 --loop move", which must be valid. */
struct experiment *experiment_of(const char *format, ...) __printf(1, 2);

/* Frees it, and the study that it has to itself. Takes NULL too. */
void experiment_drop(struct experiment **experiment);
#define __experiment __attribute__((cleanup(experiment_drop)))

#endif
