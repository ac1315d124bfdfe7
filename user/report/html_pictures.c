// SPDX-License-Identifier: GPL-2.0
/* Places are percentages, so that a picture takes any width while its text keeps its size. */
#include "report/chart.h"
#include "report/html.h"
#include "report/map.h"

/* style.css has this many. With one shape fewer, 56 series differ in colour or in shape. */
#define NR_COLOURS 8
/* A map repeats a name thousands of times. */
#define MAX_NAME_BYTES 128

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
			"<svg x=\"%.2f%%\" y=\"%.2f%%\"><path d=\"%s\"><title>%s</title></path></svg>\n",
			across(point->x), down(point->y.median),
			shapes[series->number % ARRAY_SIZE(shapes)], html_escaped(point->exact));
	}
	html_add(page, "</g>\n");
}

void html_chart(struct page *page, const struct chart *chart)
{
	html_add(page, "<figure class=\"chart%s\">\n<div class=\"legend\">",
		 chart->series.at[0]->points.nr > 1 ? "" : " low");
	for_each(series, chart->series)
		html_add(
			page,
			"<span><svg class=\"s%zu\" viewBox=\"-6 -6 12 12\"><path d=\"%s\"/></svg>%s</span>\n",
			series->number % NR_COLOURS, shapes[series->number % ARRAY_SIZE(shapes)],
			html_escaped(series->name));
	html_add(page, "</div>\n<div class=\"y-title\">%s</div>\n", chart->y_title);
	html_add(page, "<div class=\"plot\"><svg role=\"img\" aria-label=\"Time against size\">\n");
	draw_axes(page, chart);
	/* The simpler layouts come first, and belong on top. */
	for (size_t i = chart->series.nr; i--;)
		draw_series(page, chart->series.at[i]);
	html_add(page, "</svg></div>\n<div class=\"x-title\">%s</div>\n</figure>\n",
		 chart->x_title);
}

static const char *const use_classes[NR_USES] = { "used", "written", "seldom", "wasted",
						  "padding" };

static void draw_span(struct page *page, const struct map *map, const struct map_span *span)
{
	const char *name = html_escaped(span->name ? phrase("%.*s", MAX_NAME_BYTES, span->name) :
						     "");
	const char *owner = span->name ? phrase("%s of record %llu, ", name, span->record) : "";

	html_add(page, "<i class=\"%s\" style=\"--bytes:%u\" title=\"%s%s: %s\">%s</i>",
		 use_classes[span->use], span->bytes, owner, phrase_plural(span->bytes, "byte"),
		 map->legend[span->use], span->bytes > 1 ? name : "");
}

static void draw_map(struct page *page, const struct map *map)
{
	html_add(page, "<figure>\n");
	if (map->title)
		html_add(page, "<figcaption><b>%s</b> %s</figcaption>\n", html_escaped(map->title),
			 map->caption);
	for_each(line, map->lines) {
		if (line->skipped)
			html_add(page, "<small>%s not drawn</small>\n",
				 phrase_plural(line->skipped, "line"));
		html_add(page, "<div><span>%s</span><div>", line->label);
		for (u32 j = 0; j < line->nr_spans; j++)
			draw_span(page, map, &line->spans[j]);
		html_add(page, "</div></div>\n");
	}
	html_add(page, "%s</figure>\n", map->cut ? "<small>and so on</small>\n" : "");
}

void html_maps(struct page *page, const struct map *maps, size_t nr)
{
	html_add(page, "<div class=\"legend\">");
	for (int use = 0; use < NR_USES; use++) {
		if (maps->legend[use])
			html_add(page, "<span><i class=\"%s\"></i>%s</span>\n", use_classes[use],
				 maps->legend[use]);
	}
	html_add(page, "</div>\n<div class=\"maps\">\n");
	for (size_t i = 0; i < nr; i++)
		draw_map(page, &maps[i]);
	html_add(page, "</div>\n");
}
