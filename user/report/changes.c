// SPDX-License-Identifier: GPL-2.0
/* What got worse between two results. */
#include "report/sections.h"

#define MAX_LISTED_CHANGES 12

static struct changes changes_in(const struct result *result, enum changed_figure figure)
{
	return list_select(change, result->comparison.changes, change->figure == figure);
}

static bool is_of_rows(const struct change *change)
{
	return change->figure == CHANGED_LINES || change->figure == CHANGED_TIME;
}

static const char *change_sentence(struct page *page, const struct change *change)
{
	const char *loop = change->loop ?: "", *layout = page_layout(page, change->layout ?: "");
	double old = change->old, new = change->new;

	if (change->figure == CHANGED_SIZE)
		return phrase("%s grew from %s to %s bytes.", page->result->record.name,
			      phrase_count(old), phrase_count(new));
	if (change->figure == CHANGED_YARDSTICK)
		return phrase("The fixed loop that times the %s is %s slower under the new kernel.",
			      loop, phrase_percent(new / old - 1));
	if (change->figure == CHANGED_LINES)
		return phrase("%s in %s touches %s lines, up from %s.", loop, layout,
			      phrase_count(new), phrase_count(old));
	return phrase("%s in %s is %s slower: %s ns for each %s at %s%s, up from %s.", loop, layout,
		      phrase_percent(new / old - 1), phrase_figure(new), times_unit(change->per),
		      phrase_plural(change->count, "record"),
		      change->threads ? phrase(" on %s", phrase_plural(change->threads, "thread")) :
					"",
		      phrase_figure(old));
}

static void say_compared(struct page *page)
{
	size_t lines = changes_in(page->result, CHANGED_LINES).nr;
	size_t times = changes_in(page->result, CHANGED_TIME).nr;
	struct names parts = {};

	names_add(&parts, "the record's size");
	if (lines)
		names_add(&parts, phrase_plural(lines, "line count"));
	if (times)
		names_add(&parts, phrase_plural(times, "time"));
	page_say(page, ROLE_DETAIL, "Compared: %s.", phrase_list(parts));
}

void section_regressions(struct page *page)
{
	struct changes all = page->result->comparison.changes;
	struct changes worse = list_select(change, all, change->finding == CHANGE_WORSE);
	size_t unclear = list_select(change, all, change->finding == CHANGE_UNCLEAR).nr;

	if (worse.nr)
		page_say(page, ROLE_VERDICT, "Regression: %s", change_sentence(page, worse.at[0]));
	else if (unclear)
		page_say(page, ROLE_VERDICT, "Cannot tell whether %s got slower.",
			 page->result->record.name);
	else
		page_say(page, ROLE_VERDICT, "No regression found in %s.",
			 page->result->record.name);
	/* The table has those that are about rows. */
	for (size_t i = 1; i < worse.nr; i++)
		if (!is_of_rows(worse.at[i]))
			page_say(page, ROLE_DETAIL, "%s", change_sentence(page, worse.at[i]));
	if (unclear)
		page_say(
			page, ROLE_WARNING,
			"Warning: %s may have risen by more than the threshold, but not beyond the noise. Measure again, for longer or on a quieter machine.",
			phrase_plural(unclear, "time"));
	say_compared(page);
}

static struct cell cell_change(double ratio)
{
	const char *text = phrase("%+.*f%%", fabs(ratio - 1) < 0.1, 100 * (ratio - 1));

	return (struct cell){ COLUMN_NUMBER, isfinite(100 * ratio) ? text : "",
			      phrase_exact(ratio) };
}

static void add_change(struct page *page, const struct change *change)
{
	struct cell (*cell)(double) = change->figure == CHANGED_LINES ? cell_count : cell_figure;

	table_add(page, "old", cell(change->old));
	table_add(page, "new", cell(change->new));
	table_add(page, "change", cell_change(change->new / change->old));
	table_add(page, "allowed", cell_change(change->limit));
	table_add(page, "",
		  cell_text(change->finding == CHANGE_WORSE ?
				    "WORSE" :
				    result_change_findings[change->finding]));
}

static void say_loop_changes(struct page *page, struct changes all)
{
	for_each_group(changes, all, loop) {
		const struct change *first = changes->at[0];
		const char *heading = times_heading(first->loop ?: "", first->order,
						    first->described);

		if (first->figure == CHANGED_LINES)
			page_say(page, ROLE_HEADING, "Modelled lines: %s", heading);
		else
			page_say(page, ROLE_HEADING, "ns for each %s: %s", times_unit(first->per),
				 heading);
		for_each(change, *changes) {
			table_layout_row(page, change->layout ?: "");
			table_add(page, "records", cell_count(change->count));
			add_change(page, change);
		}
		table_end(page);
	}
}

/* The worst first. */
void section_changes_summary(struct page *page)
{
	struct changes listed = {};
	bool by_count;
	size_t nr;

	for (int finding = CHANGE_WORSE; finding > CHANGE_SAME; finding--)
		for_each(change, page->result->comparison.changes)
			if (is_of_rows(change) && change->finding == finding)
				list_add(pool_scratch(), listed, change);
	nr = MIN(listed.nr, MAX_LISTED_CHANGES);
	by_count = list_find(change, listed, change->count != listed.at[0]->count);
	for (size_t i = 0; i < nr; i++) {
		const struct change *change = listed.at[i];

		table_row(page, false);
		table_add(page, "loop", cell_text(change->loop));
		table_add(page, "layout", cell_layout(page, change->layout ?: ""));
		table_add(page, "records", cell_count(by_count ? (double)change->count : NAN));
		table_add(page, "threads",
			  cell_count(change->threads ? (double)change->threads : NAN));
		table_add(page, "in", cell_text(change->figure == CHANGED_LINES ? "lines" : "ns"));
		add_change(page, change);
	}
	table_end(page);
	if (list_find(change, listed, change->figure == CHANGED_LINES))
		page_say(page, ROLE_DETAIL, "Lines are modelled, and are those of a pass.");
	if (list_find(change, listed, change->described && change->figure == CHANGED_TIME))
		page_say(page, ROLE_DETAIL, "The time of a described loop is memory cost only.");
	if (nr < listed.nr)
		page_say(page, ROLE_DETAIL, "These are %zu of %zu changes, of which %zu are worse.",
			 nr, listed.nr,
			 list_select(each, listed, each->finding == CHANGE_WORSE).nr);
}

void section_changes(struct page *page)
{
	struct changes lines = changes_in(page->result, CHANGED_LINES);

	say_loop_changes(page, list_select(change, lines, change->finding != CHANGE_SAME));
	say_loop_changes(page, changes_in(page->result, CHANGED_TIME));
}
