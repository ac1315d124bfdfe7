/* SPDX-License-Identifier: GPL-2.0 */
/* A table is a list of columns, each of which makes its cell from an item of the result. */
#ifndef TABLE_H
#define TABLE_H

#include "report/page.h"

/* How far a bound may reach, in lengths of the longest bar. */
#define MAX_BAR_BOUND 1.25

struct cell {
	/* NULL or "" where there is no figure. */
	const char *text;
	/* Optional: the figure in full. */
	const char *exact;
	/* In a column of bars, which the table scales to the longest. */
	struct interval bar;
};

/* An aside is the text to clip first. */
enum column_type {
	COLUMN_TEXT,
	COLUMN_ASIDE,
	COLUMN_NUMBER,
	COLUMN_BAR
};

struct column {
	/* A list of columns ends with a NULL heading. */
	const char *heading;
	enum column_type type;
	struct cell (*cell)(struct page *page, const json_t *item, const char *path);
	const char *path;
};

/* Cells from what is at @path in @item. */
struct cell cell_text(struct page *page, const json_t *item, const char *path);
struct cell cell_layout(struct page *page, const json_t *item, const char *path);
struct cell cell_count(struct page *page, const json_t *item, const char *path);
struct cell cell_figure(struct page *page, const json_t *item, const char *path);
struct cell cell_exact(struct page *page, const json_t *item, const char *path);
struct cell cell_percent(struct page *page, const json_t *item, const char *path);
/* For each record that the pass visits. */
struct cell cell_per_record(struct page *page, const json_t *item, const char *path);
/* These take an interval. */
struct cell cell_median(struct page *page, const json_t *item, const char *path);
struct cell cell_spread(struct page *page, const json_t *item, const char *path);
struct cell cell_ratio(struct page *page, const json_t *item, const char *path);
struct cell cell_bounded_ratio(struct page *page, const json_t *item, const char *path);
struct cell cell_bar(struct page *page, const json_t *item, const char *path);

struct cell per_record(const json_t *row, double per_pass);

struct table {
	size_t nr_rows, nr_columns;
	const struct column **columns;
	/* Column by column. No text is NULL. */
	struct cell *cells;
	/* The row that stands out, or nr_rows. */
	size_t marked;
};

static inline struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
	return &table->cells[column * table->nr_rows + row];
}

/* Draws a row for each of @items, without the columns that are empty. @marked may be NULL. */
void say_table(struct page *page, const struct column *columns, const json_t *items,
	       const json_t *marked);

#endif
