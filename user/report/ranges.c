// SPDX-License-Identifier: GPL-2.0
/* Where each layout wins, from small to large. */
#include "report/chart.h"
#include "report/sections.h"

static double aos_bytes(const json_t *result, const json_t *row)
{
	return number_at(row, "count") * number_at(result, "record.size");
}

/* The level that holds @count whole records. */
static const char *level_of(const json_t *result, double count)
{
	const json_t *caches = tree_at(result, "machine.caches"), *cache;

	for_each_item(cache, caches) {
		if (cache_index == MAX_MARKS)
			break;
		if (count * number_at(result, "record.size") <= number_at(cache, "bytes"))
			return phrase("L%llu", size_at(cache, "level"));
	}
	return json_array_size(caches) ? "DRAM" : "";
}

/* "at 512 records (L1)", or "from 512 to 2,048 records (L1 to L2)". */
static const char *extent_phrase(const json_t *result, const json_t *range)
{
	double first = number_at(range, "first_count"), last = number_at(range, "last_count");
	const char *from = level_of(result, first), *to = level_of(result, last);
	const char *levels = strcmp(from, to) ? phrase(" (%s to %s)", from, to) :
			     *from	      ? phrase(" (%s)", from) :
						"";

	if (first == last)
		return phrase("at %s%s", as_plural(first, "record"), levels);
	return phrase("from %s to %s%s", as_count(first), as_plural(last, "record"), levels);
}

static const char *range_sentence(struct page *page, const json_t *range)
{
	const char *name = text_at(range, "layout"), *extent = extent_phrase(page->result, range);
	const char *least = as_ratio(number_at(range, "least_speedup"));
	const char *most = as_ratio(number_at(range, "most_speedup"));

	if (!strcmp(name, "aos"))
		return phrase("Nothing clearly beats aos %s.", extent);
	return phrase("%s wins%s %s: %s faster than aos.", layout_label(page, name),
		      flag_at(range, "tied") ? " or ties" : "", extent,
		      strcmp(least, most) ? phrase("%s to %s", least, most) : most);
}

void say_ranges(struct page *page)
{
	const json_t *result = page->result, *ranges = tree_at(result, "ranges"), *range;
	const char *subject = phrase("%s%s", loops_phrase(result),
				     described_phrase(tree_at(result, "results")));
	bool alone = json_array_size(tree_at(result, "layouts")) == 1;
	const char *first = text_at(ranges, "0.layout");
	json_auto_t *withheld = items_with(tree_at(result, "points"), "withheld");
	size_t nr = json_array_size(ranges);

	if (!nr)
		say(page, ROLE_VERDICT, "%s",
		    with_reason(phrase("No verdict for %s", subject),
				text_at(result, "unavailable.verdict")));
	else if (alone)
		say_only_aos(page, subject);
	else if (nr == 1)
		say(page, ROLE_VERDICT, "%s %s for %s at every size %s.",
		    strcmp(first, "aos") ? "Use" : "Keep", layout_label(page, first), subject,
		    any_has(tree_at(result, "points"), "reason") ? "with a verdict" : "measured");
	else
		say(page, ROLE_VERDICT, "The best layout for %s depends on the size.", subject);
	for_each_item(range, alone ? NULL : ranges)
		say(page, ROLE_NOTE, "%s", range_sentence(page, range));
	say_ineligible(page);
	if (nr && json_array_size(withheld))
		say(page, ROLE_NOTE, "%s",
		    with_reason(phrase("No verdict at %s",
				       as_plural(json_array_size(withheld), "size")),
				text_at(withheld, "0.withheld")));
	else
		say_guard(page, tree_at(result, "verdict"));
}

/* A terminal has room for the baseline and the winners only. */
static json_t *charted_rows(struct page *page, const json_t *rows, const json_t *ranges)
{
	json_auto_t *winners = items_by(ranges, "layout");
	json_auto_t *layouts = items_by(rows, "layout");
	json_t *charted = json_array(), *own;
	const char *name;

	json_object_foreach(layouts, name, own) {
		if (page->medium->roomy || json_object_size(layouts) <= 4 || !strcmp(name, "aos") ||
		    json_object_get(winners, name))
			json_array_extend(charted, own);
	}
	return charted;
}

void say_sweep_charts(struct page *page)
{
	json_auto_t *loops = items_by(tree_at(page->result, "results"), "loop");
	json_auto_t *loop_ranges = items_by(tree_at(page->result, "loop_ranges"), "loop");
	const json_t *rows, *range;
	const char *loop;

	json_object_foreach(loops, loop, rows) {
		const json_t *ranges = json_object_get(loop_ranges, loop);
		json_auto_t *charted = charted_rows(page, rows, ranges);

		say(page, ROLE_HEADING, "%s", loop_heading(json_array_get(rows, 0)));
		for_each_item(range, json_object_size(loops) > 1 ? ranges : NULL)
			say(page, ROLE_NOTE, "%s", range_sentence(page, range));
		say_chart(page, charted, "size as aos", aos_bytes);
	}
}

static struct cell cell_size(struct page *page, const json_t *point, const char *path)
{
	return (struct cell){ .text = as_bytes(aos_bytes(page->result, point)) };
}

static struct cell cell_level(struct page *page, const json_t *point, const char *path)
{
	return (struct cell){ .text = level_of(page->result, number_at(point, "count")) };
}

static struct cell cell_point_gain(struct page *page, const json_t *point, const char *path)
{
	return cell_gain(page, tree_at(point, "verdict"), "speedup");
}

static struct cell cell_ties(struct page *page, const json_t *point, const char *path)
{
	const json_t *ties = tree_at(point, "verdict.ties");
	size_t nr = json_array_size(ties);

	if (nr > 2 && !page->medium->roomy)
		return (struct cell){ .text = as_plural(nr, "other") };
	return (struct cell){ .text = layout_list(page, ties) };
}

void say_points(struct page *page)
{
	static const struct column columns[] = {
		{ "records", COLUMN_NUMBER, cell_count, "count" },
		{ "as aos", COLUMN_NUMBER, cell_size },
		{ "aos in", COLUMN_TEXT, cell_level },
		{ "best", COLUMN_TEXT, cell_winner, "verdict.layout" },
		{ "vs aos", COLUMN_TEXT, cell_point_gain },
		{ "ties with", COLUMN_ASIDE, cell_ties },
		{},
	};
	const json_t *points = tree_at(page->result, "points");

	if (!any_has(points, "verdict"))
		return;
	say(page, ROLE_HEADING, "The verdict at each size");
	say_table(page, columns, points, NULL);
}
