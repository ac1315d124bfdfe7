/* SPDX-License-Identifier: GPL-2.0 */
/* Closed forms for a pass whose addresses repeat: their cost does not depend on the count. */
#ifndef MODEL_PERIODIC_H
#define MODEL_PERIODIC_H

#include "model/stream.h"

/* The bytes [start, end), and the same again every @period bytes: @repeats times in all. */
struct series {
	u64 start, end;
	u64 period;
	u64 repeats;
};

/* The lines that each of them spans, summed. */
u64 series_lines(const struct series *series);
/* How many of them lie on more than one line. */
u64 series_straddles(const struct series *series);
/* How many whole units of 1 << @shift bytes lie inside them. Each is at least a unit long. */
u64 series_whole_units(const struct series *series, u32 shift);

/* What a pass touches in a buffer is its extent, less the gaps. */
struct outline {
	/* Units have 1 << shift bytes. Gaps shorter than one cannot hold one, and are left out. */
	u32 shift;
	/* Each is optional. An extent is the units [first, last]. */
	void (*extent)(void *context, u64 first, u64 last);
	void (*gaps)(void *context, const struct series *gaps);
	void (*runs)(void *context, const struct series *runs);
	void *context;
};

bool periodic_applies(const struct stream *stream);
void periodic_outline(const struct stream *stream, const struct outline *outline);

/* After how many steps of @step a position comes round again, modulo @modulus. */
u64 periodic_cycle(u64 step, u64 modulus);

#endif
