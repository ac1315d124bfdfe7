/* SPDX-License-Identifier: GPL-2.0 */
/* Figures and names as people read them. The strings are in the scratch pool. */
#ifndef BASE_PHRASE_H
#define BASE_PHRASE_H

#include "base/stats.h"

#define phrase(...) ((const char *)pool_printf(pool_scratch(), __VA_ARGS__))
/* Takes over @text. */
#define phrase_take(text) ((const char *)pool_keep(pool_scratch(), text))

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
/* "3.9x (3.7 to 4.1)" */
const char *as_bounded_ratio(struct interval ratio);
/* "1 line", "2 lines" */
const char *as_plural(double count, const char *noun);

/* "a, b and c" */
const char *as_list(struct names words);

/* Valid UTF-8 in which whatever could steer a terminal, or reorder text, is spelt as an escape. */
const char *phrase_printable(const char *text);
/* One printable word that a shell reads as @text. */
const char *phrase_shell_word(const char *text);

size_t phrase_width(const char *text);
/* The end of the longest start of @text that is at most @width columns wide. */
const char *phrase_fit(const char *text, size_t width);

#endif
