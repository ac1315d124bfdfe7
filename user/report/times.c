// SPDX-License-Identifier: GPL-2.0
/* The measured times, loop by loop. */
#include "report/chart.h"
#include "report/sections.h"

const char *loop_heading(const json_t *row)
{
	return phrase("%s, %s order%s", text_at(row, "loop"), text_at(row, "order"),
		      flag_at(row, "described") ? ", memory cost only" : "");
}

const char *unit_of(const json_t *row)
{
	return json_string_value(tree_at(row, "per")) ?: "record";
}

struct cell cell_fits(struct page *page, const json_t *row, const char *path)
{
	const char *level = text_at(row, "model.fits_in");

	return (struct cell){ .text = strcmp(level, "memory") ? level : "DRAM",
			      .exact = phrase("a pass touches %s",
					      as_bytes(number_at(row, "model.touched_bytes"))) };
}

static struct cell cell_variant(struct page *page, const json_t *row, const char *path)
{
	const char *twin = text_at(row, "same_as");

	if (!*twin)
		return cell_text(page, row, "variant");
	return (struct cell){ .text = phrase("= %s", layout_label(page, twin)),
			      .exact = text_at(row, "variant") };
}

static double size_of(const json_t *result, const json_t *row)
{
	return number_at(row, "model.touched_bytes");
}

static void say_loop_times(struct page *page, const json_t *rows, const char *winner)
{
	static const struct column columns[] = {
		{ "layout", COLUMN_TEXT, cell_layout, "layout" },
		{ "ns/record", COLUMN_NUMBER, cell_median, "ns_per_record" },
		{ "+-", COLUMN_NUMBER, cell_spread, "ns_per_record" },
		{ "vs aos", COLUMN_NUMBER, cell_ratio, "speedup" },
		{ "", COLUMN_BAR, cell_bar, "speedup" },
		{ "lines", COLUMN_NUMBER, cell_per_record, "model.lines" },
		{ "used", COLUMN_NUMBER, cell_used },
		{ "fits", COLUMN_TEXT, cell_fits },
		{ "variant", COLUMN_TEXT, cell_variant },
		{},
	};
	json_auto_t *sorted = items_sorted(rows, "ns_per_record.median");

	say_table(page, columns, sorted, item_with(rows, "layout", winner));
	if (page->medium->roomy)
		say_chart(page, rows, "bytes that a pass touches (modelled)", size_of);
}

void say_times(struct page *page)
{
	json_auto_t *timed = items_with(tree_at(page->result, "results"), "ns_per_record");
	json_auto_t *winners = items_by(tree_at(page->result, "verdict.loops"), "loop");
	json_auto_t *loops = items_by(timed, "loop");
	const json_t *rows;
	const char *loop;

	json_object_foreach(loops, loop, rows) {
		const json_t *winner = json_array_get(json_object_get(winners, loop), 0);

		say(page, ROLE_HEADING, "%s", loop_heading(json_array_get(rows, 0)));
		say_loop_times(page, rows, text_at(winner, "layout"));
	}
	if (json_array_size(timed))
		say(page, ROLE_TEXT, "+- is the 95%% interval.%s%s",
		    any_has(timed, "same_as") ?
			    " = marks a layout that is the same as another for this loop." :
			    "",
		    any_has(timed, "model.lines") ?
			    " Modelled, not measured: the cache lines touched for each record, the share of their bytes used, and the level that holds them." :
			    "");
}
