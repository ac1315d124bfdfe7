// SPDX-License-Identifier: GPL-2.0
/* What the counts of a result say, beside its model and its times. */
#include <math.h>

#include "core/bounds.h"
#include "measure/counters.h"

/* Fewer layouts, or times closer than this ratio, would correlate by chance. */
#define MIN_LAYOUTS 4
#define MIN_SPREAD 1.1
#define MIN_CORRELATION 0.9

/* Cycles are the time over again, and prefetches follow the fills. */
static const enum quantity suspects[] = { Q_INSTRUCTIONS, Q_L1_FILLS, Q_L2_FILLS, Q_DRAM_FILLS,
					  Q_TLB_WALKS };

static double counted(const struct row *row, enum quantity quantity)
{
	return figures_get(row->counters, quantity_keys[quantity]);
}

static void add_to_row(struct row *row, enum quantity prefetch_level, struct pool *pool)
{
	double fills = counted(row, prefetch_level);
	double share = fills >= 1 ? counted(row, Q_PREFETCH_FILLS) / fills : NAN;

	for (const struct modelled_count *pair = result_modelled_counts; pair->counter; pair++)
		list_add_new(pool, row->counted_over_model, pair->counter,
			     figures_get(row->counters, pair->counter) /
				     row->model.figures[pair->modelled]);
	/* The two counts may come from different passes, so a share can pass 1 by their noise. */
	row->prefetch_share = share > 1 ? 1 : share;
}

static bool varies(const double *values, u32 nr)
{
	double low = INFINITY, high = 0;

	for (u32 i = 0; i < nr; i++) {
		low = fmin(low, values[i]);
		high = fmax(high, values[i]);
	}
	return high > low * MIN_SPREAD;
}

/* Pearson's, or NAN where it would mean nothing. */
static double correlation(const double *x, const double *y, u32 nr)
{
	double mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;

	if (nr < MIN_LAYOUTS || !varies(x, nr) || !varies(y, nr))
		return NAN;
	for (u32 i = 0; i < nr; i++) {
		mean_x += x[i] / nr;
		mean_y += y[i] / nr;
	}
	for (u32 i = 0; i < nr; i++) {
		xx += (x[i] - mean_x) * (x[i] - mean_x);
		xy += (x[i] - mean_x) * (y[i] - mean_y);
		yy += (y[i] - mean_y) * (y[i] - mean_y);
	}
	return xy / sqrt(xx * yy);
}

/* Over those of a loop's @rows that were measured in their own right. */
static double correlate(struct rows rows, enum quantity quantity)
{
	double times[LL_MAX_LAYOUTS], counts[LL_MAX_LAYOUTS], most = 0;
	u32 nr = 0;

	for_each(row, rows) {
		if (nr == LL_MAX_LAYOUTS || row->same_as)
			continue;
		times[nr] = row->ns_per_record.median;
		counts[nr] = row_per_record(row, counted(row, quantity));
		most = fmax(most, counts[nr] / times[nr]);
		nr += isfinite(times[nr] + counts[nr]);
	}
	/* What happens less than once in 10 microseconds follows the time without causing it. */
	return most < 1e-4 ? NAN : correlation(times, counts, nr);
}

static void track_loop(struct result *result, struct rows rows)
{
	struct tracking *track = list_add_new(&result->pool, result->tracks_time, rows.at[0]->loop);
	double best = MIN_CORRELATION;

	for (size_t i = 0; i < ARRAY_SIZE(suspects); i++) {
		double r = correlate(rows, suspects[i]);

		list_add_new(&result->pool, track->correlations, quantity_keys[suspects[i]], r);
		if (r > best) {
			best = r;
			track->counter = quantity_keys[suspects[i]];
		}
	}
}

void counters_add_findings(struct result *result, enum quantity prefetch_level)
{
	for_each(row, result->rows)
		if (row->counters.nr)
			add_to_row(row, prefetch_level, &result->pool);
	for_each_group(rows, result->rows, loop)
		track_loop(result, *rows);
	result->counting.prefetch_level = quantity_keys[prefetch_level];
}
