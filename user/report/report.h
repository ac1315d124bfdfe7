/* SPDX-License-Identifier: GPL-2.0 */
/* A result in each format. None depends on anything but the result. */
#ifndef REPORT_H
#define REPORT_H

#include "base/util.h"

/* Rounds the figures as saving would, so that a saved result is drawn as its original was. */
void report_round(json_t *tree);

/* Each appends to @out. */
void report_table(GString *out, const json_t *result, bool colour);
void report_html(GString *out, const json_t *result, bool colour);
void report_csv(GString *out, const json_t *result, bool colour);
void report_json(GString *out, const json_t *result, bool colour);

#endif
