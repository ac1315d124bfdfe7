// SPDX-License-Identifier: GPL-2.0
/* libsmartcols lines a table up. It would fit one by cutting figures, so the fitting is done here. */
#include <libsmartcols.h>
#include <locale.h>

#include "report/table.h"
#include "report/terminal.h"

#define MIN_BAR_WIDTH 6
#define MAX_BAR_WIDTH 16
/* Text is not clipped to less than this. */
#define MIN_TEXT_WIDTH 22
#define MIN_ASIDE_WIDTH 16
#define ELLIPSIS "..."

/* A wide table is drawn in parts. Each has the first column, and those from `first` up to `end`. */
struct table_part {
	const struct table *table;
	size_t *widths;
	size_t first, end;
	size_t gap;
};

#define for_each_column(column, part) \
	for (size_t column = 0; column < (part)->end; column = column ? column + 1 : (part)->first)

static size_t natural_width(const struct table *table, size_t column)
{
	size_t width = phrase_width(phrase_printable(table->columns.at[column]->heading));

	if (table->columns.at[column]->type == COLUMN_BAR)
		return MIN_BAR_WIDTH;
	for (size_t row = 0; row < table->nr_rows; row++)
		width = ll_max(width, phrase_width(table_cell(table, row, column)->text));
	return ll_min(width, TERMINAL_COLUMNS);
}

static size_t part_width(const struct table_part *part)
{
	size_t width = 0;

	for_each_column(column, part)
		width += part->widths[column] + (column ? part->gap : 0);
	return width;
}

/* Clips an aside, then the widest text, until the part fits, if that is enough. */
static bool squeeze(struct table_part *part)
{
	while (part_width(part) > TERMINAL_COLUMNS) {
		size_t *widest = NULL;

		for_each_column(column, part) {
			size_t *width = &part->widths[column];

			if (part->table->columns.at[column]->type == COLUMN_ASIDE &&
			    *width > MIN_ASIDE_WIDTH) {
				widest = width;
				break;
			}
			if (*width > (widest ? *widest : MIN_TEXT_WIDTH))
				widest = width;
		}
		if (!widest)
			return false;
		--*widest;
	}
	return true;
}

/* Takes as many columns from `first` on as fit. */
static void fit(struct table_part *part)
{
	part->end = ll_min(part->table->columns.nr, part->first + TERMINAL_COLUMNS / 2);
	for (;; part->end--) {
		for_each_column(column, part)
			part->widths[column] = natural_width(part->table, column);
		part->gap = 2;
		if (squeeze(part))
			break;
		part->gap = 1;
		if (squeeze(part))
			break;
	}
	for_each_column(column, part) {
		if (part->table->columns.at[column]->type == COLUMN_BAR)
			part->widths[column] = ll_min(
				MIN_BAR_WIDTH + TERMINAL_COLUMNS - part_width(part), MAX_BAR_WIDTH);
	}
}

/* Long names tend to differ at their ends, so the middle goes. */
static const char *clipped(const char *text, size_t width)
{
	size_t full = phrase_width(text), head = (width - strlen(ELLIPSIS)) / 2;
	const char *tail;

	if (full <= width)
		return text;
	tail = phrase_fit(text, full - (width - strlen(ELLIPSIS) - head));
	if (head + strlen(ELLIPSIS) + phrase_width(tail) > width)
		tail = g_utf8_next_char(tail);
	return phrase("%.*s" ELLIPSIS "%s", (int)(phrase_fit(text, head) - text), text, tail);
}

static const char *cell_contents(const struct table_part *part, size_t row, size_t column)
{
	const struct cell *cell = table_cell(part->table, row, column);
	size_t width = part->widths[column];

	if (part->table->columns.at[column]->type == COLUMN_BAR && *cell->text)
		return phrase_take(g_strnfill(ll_max(lround(cell->bar.median * width), 1), '#'));
	return clipped(cell->text, width);
}

/* The library measures text by the locale, and a report must not depend on the reader's. */
static char *print_as_utf8(struct libscols_table *table)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), old = uselocale(utf8);
	char *text = NULL;

	scols_print_table_to_string(table, &text);
	uselocale(old);
	if (utf8)
		freelocale(utf8);
	return text;
}

static char *line_up(const struct table_part *part)
{
	struct libscols_table *out = scols_new_table();
	const struct table *table = part->table;
	char *text;

	scols_table_set_termforce(out, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noencoding(out, true);
	scols_table_set_column_separator(out, part->gap == 1 ? " " : "  ");
	for_each_column(column, part) {
		const struct column *source = table->columns.at[column];

		scols_table_new_column(
			out, clipped(phrase_printable(source->heading), part->widths[column]), 0,
			source->type == COLUMN_NUMBER ? SCOLS_FL_RIGHT : 0);
	}
	for (size_t row = 0; row < table->nr_rows; row++) {
		struct libscols_line *line = scols_table_new_line(out, NULL);
		size_t place = 0;

		for_each_column(column, part)
			scols_line_set_data(line, place++, cell_contents(part, row, column));
	}
	text = print_as_utf8(out);
	scols_unref_table(out);
	return text;
}

static void draw_part(struct page *page, const struct table_part *part)
{
	g_autofree char *text = line_up(part);
	char *rest = text, *line;

	terminal_gap(page);
	for (size_t i = 0; (line = strsep(&rest, "\n")); i++) {
		const char *style = i == part->table->marked ? STYLE_BOLD : NULL;

		if (i && i == part->table->footer)
			terminal_gap(page);
		g_strchomp(line);
		terminal_styled(page, i ? style : STYLE_DIM, line, strlen(line));
		g_string_append_c(page->out, '\n');
	}
	terminal_gap(page);
}

void terminal_table(struct page *page, const struct table *table)
{
	g_autofree size_t *widths = g_new(size_t, table->columns.nr);
	struct table_part part = { .table = table, .widths = widths, .end = 1 };

	do {
		part.first = part.end;
		fit(&part);
		draw_part(page, &part);
	} while (part.end < table->columns.nr);
}
