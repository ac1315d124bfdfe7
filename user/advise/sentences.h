/* SPDX-License-Identifier: GPL-2.0 */
/* The answer of `explain`, in words. */
#ifndef SENTENCES_H
#define SENTENCES_H

#include "study/result.h"

/* Sets the result's "explanation", from nothing but the rest of it. */
void sentences_add(struct result *result);

#endif
