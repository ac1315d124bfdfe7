/* SPDX-License-Identifier: GPL-2.0 */
/* Small programs of several files, in a scratch folder. A failure here aborts the test. */
#ifndef SUPPORT_PROGRAM_H
#define SUPPORT_PROGRAM_H

#include "build/project.h"
#include "cli.h"

/* Builds take long on a loaded machine. Include this file after the harness. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

/*
 * Makes a new folder the working one, writes files in it and returns its path. The arguments are
 * paths, each followed by its text; one that starts with "#!" can be run. The cache is a scratch
 * folder from now on, and shell() still finds the CLI.
 */
#define program_write(...) program_write_files(names_of(__VA_ARGS__))
const char *program_write_files(struct names paths_and_texts);
/* One more file in the working folder. */
void program_add(const char *path, const char *text);

/* A study of the working folder, which prints its errors. @command is for sh, and may be NULL. */
struct study *program_study(const char *build, const char *command);
/* Its project, which must build. */
struct project *program_open(const char *build, const char *command);

/* The text of a file, in the scratch pool. */
const char *program_read(const char *path);
/* What @version prints when it is run, or how it fails. */
const char *program_output(struct project *project, struct version *version);
/* A text that changes if anything in the working folder does. */
const char *program_state(void);
/* Whether @command succeeds in the working folder; else says why not. */
bool program_shell(const char *command);

#endif
