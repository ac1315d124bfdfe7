// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "advise/ladder.h"

/* A record may cost this much more at the next count than at the last. */
#define SLOWING 1.5

u64 round_count(double count)
{
	double unit = pow(10, fmax(floor(log10(count)) - 1, 0));

	return fmax(round(count / unit) * unit, 1);
}

/* 100, 200, 500, 1000: round counts keep clear of the caches' own sizes, where times are erratic. */
static u64 count_after(u64 count, u64 last)
{
	static const u8 steps[] = { 1, 2, 5 };

	for (u64 decade = 1;; decade *= 10) {
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
			u64 next = steps[i] * decade;

			if (next * 4 > last * 3)
				return last;
			if (next * 3 > count * 4)
				return next;
		}
	}
}

u64 ladder_next(u64 count, u64 last, double affordable)
{
	u64 next = count_after(count, last);

	if (affordable >= (double)(next + count_after(next, last)))
		return next;
	return CLAMP(round_count(fmax(affordable / SLOWING, 1)), next, last);
}
