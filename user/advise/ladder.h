/* SPDX-License-Identifier: GPL-2.0 */
/* The counts that a sweep climbs through. */
#ifndef LADDER_H
#define LADDER_H

#include "base/list.h"

/*
 * The count after @count, and @last at most. If there is time for just one more, which is to say
 * for about @affordable records in all, that one goes as far as it can.
 */
u64 ladder_next(u64 count, u64 last, double affordable);

/* To two digits, and at least 1. */
u64 round_count(double count);

#endif
