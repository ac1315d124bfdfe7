/* SPDX-License-Identifier: GPL-2.0 */
/* Time against size, on two logarithmic axes. */
#ifndef REPORT_CHART_H
#define REPORT_CHART_H

#include "report/page.h"

/* Each x and y here is a place on its axis, from 0 to 1. */
struct tick {
	double place;
	const char *label;
};

struct ticks {
	LIST_OF(struct tick);
};

struct chart_point {
	double x;
	struct interval y;
	double bytes;
	const struct row *row;
};

struct chart_series {
	const char *name;
	/* The layout's position, which gives it the same colour and shape in every chart. */
	size_t number;
	/* From left to right. */
	LIST_OF(struct chart_point) points;
};

struct chart {
	const char *x_title, *y_title;
	struct ticks x_ticks, y_ticks;
	/* The sizes of the caches. */
	struct ticks marks;
	/* Where the winner changes, each labelled with its records; and the same in words, or NULL. */
	struct ticks changes;
	const char *caption;
	LIST_OF(struct chart_series) series;
};

/*
 * Plots @rows, a series for each layout, and marks where one of @ranges follows another. @bytes_of
 * gives the size that @x_title describes.
 */
void chart_draw(struct page *page, struct rows rows, struct ranges ranges, const char *x_title,
		double (*bytes_of)(const struct result *result, const struct row *row));

#endif
