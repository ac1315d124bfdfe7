/* SPDX-License-Identifier: GPL-2.0 */
/* A table is made a row at a time. Each row gives the same columns, in the same order. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "base/list.h"
#include "base/stats.h"

/* How far a bound may reach, in lengths of the longest bar. */
#define MAX_BAR_BOUND 1.25

/* An aside is text that a terminal clips before any other. */
enum column_type {
	COLUMN_TEXT,
	COLUMN_ASIDE,
	COLUMN_NUMBER,
	COLUMN_BAR
};

struct cell {
	enum column_type type;
	/* NULL or "" where there is no figure. */
	const char *text;
	/* Optional: the figure in full. */
	const char *exact;
	/* In a column of bars, which the table scales to the longest. */
	struct interval bar;
	/* In the first column: this row starts on another cache line than the one before. */
	bool ruled;
};

struct column {
	const char *heading;
	enum column_type type;
	LIST_OF(struct cell) cells;
};

/* Empty when zeroed. When a medium gets it, no column is empty and no text is NULL. */
struct table {
	LIST_OF(struct column) columns;
	size_t nr_rows, next_column;
	/* The row that stands out, counted from 1; or 0. */
	size_t marked;
	/* The same for the first of the rows that are about the columns themselves. */
	size_t footer;
	/* In a table of fields: the cache line that the last one starts on. */
	u64 line;
};

static inline const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
	return table->columns.at[column]->cells.at[row];
}

struct page;

/* These fill the page's table, which table_end() draws and empties. */
void table_row(struct page *page, bool marked);
void table_add(struct page *page, const char *heading, struct cell cell);
void table_end(struct page *page);
/* Says that the last row starts on that cache line, and rules it off if the row before does not. */
void table_start_line(struct page *page, u64 line);
/* Starts a row whose first cell names @layout. */
void table_layout_row(struct page *page, const char *layout);

static inline struct cell cell_text(const char *text)
{
	return (struct cell){ COLUMN_TEXT, text };
}

static inline struct cell cell_number(const char *text)
{
	return (struct cell){ COLUMN_NUMBER, text };
}

struct cell cell_layout(struct page *page, const char *name);
struct cell cell_count(double value);
struct cell cell_figure(double value);
struct cell cell_percent(double share);
struct cell cell_ratio(struct interval ratio);
struct cell cell_bounded_ratio(struct interval ratio);

/* These add two columns: the median and its spread; the ratio and its bar. */
void table_add_time(struct page *page, const char *heading, struct interval time);
void table_add_speedup(struct page *page, const char *heading, struct interval speedup);
struct cell cell_median(struct interval value);

#endif
