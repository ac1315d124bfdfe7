// SPDX-License-Identifier: GPL-2.0
/*
 * A table never scrolls sideways, since that cuts figures and unsticks the headings. Text wraps
 * instead, and each table tells style.css how many characters it needs at the least. On a screen
 * that has fewer, each row becomes a run of labelled cells.
 */
#include "report/html.h"

/* A word that is longer may be broken, and style.css then leaves it BROKEN_WIDTH. */
#define MAX_WHOLE_WORD 14
#define BROKEN_WIDTH 10
#define PADDING_WIDTH 1.5

static size_t longest_word(const char *text)
{
	size_t longest = 0;

	for_each(word, names_split(text, " "))
		longest = ll_max(longest, phrase_width(word));
	return longest;
}

static const char *class_of(enum column_type type, const char *text)
{
	if (type == COLUMN_BAR)
		return " class=\"bar\"";
	if (type == COLUMN_NUMBER && !strcmp(text, "-"))
		return " class=\"number missing\"";
	if (longest_word(text) > MAX_WHOLE_WORD)
		return " class=\"long\"";
	return type == COLUMN_NUMBER ? " class=\"number\"" : "";
}

static size_t least_width(const char *text)
{
	size_t longest = longest_word(text);

	return longest > MAX_WHOLE_WORD ? BROKEN_WIDTH : longest;
}

static double table_width(const struct table *table)
{
	double sum = 0;

	for_each(column, table->columns) {
		size_t width = least_width(phrase_printable(column->heading));

		for_each(cell, column->cells)
			width = ll_max(width, least_width(cell->text));
		if (column->type != COLUMN_BAR)
			sum += (double)width + PADDING_WIDTH;
	}
	return sum;
}

static void draw_cell(struct page *page, const struct column *column, const struct cell *cell)
{
	const struct interval *bar = &cell->bar;
	const double scale = 100 / MAX_BAR_BOUND;

	html_add(page, "<td%s", class_of(column->type, cell->text));
	if (*column->heading)
		html_add(page, " data-label=\"%s\"", html_escaped(column->heading));
	if (cell->exact)
		html_add(page, " title=\"%s\"", html_escaped(cell->exact));
	if (column->type == COLUMN_BAR && *cell->text)
		html_add(
			page,
			"><div><b style=\"width:%.1f%%\"></b><i style=\"left:%.1f%%;width:%.1f%%\"></i></div></td>",
			scale * bar->median, scale * bar->low, scale * (bar->high - bar->low));
	else
		html_add(page, ">%s</td>", html_escaped(cell->text));
}

void html_table(struct page *page, const struct table *table)
{
	html_add(page, "<div class=\"table\" style=\"--characters:%.0f\"><table>\n<thead><tr>",
		 ceil(table_width(table)));
	for_each(column, table->columns)
		html_add(page, "<th%s>%s</th>",
			 class_of(column->type, phrase_printable(column->heading)),
			 html_escaped(column->heading));
	html_add(page, "</tr></thead>\n<tbody>\n");
	for (size_t row = 0; row < table->nr_rows; row++) {
		bool ruled = table_cell(table, row, 0)->ruled || row + 1 == table->footer;

		html_add(page, "<tr%s>",
			 row + 1 == table->marked ? " class=\"marked\"" :
			 ruled			  ? " class=\"ruled\"" :
						    "");
		for_each(column, table->columns)
			draw_cell(page, column, column->cells.at[row]);
		html_add(page, "</tr>\n");
	}
	html_add(page, "</tbody>\n</table></div>\n");
}
