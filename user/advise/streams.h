/* SPDX-License-Identifier: GPL-2.0 */
/* How fast this machine reads the same bytes as one stream, and as several side by side. */
#ifndef STREAMS_H
#define STREAMS_H

#include "study/experiment.h"

/* Adds to the explanation the speed of 1, 2, 4 to 32 streams, and of @also if it is at most 32. */
int streams_measure(struct experiment *experiment, u64 bytes, u32 also, double seconds);

#endif
