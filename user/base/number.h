/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as people write them. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "core/base.h"

/* Takes 2000000, 2M, 2e6 and 2_000_000; also 64Ki and the like, which are powers of two. */
bool number_parse(const char *text, u64 *value);

#endif
