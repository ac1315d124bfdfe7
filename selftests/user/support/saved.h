/* SPDX-License-Identifier: GPL-2.0 */
/* Results saved in format 1, which every later version must still draw. */
#ifndef SUPPORT_SAVED_H
#define SUPPORT_SAVED_H

#include "cli.h"
#include "report/report.h"

/* These tests start browsers and measure, perhaps on a loaded machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define SAVED "selftests/user/data/format-1/"
#define SAVED_KINDS "show model run explain sweep ops compare profile tune"

json_t *saved_result(const char *kind);

/* The same, with the text @from replaced by @to all through the file. */
json_t *saved_result_with(const char *kind, const char *from, const char *to);

/* Saves @result in the scratch folder, and returns its path. */
const char *scratch_result(const char *name, const json_t *result);

/* Whether @text has @words, wherever its lines were broken; else says so. */
bool says(const char *text, const char *words);

/* @document as @medium draws it, or as CSV if that is NULL. The caller frees it. */
char *drawn(const struct medium *medium, const json_t *document);
/* The same with --verbose. */
char *drawn_verbosely(const struct medium *medium, const json_t *document);
/* says(), of @result as a terminal gets it: by default, and with --verbose. */
bool table_says(const json_t *result, const char *words);
bool verbose_says(const json_t *result, const char *words);

#endif
