/* SPDX-License-Identifier: GPL-2.0 */
/* A result in each format. Each function appends to @out, and depends on nothing else. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>

#include "report/page.h"

enum report_flag {
	REPORT_COLOUR = 1,
	REPORT_VERBOSE = 2,
};

void report_draw(GString *out, const struct result *result, const struct medium *medium, u32 flags);

/* These keep every figure, so they take the result as it is saved. */
void report_csv(GString *out, const json_t *document);
void report_json(GString *out, const json_t *document);

#endif
