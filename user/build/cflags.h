/* SPDX-License-Identifier: GPL-2.0 */
/* What the words of --cc and --cflags mean. */
#ifndef BUILD_CFLAGS_H
#define BUILD_CFLAGS_H

#include "base/diagnostics.h"
#include "study/settings.h"

/* The words of @text, in the scratch pool. There are none if a shell could not split it. */
struct names cflags_words(const char *text);

/* Whether @flag lets two compilations of one loop round differently. */
bool cflags_is_inexact(const char *flag);
/* A source is a file to compile. An input is a source, or a file to link. */
bool cflags_is_source(struct names words, u32 i);
bool cflags_is_input(struct names words, u32 i);

/* The last of the user's flags that the regular expression @pattern matches, or NULL. */
const char *cflags_last(const struct settings *settings, const char *pattern);
bool cflags_have(const struct settings *settings, const char *pattern);
bool cflags_have_inexact(const struct settings *settings);
/* Whether floating-point additions may be made in any sequence. */
bool cflags_reassociate(const struct settings *settings);
/* Whether the flags name other files of the program, or libraries. */
bool cflags_have_inputs(const struct settings *settings);

#endif
