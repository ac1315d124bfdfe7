// SPDX-License-Identifier: GPL-2.0
/* The measured times, loop by loop. */
#include "report/chart.h"
#include "report/sections.h"

const char *times_heading(const char *loop, const char *order, bool described)
{
	return phrase("%s, %s order%s", loop, order, described ? ", memory cost only" : "");
}

const char *times_unit(enum unit_of_time per)
{
	return per == PER_CALL ? "call" : "record";
}

static struct cell cell_variant(struct page *page, const struct row *row)
{
	if (!row->same_as)
		return cell_text(row->variant);
	return (struct cell){ COLUMN_TEXT, phrase("= %s", page_layout(page, row->same_as)),
			      row->variant };
}

static double touched_bytes(const struct result *result, const struct row *row)
{
	return row->model.figures[MODEL_TOUCHED_BYTES];
}

/* explain measures its gap afresh, and a second figure for it would only puzzle. */
static void say_loop_times(struct page *page, struct rows rows, const struct verdict *verdict)
{
	bool has_gap = !isnan(page->result->explanation.gap.ratio.median) &&
		       page->result->explanation.sentences.nr;
	struct rows sorted = list_sorted(rows, ns_per_record.median);

	page_say(page, ROLE_HEADING, "%s%s", has_gap ? "Before the tests: " : "",
		 times_row_heading(rows.at[0]));
	for_each(row, sorted) {
		table_row(page, verdict && !g_strcmp0(verdict->layout, row->layout));
		table_add(page, "layout", cell_layout(page, row->layout));
		table_add_time(page, "ns/record", row->ns_per_record);
		table_add_speedup(page, "vs aos", has_gap ? NO_INTERVAL : row->speedup);
		table_add(page, "lines", cell_per_record(row, row->model.figures[MODEL_LINES]));
		table_add(page, "used", cell_used(row));
		table_add(page, "fits", cell_fits(row));
		table_add(page, "shared", cell_shared(row));
		table_add(page, "variant", cell_variant(page, row));
	}
	table_end(page);
	section_tie(page, verdict, sorted.at[0]->layout);
	if (page->medium->roomy)
		chart_draw(page, rows, (struct ranges){}, "bytes that a pass touches (modelled)",
			   touched_bytes);
}

static void say_legend(struct page *page, struct rows timed)
{
	if (timed.nr)
		page_say(
			page, ROLE_TEXT, "+- is the 95%% interval.%s%s%s",
			list_find(row, timed, row->same_as) ?
				" = marks a layout that is the same as another for this loop." :
				"",
			list_find(row, timed, row_is_modelled(row)) ?
				" Modelled, not measured: the cache lines touched for each record, the share of their bytes used, and the level that holds them." :
				"",
			list_find(row, timed, row_is_modelled(row) && row->threads > 1) ?
				" So are the lines of a pass that threads share, falsely or truly." :
				"");
}

static struct cell cell_speedup(const struct row *row)
{
	return cell_ratio(row->speedup);
}

static struct cell cell_time(const struct row *row)
{
	return cell_median(row->ns_per_record);
}

static double pass_time(const struct row *row)
{
	return (double)row->visits * row->ns_per_record.median;
}

void section_times_summary(struct page *page)
{
	static const struct summary summary = { "Speed-up over aos, loop by loop", cell_speedup,
						pass_time, cell_time, "aos, ns/record" };
	struct rows timed = list_select(row, page->result->rows, row_is_timed(row));

	if (!summary_is_of_one_loop(timed)) {
		summary_draw(page, timed, &summary, page->result->verdict.layout);
	} else if (timed.nr) {
		say_loop_times(page, timed, &page->result->verdict);
		say_legend(page, timed);
	}
}

void section_times(struct page *page)
{
	const struct result *result = page->result;
	struct rows timed = list_select(row, result->rows, row_is_timed(row));

	/* The summary was this table. */
	if (summary_is_of_one_loop(timed) && !result->explanation.sentences.nr)
		return;
	for_each_group(rows, timed, loop)
		say_loop_times(page, *rows,
			       list_with(result->verdict.loops, loop, rows->at[0]->loop));
	say_legend(page, timed);
}
