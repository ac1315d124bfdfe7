/* SPDX-License-Identifier: GPL-2.0 */
/* Finds why one layout is faster than another. */
#ifndef ADVISE_EXPLAIN_H
#define ADVISE_EXPLAIN_H

#include "study/experiment.h"

/* Fills the experiment's result. Its time counts from @start, a value of clock_seconds(). */
int explain_gap(struct experiment *experiment, double start);

/* Writes the sentences of the explanation, from nothing but the rest of @result. */
void explain_in_words(struct result *result);

/* Times a plain read of @bytes as 1, 2, 4 up to 32 streams, and as @also if that is at most 32. */
int explain_streams(struct experiment *experiment, u64 bytes, u32 also, double seconds);

#endif
