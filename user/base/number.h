/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as people write them. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "core/base.h"
#include "core/bounds.h"

/* Takes 2000000, 2M, 2e6 and 2_000_000; also 64Ki and the like, which are powers of two. */
bool number_parse(const char *text, u64 *value);

/* Empty when zeroed. */
struct numbers {
	u32 nr;
	u32 at[LL_MAX_THREADS];
};

/* Takes a list such as "0,2,4-7", in which no number comes twice or is above @most. */
bool number_parse_list(const char *text, u32 most, struct numbers *numbers);
/* The other way round, in the scratch pool. */
const char *number_list_text(const struct numbers *numbers);

#endif
