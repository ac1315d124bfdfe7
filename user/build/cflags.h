/* SPDX-License-Identifier: GPL-2.0 */
/* What the words of --cc and --cflags mean. */
#ifndef CFLAGS_H
#define CFLAGS_H

#include "base/diagnostics.h"
#include "study/settings.h"

/* Sets @words, for g_strfreev(), to those of @text, which @option gave. */
int cflags_split(struct diagnostics *diagnostics, const char *option, const char *text,
		 char ***words);

/* Whether @flag lets two compilations of one loop round differently. */
bool cflags_is_inexact(const char *flag);
/* Whether @words[@i] is a file to compile; and whether it is that, or a file to link. */
bool cflags_is_source(char *const *words, u32 i);
bool cflags_is_input(char *const *words, u32 i);

/* The last of the user's flags that the regular expression @pattern matches, for g_free(). */
char *cflags_last(const struct settings *settings, const char *pattern);
bool cflags_have(const struct settings *settings, const char *pattern);
bool cflags_have_inexact(const struct settings *settings);
/* Whether floating-point additions may be made in any sequence. */
bool cflags_reassociate(const struct settings *settings);
/* Whether they name other files of the program, or libraries. */
bool cflags_have_inputs(const struct settings *settings);

#endif
