// SPDX-License-Identifier: GPL-2.0
/* What changing the data costs, and when converting it has paid. */
#include "report/sections.h"

/* @prefix tells the keys of projecting from those of converting. */
static struct cell cell_passes(struct page *page, const json_t *item, const char *prefix)
{
	const json_t *passes = tree_at(item, phrase("%spasses", prefix));
	const json_t *bounds = tree_at(item, phrase("%sbounds", prefix));
	const char *reason = text_at(item, phrase("%sreason", prefix));
	const char *low = as_count(number_of(json_array_get(bounds, 0)));
	const char *high = as_count(number_of(json_array_get(bounds, 1)));

	if (json_is_number(passes))
		return (struct cell){ .text = phrase("%s%s", as_count(number_of(passes)),
						     *low && *high && strcmp(low, high) ?
							     phrase(" (%s to %s)", low, high) :
							     "") };
	if (!passes)
		return (struct cell){};
	return (struct cell){ .text = !*reason || g_str_has_prefix(reason, "never") ? "never" : "?",
			      .exact = reason };
}

static void say_soonest(struct page *page, const json_t *items)
{
	json_auto_t *sorted = items_sorted(items, "passes");
	const json_t *best = json_array_get(sorted, 0);
	const json_t *row = json_array_get(tree_at(page->result, "results"), 0);
	const char *records = as_plural(size_at(row, "count"), "record");

	if (isfinite(number_at(best, "passes")))
		say(page, ROLE_VERDICT, "Converting %s to %s has paid after %s of %s%s.", records,
		    layout_label(page, text_at(best, "layout")),
		    as_plural(number_at(best, "passes"), "pass"), text_at(best, "loop"),
		    described_phrase(items));
	else if (best)
		say(page, ROLE_VERDICT, "No conversion of %s was found to pay.", records);
	else
		say(page, ROLE_VERDICT, "What it costs to change %s, in each layout.", records);
}

static void say_unknowns(struct page *page, const json_t *items)
{
	json_auto_t *reasons = json_object();
	const json_t *item;
	const char *reason;

	for_each_item(item, items) {
		json_object_set(reasons, text_at(item, "reason"), json_true());
		json_object_set(reasons, text_at(item, "project_reason"), json_true());
	}
	json_object_foreach(reasons, reason, item) {
		if (*reason && !g_str_has_prefix(reason, "never"))
			say(page, ROLE_DETAIL, "%s", with_reason("? means no figure", reason));
	}
}

void say_break_even(struct page *page)
{
	static const struct column columns[] = {
		{ "loop", COLUMN_TEXT, cell_text, "loop" },
		{ "layout", COLUMN_TEXT, cell_layout, "layout" },
		{ "ns/record saved", COLUMN_NUMBER, cell_figure, "gain_ns_per_record" },
		{ "converting", COLUMN_TEXT, cell_passes, "" },
		{ "projecting", COLUMN_TEXT, cell_passes, "project_" },
		{},
	};
	const json_t *items = tree_at(page->result, "break_even");

	say_soonest(page, items);
	if (!json_array_size(items))
		return;
	say(page, ROLE_HEADING, "Passes until it has paid%s", described_phrase(items));
	say(page, ROLE_DETAIL,
	    "Allocation and page faults are included. Projecting keeps the array of structs and copies out only the hot columns.");
	say_table(page, columns, items, NULL);
	say_unknowns(page, items);
}

void say_operations(struct page *page)
{
	static const struct column columns[] = {
		{ "layout", COLUMN_TEXT, cell_layout, "layout" },
		{ "ns", COLUMN_NUMBER, cell_median, "ns_per_record" },
		{ "+-", COLUMN_NUMBER, cell_spread, "ns_per_record" },
		{ "vs aos", COLUMN_NUMBER, cell_ratio, "speedup" },
		{ "", COLUMN_BAR, cell_bar, "speedup" },
		{ "ns, new pages", COLUMN_NUMBER, cell_median, "fresh_ns_per_record" },
		{ "bytes", COLUMN_NUMBER, cell_count, "bytes_moved" },
		{ "streams", COLUMN_NUMBER, cell_count, "streams" },
		{},
	};
	json_auto_t *operations = items_by(tree_at(page->result, "results"), "loop");
	const json_t *rows;
	const char *name;

	json_object_foreach(operations, name, rows) {
		say(page, ROLE_HEADING, "%s, for each %s", name, unit_of(json_array_get(rows, 0)));
		say_table(page, columns, rows, NULL);
	}
}
