// SPDX-License-Identifier: GPL-2.0
#include "report/page.h"

struct cell cell_layout(struct page *page, const char *name)
{
	const char *label = page_layout(page, name);

	return (struct cell){ COLUMN_TEXT, label, label == name ? NULL : name };
}

struct cell cell_count(double value)
{
	return cell_number(phrase_count(value));
}

struct cell cell_figure(double value)
{
	return (struct cell){ COLUMN_NUMBER, phrase_figure(value), phrase_exact(value) };
}

struct cell cell_percent(double share)
{
	return (struct cell){ COLUMN_NUMBER, phrase_percent(share), phrase_exact(share) };
}

static struct cell cell_interval(enum column_type type, const char *text, struct interval value)
{
	return (struct cell){ type, text, phrase_exact_interval(value), value };
}

struct cell cell_median(struct interval value)
{
	return cell_interval(COLUMN_NUMBER, phrase_figure(value.median), value);
}

struct cell cell_ratio(struct interval ratio)
{
	return cell_interval(COLUMN_NUMBER, phrase_ratio(ratio.median), ratio);
}

struct cell cell_bounded_ratio(struct interval ratio)
{
	return cell_interval(COLUMN_TEXT, phrase_bounded_ratio(ratio), ratio);
}

void table_row(struct page *page, bool marked)
{
	page->table.next_column = 0;
	page->table.nr_rows++;
	if (marked)
		page->table.marked = page->table.nr_rows;
}

void table_add(struct page *page, const char *heading, struct cell cell)
{
	struct table *table = &page->table;
	struct pool *pool = pool_scratch();

	if (table->nr_rows == 1)
		list_add_new(pool, table->columns, heading, cell.type);
	if (!cell.text || !*cell.text)
		cell = (struct cell){ .text = "" };
	list_add_new(pool, table->columns.at[table->next_column]->cells, cell.type,
		     phrase_printable(cell.text), cell.exact, cell.bar);
	table->next_column++;
}

void table_start_line(struct page *page, u64 line)
{
	struct table *table = &page->table;

	table->columns.at[0]->cells.at[table->nr_rows - 1]->ruled = line != table->line &&
								    table->nr_rows > 1;
	table->line = line;
}

void table_layout_row(struct page *page, const char *layout)
{
	table_row(page, false);
	table_add(page, "layout", cell_layout(page, layout));
}

void table_add_time(struct page *page, const char *heading, struct interval time)
{
	table_add(page, heading, cell_median(time));
	table_add(page, "+-",
		  cell_interval(COLUMN_NUMBER, phrase_percent(interval_spread(time)), time));
}

void table_add_speedup(struct page *page, const char *heading, struct interval speedup)
{
	table_add(page, heading, cell_ratio(speedup));
	table_add(page, "", cell_interval(COLUMN_BAR, speedup.median > 0 ? "#" : "", speedup));
}

/* Marks the numbers that are missing, and makes the longest bar 1. */
static void finish_column(const struct column *column)
{
	double longest = 0;

	for_each(cell, column->cells)
		longest = fmax(longest, cell->bar.median);
	for_each(cell, column->cells) {
		struct interval *bar = &cell->bar;

		if (column->type == COLUMN_NUMBER && !*cell->text)
			cell->text = "-";
		bar->low = fmin(fmax(fmin(bar->low, bar->median) / longest, 0), 1);
		bar->high = fmin(fmax(fmax(bar->high, bar->median) / longest, 0), MAX_BAR_BOUND);
		bar->median = fmin(fmax(bar->median / longest, 0), 1);
	}
}

void table_end(struct page *page)
{
	struct table *table = &page->table;

	table->columns = list_select(column, table->columns,
				     list_find(cell, column->cells, *cell->text));
	for_each(column, table->columns)
		finish_column(column);
	if (table->columns.nr)
		page->medium->table(page, table);
	*table = (struct table){};
}
