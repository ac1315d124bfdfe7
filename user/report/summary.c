// SPDX-License-Identifier: GPL-2.0
/*
 * One table for several loops. A few loops get a column each, beside every layout. Many get a row
 * each, the costliest first, with aos and the chosen layout only.
 */
#include "report/sections.h"

#define MAX_LOOP_COLUMNS 4
#define MAX_LOOP_ROWS 8
#define MAX_NAMED_LOOPS 4

/* The rows of one layout or of one loop. */
struct ranked {
	double rank;
	struct rows rows;
};

struct ranking {
	LIST_OF(struct ranked);
};

bool summary_is_of_one_loop(struct rows rows)
{
	return !list_find(row, rows, strcmp(row->loop, rows.at[0]->loop));
}

static double cost_of(const struct result *result, const struct summary *summary,
		      const struct row *row)
{
	return row ? result_weight(result, row->loop) * summary->cost(row) : NAN;
}

static struct cell cell_weight(const struct result *result, const char *loop)
{
	bool differ = list_find(each, result->loops, result_weight(result, each->name) != 1);

	return cell_number(differ ? phrase_exact(result_weight(result, loop)) : NULL);
}

static struct cell cell_order(struct rows all, const struct row *row)
{
	return cell_text(list_find(each, all, strcmp(each->order, "sequential")) ? row->order :
										   NULL);
}

static struct cell cell_best_alone(struct page *page, const char *loop)
{
	const struct verdict *verdict = list_with(page->result->verdict.loops, loop, loop);

	return verdict ? cell_winner(page, verdict, verdict->withheld) : cell_text(NULL);
}

static const struct row *most_shared(struct rows rows)
{
	const struct row *most = rows.at[0];

	for_each(row, rows)
		if (row->model.figures[MODEL_SHARED_LINES] >
		    most->model.figures[MODEL_SHARED_LINES])
			most = row;
	return most;
}

/* A row about the loops themselves, if it has anything to say. */
static void add_footer(struct page *page, const char *label, const struct cell *cells, size_t nr)
{
	bool filled = false;

	for (size_t i = 0; i < nr; i++)
		filled |= cells[i].text && *cells[i].text;
	if (!filled)
		return;
	table_row(page, false);
	page->table.footer = page->table.footer ?: page->table.nr_rows;
	table_add(page, "", cell_text(label));
	for (size_t i = 0; i < nr; i++)
		table_add(page, "", cells[i]);
	table_add(page, "", cell_text(NULL));
}

static void add_footers(struct page *page, struct rows rows, struct ranking loops,
			const struct summary *summary)
{
	struct cell baselines[MAX_LOOP_COLUMNS] = {}, best[MAX_LOOP_COLUMNS] = {};
	struct cell orders[MAX_LOOP_COLUMNS] = {}, weights[MAX_LOOP_COLUMNS] = {};

	for (size_t i = 0; i < loops.nr; i++) {
		const struct row *aos = list_with(loops.at[i]->rows, layout, "aos");
		const struct row *any = loops.at[i]->rows.at[0];

		if (aos && summary->baseline != summary->cell)
			baselines[i] = summary->baseline(aos);
		best[i] = cell_best_alone(page, any->loop);
		orders[i] = cell_order(rows, any);
		weights[i] = cell_weight(page->result, any->loop);
	}
	add_footer(page, summary->baseline_heading, baselines, loops.nr);
	add_footer(page, "best alone", best, loops.nr);
	add_footer(page, "order", orders, loops.nr);
	add_footer(page, "weight", weights, loops.nr);
}

static void draw_by_layout(struct page *page, struct rows rows, struct ranking loops,
			   const struct summary *summary, const char *chosen)
{
	struct ranking layouts = {};

	for_each_group(own, rows, layout) {
		struct ranked *layout = list_add_new(pool_scratch(), layouts, 0, *own);

		for_each(loop, loops)
			layout->rank += cost_of(page->result, summary,
						list_with(*own, loop, loop->rows.at[0]->loop));
	}
	for_each(layout, list_sort(layouts, rank)) {
		table_row(page, !g_strcmp0(chosen, layout->rows.at[0]->layout));
		table_add(page, "layout", cell_layout(page, layout->rows.at[0]->layout));
		for_each(loop, loops) {
			const char *name = loop->rows.at[0]->loop;
			const struct row *row = list_with(layout->rows, loop, name);
			struct cell cell = row ? summary->cell(row) : cell_number("");

			/* A loop keeps its column even if it has no figure at all. */
			table_add(page, name, *cell.text ? cell : cell_number("-"));
		}
		table_add(page, "shared lines", cell_shared(most_shared(layout->rows)));
	}
	add_footers(page, rows, loops, summary);
	table_end(page);
	section_tie(page, &page->result->verdict, layouts.at[0]->rows.at[0]->layout);
}

static void add_loop(struct page *page, struct rows all, struct rows own,
		     const struct summary *summary, const char *chosen)
{
	const struct row *aos = list_with(own, layout, "aos"),
			 *row = list_with(own, layout, chosen);
	const char *loop = own.at[0]->loop;

	table_row(page, false);
	table_add(page, "loop", cell_text(loop));
	table_add(page, "order", cell_order(all, own.at[0]));
	table_add(page, "weight", cell_weight(page->result, loop));
	table_add(page, summary->baseline_heading,
		  aos ? summary->baseline(aos) : cell_number(NULL));
	table_add(page, chosen ? page_layout(page, chosen) : "",
		  row && row != aos ? summary->cell(row) : cell_number(NULL));
	table_add(page, "best alone", cell_best_alone(page, loop));
}

/* What the rows that were left out would have warned of. */
static void say_left_out(struct page *page, struct ranking loops, size_t shown, const char *chosen)
{
	struct names slower = {}, undecided = {};

	for (size_t i = shown; i < loops.nr; i++) {
		const struct row *row = list_with(loops.at[i]->rows, layout, chosen);
		const char *name = loops.at[i]->rows.at[0]->loop;
		const struct verdict *verdict = list_with(page->result->verdict.loops, loop, name);

		if (row && row->speedup.high < 1)
			names_add(&slower, name);
		if (verdict && !verdict->layout)
			names_add(&undecided, name);
	}
	page_say(page, ROLE_DETAIL, "These are the %zu costliest of %zu loops.%s%s", shown,
		 loops.nr,
		 slower.nr ? phrase(" Of the others, %s slows %s.", page_layout(page, chosen),
				    phrase_some(slower, MAX_NAMED_LOOPS)) :
			     "",
		 undecided.nr ? phrase(" There is no verdict for %s alone.",
				       phrase_some(undecided, MAX_NAMED_LOOPS)) :
				"");
}

void summary_draw(struct page *page, struct rows rows, const struct summary *summary,
		  const char *chosen)
{
	struct ranking loops = {};
	size_t shown;

	for_each_group(own, rows, loop)
		list_add_new(pool_scratch(), loops,
			     -cost_of(page->result, summary, list_with(*own, layout, "aos")), *own);
	if (loops.nr <= MAX_LOOP_COLUMNS) {
		page_say(page, ROLE_HEADING, "%s", summary->title);
		draw_by_layout(page, rows, loops, summary, chosen);
		return;
	}
	/* Without a chosen layout, no column is what the title says. */
	page_say(page, ROLE_HEADING, "%s",
		 (chosen && strcmp(chosen, "aos")) || summary->cell == summary->baseline ?
			 summary->title :
			 "Loop by loop");
	loops = list_sort(loops, rank);
	shown = page_room(page, loops.nr, MAX_LOOP_ROWS);
	for (size_t i = 0; i < shown; i++)
		add_loop(page, rows, loops.at[i]->rows, summary, chosen);
	table_end(page);
	if (shown < loops.nr)
		say_left_out(page, loops, shown, chosen);
}
