/* SPDX-License-Identifier: GPL-2.0 */
/* Figures and names as people read them. The strings are in the scratch pool. */
#ifndef BASE_PHRASE_H
#define BASE_PHRASE_H

#include "base/stats.h"

#define phrase(...) ((const char *)pool_printf(pool_scratch(), __VA_ARGS__))
/* Takes over @text. */
#define phrase_take(text) ((const char *)pool_keep(pool_scratch(), text))

/* Each of these gives "" for a figure that was not obtained. */
const char *phrase_figure(double value); /* 0.125, 3.60, 1,250 */
const char *phrase_count(double value); /* 2,000,000 */
const char *phrase_bytes(double value); /* 61 MiB */
const char *phrase_percent(double share); /* 38% */
const char *phrase_ratio(double value); /* 3.9x */
const char *phrase_exact(double value);
const char *phrase_exact_interval(struct interval value);
/* " (3.7 to 4.1)" */
const char *phrase_bounds(struct interval ratio);
/* " (95% interval 3.7 to 4.1)" */
const char *phrase_interval(struct interval ratio);
/* "3.9x (3.7 to 4.1)" */
const char *phrase_bounded_ratio(struct interval ratio);
/* "1 line", "2 lines" */
const char *phrase_plural(double count, const char *noun);

/* "a, b and c" */
const char *phrase_list(struct names words);
/* "a, b and 7 more" */
const char *phrase_some(struct names words, size_t most);

/* Valid UTF-8 in which whatever could steer a terminal, or reorder text, is spelt as an escape. */
const char *phrase_printable(const char *text);
/* One printable word that a shell reads as @text. */
const char *phrase_shell_word(const char *text);

size_t phrase_width(const char *text);
/* The end of the longest start of @text that is at most @width columns wide. */
const char *phrase_fit(const char *text, size_t width);

#endif
