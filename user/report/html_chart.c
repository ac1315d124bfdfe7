// SPDX-License-Identifier: GPL-2.0
/* Places are percentages, so that a picture takes any width while its text keeps its size. */
#include "report/chart.h"
#include "report/html.h"

/* style.css has this many. With one shape fewer, 56 series differ in colour or in shape. */
#define NR_COLOURS 8
/* The share of a phone's plot that a character of a label takes, and the rows that labels have. */
#define CHARACTER_SHARE 0.03
#define NR_LABEL_ROWS 3

/* The points that have one place on the x axis. */
struct chart_column {
	double x;
	LIST_OF(const struct chart_point) points;
};

struct chart_columns {
	LIST_OF(struct chart_column);
};

static const char *const shapes[] = {
	"M-4,0a4,4 0 1,0 8,0a4,4 0 1,0-8,0",
	"M-3.5-3.5h7v7h-7z",
	"M0-5l5,9h-10z",
	"M0-5l5,5l-5,5l-5-5z",
	"M0,5l5-9h-10z",
	"M-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
	"M5,0l-9,5v-10z",
};

static double across(double x)
{
	return 100 * x;
}

static double down(double y)
{
	return 100 * (1 - y);
}

static void draw_line(struct page *page, const char *class, double x1, double y1, double x2,
		      double y2)
{
	html_add(page,
		 "<line class=\"%s\" x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f%%\"/>",
		 class, across(x1), down(y1), across(x2), down(y2));
}

static void draw_label(struct page *page, const char *class, double x, double y, const char *text)
{
	html_add(page, "<text class=\"%s\" x=\"%.2f%%\" y=\"%.2f%%\">%s</text>\n", class, across(x),
		 down(y), html_escaped(text));
}

static void draw_axes(struct page *page, const struct chart *chart)
{
	for_each(tick, chart->y_ticks) {
		draw_line(page, "grid", 0, tick->place, 1, tick->place);
		draw_label(page, "y", 0, tick->place, tick->label);
	}
	for_each(tick, chart->x_ticks) {
		draw_line(page, "axis", tick->place, 0, tick->place, -0.015);
		draw_label(page, "x", tick->place, 0, tick->label);
	}
	for_each(tick, chart->marks) {
		draw_line(page, "cache", tick->place, 0, tick->place, 1);
		draw_label(page, "level", tick->place, 1, tick->label);
	}
	draw_line(page, "axis", 0, 0, 1, 0);
}

/* A label that would lie on another takes the next row. The caption has any that finds no room. */
static void draw_changes(struct page *page, struct ticks changes)
{
	double ends[NR_LABEL_ROWS] = {};

	for_each(tick, changes) {
		double width = CHARACTER_SHARE * (double)(strlen(tick->label) + 1);
		bool before = tick->place + width > 1;
		double start = before ? tick->place - width : tick->place;
		int row = 0;

		draw_line(page, "change", tick->place, 0, tick->place, 1);
		while (row < NR_LABEL_ROWS && ends[row] > start)
			row++;
		if (row == NR_LABEL_ROWS)
			continue;
		ends[row] = start + width;
		draw_label(page, before ? "count before" : "count", tick->place, 0.95 - 0.06 * row,
			   tick->label);
	}
}

static const char *value_of(struct page *page, const struct chart_point *point)
{
	struct interval time = point->row->ns_per_record;

	return phrase("%s: %s ns%s", page_layout(page, point->row->layout),
		      phrase_figure(time.median),
		      isnan(time.low) ? "" :
					phrase(" (%s to %s)", phrase_figure(time.low),
					       phrase_figure(time.high)));
}

static void draw_series(struct page *page, const struct chart_series *series)
{
	html_add(page, "<g class=\"series s%zu\">\n", series->number % NR_COLOURS);
	for_each(point, series->points) {
		if (point_at != series->points.at)
			draw_line(page, "trend", point_at[-1]->x, point_at[-1]->y.median, point->x,
				  point->y.median);
		draw_line(page, "bounds", point->x, point->y.low, point->x, point->y.high);
		html_add(
			page,
			"<svg x=\"%.2f%%\" y=\"%.2f%%\"><path d=\"%s\" aria-label=\"%s\"/></svg>\n",
			across(point->x), down(point->y.median),
			shapes[series->number % ARRAY_SIZE(shapes)],
			html_escaped(value_of(page, point)));
	}
	html_add(page, "</g>\n");
}

/* Points that are less than @apart from the first of a column join it. */
static struct chart_columns columns_of(const struct chart *chart, double apart)
{
	LIST_OF(const struct chart_point) points = {};
	struct chart_columns columns = {};
	struct chart_column *last = NULL;

	for_each(series, chart->series)
		for_each(point, series->points)
			list_add(pool_scratch(), points, point);
	for_each(point, list_sort(points, x)) {
		if (!last || point->x - last->x > apart)
			last = list_add_new(pool_scratch(), columns, point->x);
		list_add(pool_scratch(), last->points, point);
	}
	return columns;
}

/* Markers hide each other, so a strip of the plot gives all its values when it is touched. */
static void draw_readouts(struct page *page, const struct chart *chart)
{
	double left = 0;

	for_each(column, columns_of(chart, CHARACTER_SHARE / 3)) {
		double last = column->points.at[column->points.nr - 1]->x;
		double right = column_at[1] ? (last + column_at[1]->x) / 2 : 1, bytes = 0;

		html_add(page, "<div class=\"strip\" tabindex=\"0\" style=\"width:%.3f%%\"><p%s>",
			 across(right - left), column->x < 0.5 ? " class=\"right\"" : "");
		for_each(point, column->points) {
			if (point->bytes != bytes)
				html_add(page, "<b>%s, %s</b><br>",
					 phrase_plural(point->row->count, "record"),
					 phrase_bytes(point->bytes));
			bytes = point->bytes;
			html_add(page, "%s<br>", html_escaped(value_of(page, point)));
		}
		html_add(page, "</p></div>\n");
		left = right;
	}
}

static void draw_values(struct page *page, const struct chart *chart)
{
	page->medium->fold(page, "The chart's values, in ns per record");
	for_each(column, columns_of(chart, 0)) {
		table_row(page, false);
		table_add(page, "records", cell_count(column->points.at[0]->row->count));
		for_each(series, chart->series) {
			const struct chart_point *point = list_find(each, series->points,
								    each->x == column->x);

			table_add(page, series->name,
				  cell_median(point ? point->row->ns_per_record : NO_INTERVAL));
		}
	}
	table_end(page);
	page->medium->fold(page, NULL);
}

void html_chart(struct page *page, const struct chart *chart)
{
	bool has_lines = list_find(series, chart->series, series->points.nr > 1);

	html_add(page, "<figure class=\"chart%s\">\n<div class=\"legend\">",
		 has_lines ? "" : " low");
	for_each(series, chart->series)
		html_add(
			page,
			"<span><svg class=\"s%zu\" viewBox=\"-6 -6 12 12\"><path d=\"%s\"/></svg>%s</span>\n",
			series->number % NR_COLOURS, shapes[series->number % ARRAY_SIZE(shapes)],
			html_escaped(series->name));
	html_add(page, "</div>\n<div class=\"y-title\">%s</div>\n", chart->y_title);
	html_add(page,
		 "<div class=\"plot\"><div><svg role=\"img\" aria-label=\"Time against size\">\n");
	draw_axes(page, chart);
	draw_changes(page, chart->changes);
	/* The simpler layouts come first, and belong on top. */
	for (size_t i = chart->series.nr; i--;)
		draw_series(page, chart->series.at[i]);
	html_add(page, "</svg>\n");
	draw_readouts(page, chart);
	html_add(page, "</div></div>\n<div class=\"x-title\">%s</div>\n", chart->x_title);
	html_add(
		page,
		"<figcaption>%s Touch the chart for its values and their 95%% intervals.</figcaption>\n</figure>\n",
		html_escaped(chart->caption ?: ""));
	if (has_lines)
		draw_values(page, chart);
}
