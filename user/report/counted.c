// SPDX-License-Identifier: GPL-2.0
/* What the hardware counted, beside what the model predicted. */
#include "report/sections.h"

#define MAX_COUNTERS 64

static struct cell cell_counter(const struct row *row, const char *name)
{
	return cell_per_record(row, figures_get(row->counters, name));
}

static bool is_modelled(const char *name)
{
	for (const struct modelled_count *pair = result_modelled_counts; pair->counter; pair++)
		if (!strcmp(pair->counter, name))
			return true;
	return false;
}

/* The counters that have a figure in any of @rows. */
static struct names counted_in(struct rows rows)
{
	struct names names = {};

	for_each(row, rows)
		for_each(count, row->counters)
			if (!isnan(count->value) && names.nr < MAX_COUNTERS &&
			    !names_have(names, count->name))
				names_add(&names, count->name);
	return names;
}

static void say_beside_model(struct page *page, struct rows rows)
{
	for_each(row, rows) {
		table_layout_row(page, row->layout);
		for (const struct modelled_count *pair = result_modelled_counts; pair->counter;
		     pair++) {
			table_add(page, pair->heading, cell_counter(row, pair->counter));
			table_add(page, "model", cell_modelled(row, pair->modelled));
		}
		table_add(page, "prefetched", cell_percent(row->prefetch_share));
	}
	table_end(page);
}

static void say_loop_counts(struct page *page, struct rows rows)
{
	struct names counted = counted_in(rows);
	struct names others = list_select(name, counted, !is_modelled(name));

	if (counted.nr)
		page_say(page, ROLE_HEADING, "Counted, for each record: %s",
			 times_row_heading(rows.at[0]));
	if (others.nr < counted.nr)
		say_beside_model(page, rows);
	if (counted.nr)
		section_thread_counters(page, rows, counted);
	if (!others.nr)
		return;
	for_each(row, rows) {
		table_layout_row(page, row->layout);
		for_each(name, others)
			table_add(page, name, cell_counter(row, name));
	}
	table_end(page);
}

void section_counted(struct page *page)
{
	const struct result *result = page->result;

	for_each_group(rows, result->rows, loop)
		say_loop_counts(page, list_sorted(*rows, ns_per_record.median));
	for_each(track, result->tracks_time) {
		if (track->counter)
			page_say(page, ROLE_DETAIL,
				 "Across layouts, the time of %s follows %s (r = %s).", track->loop,
				 track->counter,
				 phrase_figure(figures_get(track->correlations, track->counter)));
		else
			page_say(page, ROLE_DETAIL,
				 "Across layouts, no one count follows the time of %s.",
				 track->loop);
	}
	if (list_find(row, result->rows, !isnan(row->prefetch_share)))
		page_say(page, ROLE_DETAIL,
			 "Prefetched is the share of %s that the prefetcher brought.",
			 result->counting.prefetch_level ?: "fills");
	for_each(figure, result->counting.figures) {
		if (figure->omits_prefetches)
			page_say(page, ROLE_DETAIL, "%s leaves out prefetched lines.",
				 figure->name);
		if (figure->caveat)
			page_say_why(page, ROLE_DETAIL, figure->caveat, "%s", figure->name);
	}
}
