/* SPDX-License-Identifier: GPL-2.0 */
/* Takes apart what is written to sysfs. */
#ifndef LL_WORDS_H
#define LL_WORDS_H

#include "core/base.h"

/*
 * Copies the @len bytes at @bytes to @text, which has room for one more, as words with one space
 * between them. Refuses what is not text, or longer than one write may be.
 */
int ll_words_copy(char *text, const char *bytes, size_t len, struct ll_error *error);

/* Cuts the next word off *@text, in place; NULL after the last. */
char *ll_next_word(char **text);

/* Reads a decimal number from @min to @max at *@text, and moves past it. */
bool ll_scan_number(const char **text, u64 min, u64 max, u64 *value);

/* The same for "N" or "FIRST-LAST", from 0 up; it moves past the commas and spaces after that too. */
bool ll_scan_range(const char **text, u64 max, u64 *first, u64 *last);

/* As ll_scan_number(), for a whole @text, with a reason. */
int ll_parse_number(const char *text, u64 min, u64 max, u64 *value, struct ll_error *error);

/* Takes one of two words. */
int ll_parse_either(const char *text, const char *no, const char *yes, bool *value,
		    struct ll_error *error);

/* Adds @word to a reason that ends in a list of choices. */
void ll_error_append(struct ll_error *error, const char *word);

#endif
