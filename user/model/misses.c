// SPDX-License-Identifier: GPL-2.0
/*
 * A level in which no set overflows has no misses. Otherwise a short pass is simulated whole, and a
 * long one is estimated by its order. An ascending pass misses once on each unit of a set that
 * overflows, and again whenever it loses a unit that it has not finished with, which a few
 * simulated windows show. A scattered pass is simulated with fewer records in a level that is
 * smaller by as much. A logged order is left to logged.c.
 */
#include <math.h>

#include "model/logged.h"
#include "model/lru.h"
#include "model/misses.h"

/* A pass that touches lines no more often than this is simulated whole. */
#define WHOLE_TOUCHES (64U << 10)
#define WHOLE_LOG_TOUCHES (512U << 10)
/* Otherwise a sample of a scattered pass has about this many touches. */
#define SAMPLE_TOUCHES (32U << 10)
/* An ascending pass is seen through windows: several short ones, or one over a whole period. */
#define NR_WINDOWS 8
#define WINDOW_TOUCHES 1024
#define PERIOD_TOUCHES (256U << 10)
#define MIN_WINDOW_VISITS 4
/* A scaled-down level keeps this many units, and a scaled-down pass this many entries. */
#define MINIATURE_UNITS 4096
#define MINIATURE_ENTRIES 1024
/* A level is warm once each of its units has seen this many fills, or this many random visits. */
#define WARM_FILLS 2
#define WARM_VISITS 6

static void touch_levels(void *context, const u64 *lines, size_t nr)
{
	for (struct lru *lru = context; lru->tags; lru++)
		lru_touch(lru, lines, nr);
}

static void simulate_whole(const struct stream *stream, struct misses **misses, u32 nr)
{
	g_autofree struct lru *lrus = g_new0(struct lru, nr + 1);

	for (u32 i = 0; i < nr; i++)
		lru_init(&lrus[i], &misses[i]->level);
	stream_play(stream, 0, stream->pass.entries, touch_levels, lrus);
	for (u32 i = 0; i < nr; i++) {
		misses[i]->count = lru_repeat(&lrus[i]);
		lru_clear(&lrus[i]);
	}
}

struct windows {
	struct lru lru;
	struct bitset units;
};

static void touch_window(void *context, const u64 *lines, size_t nr)
{
	struct windows *windows = context;
	u32 shift = windows->lru.level.shift - LINE_SHIFT;

	lru_touch(&windows->lru, lines, nr);
	for (size_t i = 0; i < nr; i++)
		bitset_add(&windows->units, lines[i] >> shift);
}

/*
 * Columns of unlike sizes drift against each other, and where they outnumber the ways they may
 * conflict in one short phase only. So take all phases of a page in one window, if that is quick.
 */
static u32 plan_windows(const struct stream *stream, const struct level *level, u64 *length)
{
	u64 visit_lines = stream_visit_lines(stream);
	bool many = stream->layout->nr_groups > level->ways && visit_lines > level->ways;

	*length = LL_PAGE_BYTES;
	if (many && *length * visit_lines <= PERIOD_TOUCHES)
		return 1;
	*length = ll_max((many ? PERIOD_TOUCHES / NR_WINDOWS : WINDOW_TOUCHES) / visit_lines,
			 MIN_WINDOW_VISITS);
	return CLAMP(PERIOD_TOUCHES / (*length * visit_lines), 1, NR_WINDOWS);
}

/* How often an ascending pass loses a unit that it has not finished with, and fetches it again. */
static u64 estimate_refetches(const struct footprint *footprint, const struct level *level)
{
	const struct stream *stream = footprint->stream;
	u64 entries = stream->pass.entries, length, touches = 0;
	u64 spacing = ll_div_up(entries, plan_windows(stream, level, &length));
	struct windows windows = {};
	double refetches;

	length = ll_min(length, spacing);
	lru_init(&windows.lru, level);
	for (u64 start = 0; start < entries; start += spacing) {
		u64 first = ll_min(start + ll_mix(start + 1) % (spacing - length + 1), entries);
		u64 last = ll_min(first + length, entries);

		touches += stream_play(stream, first, last, touch_window, &windows).touches;
	}
	refetches = windows.lru.misses - windows.units.nr_members;
	/* In proportion to the touches that are not the first of their unit. */
	if (refetches) {
		refetches /= touches - windows.units.nr_members;
		refetches *= (double)footprint->traffic.touches -
			     footprint_units(footprint, level->shift);
	}
	lru_clear(&windows.lru);
	bitset_clear(&windows.units);
	return llround(MAX(refetches, 0));
}

/* Misses for each visit of a scattered pass, which is much the same from start to end. */
static double sample_miss_rate(const struct stream *stream, const struct level *level)
{
	u64 entries = stream->pass.entries, visit_lines = stream_visit_lines(stream);
	u64 length = ll_max(SAMPLE_TOUCHES / visit_lines, MIN_WINDOW_VISITS);
	u64 units = level_units(level), step = ll_div_up(units, visit_lines), k = 0, warm_misses;
	struct lru lrus[2] = {};
	double rate;

	lru_init(lrus, level);
	for (; k < entries && k < WARM_VISITS * units && lrus->misses < WARM_FILLS * units;
	     k += step)
		stream_play(stream, k, ll_min(k + step, entries), touch_levels, lrus);
	warm_misses = lrus->misses;
	stream_play(stream, k, ll_min(k + length, entries), touch_levels, lrus);
	if (k + length >= entries)
		rate = (double)lru_repeat(lrus) / entries;
	else
		rate = (double)(lrus->misses - warm_misses) / length;
	lru_clear(lrus);
	return rate;
}

/* A scattered pass misses as often in a smaller level, if the records are fewer by as much. */
static u64 estimate_scattered(const struct stream *stream, const struct level *level)
{
	const struct pass *pass = &stream->pass;
	/* The sets stay a multiple of a page's lines, for strides that use only some of those. */
	u64 page_sets = LL_PAGE_BYTES / LL_LINE_BYTES;
	u64 sets = ll_max(MINIATURE_UNITS / level->ways,
			  ll_div_up((u64)level->sets * MINIATURE_ENTRIES, pass->entries));
	struct level small = *level;
	struct stream miniature;
	struct pass fewer;
	double rate;

	small.sets = ll_min(ll_round_up(sets, page_sets), level->sets);
	fewer = pass_resized(pass, (__uint128_t)pass->count * small.sets / level->sets);
	stream_init(&miniature, &fewer, stream->layout, stream->page_size);
	rate = sample_miss_rate(&miniature, &small);
	stream_clear(&miniature);
	return llround(rate * pass->entries);
}

/* Whether whatever @inner keeps for a while, @outer keeps too. */
static bool includes(const struct level *outer, const struct level *inner)
{
	return outer->shift == inner->shift && outer->ways >= inner->ways &&
	       !(outer->sets % inner->sets);
}

/* Returns false if the pass must be simulated whole. @no_refetches is a level known to have none. */
static bool estimate(struct misses *misses, const struct footprint *footprint, u64 crowded,
		     const struct level **no_refetches)
{
	const struct stream *stream = footprint->stream;
	const struct level *level = &misses->level;
	bool logged = stream->pass.order.kind == LL_FILE;
	u64 refetches = 0;

	if (stream->pass.entries <=
	    (logged ? WHOLE_LOG_TOUCHES : WHOLE_TOUCHES) / stream_visit_lines(stream))
		return false;
	if (logged)
		return logged_estimate(stream, level, &misses->count);
	if (!stream_ascends(stream)) {
		misses->count = estimate_scattered(stream, level);
		return true;
	}
	if (!*no_refetches || !includes(level, *no_refetches))
		refetches = estimate_refetches(footprint, level);
	*no_refetches = refetches ? NULL : level;
	/* Each unit of a crowded set is evicted before the next pass comes to it. */
	misses->count = crowded + refetches;
	return true;
}

void misses_predict(struct misses *misses, u32 nr_levels, const struct footprint *footprint,
		    bool exact)
{
	g_autofree struct misses **to_simulate = g_new(struct misses *, nr_levels);
	const struct level *no_refetches = NULL;
	u32 nr_to_simulate = 0;

	for (struct misses *at = misses; at < misses + nr_levels; at++) {
		const struct level *level = &at->level;
		u64 units, crowded;

		if (!level->sets)
			continue;
		units = footprint_units(footprint, level->shift);
		crowded = footprint_crowded(footprint, level);
		at->holds = units <= level_units(level) && crowded <= units / 2;
		at->estimated = footprint_is_estimate(footprint);
		at->count = 0;
		if (!crowded)
			continue;
		if (!exact && estimate(at, footprint, crowded, &no_refetches))
			at->estimated = true;
		else
			to_simulate[nr_to_simulate++] = at;
	}
	if (nr_to_simulate)
		simulate_whole(footprint->stream, to_simulate, nr_to_simulate);
}
