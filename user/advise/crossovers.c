// SPDX-License-Identifier: GPL-2.0
/*
 * Layouts that tie take turns at winning, and that is no change. So a range goes on for as long as
 * some one layout has won or tied at each of its counts.
 */
#include "advise/sweep.h"

/* A change is placed well enough once the counts on its two sides are within this ratio. */
#define NARROW_ENOUGH 1.3

/* The verdict for @loop at @point, or for the mix if @loop is NULL; NULL if there is none. */
static const struct verdict *verdict_at(const struct sweep_point *point, const char *loop)
{
	const struct verdict *verdict = &point->verdict;

	if (loop && verdict->loops.nr > 1)
		verdict = list_with(verdict->loops, loop, loop);
	return verdict && verdict->layout ? verdict : NULL;
}

/* A tie does not count if either side is aos, since any other winner has to beat aos. */
static bool wins_or_ties(const struct verdict *verdict, const char *layout)
{
	return !strcmp(verdict->layout, layout) ||
	       (strcmp(verdict->layout, "aos") && strcmp(layout, "aos") &&
		names_have(verdict->ties, layout));
}

static double speedup_at(const struct result *result, const struct range *range,
			 const struct sweep_point *point)
{
	double cost = 0, baseline = 0;

	for_each(row, result->rows) {
		double own = result_weight(result, row->loop) * (double)row->visits *
			     row->ns_per_record.median;

		if (row->count != point->count ||
		    (point->threads && row->threads != point->threads) ||
		    strcmp(row->layout, range->layout) ||
		    (range->loop && strcmp(row->loop, range->loop)))
			continue;
		cost += own;
		baseline += own * row->speedup.median;
	}
	return baseline / cost;
}

/* How far a layout wins or ties from some point on, and at how many of those points it wins. */
struct winning_extent {
	const char *layout;
	size_t points, wins;
};

static struct winning_extent extent_of(struct sweep_point **points, const char *loop,
				       const char *layout)
{
	struct winning_extent extent = { layout };

	for (; *points && wins_or_ties(verdict_at(*points, loop), layout); points++) {
		extent.points++;
		extent.wins += !strcmp(verdict_at(*points, loop)->layout, layout);
	}
	return extent;
}

/* Adds the longest range that starts at the first of @points, and returns its number of points. */
static size_t add_range(struct result *result, struct ranges *ranges, const char *loop,
			struct sweep_point **points)
{
	const struct verdict *first = verdict_at(*points, loop);
	struct winning_extent best = extent_of(points, loop, first->layout);
	struct range *range;

	for_each(tie, first->ties) {
		struct winning_extent extent = extent_of(points, loop, tie);

		if (extent.points > best.points ||
		    (extent.points == best.points && extent.wins > best.wins))
			best = extent;
	}
	range = list_add_new(&result->pool, *ranges, loop, best.layout, points[0]->count,
			     points[best.points - 1]->count, NAN, NAN, best.wins < best.points,
			     points[0]->threads, points[best.points - 1]->threads);
	for (size_t i = 0; i < best.points; i++) {
		double speedup = speedup_at(result, range, points[i]);

		range->least_speedup = fmin(range->least_speedup, speedup);
		range->most_speedup = fmax(range->most_speedup, speedup);
	}
	return best.points;
}

static void add_ranges(struct result *result, struct ranges *ranges, const char *loop)
{
	struct sweep_point **points =
		list_select(point, result->sweep.points, verdict_at(point, loop)).at;

	while (points && *points)
		points += add_range(result, ranges, loop, points);
}

void sweep_find_crossovers(struct result *result)
{
	struct sweep_findings *sweep = &result->sweep;

	*sweep = (struct sweep_findings){ list_sort(sweep->points, count) };
	result->rows = list_sort(result->rows, count);
	add_ranges(result, &sweep->ranges, NULL);
	for_each(loop, result->loops)
		add_ranges(result, &sweep->loop_ranges, loop->name);
	for (size_t i = 1; i < sweep->ranges.nr; i++)
		list_add_new(&result->pool, sweep->crossovers, sweep->ranges.at[i]->first_count,
			     sweep->ranges.at[i - 1]->layout, sweep->ranges.at[i]->layout,
			     sweep->ranges.at[i]->first_threads);
}

/* Whether one of @ranges ends at or before @below, and the next starts at or after @above. */
static bool spans_change(struct ranges ranges, u64 below, u64 above)
{
	return list_find(range, ranges,
			 range_at[1] && range->last_count <= below &&
				 range_at[1]->first_count >= above &&
				 !g_strcmp0(range->loop, range_at[1]->loop));
}

u64 sweep_refining_count(const struct result *result)
{
	const struct sweep_findings *sweep = &result->sweep;
	double widest = NARROW_ENOUGH;
	u64 best = 0;

	for (size_t i = 1; i < sweep->points.nr; i++) {
		u64 below = sweep->points.at[i - 1]->count, above = sweep->points.at[i]->count;
		u64 middle = sweep_round_count(sqrt((double)below * above));

		if (above <= below * widest || middle <= below || middle >= above)
			continue;
		if (spans_change(sweep->ranges, below, above) ||
		    spans_change(sweep->loop_ranges, below, above)) {
			widest = (double)above / below;
			best = middle;
		}
	}
	return best;
}
