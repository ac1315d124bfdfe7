// SPDX-License-Identifier: GPL-2.0
#include "report/table.h"

static double row_visits(const json_t *row)
{
	return number_at(row, tree_at(row, "visits") ? "visits" : "count");
}

struct cell cell_text(struct page *page, const json_t *item, const char *path)
{
	return (struct cell){ .text = text_at(item, path) };
}

struct cell cell_layout(struct page *page, const json_t *item, const char *path)
{
	const char *name = text_at(item, path), *label = layout_label(page, name);

	return (struct cell){ .text = label, .exact = label == name ? NULL : name };
}

struct cell cell_count(struct page *page, const json_t *item, const char *path)
{
	return (struct cell){ .text = as_count(number_at(item, path)) };
}

struct cell cell_figure(struct page *page, const json_t *item, const char *path)
{
	double value = number_at(item, path);

	return (struct cell){ .text = as_figure(value), .exact = as_exact(value) };
}

struct cell cell_exact(struct page *page, const json_t *item, const char *path)
{
	return (struct cell){ .text = as_exact(number_at(item, path)) };
}

struct cell cell_percent(struct page *page, const json_t *item, const char *path)
{
	double share = number_at(item, path);

	return (struct cell){ .text = as_percent(share), .exact = as_exact(share) };
}

struct cell per_record(const json_t *row, double per_pass)
{
	return (struct cell){ .text = as_figure(per_pass / row_visits(row)),
			      .exact = phrase("%s in a pass", as_count(per_pass)) };
}

struct cell cell_per_record(struct page *page, const json_t *item, const char *path)
{
	return per_record(item, number_at(item, path));
}

static struct cell interval_cell(const char *text, struct interval value)
{
	return (struct cell){ .text = text, .exact = as_exact_interval(value), .bar = value };
}

struct cell cell_median(struct page *page, const json_t *item, const char *path)
{
	struct interval value = interval_at(item, path);

	return interval_cell(as_figure(value.median), value);
}

struct cell cell_spread(struct page *page, const json_t *item, const char *path)
{
	struct interval value = interval_at(item, path);

	return interval_cell(as_percent(interval_spread(value)), value);
}

struct cell cell_ratio(struct page *page, const json_t *item, const char *path)
{
	struct interval value = interval_at(item, path);

	return interval_cell(as_ratio(value.median), value);
}

struct cell cell_bounded_ratio(struct page *page, const json_t *item, const char *path)
{
	struct interval value = interval_at(item, path);

	return interval_cell(phrase("%s%s", as_ratio(value.median), as_bounds(value)), value);
}

struct cell cell_bar(struct page *page, const json_t *item, const char *path)
{
	struct interval value = interval_at(item, path);

	return interval_cell(value.median > 0 ? "#" : "", value);
}

/* Makes the longest bar 1. */
static void scale_bars(struct cell *cells, size_t nr)
{
	double longest = 0;

	for (size_t i = 0; i < nr; i++)
		longest = fmax(longest, cells[i].bar.median);
	for (size_t i = 0; i < nr; i++) {
		struct interval *bar = &cells[i].bar;

		bar->low = fmin(fmax(fmin(bar->low, bar->median) / longest, 0), 1);
		bar->high = fmin(fmax(fmax(bar->high, bar->median) / longest, 0), MAX_BAR_BOUND);
		bar->median = fmin(fmax(bar->median / longest, 0), 1);
	}
}

static void add_column(struct page *page, struct table *table, const struct column *column,
		       const json_t *items)
{
	struct cell *cells = table_cell(table, 0, table->nr_columns);
	bool empty = true;

	for (size_t i = 0; i < table->nr_rows; i++) {
		cells[i] = column->cell(page, json_array_get(items, i), column->path);
		if (cells[i].text && *cells[i].text)
			empty = false;
		else
			cells[i] = (struct cell){ .text = column->type == COLUMN_NUMBER ? "-" :
											  "" };
		cells[i].text = printable(cells[i].text);
	}
	if (column->type == COLUMN_BAR)
		scale_bars(cells, table->nr_rows);
	if (!empty)
		table->columns[table->nr_columns++] = column;
}

void say_table(struct page *page, const struct column *columns, const json_t *items,
	       const json_t *marked)
{
	struct table table = { .nr_rows = json_array_size(items) };
	size_t nr = 0;

	if (!table.nr_rows)
		return;
	while (columns[nr].heading)
		nr++;
	while (table.marked < table.nr_rows && json_array_get(items, table.marked) != marked)
		table.marked++;
	table.columns = g_new(const struct column *, nr);
	table.cells = g_new(struct cell, nr * table.nr_rows);
	for (size_t i = 0; i < nr; i++)
		add_column(page, &table, &columns[i], items);
	if (table.nr_columns)
		page->medium->table(page, &table);
	g_free(table.columns);
	g_free(table.cells);
}
