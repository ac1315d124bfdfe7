// SPDX-License-Identifier: GPL-2.0
/* Where each layout wins, from small to large. */
#include "report/chart.h"
#include "report/sections.h"

/* A terminal's chart has room for this many layouts, or else for aos and the winners. */
#define MAX_CHARTED_LAYOUTS 4
/* A short report has room for this many charts on a page, or counts on a terminal. */
#define MAX_FOREMOST_CHARTS 3
#define MAX_LISTED_POINTS 15

static double aos_bytes(const struct result *result, const struct row *row)
{
	return (double)row->count * (double)result->record.size;
}

/* The level that holds @count whole records. */
static const char *level_of(const struct result *result, double count)
{
	struct caches caches = result->machine.caches;

	for (size_t i = 0; i < MIN(caches.nr, MAX_CACHE_LEVELS); i++)
		if (count * (double)result->record.size <= (double)caches.at[i]->bytes)
			return phrase("L%u", caches.at[i]->level);
	return caches.nr ? "DRAM" : "";
}

/* "at 512 records (L1)", or "from 512 to 2,048 records (L1 to L2)". */
static const char *extent_phrase(const struct result *result, const struct range *range)
{
	double first = range->first_count, last = range->last_count;
	const char *from = level_of(result, first), *to = level_of(result, last);
	const char *levels = strcmp(from, to) ? phrase(" (%s to %s)", from, to) :
			     *from	      ? phrase(" (%s)", from) :
						"";

	if (range->first_threads && range->first_threads == range->last_threads)
		return phrase("on %s", phrase_plural(range->first_threads, "thread"));
	if (range->first_threads)
		return phrase("on %s to %s", phrase_count(range->first_threads),
			      phrase_plural(range->last_threads, "thread"));
	if (first == last)
		return phrase("at %s%s", phrase_plural(first, "record"), levels);
	return phrase("from %s to %s%s", phrase_count(first), phrase_plural(last, "record"),
		      levels);
}

static void say_each_range(struct page *page, struct ranges ranges)
{
	for_each(range, ranges) {
		const char *extent = extent_phrase(page->result, range);
		const char *least = phrase_ratio(range->least_speedup);
		const char *most = phrase_ratio(range->most_speedup);

		if (!strcmp(range->layout, "aos"))
			page_say(page, ROLE_NOTE, "Nothing clearly beats aos %s.", extent);
		else
			page_say(page, ROLE_NOTE, "%s wins%s %s: %s faster than aos.",
				 page_layout(page, range->layout), range->tied ? " or ties" : "",
				 extent,
				 strcmp(least, most) ? phrase("%s to %s", least, most) : most);
	}
}

static bool varies_threads(const struct result *result)
{
	return list_find(point, result->sweep.points, point->threads);
}

/* What the sweep varies. */
static const char *axis_of(const struct result *result)
{
	return varies_threads(result) ? "thread count" : "size";
}

void section_ranges(struct page *page)
{
	const struct result *result = page->result;
	const struct sweep_findings *sweep = &result->sweep;
	const char *subject = phrase(
		"%s%s%s", varies_threads(result) ? wording_subject(result) : wording_loops(result),
		varies_threads(result) ? "" : wording_threads(result), wording_described(result));
	typeof(sweep->points) withheld = list_select(point, sweep->points, point->withheld);
	const struct range *first = list_first(sweep->ranges);
	size_t noisy =
		list_select(point, sweep->points, !point->verdict.layout && !point->withheld).nr;
	bool alone = result->layouts.nr == 1;

	if (!first)
		page_say_why(page, ROLE_VERDICT, result_reason(result, "verdict"),
			     "No verdict for %s", subject);
	else if (alone)
		section_only_aos(page, subject);
	else if (sweep->ranges.nr == 1)
		page_say(page, ROLE_VERDICT, "%s %s for %s at every %s %s.",
			 strcmp(first->layout, "aos") ? "Use" : "Keep",
			 page_layout(page, first->layout), subject, axis_of(result),
			 list_find(point, sweep->points, point->reason) ? "with a verdict" :
									  "measured");
	else
		page_say(page, ROLE_VERDICT, "The best layout for %s depends on the %s.", subject,
			 axis_of(result));
	if (!alone)
		say_each_range(page, sweep->ranges);
	section_plain_layouts(page, list_names(sweep->ranges, layout));
	if (first && noisy)
		page_say(page, ROLE_WARNING, "Warning: Too noisy for a verdict at %s.",
			 phrase_plural((double)noisy, axis_of(result)));
	section_ineligible(page);
	if (first && withheld.nr)
		page_say_why(page, ROLE_NOTE, withheld.at[0]->withheld, "No verdict at %s",
			     phrase_plural(withheld.nr, axis_of(result)));
	else
		section_guard(page);
}

static void say_charts(struct page *page)
{
	const struct result *result = page->result;

	if (varies_threads(result)) {
		section_thread_sweep(page);
		return;
	}
	for_each_group(rows, result->rows, loop) {
		struct ranges ranges = list_select(range, result->sweep.loop_ranges,
						   !g_strcmp0(range->loop, rows->at[0]->loop));
		bool all = page->medium->roomy || result->layouts.nr <= MAX_CHARTED_LAYOUTS;

		page_say(page, ROLE_HEADING, "%s", times_row_heading(rows->at[0]));
		if (rows->nr < result->rows.nr)
			say_each_range(page, ranges);
		chart_draw(page,
			   list_select(row, *rows,
				       all || !strcmp(row->layout, "aos") ||
					       list_with(ranges, layout, row->layout)),
			   ranges, "size as aos", aos_bytes);
	}
}

static bool ends_a_range(const struct result *result, const struct sweep_point *point)
{
	return list_find(range, result->sweep.ranges,
			 range->first_count == point->count || range->last_count == point->count);
}

static void say_points(struct page *page)
{
	const struct result *result = page->result;
	bool all = page_shows_all(page) || result->sweep.points.nr <= MAX_LISTED_POINTS;
	typeof(result->sweep.points) points = list_select(
		point, result->sweep.points,
		all || ends_a_range(result, point) || fmod(log10((double)point->count), 1) == 0);

	if (!list_find(point, result->sweep.points, point->verdict.layout))
		return;
	page_say(page, ROLE_HEADING, "The verdict at %s, with 95%% intervals",
		 points.nr < result->sweep.points.nr ? "some of the sizes" :
						       phrase("each %s", axis_of(result)));
	for_each(point, points) {
		struct names ties = point->verdict.ties;

		table_row(page, false);
		table_add(page, "threads",
			  cell_count(point->threads ? (double)point->threads : NAN));
		table_add(page, "records", cell_count(point->count));
		table_add(page, "as aos",
			  cell_number(phrase_bytes((double)point->count *
						   (double)result->record.size)));
		table_add(page, "aos in", cell_text(level_of(result, point->count)));
		table_add_verdict(page, "best", &point->verdict, point->withheld);
		table_add(page, "ties with",
			  (struct cell){ COLUMN_ASIDE, ties.nr > 2 && !page->medium->roomy ?
							       phrase_plural(ties.nr, "other") :
							       page_layouts(page, ties) });
	}
	table_end(page);
}

/* With no verdict at all, the times are the only thing to show. */
static bool leads_with_charts(const struct page *page)
{
	const struct result *result = page->result;
	size_t nr_loops = result->loops.nr;

	if (page->medium->roomy)
		return nr_loops <= MAX_FOREMOST_CHARTS;
	return nr_loops <= 1 &&
	       (varies_threads(result) || !result->sweep.ranges.nr || result->layouts.nr == 1);
}

void section_sweep_summary(struct page *page)
{
	if (leads_with_charts(page))
		say_charts(page);
	else
		say_points(page);
}

void section_sweep_details(struct page *page)
{
	if (leads_with_charts(page))
		say_points(page);
	else
		say_charts(page);
}
