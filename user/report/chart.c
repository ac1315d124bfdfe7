// SPDX-License-Identifier: GPL-2.0
#include "report/chart.h"

/* In powers of two. */
struct axis {
	double low, high;
};

/* Nothing real lies outside this, and it bounds the search for ticks. */
static bool plottable(double value)
{
	return value > 1e-9 && value < 1e18;
}

static void axis_include(struct axis *axis, double value, double margin)
{
	if (!plottable(value))
		return;
	axis->low = fmin(axis->low, log2(value) - margin);
	axis->high = fmax(axis->high, log2(value) + margin);
}

static double axis_place(const struct axis *axis, double value)
{
	return (log2(value) - axis->low) / (axis->high - axis->low);
}

static size_t byte_ticks(const struct axis *axis, struct tick *ticks)
{
	/* Five labels fit a phone. */
	int step = ceil((axis->high - axis->low) / 5);
	size_t nr = 0;

	for (int power = ceil(axis->low / step) * step; power <= axis->high; power += step)
		ticks[nr++] = (struct tick){ axis_place(axis, exp2(power)), as_bytes(exp2(power)) };
	return nr;
}

/* The finest of these series, in tenths, that does not crowd the axis. */
static size_t time_ticks(const struct axis *axis, struct tick *ticks)
{
	static const u8 series[][8] = { { 10, 15, 20, 30, 40, 50, 70 }, { 10, 20, 50 }, { 10 } };
	size_t nr = MAX_TICKS;

	for (size_t i = 0; i < ARRAY_SIZE(series) && nr == MAX_TICKS; i++) {
		nr = 0;
		for (int decade = -10; decade < 18; decade++) {
			for (const u8 *tenths = series[i]; *tenths && nr < MAX_TICKS; tenths++) {
				double value = *tenths * pow(10, decade);
				double place = axis_place(axis, value);

				if (place >= 0 && place <= 1)
					ticks[nr++] = (struct tick){ place, phrase("%g", value) };
			}
		}
	}
	return nr;
}

static void mark_caches(struct chart *chart, struct axis *axis, const json_t *caches)
{
	size_t nr = ll_min(json_array_size(caches), MAX_MARKS);

	for (size_t i = 0; i < nr; i++)
		axis_include(axis, number_at(json_array_get(caches, i), "bytes"), 0.5);
	for (size_t i = 0; i < nr; i++) {
		const json_t *cache = json_array_get(caches, i);
		struct tick mark = { axis_place(axis, number_at(cache, "bytes")),
				     phrase("L%llu", size_at(cache, "level") % 10) };

		if (plottable(number_at(cache, "bytes")))
			chart->marks[chart->nr_marks++] = mark;
	}
}

static double bound_place(const struct axis *axis, double bound, double median)
{
	return CLAMP(axis_place(axis, plottable(bound) ? bound : median), 0, 1);
}

/* @plotted is { "row", "layout", "bytes" }. */
static struct point point_of(const json_t *plotted, const struct axis *x, const struct axis *y)
{
	struct interval time = interval_at(plotted, "row.ns_per_record");
	double bytes = number_at(plotted, "bytes");

	return (struct point){
		.x = axis_place(x, bytes),
		.y = { axis_place(y, time.median), bound_place(y, time.low, time.median),
		       bound_place(y, time.high, time.median) },
		.exact = phrase("%s, %s, %s: ns per record %s", text_at(plotted, "row.layout"),
				as_plural(number_at(plotted, "row.count"), "record"),
				as_bytes(bytes), as_exact_interval(time)),
	};
}

static void add_series(struct page *page, struct chart *chart, const json_t *rows,
		       const json_t *plotted, const struct axis *x, const struct axis *y)
{
	json_auto_t *sorted = items_sorted(plotted, "bytes");
	json_auto_t *layouts = items_by(sorted, "row.layout");
	json_auto_t *in_order = items_by(rows, "layout");
	const json_t *items, *item;
	const char *name;
	size_t number = 0;

	chart->series = g_new(struct series, json_object_size(layouts));
	json_object_foreach(in_order, name, items) {
		struct series *series = &chart->series[chart->nr_series];

		items = json_object_get(layouts, name);
		number++;
		if (!items)
			continue;
		chart->nr_series++;
		series->number = number - 1;
		series->name = phrase("%s", printable(layout_label(page, name)));
		series->points = g_array_new(false, false, sizeof(struct point));
		for_each_item(item, items) {
			struct point point = point_of(item, x, y);

			g_array_append_val(series->points, point);
		}
	}
}

void say_chart(struct page *page, const json_t *rows, const char *x_title,
	       double (*bytes_of)(const json_t *result, const json_t *row))
{
	struct chart chart = { .x_title = x_title, .y_title = "ns per record; lower is better" };
	struct axis x = { INFINITY, -INFINITY }, y = x;
	json_auto_t *plotted = json_array();
	json_t *row;

	for_each_item(row, rows) {
		double bytes = bytes_of(page->result, row);
		double time = number_at(row, "ns_per_record.median");

		/* A layout that shares a measurement would only hide the one that took it. */
		if (!plottable(bytes) || !plottable(time) || *text_at(row, "same_as"))
			continue;
		axis_include(&x, bytes, 0.5);
		axis_include(&y, time, 0.4);
		json_array_append_new(plotted, json_pack("{sOsf}", "row", row, "bytes", bytes));
	}
	if (!json_array_size(plotted))
		return;
	mark_caches(&chart, &x, tree_at(page->result, "machine.caches"));
	chart.nr_x_ticks = byte_ticks(&x, chart.x_ticks);
	chart.nr_y_ticks = time_ticks(&y, chart.y_ticks);
	add_series(page, &chart, rows, plotted, &x, &y);
	page->medium->chart(page, &chart);
	for (size_t i = 0; i < chart.nr_series; i++)
		g_array_unref(chart.series[i].points);
	g_free(chart.series);
}
