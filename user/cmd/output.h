/* SPDX-License-Identifier: GPL-2.0 */
/* All that a command prints: its result, as --format and -o ask, and its diagnostics. */
#ifndef CMD_OUTPUT_H
#define CMD_OUTPUT_H

#include "report/format.h"
#include "study/experiment.h"

/* Finds a bad format or an unwritable path. */
int output_check(struct study *study);

/* The name of the format that the settings choose. Valid once output_check() has passed. */
const char *output_format(struct study *study);

int output_result(struct study *study, const struct result *result);
/* The same for a saved result. JSON and CSV keep the keys that this version does not know. */
int output_document(struct study *study, const json_t *document);

static inline int output_experiment(const struct experiment *experiment)
{
	return output_result(experiment->study, &experiment->result);
}

/* For what is not a result: to standard output, or in place of -o's file once it is complete. */
int output_text(struct study *study, const char *text, size_t len);

/* A struct diagnostics.notify that prints on standard error. */
void output_diagnostic(void *unused, const struct diagnostic *entry);

#endif
