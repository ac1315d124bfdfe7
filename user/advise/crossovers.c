// SPDX-License-Identifier: GPL-2.0
/*
 * Layouts that tie take turns at winning, and that is no change. So a range goes on for as long as
 * some one layout has won or tied at each of its counts.
 */
#include "advise/ladder.h"
#include "advise/crossovers.h"
#include "report/tree.h"

/* A change is placed well enough once the counts on its two sides are within this ratio. */
#define NARROW_ENOUGH 1.3

struct range {
	json_t *result;
	/* NULL for the mix. */
	const char *loop;
	/* The points so far. */
	json_t *points;
	/* For each layout that has won or tied at all of them, how often it has won. */
	json_t *wins;
};

static const json_t *verdict_at(const json_t *point, const char *loop)
{
	const json_t *verdict = tree_at(point, "verdict");

	if (loop && json_array_size(tree_at(verdict, "loops")) > 1)
		verdict = item_with(tree_at(verdict, "loops"), "loop", loop);
	return *text_at(verdict, "layout") ? verdict : NULL;
}

/* What ties with aos has not beaten it, and aos does not tie with what has. */
static json_t *contenders_of(const json_t *verdict)
{
	const char *winner = text_at(verdict, "layout");
	json_t *contenders = json_pack("{si}", winner, 1);
	const json_t *tie;

	for_each_item(tie, tree_at(verdict, "ties")) {
		if (strcmp(winner, "aos") && strcmp(text_of(tie), "aos"))
			json_object_set_new(contenders, text_of(tie), json_integer(0));
	}
	return contenders;
}

static double speedup_at(const struct range *range, u64 count, const char *layout)
{
	const json_t *loops = tree_at(range->result, "loops"), *row;
	double cost = 0, baseline = 0;

	for_each_item(row, tree_at(range->result, "results")) {
		const char *loop = text_at(row, "loop");
		double own;

		if (size_at(row, "count") != count || strcmp(text_at(row, "layout"), layout) ||
		    (range->loop && strcmp(loop, range->loop)))
			continue;
		own = number_at(item_with(loops, "name", loop), "weight") *
		      number_at(row, "visits") * number_at(row, "ns_per_record.median");
		cost += own;
		baseline += own * number_at(row, "speedup.median");
	}
	return baseline / cost;
}

static const char *most_wins(json_t *wins)
{
	const char *best = NULL, *name;
	const json_t *nr;

	json_object_foreach(wins, name, nr) {
		if (!best || number_of(nr) > number_of(json_object_get(wins, best)))
			best = name;
	}
	return best;
}

static void end_range(struct range *range, json_t *ranges)
{
	const char *layout = most_wins(range->wins);
	size_t nr_points = json_array_size(range->points);
	double least = NAN, most = NAN;
	const json_t *point;
	bool tied;

	if (!layout)
		return;
	for_each_item(point, range->points) {
		double speedup = speedup_at(range, size_at(point, "count"), layout);

		least = fmin(least, speedup);
		most = fmax(most, speedup);
	}
	point = json_array_get(range->points, nr_points - 1);
	tied = number_of(json_object_get(range->wins, layout)) < (double)nr_points;
	json_array_append_new(
		ranges, json_pack("{ss* ss sO sO so so sb}", "loop", range->loop, "layout", layout,
				  "first_count", tree_at(range->points, "0.count"), "last_count",
				  tree_at(point, "count"), "least_speedup", json_figure(least),
				  "most_speedup", json_figure(most), "tied", tied));
	json_array_clear(range->points);
}

static void extend_range(struct range *range, json_t *point, json_t *ranges)
{
	json_auto_t *contenders = contenders_of(verdict_at(point, range->loop));
	json_auto_t *left = json_object();
	const json_t *nr;
	const char *name;

	json_object_foreach(range->wins, name, nr) {
		const json_t *now = json_object_get(contenders, name);

		if (now)
			json_object_set_new(left, name, json_real(number_of(nr) + number_of(now)));
	}
	if (!json_object_size(left))
		end_range(range, ranges);
	json_object_clear(range->wins);
	json_object_update(range->wins, json_object_size(left) ? left : contenders);
	json_array_append(range->points, point);
}

static void add_ranges(json_t *ranges, json_t *result, const char *loop)
{
	json_auto_t *points = json_array();
	json_auto_t *wins = json_object();
	struct range range = { result, loop, points, wins };
	json_t *point;

	for_each_item(point, tree_at(result, "points")) {
		if (verdict_at(point, loop))
			extend_range(&range, point, ranges);
	}
	end_range(&range, ranges);
}

void crossovers_find(json_t *result)
{
	json_t *ranges = json_array(), *loop_ranges = json_array(), *crossovers = json_array();
	const json_t *item;

	json_object_set_new(result, "points", items_sorted(tree_at(result, "points"), "count"));
	json_object_set_new(result, "results", items_sorted(tree_at(result, "results"), "count"));
	add_ranges(ranges, result, NULL);
	for_each_item(item, tree_at(result, "loops"))
		add_ranges(loop_ranges, result, text_at(item, "name"));
	for (size_t i = 1; (item = json_array_get(ranges, i)); i++)
		json_array_append_new(crossovers,
				      json_pack("{sOsOsO}", "count", tree_at(item, "first_count"),
						"from",
						tree_at(json_array_get(ranges, i - 1), "layout"),
						"to", tree_at(item, "layout")));
	json_object_set_new(result, "crossovers", crossovers);
	json_object_set_new(result, "ranges", ranges);
	json_object_set_new(result, "loop_ranges", loop_ranges);
}

/* Whether one of @ranges ends at or before @below, and the next starts at or after @above. */
static bool spans_change(const json_t *ranges, u64 below, u64 above)
{
	const json_t *range;

	for_each_item(range, ranges) {
		const json_t *next = json_array_get(ranges, range_index + 1);

		if (size_at(range, "last_count") <= below &&
		    size_at(next, "first_count") >= above &&
		    !strcmp(text_at(range, "loop"), text_at(next, "loop")))
			return true;
	}
	return false;
}

u64 crossovers_next_count(const json_t *result)
{
	const json_t *points = tree_at(result, "points"), *point;
	double widest = NARROW_ENOUGH;
	u64 best = 0;

	for_each_item(point, points) {
		u64 below = size_at(point, "count");
		u64 above = size_at(json_array_get(points, point_index + 1), "count");
		u64 middle = round_count(sqrt((double)below * above));

		if (above <= below * widest || middle <= below || middle >= above)
			continue;
		if (spans_change(tree_at(result, "ranges"), below, above) ||
		    spans_change(tree_at(result, "loop_ranges"), below, above)) {
			widest = (double)above / below;
			best = middle;
		}
	}
	return best;
}
