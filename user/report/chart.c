// SPDX-License-Identifier: GPL-2.0
#include "report/chart.h"

#define MAX_TICKS 8
#define MAX_MARKS 4

/* The ends of an axis, as logarithms to base two. */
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

static void add_tick(struct ticks *ticks, const struct axis *axis, double value, const char *label)
{
	list_add_new(pool_scratch(), *ticks, axis_place(axis, value), label);
}

static struct ticks byte_ticks(const struct axis *axis)
{
	/* Five labels fit a phone. */
	int step = ceil((axis->high - axis->low) / 5);
	struct ticks ticks = {};

	for (int power = ceil(axis->low / step) * step; power <= axis->high; power += step)
		add_tick(&ticks, axis, exp2(power), phrase_bytes(exp2(power)));
	return ticks;
}

/* The finest of these series, in tenths, that does not crowd the axis. */
static struct ticks time_ticks(const struct axis *axis)
{
	static const u8 series[][8] = { { 10, 15, 20, 30, 40, 50, 70 }, { 10, 20, 50 }, { 10 } };
	struct ticks ticks = { .nr = MAX_TICKS };

	for (size_t i = 0; i < ARRAY_SIZE(series) && ticks.nr == MAX_TICKS; i++) {
		ticks = (struct ticks){};
		for (int decade = -10; decade < 18; decade++) {
			for (const u8 *tenths = series[i]; *tenths && ticks.nr < MAX_TICKS;
			     tenths++) {
				double value = *tenths * pow(10, decade);
				double place = axis_place(axis, value);

				if (place >= 0 && place <= 1)
					add_tick(&ticks, axis, value, phrase("%g", value));
			}
		}
	}
	return ticks;
}

static void mark_caches(struct chart *chart, struct axis *axis, struct caches caches)
{
	size_t nr = ll_min(caches.nr, MAX_MARKS);

	for (size_t i = 0; i < nr; i++)
		axis_include(axis, caches.at[i]->bytes, 0.5);
	for (size_t i = 0; i < nr; i++)
		if (plottable(caches.at[i]->bytes))
			add_tick(&chart->marks, axis, caches.at[i]->bytes,
				 phrase("L%u", caches.at[i]->level % 10));
}

static double bound_place(const struct axis *axis, double bound, double median)
{
	return CLAMP(axis_place(axis, plottable(bound) ? bound : median), 0, 1);
}

static void add_point(struct chart_series *series, const struct row *row, double bytes,
		      const struct axis *x, const struct axis *y)
{
	struct interval time = row->ns_per_record;

	list_add_new(pool_scratch(), series->points, axis_place(x, bytes),
		     { axis_place(y, time.median), bound_place(y, time.low, time.median),
		       bound_place(y, time.high, time.median) },
		     bytes, row);
}

static void mark_changes(struct page *page, struct chart *chart, struct ranges ranges)
{
	struct names words = {};

	for (size_t i = 1; i < ranges.nr; i++) {
		const struct range *range = ranges.at[i];
		const struct chart_point *point = NULL;

		for_each(series, chart->series)
			point = point ?:
					list_find(each, series->points,
						  each->row->count == range->first_count);
		if (!point)
			continue;
		list_add_new(pool_scratch(), chart->changes, point->x,
			     phrase_count(range->first_count));
		names_add(&words, phrase("to %s at %s", page_layout(page, range->layout),
					 phrase_plural(range->first_count, "record")));
	}
	if (words.nr)
		chart->caption = phrase("The winner changes %s.", phrase_list(words));
}

/* A layout that shares a measurement would only hide the one that took it. */
static bool is_plotted(const struct row *row, double bytes)
{
	return plottable(bytes) && plottable(row->ns_per_record.median) && !row->same_as;
}

void chart_draw(struct page *page, struct rows rows, struct ranges ranges, const char *x_title,
		double (*bytes_of)(const struct result *result, const struct row *row))
{
	struct chart chart = { .x_title = x_title, .y_title = "ns per record; lower is better" };
	const struct result *result = page->result;
	struct axis x = { INFINITY, -INFINITY }, y = x;
	size_t number = 0;

	for_each(row, list_select(each, rows, is_plotted(each, bytes_of(result, each)))) {
		axis_include(&x, bytes_of(result, row), 0.5);
		axis_include(&y, row->ns_per_record.median, 0.4);
	}
	if (x.low > x.high)
		return;
	mark_caches(&chart, &x, result->machine.caches);
	chart.x_ticks = byte_ticks(&x);
	chart.y_ticks = time_ticks(&y);
	for_each_group(own, rows, layout) {
		struct chart_series *series = pool_object(pool_scratch(), struct chart_series,
							  .number = number++);

		for_each(row, *own)
			if (is_plotted(row, bytes_of(result, row)))
				add_point(series, row, bytes_of(result, row), &x, &y);
		if (!list_sort(series->points, x).nr)
			continue;
		series->name = phrase_printable(page_layout(page, own->at[0]->layout));
		list_add(pool_scratch(), chart.series, series);
	}
	mark_changes(page, &chart, ranges);
	page->medium->chart(page, &chart);
}
