// SPDX-License-Identifier: GPL-2.0
/* What changing the data costs, and when converting it has paid. */
#include "report/sections.h"

static struct cell cell_passes(const struct payback *payback)
{
	const char *low = phrase_count(payback->bounds[0]),
		   *high = phrase_count(payback->bounds[1]);
	bool bounded = *low && *high && strcmp(low, high);

	if (!isnan(payback->passes))
		return cell_text(phrase("%s%s", phrase_count(payback->passes),
					bounded ? phrase(" (%s to %s)", low, high) : ""));
	if (payback->never)
		return (struct cell){ COLUMN_TEXT, "never", payback->reason };
	return (struct cell){ COLUMN_TEXT, payback->reason ? "?" : "", payback->reason };
}

static void say_soonest(struct page *page, const char *described)
{
	const struct result *result = page->result;
	typeof(result->break_even) sorted = list_sorted(result->break_even, converting.passes);
	const struct break_even *best = list_first(sorted);
	const char *records = phrase_plural(result->rows.nr ? result->rows.at[0]->count : 0,
					    "record");

	if (!best)
		page_say(page, ROLE_VERDICT, "What it costs to change %s, in each layout.",
			 records);
	else if (isnan(best->converting.passes))
		page_say(page, ROLE_VERDICT, "No conversion of %s was found to pay.", records);
	else
		page_say(page, ROLE_VERDICT, "Converting %s to %s has paid after %s of %s%s.",
			 records, page_layout(page, best->layout),
			 phrase_plural(best->converting.passes, "pass"), best->loop, described);
}

static void say_unknowns(struct page *page)
{
	LIST_OF(struct payback) unknown = {};

	for_each(entry, page->result->break_even) {
		list_add(pool_scratch(), unknown, &entry->converting);
		list_add(pool_scratch(), unknown, &entry->projecting);
	}
	for_each_group(alike, unknown, reason)
		if (alike->at[0]->reason && !alike->at[0]->never)
			page_say_why(page, ROLE_DETAIL, alike->at[0]->reason, "? means no figure");
}

void section_break_even(struct page *page)
{
	const struct result *result = page->result;
	const char *described = list_find(entry, result->break_even, entry->described) ?
					" (memory cost only)" :
					"";

	say_soonest(page, described);
	if (!result->break_even.nr)
		return;
	page_say(page, ROLE_HEADING, "Passes until it has paid%s", described);
	page_say(
		page, ROLE_DETAIL,
		"Allocation and page faults are included. Projecting keeps the array of structs and copies out only the hot columns.");
	for_each(entry, result->break_even) {
		table_row(page, false);
		table_add(page, "loop", cell_text(entry->loop));
		table_add(page, "layout", cell_layout(page, entry->layout));
		table_add(page, "ns/record saved", cell_figure(entry->gain_ns_per_record));
		table_add(page, "converting", cell_passes(&entry->converting));
		table_add(page, "projecting", cell_passes(&entry->projecting));
	}
	table_end(page);
	say_unknowns(page);
}

void section_operations(struct page *page)
{
	for_each_group(rows, page->result->rows, loop) {
		page_say(page, ROLE_HEADING, "%s, for each %s", rows->at[0]->loop,
			 times_unit(rows->at[0]->per));
		for_each(row, *rows) {
			table_layout_row(page, row->layout);
			table_add_time(page, "ns", row->ns_per_record);
			table_add_speedup(page, "vs aos", row->speedup);
			table_add(page, "ns, new pages", cell_median(row->fresh_ns_per_record));
			table_add(page, "bytes", cell_count(row->bytes_moved));
			table_add(page, "streams", cell_count(row->streams));
		}
		table_end(page);
	}
}
