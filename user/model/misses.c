// SPDX-License-Identifier: GPL-2.0
/*
 * A level in which no set overflows has no misses. Otherwise a short pass is simulated whole, and a
 * long one is estimated by its order. An ascending pass misses once on each unit of a set that
 * overflows, and again whenever it loses a unit that it has not finished with, which a few
 * simulated windows show. A scattered pass is simulated with fewer records in a level that is
 * smaller by as much.
 *
 * A logged order may have phases, so no one stretch of it stands for the rest. The first method
 * simulates short windows spread over the whole pass, each after a warm-up, and lengthens the warm-
 * up until it no longer affects the count. Where that would take too long, the second simulates the
 * whole pass on a sixteenth of the sets. Either gives up if it sees too few misses.
 */
#include <math.h>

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

/* A level with this many sets is judged by one in 1 << SET_SAMPLE_SHIFT, if windows fail. */
#define MANY_SETS 512
#define SET_SAMPLE_SHIFT 4
#define NR_LOG_WINDOWS 64
#define LOG_WINDOW_TOUCHES 2048
/* The first warm-up has this many touches for each unit that the level holds. */
#define WARM_TOUCHES 3
/* The fewer the misses in a sample, the less it says about the rest. */
#define MIN_MISSES (16U << 10)

static void touch_levels(void *context, const u64 *lines, size_t nr)
{
	for (struct lru *lru = context; lru->tags; lru++)
		lru_touch(lru, lines, nr);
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
	const struct stream *stream = &footprint->stream;
	u64 entries = stream->pass.entries, length, touches = 0;
	u64 spacing = ll_div_up(entries, plan_windows(stream, level, &length));
	struct windows windows = { lru_of(level) };
	double refetches;

	length = ll_min(length, spacing);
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
	struct lru lru __lru = lru_of(level);

	for (; k < entries && k < WARM_VISITS * units && lru.misses < WARM_FILLS * units; k += step)
		stream_play(stream, k, ll_min(k + step, entries), lru_touch, &lru);
	warm_misses = lru.misses;
	stream_play(stream, k, ll_min(k + length, entries), lru_touch, &lru);
	if (k + length >= entries)
		return (double)lru_repeat(&lru) / entries;
	return (double)(lru.misses - warm_misses) / length;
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
	struct stream miniature __stream = {};
	struct pass fewer;

	small.sets = ll_min(ll_round_up(sets, page_sets), level->sets);
	fewer = pass_resized(pass, (__uint128_t)pass->count * small.sets / level->sets);
	miniature = stream_of(&fewer, stream->layout, stream->page_size);
	return llround(sample_miss_rate(&miniature, &small) * pass->entries);
}

/*
 * Plays @length entries from each of NR_LOG_WINDOWS places, each after the @warm entries before it.
 * A touch that finds an empty way might have hit after a longer warm-up: @doubtful counts those.
 */
static u64 play_windows(const struct stream *stream, const struct level *level, u64 warm,
			u64 length, u64 *doubtful)
{
	u64 entries = stream->pass.entries, spacing = entries / NR_LOG_WINDOWS, misses = 0;

	*doubtful = 0;
	for (u64 w = 0; w < NR_LOG_WINDOWS; w++) {
		u64 first = w * spacing + ll_mix(w + 1) % (spacing - length);
		struct lru lru __lru = lru_of(level);

		if (first < warm)
			stream_play(stream, entries - (warm - first), entries, lru_touch, &lru);
		stream_play(stream, first - ll_min(first, warm), first, lru_touch, &lru);
		misses -= lru.misses;
		*doubtful -= lru.nr_firsts;
		stream_play(stream, first, first + length, lru_touch, &lru);
		misses += lru.misses;
		*doubtful += lru.nr_firsts;
	}
	return misses;
}

static bool by_windows(const struct stream *stream, const struct level *level, u64 *count)
{
	u64 entries = stream->pass.entries, visit_lines = stream_visit_lines(stream);
	u64 length = ll_div_up(LOG_WINDOW_TOUCHES, visit_lines), misses, doubtful;

	for (u64 warm = ll_div_up(WARM_TOUCHES * level_units(level), visit_lines);
	     (warm + length) * NR_LOG_WINDOWS * 2 < entries; warm *= 4) {
		misses = play_windows(stream, level, warm, length, &doubtful);
		if (misses < MIN_MISSES)
			return false;
		if (doubtful <= misses / 50) {
			*count = llround((double)misses * entries / (length * NR_LOG_WINDOWS));
			return true;
		}
	}
	return false;
}

/* Multiples of the golden ratio spread the chosen sets evenly, and in step with no stride. */
static void touch_some_sets(void *context, const u64 *lines, size_t nr)
{
	struct lru *lru = context;
	const struct level level = lru->level;
	u64 chosen[STREAM_BATCH_LINES];
	size_t nr_chosen = 0;

	for (size_t i = 0; i < nr; i++) {
		u32 set = level_set(&level, lines[i] >> (level.shift - LINE_SHIFT));

		chosen[nr_chosen] = lines[i];
		nr_chosen += !(set * 0x9e3779b9 >> (32 - SET_SAMPLE_SHIFT));
	}
	lru_touch(lru, chosen, nr_chosen);
}

static bool by_sets(const struct stream *stream, const struct level *level, u64 *count)
{
	struct lru lru __lru = lru_of(level);

	stream_play(stream, 0, stream->pass.entries, touch_some_sets, &lru);
	*count = lru_repeat(&lru) << SET_SAMPLE_SHIFT;
	return *count >> SET_SAMPLE_SHIFT >= MIN_MISSES;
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
	const struct stream *stream = &footprint->stream;
	const struct level *level = &misses->level;
	bool logged = stream->pass.order.kind == LL_FILE;
	u64 refetches = 0;

	if (stream->pass.entries <=
	    (logged ? WHOLE_LOG_TOUCHES : WHOLE_TOUCHES) / stream_visit_lines(stream))
		return false;
	if (logged)
		return by_windows(stream, level, &misses->count) ||
		       (level->sets >= MANY_SETS && by_sets(stream, level, &misses->count));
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
	const struct level *no_refetches = NULL;
	g_autofree struct misses **to_simulate = g_new(struct misses *, nr_levels);
	g_autofree struct lru *lrus = g_new0(struct lru, nr_levels + 1);
	u32 nr = 0;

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
		if (!exact && estimate(at, footprint, crowded, &no_refetches)) {
			at->estimated = true;
			continue;
		}
		lrus[nr] = lru_of(level);
		to_simulate[nr++] = at;
	}
	if (nr)
		stream_play(&footprint->stream, 0, footprint->stream.pass.entries, touch_levels,
			    lrus);
	for (u32 i = 0; i < nr; i++) {
		to_simulate[i]->count = lru_repeat(&lrus[i]);
		lru_clear(&lrus[i]);
	}
}
