// SPDX-License-Identifier: GPL-2.0
/* What the threads did, where they ran, and which lines they share. */
#include "report/sections.h"

#define MAX_NAMED_FIELDS 6

static bool has_threads(const struct result *result)
{
	return list_find(row, result->rows, row->threads > 1);
}

struct cell cell_shared(const struct row *row)
{
	double lines = row->model.figures[MODEL_SHARED_LINES];
	double falsely = row->model.figures[MODEL_FALSELY_SHARED_LINES];
	const char *count = cell_modelled(row, MODEL_SHARED_LINES).text;

	if (row->threads < 2 || isnan(lines))
		return cell_number(NULL);
	return (struct cell){ COLUMN_NUMBER,
			      phrase("%s%s", count,
				     !(lines > 0)     ? "" :
				     falsely >= lines ? " false" :
				     falsely > 0      ? " mixed" :
							" true"),
			      phrase("%s in a pass, %s of them falsely",
				     phrase_plural(lines, "line"), phrase_count(falsely)) };
}

static const char *some_fields(struct names fields)
{
	struct names first = {};

	if (fields.nr <= MAX_NAMED_FIELDS)
		return phrase_list(fields);
	for (u32 i = 0; i < MAX_NAMED_FIELDS - 1; i++)
		names_add(&first, fields.at[i]);
	names_add(&first, phrase_plural(fields.nr - first.nr, "other field"));
	return phrase_list(first);
}

const char *section_sharing_proviso(const struct result *result)
{
	return list_find(layout, result->layouts, result_shares_less(result, "aos", layout->name)) ?
		       " without more false sharing" :
		       "";
}

void section_sharing(struct page *page)
{
	const struct result *result = page->result;
	struct rows declared = list_select(row, result->rows,
					   !strcmp(row->layout, "aos") && row->threads > 1 &&
						   row_is_modelled(row));
	struct rows sharers = list_select(row, declared,
					  row->model.figures[MODEL_SHARED_LINES] > 0);
	const struct row *sharer = NULL;

	if (sharers.nr && result_shares_lines(result, "aos"))
		sharer = list_sorted(sharers, model.figures[MODEL_SHARED_LINES]).at[sharers.nr - 1];
	if (!sharer && declared.nr && result_is_concurrent(result))
		page_say(page, ROLE_TEXT, "In aos the threads share %s that is written (modelled).",
			 sharers.nr ? "hardly a line" : "no line");
	if (sharer && sharer->model.falsely_shared.nr)
		page_say(
			page, ROLE_TEXT,
			"False sharing in aos (modelled): %s %s on lines where another thread uses other bytes, and one of them writes.",
			some_fields(sharer->model.falsely_shared),
			sharer->model.falsely_shared.nr > 1 ? "lie" : "lies");
	if (sharer && sharer->model.truly_shared.nr)
		page_say(
			page, ROLE_TEXT,
			"True sharing, which no layout ends (modelled): one thread writes %s, and another uses the same bytes.",
			some_fields(sharer->model.truly_shared));
}

void section_threads(struct page *page)
{
	const struct result *result = page->result;

	if (!has_threads(result)) {
		page_say(
			page, ROLE_NOTE,
			"This holds for one thread. For several, and for false sharing, see --threads and thread= in --loop.");
		return;
	}
	if (result->cpus.list)
		page_say(page, ROLE_NOTE, "The threads had CPUs %s: %s.", result->cpus.list,
			 wording_cpus(&result->cpus));
	if (result_is_concurrent(result))
		page_say(
			page, ROLE_NOTE,
			"Each loop was timed while the other threads ran theirs without a pause. A program that does other work in between loses less to sharing.");
	else
		page_say(
			page, ROLE_NOTE,
			"The threads divided each pass. A time is that of the slowest, for each record of the whole pass.");
}

void section_thread_sweep(struct page *page)
{
	for_each_group(rows, page->result->rows, loop) {
		page_say(page, ROLE_HEADING, "%s", times_row_heading(rows->at[0]));
		for_each_group(alike, *rows, layout) {
			const struct row *first = alike->at[0];

			for_each(row, *alike) {
				table_layout_row(page, row->layout);
				table_add(page, "threads", cell_count(row->threads));
				table_add_time(page, "ns/record", row->ns_per_record);
				table_add(page, "scaling",
					  cell_ratio(interval_divide(first->ns_per_record,
								     row->ns_per_record)));
				table_add_speedup(page, "vs aos", row->speedup);
				table_add(page, "shared", cell_shared(row));
			}
		}
		table_end(page);
	}
	page_say(page, ROLE_TEXT,
		 "Scaling is the gain over the same layout on the fewest threads.");
}

void section_thread_counters(struct page *page, struct rows rows, struct names counted)
{
	for_each(row, rows) {
		for_each(thread, row->thread_counters) {
			table_layout_row(page, row->layout);
			table_add(page, "thread", cell_count(thread->thread));
			for_each(name, counted)
				table_add(page, name,
					  cell_per_record(row,
							  figures_get(thread->counters, name)));
		}
	}
	table_end(page);
}
