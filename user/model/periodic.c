// SPDX-License-Identifier: GPL-2.0
/*
 * With a fixed stride, the addresses that a pass touches in a buffer repeat after a few visits,
 * moved up by a fixed number of bytes. So only one such period is walked, and each run of bytes or
 * gap in it is reported as a series, with the number of times that it repeats. The lines or pages
 * that a series spans are a sum of rounded quotients, which floor_sum() finds in logarithmic time.
 */
#include "model/periodic.h"

#define NO_SLOT U64_MAX

u64 periodic_cycle(u64 step, u64 modulus)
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

bool periodic_applies(const struct stream *stream)
{
	const struct pass *pass = &stream->pass;

	if (pass->shapes.of_record || pass->order.kind == LL_FILE)
		return false;
	/* Shuffling the slots changes nothing for a pass that visits them all. */
	return stream->layout->pointers != LL_POINTERS_SHUFFLED || pass->order.stride == 1;
}

/* Goes through one buffer by rising address. */
struct buffer_scan {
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

static void report_gaps(const struct buffer_scan *scan, u64 start, u64 end, u64 repeats)
{
	const struct outline *outline = scan->outline;

	if (outline->gaps && repeats && (end - start) >> outline->shift)
		outline->gaps(outline->context,
			      &(struct series){ start, end, scan->period_bytes, repeats });
}

/* @part holds the bytes that the current period has passed so far. */
static void scan_run(const struct buffer_scan *scan, struct series *part,
		     const struct byte_run *run, u64 slot)
{
	const struct outline *outline = scan->outline;
	u64 address = run_address(run, scan->lanes, slot);

	if (part->end)
		report_gaps(scan, part->end, address, part->repeats);
	else
		part->start = address;
	part->end = address + run->size;
	if (outline->runs)
		outline->runs(outline->context,
			      &(struct series){ address, part->end, part->period, part->repeats });
}

/* The visits [first, last), which share a block. A field's lanes come before the next field. */
static void scan_block(const struct buffer_scan *scan, struct series *part, u64 first, u64 last)
{
	const struct byte_run *next;

	for (const struct byte_run *runs = scan->runs; runs < scan->runs_end; runs = next) {
		for (next = runs; next < scan->runs_end && next->field == runs->field;)
			next++;
		for (u64 k = first; k < last; k++)
			for (const struct byte_run *run = runs; run < next && k != scan->skipped;
			     run++)
				scan_run(scan, part, run, k * scan->stride);
	}
}

/* Takes the period that starts at visit @first, and its copies: @repeats periods in all. */
static void scan_periods(struct buffer_scan *scan, u64 first, u64 repeats)
{
	struct series part = { .period = scan->period_bytes, .repeats = repeats };
	u64 last = ll_min(first + scan->period_visits, scan->nr_visits);

	while (first < last) {
		u64 block_end = ll_round_up(first * scan->stride + 1, scan->lanes);
		u64 next = ll_min(ll_div_up(block_end, scan->stride), last);

		scan_block(scan, &part, first, next);
		first = next;
	}
	if (!part.end)
		return;
	report_gaps(scan, part.end, part.start + part.period, repeats - 1);
	if (scan->end)
		report_gaps(scan, scan->end, part.start, 1);
	else
		scan->start = part.start;
	scan->end = part.end + (repeats - 1) * part.period;
}

static void scan_buffer(struct buffer_scan scan)
{
	const struct outline *outline = scan.outline;

	scan.period_visits = periodic_cycle(scan.stride, scan.lanes);
	scan.period_bytes = scan.period_visits * scan.stride / scan.lanes * scan.runs->block_bytes;
	for (u64 k = 0; k < scan.nr_visits;) {
		/* The period with the skipped slot is like no other, and nor is a last short one. */
		u64 stop = scan.skipped >= k ? ll_min(scan.skipped, scan.nr_visits) :
					       scan.nr_visits;
		u64 repeats = (stop - k) / scan.period_visits ?: 1;

		scan_periods(&scan, k, repeats);
		k += repeats * scan.period_visits;
	}
	if (outline->extent && scan.end)
		outline->extent(outline->context, scan.start >> outline->shift,
				(scan.end - 1) >> outline->shift);
}

void periodic_outline(const struct stream *stream, const struct outline *outline)
{
	const struct pass *pass = &stream->pass;
	const struct ll_place *places = stream->layout->places;
	const struct byte_run *end = stream->runs + stream->starts[1];
	struct buffer_scan scan = { .outline = outline,
				    .lanes = stream->layout->lanes,
				    .stride = pass->order.stride,
				    .nr_visits = pass->entries,
				    .skipped = NO_SLOT };
	u64 skipped_slot = NO_SLOT;

	/* In any sequence these are all the records, but for one that a loop over pairs leaves. */
	if (!stream_ascends(stream) && pass->entries < pass->count) {
		scan.skipped = ll_order_at(&pass->order, &pass->shuffle, pass->entries);
		scan.nr_visits = pass->count;
		skipped_slot = stream_slot(stream, scan.skipped);
	}
	if (stream->layout->pointers) {
		scan.runs = &stream->pointer;
		scan.runs_end = scan.runs + 1;
		scan_buffer(scan);
	}
	scan.skipped = skipped_slot;
	for (scan.runs = stream->runs; scan.runs < end; scan.runs = scan.runs_end) {
		u32 group = places[scan.runs->field].group;

		scan.runs_end = scan.runs;
		while (scan.runs_end < end && places[scan.runs_end->field].group == group)
			scan.runs_end++;
		scan_buffer(scan);
	}
}
