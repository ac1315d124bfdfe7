// SPDX-License-Identifier: GPL-2.0
/* What got worse between two results. */
#include "report/sections.h"

#define MAX_NAMED_CHANGES 8

static json_t *changes_in(const json_t *result, const char *figure)
{
	json_auto_t *figures = items_by(tree_at(result, "changes"), "figure");

	return json_incref(json_object_get(figures, figure));
}

static const char *change_sentence(struct page *page, const json_t *change)
{
	double old = number_at(change, "old"), new = number_at(change, "new");
	const char *figure = text_at(change, "figure"), *loop = text_at(change, "loop");
	const char *layout = layout_label(page, text_at(change, "layout"));

	if (!strcmp(figure, "size"))
		return phrase("%s grew from %s to %s bytes.", text_at(page->result, "record.name"),
			      as_count(old), as_count(new));
	if (!strcmp(figure, "yardstick"))
		return phrase("The fixed loop that times the %s is %s slower under the new kernel.",
			      loop, as_percent(new / old - 1));
	if (!strcmp(figure, "lines"))
		return phrase("%s in %s touches %s lines, up from %s.", loop, layout, as_count(new),
			      as_count(old));
	return phrase("%s in %s is %s slower: %s ns for each %s at %s, up from %s.", loop, layout,
		      as_percent(new / old - 1), as_figure(new), unit_of(change),
		      as_plural(number_at(change, "count"), "record"), as_figure(old));
}

static const char *checked_phrase(const json_t *result)
{
	json_auto_t *lines = changes_in(result, "lines");
	json_auto_t *times = changes_in(result, "time");
	json_auto_t *parts = json_pack("[s]", "the record's size");

	if (lines)
		json_array_append_new(parts,
				      json_string(as_plural(json_array_size(lines), "line count")));
	if (times)
		json_array_append_new(parts,
				      json_string(as_plural(json_array_size(times), "time")));
	return phrase("Compared: %s.", as_list(parts));
}

void say_regressions(struct page *page)
{
	json_auto_t *findings = items_by(tree_at(page->result, "changes"), "finding");
	const json_t *worse = json_object_get(findings, "worse"), *change;
	size_t unclear = json_array_size(json_object_get(findings, "unclear"));

	if (worse)
		say(page, ROLE_VERDICT, "Regression: %s",
		    change_sentence(page, json_array_get(worse, 0)));
	else if (unclear)
		say(page, ROLE_VERDICT, "Cannot tell whether %s got slower.",
		    text_at(page->result, "record.name"));
	else
		say(page, ROLE_VERDICT, "No regression found in %s.",
		    text_at(page->result, "record.name"));
	for_each_item(change, worse) {
		if (change_index == MAX_NAMED_CHANGES)
			say(page, ROLE_NOTE, "And %zu more.",
			    json_array_size(worse) - change_index);
		else if (change_index && change_index < MAX_NAMED_CHANGES)
			say(page, ROLE_NOTE, "%s", change_sentence(page, change));
	}
	if (unclear)
		say(page, ROLE_TEXT,
		    "%s may have risen by more than the threshold, but not beyond the noise. Measure again, for longer or on a quieter machine.",
		    as_plural(unclear, "time"));
	say(page, ROLE_TEXT, "%s", checked_phrase(page->result));
}

static struct cell signed_percent(double ratio)
{
	return (struct cell){ .text = isfinite(ratio) ? phrase("%+.*f%%", fabs(ratio - 1) < 0.1,
							       100 * (ratio - 1)) :
							"",
			      .exact = as_exact(ratio) };
}

static struct cell cell_change(struct page *page, const json_t *change, const char *path)
{
	return signed_percent(number_at(change, "new") / number_at(change, "old"));
}

static struct cell cell_limit(struct page *page, const json_t *change, const char *path)
{
	return signed_percent(number_at(change, path));
}

static struct cell cell_finding(struct page *page, const json_t *change, const char *path)
{
	const char *finding = text_at(change, path);

	return (struct cell){ .text = strcmp(finding, "worse") ? finding : "WORSE" };
}

static void say_loop_changes(struct page *page, const json_t *changes, const struct column *columns)
{
	json_auto_t *loops = items_by(changes, "loop");
	const json_t *rows;
	const char *loop;

	json_object_foreach(loops, loop, rows) {
		const json_t *first = json_array_get(rows, 0);

		if (!strcmp(text_at(first, "figure"), "lines"))
			say(page, ROLE_HEADING, "Modelled lines: %s", loop_heading(first));
		else
			say(page, ROLE_HEADING, "ns for each %s: %s", unit_of(first),
			    loop_heading(first));
		say_table(page, columns, rows, NULL);
	}
}

void say_changes(struct page *page)
{
	static const struct column time_columns[] = {
		{ "layout", COLUMN_TEXT, cell_layout, "layout" },
		{ "records", COLUMN_NUMBER, cell_count, "count" },
		{ "old", COLUMN_NUMBER, cell_figure, "old" },
		{ "new", COLUMN_NUMBER, cell_figure, "new" },
		{ "change", COLUMN_NUMBER, cell_change },
		{ "allowed", COLUMN_NUMBER, cell_limit, "limit" },
		{ "", COLUMN_TEXT, cell_finding, "finding" },
		{},
	};
	static const struct column line_columns[] = {
		{ "layout", COLUMN_TEXT, cell_layout, "layout" },
		{ "records", COLUMN_NUMBER, cell_count, "count" },
		{ "old", COLUMN_NUMBER, cell_count, "old" },
		{ "new", COLUMN_NUMBER, cell_count, "new" },
		{ "change", COLUMN_NUMBER, cell_change },
		{ "", COLUMN_TEXT, cell_finding, "finding" },
		{},
	};
	json_auto_t *lines = changes_in(page->result, "lines");
	json_auto_t *times = changes_in(page->result, "time");
	json_auto_t *changed = json_array();
	json_t *change;

	for_each_item(change, lines) {
		if (strcmp(text_at(change, "finding"), "same"))
			json_array_append(changed, change);
	}
	say_loop_changes(page, changed, line_columns);
	say_loop_changes(page, times, time_columns);
}
