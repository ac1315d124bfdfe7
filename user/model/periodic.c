// SPDX-License-Identifier: GPL-2.0
#include "model/periodic.h"

#define NO_SLOT U64_MAX

u64 cycle_length(u64 step, u64 modulus)
{
	u64 divisor = modulus;

	while (step) {
		u64 rest = divisor % step;

		divisor = step;
		step = rest;
	}
	return modulus / divisor;
}

/*
 * The sum of (start + i * step) / unit for i below @nr, by Euclid's reduction. It may wrap, but
 * the difference of two such sums is still right.
 */
static u64 floor_sum(u64 nr, u64 start, u64 step, u64 unit)
{
	u64 sum = 0;

	while (nr) {
		u64 pairs = nr % 2 ? (nr - 1) / 2 * nr : nr / 2 * (nr - 1);
		u64 rise = step % unit;
		__uint128_t top = (__uint128_t)rise * nr + start % unit;

		sum += pairs * (step / unit) + nr * (start / unit);
		nr = top / unit;
		start = top % unit;
		step = unit;
		unit = rise;
	}
	return sum;
}

/* How many units start after the byte @from, and not after @to, over all repeats. */
static u64 boundaries(const struct series *series, u64 from, u64 to, u64 unit)
{
	return floor_sum(series->repeats, to, series->period, unit) -
	       floor_sum(series->repeats, from, series->period, unit);
}

u64 series_lines(const struct series *series)
{
	u64 bits = series->start | series->period | LL_LINE_BYTES;

	/* The usual case: it is no larger than its alignment. */
	if (series->end - series->start <= ll_lowest_bit(bits))
		return series->repeats;
	return series->repeats + boundaries(series, series->start, series->end - 1, LL_LINE_BYTES);
}

u64 series_straddles(const struct series *series)
{
	if (series->end - series->start > LL_LINE_BYTES)
		return series->repeats;
	return series_lines(series) - series->repeats;
}

u64 series_whole_units(const struct series *series, u32 shift)
{
	u64 unit = 1ULL << shift;

	return boundaries(series, series->start + unit - 1, series->end, unit);
}

bool stream_is_periodic(const struct stream *stream)
{
	const struct pass *pass = &stream->pass;

	if (pass->shapes.of_record || pass->order.kind == LL_FILE)
		return false;
	/* Shuffling the slots changes nothing for a pass that visits them all. */
	return stream->layout->pointers != LL_POINTERS_SHUFFLED || pass->order.stride == 1;
}

/* Goes through one buffer by rising address. */
struct sweep {
	const struct outline *outline;
	u64 lanes;
	const struct byte_run *runs, *runs_end;
	/* Visit k is to slot k * stride, for k below nr_visits, unless that is the skipped slot. */
	u64 stride, nr_visits, skipped;
	/* The pattern of addresses repeats after this many visits, and this many bytes. */
	u64 period_visits, period_bytes;
	/* The bytes passed so far; end is 0 at first. */
	u64 start, end;
};

static void report_gaps(const struct sweep *sweep, u64 start, u64 end, u64 repeats)
{
	const struct outline *outline = sweep->outline;

	if (outline->gaps && repeats && (end - start) >> outline->shift)
		outline->gaps(outline->context,
			      &(struct series){ start, end, sweep->period_bytes, repeats });
}

/* @part holds the bytes that the stretch in hand has passed so far. */
static void sweep_run(const struct sweep *sweep, struct series *part, const struct byte_run *run,
		      u64 slot)
{
	const struct outline *outline = sweep->outline;
	u64 address = run_address(run, sweep->lanes, slot);

	if (part->end)
		report_gaps(sweep, part->end, address, part->repeats);
	else
		part->start = address;
	part->end = address + run->size;
	if (outline->runs)
		outline->runs(outline->context,
			      &(struct series){ address, part->end, part->period, part->repeats });
}

/* The visits [first, last), which share a block. A field's lanes come before the next field. */
static void sweep_block(const struct sweep *sweep, struct series *part, u64 first, u64 last)
{
	const struct byte_run *next;

	for (const struct byte_run *runs = sweep->runs; runs < sweep->runs_end; runs = next) {
		for (next = runs; next < sweep->runs_end && next->field == runs->field;)
			next++;
		for (u64 k = first; k < last; k++)
			for (const struct byte_run *run = runs; run < next && k != sweep->skipped;
			     run++)
				sweep_run(sweep, part, run, k * sweep->stride);
	}
}

/* Takes the period that starts at visit @first, and its copies: @repeats periods in all. */
static void sweep_periods(struct sweep *sweep, u64 first, u64 repeats)
{
	struct series part = { .period = sweep->period_bytes, .repeats = repeats };
	u64 last = ll_min(first + sweep->period_visits, sweep->nr_visits);

	while (first < last) {
		u64 block_end = ll_round_up(first * sweep->stride + 1, sweep->lanes);
		u64 next = ll_min(ll_div_up(block_end, sweep->stride), last);

		sweep_block(sweep, &part, first, next);
		first = next;
	}
	if (!part.end)
		return;
	report_gaps(sweep, part.end, part.start + part.period, repeats - 1);
	if (sweep->end)
		report_gaps(sweep, sweep->end, part.start, 1);
	else
		sweep->start = part.start;
	sweep->end = part.end + (repeats - 1) * part.period;
}

static void sweep_buffer(struct sweep sweep)
{
	const struct outline *outline = sweep.outline;

	sweep.period_visits = cycle_length(sweep.stride, sweep.lanes);
	sweep.period_bytes = sweep.period_visits * sweep.stride / sweep.lanes *
			     sweep.runs->block_bytes;
	for (u64 k = 0; k < sweep.nr_visits;) {
		/* The period with the skipped slot is like no other, and nor is a last short one. */
		u64 stop = sweep.skipped >= k ? ll_min(sweep.skipped, sweep.nr_visits) :
						sweep.nr_visits;
		u64 repeats = (stop - k) / sweep.period_visits ?: 1;

		sweep_periods(&sweep, k, repeats);
		k += repeats * sweep.period_visits;
	}
	if (outline->extent && sweep.end)
		outline->extent(outline->context, sweep.start >> outline->shift,
				(sweep.end - 1) >> outline->shift);
}

void periodic_outline(const struct stream *stream, const struct outline *outline)
{
	const struct pass *pass = &stream->pass;
	const struct ll_place *places = stream->layout->places;
	const struct byte_run *end = stream->runs + stream->starts[1];
	struct sweep sweep = { .outline = outline,
			       .lanes = stream->layout->lanes,
			       .stride = pass->order.stride,
			       .nr_visits = pass->entries,
			       .skipped = NO_SLOT };
	u64 skipped_slot = NO_SLOT;

	/* In any sequence these are all the records, but for one that a loop over pairs leaves. */
	if (!stream_ascends(stream) && pass->entries < pass->count) {
		sweep.skipped = ll_order_at(&pass->order, &pass->shuffle, pass->entries);
		sweep.nr_visits = pass->count;
		skipped_slot = stream_slot(stream, sweep.skipped);
	}
	if (stream->layout->pointers) {
		sweep.runs = &stream->pointer;
		sweep.runs_end = sweep.runs + 1;
		sweep_buffer(sweep);
	}
	sweep.skipped = skipped_slot;
	for (sweep.runs = stream->runs; sweep.runs < end; sweep.runs = sweep.runs_end) {
		u32 group = places[sweep.runs->field].group;

		sweep.runs_end = sweep.runs;
		while (sweep.runs_end < end && places[sweep.runs_end->field].group == group)
			sweep.runs_end++;
		sweep_buffer(sweep);
	}
}
