/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a misspelt name may have meant. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/list.h"

/* " Did you mean a or b?" from @names, or "" if none is near @word. */
const char *suggest(const char *word, struct names names);

#endif
