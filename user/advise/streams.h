/* SPDX-License-Identifier: GPL-2.0 */
/* How fast this machine reads the same bytes as one stream, and as several side by side. */
#ifndef STREAMS_H
#define STREAMS_H

#include "study/experiment.h"
#include "study/result.h"

/* Sets the result's "streams": for 1 to 32 of them, and for @also if it is in that range. */
int streams_measure(const struct experiment *experiment, u64 bytes, bool huge, u32 also,
		    double seconds, struct result *result);

#endif
