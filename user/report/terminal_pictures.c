// SPDX-License-Identifier: GPL-2.0
#include "report/chart.h"
#include "report/map.h"
#include "report/terminal.h"

#define PLOT_ROWS 16
#define PLOT_COLUMNS 70
#define MARGIN 7
#define MAP_MARGIN 14

static int plot_column(double x)
{
	return lround(x * (PLOT_COLUMNS - 1));
}

static int plot_row(double y)
{
	return lround((1 - y) * (PLOT_ROWS - 1));
}

static void plot_lines(char plot[][PLOT_COLUMNS + 1], const struct chart_series *series)
{
	for (size_t i = 1; i < series->points.nr; i++) {
		const struct chart_point *from = series->points.at[i - 1],
					 *to = series->points.at[i];
		int first = plot_column(from->x), last = plot_column(to->x);

		for (int column = first + 1; column < last; column++) {
			double along = (double)(column - first) / (last - first);
			double y = from->y.median + along * (to->y.median - from->y.median);

			plot[plot_row(y)][column] = '.';
		}
	}
}

static void plot_points(char plot[][PLOT_COLUMNS + 1], const struct chart_series *series,
			char letter)
{
	for_each(point, series->points) {
		char *cell = &plot[plot_row(point->y.median)][plot_column(point->x)];

		*cell = g_ascii_isalpha(*cell) && *cell != letter ? '*' : letter;
	}
}

/* The first letter of @name that is still free. */
static char take_letter(const char *name, GString *taken)
{
	for (const char *c = phrase("%s%s", name, G_CSET_A_2_Z); *c; c++) {
		if (g_ascii_isalpha(*c) && !strchr(taken->str, *c)) {
			g_string_append_c(taken, *c);
			return *c;
		}
	}
	return '*';
}

/* Centres each label on its place, unless the one before is in the way. */
static void draw_labels(struct page *page, struct ticks ticks)
{
	int column = 0;

	for_each(tick, ticks) {
		int len = strlen(tick->label);
		int start = MIN(MARGIN + 2 + plot_column(tick->place) - len / 2,
				TERMINAL_COLUMNS - len);

		if (start <= column)
			continue;
		g_string_append_printf(page->out, "%*s", start + len - column, tick->label);
		column = start + len;
	}
	if (column)
		g_string_append_c(page->out, '\n');
}

static void draw_plot(struct page *page, const struct chart *chart, char plot[][PLOT_COLUMNS + 1])
{
	g_autofree char *axis = g_strnfill(PLOT_COLUMNS, '-');

	draw_labels(page, chart->marks);
	for (int row = 0; row < PLOT_ROWS; row++) {
		const char *label = "";

		for_each(tick, chart->y_ticks) {
			if (plot_row(tick->place) == row)
				label = tick->label;
		}
		g_string_append_printf(page->out, "%*s %c%s\n", MARGIN, label, *label ? '+' : '|',
				       g_strchomp(plot[row]));
	}
	for_each(tick, chart->x_ticks)
		axis[plot_column(tick->place)] = '+';
	g_string_append_printf(page->out, "%*s +%s\n", MARGIN, "", axis);
	draw_labels(page, chart->x_ticks);
}

void terminal_chart(struct page *page, const struct chart *chart)
{
	g_autoptr(GString) taken = g_string_new(NULL);
	g_autoptr(GString) legend = g_string_new(NULL);
	char plot[PLOT_ROWS][PLOT_COLUMNS + 1];

	for (int row = 0; row < PLOT_ROWS; row++) {
		snprintf(plot[row], sizeof(plot[row]), "%*s", PLOT_COLUMNS, "");
		for_each(tick, chart->marks)
			plot[row][plot_column(tick->place)] = ':';
	}
	for_each(series, chart->series)
		plot_lines(plot, series);
	for_each(series, chart->series) {
		char letter = take_letter(series->name, taken);

		plot_points(plot, series, letter);
		g_string_append_printf(legend, "%c=%s  ", letter, series->name);
	}
	terminal_gap(page);
	terminal_wrapped(page, NULL, phrase("Up: %s. Across: %s.", chart->y_title, chart->x_title),
			 0);
	draw_plot(page, chart, plot);
	terminal_wrapped(page, NULL, phrase("%s*=several", legend->str), 0);
	terminal_gap(page);
}

static const struct {
	char fill;
	const char *style;
} uses[NR_USES] = {
	[USE_USED] = { '=', STYLE_BLUE },      [USE_WRITTEN] = { '#', STYLE_RED },
	[USE_SELDOM] = { '~', STYLE_CYAN },    [USE_WASTED] = { '-', NULL },
	[USE_PADDING] = { '.', STYLE_YELLOW },
};

/* A character for each byte. If the uses are the point of the picture, no name may hide one. */
static void draw_span(struct page *page, const struct map *map, const struct map_span *span)
{
	u32 room = span->bytes - !!map->legend[USE_WRITTEN];
	char text[LL_LINE_BYTES];
	const char *name = span->name;

	memset(text, uses[span->use].fill, span->bytes);
	if (name && room) {
		/* Of pos.x and pos.y, the ends are what tells them apart. */
		if (strlen(name) >= room && strrchr(name, '.'))
			name = strrchr(name, '.') + 1;
		text[0] = '|';
		for (u32 i = 1; i < room && *name; i++, name++)
			text[i] = g_ascii_isgraph(*name) ? *name : '?';
	}
	terminal_styled(page, uses[span->use].style, text, span->bytes);
}

static void draw_map(struct page *page, const struct map *map)
{
	if (map->title) {
		terminal_gap(page);
		terminal_wrapped(page, STYLE_BOLD, phrase("%s: %s", map->title, map->caption), 0);
	}
	for_each(line, map->lines) {
		if (line->skipped)
			g_string_append_printf(page->out, "%*s (%s)\n", MAP_MARGIN, "",
					       phrase_plural(line->skipped, "more line"));
		g_string_append_printf(page->out, "%*.*s ", MAP_MARGIN, MAP_MARGIN, line->label);
		for (u32 j = 0; j < line->nr_spans; j++)
			draw_span(page, map, &line->spans[j]);
		g_string_append_c(page->out, '\n');
	}
	if (map->cut)
		g_string_append_printf(page->out, "%*s (and so on)\n", MAP_MARGIN, "");
}

void terminal_maps(struct page *page, const struct map *maps, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		draw_map(page, &maps[i]);
	if (maps->title)
		terminal_gap(page);
	g_string_append(page->out,
			maps->title ? "A character is a byte:  | starts a field" : "A byte each:");
	for (int use = 0; use < NR_USES; use++) {
		if (maps->legend[use])
			g_string_append_printf(page->out, "  %c %s", uses[use].fill,
					       maps->legend[use]);
	}
	g_string_append(page->out, "\n\n");
}
