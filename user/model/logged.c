// SPDX-License-Identifier: GPL-2.0
/*
 * A logged order may have phases, so no one stretch of it stands for the rest. The first method
 * simulates short windows spread over the whole pass, each after a warm-up, and lengthens the warm-
 * up until it no longer affects the count. Where that would take too long, the second simulates the
 * whole pass on a sixteenth of the sets. Either gives up if it sees too few misses.
 */
#include <math.h>

#include "model/logged.h"
#include "model/lru.h"

/* A level with this many sets is judged by one in 1 << SET_SAMPLE_SHIFT, if windows fail. */
#define MANY_SETS 512
#define SET_SAMPLE_SHIFT 4
#define NR_WINDOWS 64
#define WINDOW_TOUCHES 2048
/* The first warm-up has this many touches for each unit that the level holds. */
#define WARM_TOUCHES 3
/* The fewer the misses in a sample, the less it says about the rest. */
#define MIN_MISSES (16U << 10)

static void touch_all(void *lru, const u64 *lines, size_t nr)
{
	lru_touch(lru, lines, nr);
}

/*
 * Plays @length entries from each of NR_WINDOWS places, each after the @warm entries before it.
 * A touch that finds an empty way might have hit after a longer warm-up: @doubtful counts those.
 */
static u64 play_windows(const struct stream *stream, const struct level *level, u64 warm,
			u64 length, u64 *doubtful)
{
	u64 entries = stream->pass.entries, spacing = entries / NR_WINDOWS, misses = 0;

	*doubtful = 0;
	for (u64 w = 0; w < NR_WINDOWS; w++) {
		u64 first = w * spacing + ll_mix(w + 1) % (spacing - length);
		struct lru lru;

		lru_init(&lru, level);
		if (first < warm)
			stream_play(stream, entries - (warm - first), entries, touch_all, &lru);
		stream_play(stream, first - ll_min(first, warm), first, touch_all, &lru);
		misses -= lru.misses;
		*doubtful -= lru.nr_firsts;
		stream_play(stream, first, first + length, touch_all, &lru);
		misses += lru.misses;
		*doubtful += lru.nr_firsts;
		lru_clear(&lru);
	}
	return misses;
}

static bool by_windows(const struct stream *stream, const struct level *level, u64 *count)
{
	u64 entries = stream->pass.entries, visit_lines = stream_visit_lines(stream);
	u64 length = ll_div_up(WINDOW_TOUCHES, visit_lines), misses, doubtful;

	for (u64 warm = ll_div_up(WARM_TOUCHES * level_units(level), visit_lines);
	     (warm + length) * NR_WINDOWS * 2 < entries; warm *= 4) {
		misses = play_windows(stream, level, warm, length, &doubtful);
		if (misses < MIN_MISSES)
			return false;
		if (doubtful <= misses / 50) {
			*count = llround((double)misses * entries / (length * NR_WINDOWS));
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
	struct lru lru;

	lru_init(&lru, level);
	stream_play(stream, 0, stream->pass.entries, touch_some_sets, &lru);
	*count = lru_repeat(&lru) << SET_SAMPLE_SHIFT;
	lru_clear(&lru);
	return *count >> SET_SAMPLE_SHIFT >= MIN_MISSES;
}

bool logged_estimate(const struct stream *stream, const struct level *level, u64 *misses)
{
	return by_windows(stream, level, misses) ||
	       (level->sets >= MANY_SETS && by_sets(stream, level, misses));
}
