/* SPDX-License-Identifier: GPL-2.0 */
/* Figures and names as people read them. Each string lives until phrases_release(). */
#ifndef PHRASE_H
#define PHRASE_H

#include "report/tree.h"

const char *phrase(const char *format, ...) __printf(1, 2);
/* Takes over @text. */
const char *phrase_take(char *text);
void phrases_release(void);

/* Each of these gives "" for a figure that was not obtained. */
const char *as_figure(double value); /* 0.125, 3.60, 1,250 */
const char *as_count(double value); /* 2,000,000 */
const char *as_bytes(double value); /* 61 MiB */
const char *as_percent(double share); /* 38% */
const char *as_ratio(double value); /* 3.9x */
const char *as_exact(double value);
const char *as_exact_interval(struct interval value);
/* " (3.7 to 4.1)" */
const char *as_bounds(struct interval ratio);
/* "1 line", "2 lines" */
const char *as_plural(double count, const char *noun);

/* "a, b and c", from an array of strings. */
const char *as_list(const json_t *words);
/* "L1 32 KiB and L2 1 MiB" */
const char *caches_phrase(const json_t *caches);

/* Valid UTF-8 in which whatever could steer a terminal, or reorder text, is spelt as an escape. */
const char *printable(const char *text);
/* One printable word that a shell reads as @text. */
const char *shell_word(const char *text);

size_t text_width(const char *text);
/* The end of the longest start of @text that is at most @width columns wide. */
const char *text_fit(const char *text, size_t width);

#endif
