/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a misspelt name may have meant. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

/* " Did you mean a or b?" from the NULL-terminated @names, or "" if none is near @word. */
char *near_matches(const char *word, const char *const *names);

#endif
