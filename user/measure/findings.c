// SPDX-License-Identifier: GPL-2.0
/* What the counts of a result say, beside its model and its times. */
#include <math.h>

#include "core/bounds.h"
#include "measure/findings.h"
#include "report/tree.h"

/* Fewer layouts, or times closer than this ratio, would correlate by chance. */
#define MIN_LAYOUTS 4
#define MIN_SPREAD 1.1
#define MIN_CORRELATION 0.9

static const struct {
	enum quantity counted;
	const char *modelled;
} predictions[] = {
	{ Q_L1_FILLS, "model.l1_misses" },
	{ Q_L2_FILLS, "model.l2_misses" },
	{ Q_TLB_WALKS, "model.tlb_walks" },
};

/* Cycles are the time over again, and prefetches follow the fills. */
static const enum quantity suspects[] = { Q_INSTRUCTIONS, Q_L1_FILLS, Q_L2_FILLS, Q_DRAM_FILLS,
					  Q_TLB_WALKS };

static double counted(const json_t *row, enum quantity quantity)
{
	return number_at(tree_at(row, "counters"), quantity_keys[quantity]);
}

static void add_to_row(json_t *row, enum quantity prefetch_level)
{
	double fills = counted(row, prefetch_level);
	double share = fills >= 1 ? counted(row, Q_PREFETCH_FILLS) / fills : NAN;
	json_t *ratios = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(predictions); i++)
		json_object_set_new(ratios, quantity_keys[predictions[i].counted],
				    json_figure(counted(row, predictions[i].counted) /
						number_at(row, predictions[i].modelled)));
	json_object_set_new(row, "counted_over_model", ratios);
	/* The two counts may come from different passes, so a share can pass 1 by their noise. */
	json_object_set_new(row, "prefetch_share", json_figure(share > 1 ? 1 : share));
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

/* Over the rows of @loop that were measured in their own right. */
static double correlate(const json_t *rows, const json_t *loop, enum quantity quantity)
{
	double times[LL_MAX_LAYOUTS], counts[LL_MAX_LAYOUTS], most = 0;
	const json_t *row;
	u32 nr = 0;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (nr == LL_MAX_LAYOUTS || !json_equal(json_object_get(row, "loop"), loop) ||
		    json_is_string(json_object_get(row, "same_as")))
			continue;
		times[nr] = number_at(row, "ns_per_record.median");
		counts[nr] = counted(row, quantity) / number_at(row, "visits");
		most = fmax(most, counts[nr] / times[nr]);
		nr += isfinite(times[nr] + counts[nr]);
	}
	/* What happens less than once in 10 microseconds follows the time without causing it. */
	return most < 1e-4 ? NAN : correlation(times, counts, nr);
}

static json_t *track_loop(const json_t *rows, json_t *loop)
{
	json_t *correlations = json_object();
	double best = MIN_CORRELATION;
	const char *best_key = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(suspects); i++) {
		double r = correlate(rows, loop, suspects[i]);

		json_object_set_new(correlations, quantity_keys[suspects[i]], json_figure(r));
		if (r > best) {
			best = r;
			best_key = quantity_keys[suspects[i]];
		}
	}
	return json_pack("{s:O, s:s?, s:o}", "loop", loop, "counter", best_key, "correlations",
			 correlations);
}

void findings_add(json_t *result, enum quantity prefetch_level)
{
	json_t *rows = json_object_get(result, "results");
	json_t *tracks = json_array();
	json_t *row, *loop;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (json_object_get(row, "counters"))
			add_to_row(row, prefetch_level);
	}
	json_array_foreach(json_object_get(result, "loops"), i, loop)
		json_array_append_new(tracks, track_loop(rows, json_object_get(loop, "name")));
	json_object_set_new(result, "tracks_time", tracks);
	json_object_set_new(json_object_get(result, "counting"), "prefetch_level",
			    json_string(quantity_keys[prefetch_level]));
}
