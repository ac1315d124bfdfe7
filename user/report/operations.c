// SPDX-License-Identifier: GPL-2.0
/* What changing the data costs, and when converting it has paid. */
#include "report/sections.h"

#define MAX_NAMED_LOOPS 4
#define MAX_LAYOUT_COLUMNS 6

/* "11 to 13", or "" if that would add nothing. */
static const char *bounds_of(const struct payback *payback)
{
	const char *low = phrase_count(payback->bounds[0]),
		   *high = phrase_count(payback->bounds[1]);

	return *low && *high && strcmp(low, high) ? phrase("%s to %s", low, high) : "";
}

static struct cell cell_passes(const struct payback *payback)
{
	const char *bounds = bounds_of(payback);

	if (!isnan(payback->passes))
		return cell_text(phrase("%s%s", phrase_count(payback->passes),
					*bounds ? phrase(" (%s)", bounds) : ""));
	if (payback->never)
		return (struct cell){ COLUMN_TEXT, "never", payback->reason };
	return (struct cell){ COLUMN_TEXT, payback->reason ? "?" : "", payback->reason };
}

static const char *described_in(const struct result *result)
{
	return list_find(entry, result->break_even, entry->described) ? " (memory cost only)" : "";
}

/* The conversion that pays soonest, or NULL if none was found to pay. */
static const struct break_even *soonest_in(const struct result *result)
{
	return list_find(entry, list_sorted(result->break_even, converting.passes),
			 !isnan(entry->converting.passes));
}

/* "soa has paid after 12 passes (95% interval 11 to 13)" */
static const char *payback_phrase(struct page *page, const struct break_even *entry)
{
	const char *bounds = bounds_of(&entry->converting);

	return phrase("%s has paid after %s%s", page_layout(page, entry->layout),
		      phrase_plural(entry->converting.passes, "pass"),
		      *bounds ? phrase(" (95%% interval %s)", bounds) : "");
}

/* What @layout, which the headline has for another loop, does for @loop. */
static const char *other_loop_phrase(struct page *page, const char *loop, const char *layout)
{
	const struct break_even *entry = list_find(each, page->result->break_even,
						   !strcmp(each->loop, loop) &&
							   !strcmp(each->layout, layout));

	if (entry && !isnan(entry->converting.passes))
		return phrase("%s for %s", phrase_plural(entry->converting.passes, "pass"), loop);
	return phrase("%s for %s", entry && entry->converting.never ? "never" : "not known", loop);
}

static void say_other_loops(struct page *page, const struct break_even *best)
{
	struct names others = {};

	for_each_group(entries, page->result->break_even, loop)
		if (strcmp(entries->at[0]->loop, best->loop))
			names_add(&others,
				  other_loop_phrase(page, entries->at[0]->loop, best->layout));
	if (best->projecting.passes < best->converting.passes)
		page_say(page, ROLE_DETAIL,
			 "Copying only the hot fields out of the array has paid after %s.",
			 phrase_plural(best->projecting.passes, "pass"));
	if (others.nr)
		page_say(page, ROLE_DETAIL, "No other loop pays sooner. With %s it is %s.",
			 page_layout(page, best->layout), phrase_some(others, MAX_NAMED_LOOPS));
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
	const struct break_even *best = soonest_in(result);
	const struct break_even *unknown = list_find(
		entry, result->break_even, entry->converting.reason && !entry->converting.never);
	const char *records = phrase_plural(result->rows.nr ? result->rows.at[0]->count : 0,
					    "record");
	struct names loops = {};

	for_each_group(entries, result->break_even, loop)
		names_add(&loops, entries->at[0]->loop);
	if (best)
		page_say(page, ROLE_VERDICT, "For the loop %s%s, converting %s to %s.", best->loop,
			 described_in(result), records, payback_phrase(page, best));
	else if (loops.nr)
		page_say_why(page, ROLE_VERDICT, unknown ? unknown->converting.reason : "",
			     "No conversion of %s was found to pay for %s%s", records,
			     phrase_some(loops, MAX_NAMED_LOOPS), described_in(result));
	else
		page_say(page, ROLE_VERDICT, "What it costs to change %s, in each layout.",
			 records);
	section_plain_layouts(page, names_of(best ? best->layout : NULL));
	if (best)
		say_other_loops(page, best);
}

void section_operations_summary(struct page *page)
{
	const struct result *result = page->result;
	const struct break_even *best = soonest_in(result);
	struct names layouts = names_of(best ? best->layout : NULL);

	for_each_group(rows, result->rows, layout)
		if (strcmp(rows->at[0]->layout, "aos") && layouts.nr < MAX_LAYOUT_COLUMNS &&
		    !names_have(layouts, rows->at[0]->layout))
			names_add(&layouts, rows->at[0]->layout);
	if (result->rows.nr)
		page_say(page, ROLE_HEADING, "Speed-up over aos, operation by operation");
	for_each_group(rows, result->rows, loop) {
		const struct row *aos = list_with(*rows, layout, "aos");

		table_row(page, false);
		table_add(page, "operation", cell_text(rows->at[0]->loop));
		table_add(page, "aos, ns", cell_median(aos ? aos->ns_per_record : NO_INTERVAL));
		table_add(page, "for each", cell_text(times_unit(rows->at[0]->per)));
		for_each(name, layouts) {
			const struct row *row = list_with(*rows, layout, name);

			table_add(page, page_layout(page, name),
				  cell_ratio(row ? row->speedup : NO_INTERVAL));
		}
	}
	table_end(page);
}

void section_paybacks(struct page *page)
{
	const struct result *result = page->result;

	if (!result->break_even.nr)
		return;
	page_say(page, ROLE_HEADING, "Passes until it has paid%s", described_in(result));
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
