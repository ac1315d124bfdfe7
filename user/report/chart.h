/* SPDX-License-Identifier: GPL-2.0 */
/* Time against size, on two logarithmic axes. */
#ifndef CHART_H
#define CHART_H

#include "report/page.h"

#define MAX_TICKS 8
#define MAX_MARKS 4

/* Each x and y here is a place on its axis, from 0 to 1. */
struct tick {
	double place;
	const char *label;
};

struct point {
	double x;
	struct interval y;
	const char *exact;
};

struct series {
	const char *name;
	/* Of the layout, so that it looks the same in every chart. */
	size_t number;
	/* From left to right. */
	LIST_OF(struct point) points;
};

struct chart {
	const char *x_title, *y_title;
	size_t nr_x_ticks, nr_y_ticks, nr_marks, nr_series;
	struct tick x_ticks[MAX_TICKS], y_ticks[MAX_TICKS];
	/* The sizes of the caches. */
	struct tick marks[MAX_MARKS];
	struct series *series;
};

/* Plots @rows, a series for each layout. @bytes_of gives the size that @x_title describes. */
void say_chart(struct page *page, struct rows rows, const char *x_title,
	       double (*bytes_of)(const struct result *result, const struct row *row));

#endif
