// SPDX-License-Identifier: GPL-2.0
/*
 * The cost of a layout is the weighted time of a pass of each loop. One layout beats another if the
 * lower bound of their ratio, corrected for the number of layouts, is above WIN_RATIO. Of those
 * that beat aos, the simplest that the fastest does not beat wins. There is no verdict while the
 * intervals leave room for a much faster rival.
 */
#include <math.h>

#include "measure/verdict.h"
#include "study/zones.h"

/*
 * There is no verdict while some layout may yet be this much faster than the winner. Advice to stay
 * with aos rests on that alone, so it takes more certainty than a choice among layouts that beat it.
 */
#define DOUBT_RATIO_AOS 1.10
#define DOUBT_RATIO 1.25

double mix_visits(const struct mix *mix, u32 l)
{
	const struct loop *loop = &mix->experiment->loops[l];

	return loop->weight * (double)ll_order_entries(&loop->order, mix->count, loop->core.pair);
}

double mix_passes(const struct mix *mix)
{
	double passes = 0;

	for (u32 l = mix->first_loop; l < mix->end_loop; l++)
		passes += mix->experiment->loops[l].weight;
	return passes;
}

static double cost_of(const struct mix *mix, u32 l, u32 layout)
{
	const struct loop_times *times = &mix->times[l];

	return mix_visits(mix, l) * samples_time(times->samples, 0).median *
	       samples_ratio(times->samples, times->columns[layout], 0, ALPHA).median;
}

/*
 * The cost of layout @a over that of @b: the loops' paired ratios, weighted by their cost in @b.
 * Loops are measured apart, so their errors add in quadrature.
 */
static struct interval compare(const struct mix *mix, u32 a, u32 b, bool corrected)
{
	double total = 0, median = 0, below = 0, above = 0;

	for (u32 l = mix->first_loop; l < mix->end_loop; l++) {
		const struct loop_times *times = &mix->times[l];
		struct interval ratio =
			samples_ratio(times->samples, times->columns[a], times->columns[b],
				      corrected ? samples_alpha(times->samples) : ALPHA);
		double cost = cost_of(mix, l, b);

		total += cost;
		median += cost * ratio.median;
		below = hypot(below, cost * (ratio.median - ratio.low));
		above = hypot(above, cost * (ratio.high - ratio.median));
	}
	return (struct interval){ median / total, (median - below) / total,
				  (median + above) / total };
}

/* Raises @ratio to what the cost of calls alone could add to the time of @layout. */
static double beyond_call(const struct mix *mix, u32 layout, double ratio)
{
	double cost = 0, calls = 0;

	for (u32 l = mix->first_loop; l < mix->end_loop; l++) {
		cost += cost_of(mix, l, layout);
		calls += mix->times[l].without_calls ? 0 : mix->experiment->loops[l].weight;
	}
	return fmax(ratio, 1 + calls * CALL_NS / cost);
}

static bool beats(const struct mix *mix, u32 a, u32 b)
{
	return compare(mix, b, a, true).low >= beyond_call(mix, a, WIN_RATIO);
}

static bool is_eligible(const struct mix *mix, u32 layout)
{
	return !zones_breach(&mix->experiment->record, mix->experiment->layouts[layout]);
}

static bool is_simpler(const struct ll_layout *a, const struct ll_layout *b)
{
	if (a->rank != b->rank)
		return a->rank < b->rank;
	return a->nr_groups < b->nr_groups;
}

/* Of the layouts that beat aos, the simplest that the fastest of them does not beat; else aos. */
static u32 find_winner(const struct mix *mix)
{
	const struct ll_layout *const *layouts = mix->experiment->layouts;
	double gains[LL_MAX_LAYOUTS] = {};
	u32 fastest = 0, winner;

	for (u32 i = 1; i < mix->experiment->nr_layouts; i++) {
		gains[i] = is_eligible(mix, i) && beats(mix, i, 0) ?
				   compare(mix, 0, i, false).median :
				   0;
		if (gains[i] > gains[fastest])
			fastest = i;
	}
	winner = fastest;
	for (u32 i = 1; i < mix->experiment->nr_layouts; i++) {
		/* Between equally simple ones the first stands, so that noise does not choose. */
		bool preferred = is_simpler(layouts[i], layouts[winner]) ||
				 (i < winner && !is_simpler(layouts[winner], layouts[i]));

		if (gains[i] > 0 && preferred && !beats(mix, fastest, i))
			winner = i;
	}
	return winner;
}

/* A layout that may yet be much faster than @winner; else @winner. */
static u32 find_rival(const struct mix *mix, u32 winner)
{
	for (u32 i = 0; i < mix->experiment->nr_layouts; i++)
		if (i != winner && is_eligible(mix, i) &&
		    !(compare(mix, winner, i, false).high <=
		      beyond_call(mix, i, winner ? DOUBT_RATIO : DOUBT_RATIO_AOS)))
			return i;
	return winner;
}

/* If the noise hides the winner, leaves @verdict without a layout and returns what is in doubt. */
static const char *judge(const struct mix *mix, struct verdict *verdict, struct pool *pool)
{
	const struct ll_layout *const *layouts = mix->experiment->layouts;
	u32 winner = find_winner(mix), rival = find_rival(mix, winner);

	verdict->speedup = NO_INTERVAL;
	if (rival != winner && !winner)
		return pool_printf(pool, "the machine is too noisy to tell aos from %s",
				   layouts[rival]->name);
	if (rival != winner)
		return pool_printf(pool,
				   "%s beats aos, but the machine is too noisy to tell it from %s",
				   layouts[winner]->name, layouts[rival]->name);
	verdict->layout = layouts[winner]->name;
	verdict->speedup = compare(mix, 0, winner, false);
	for (u32 i = 0; i < mix->experiment->nr_layouts; i++)
		if (i != winner && is_eligible(mix, i) && !beats(mix, winner, i))
			list_add(pool, verdict->ties, layouts[i]->name);
	return NULL;
}

const char *verdict_find(struct verdict *verdict, const struct experiment *experiment,
			 const struct loop_times *times, u64 count, struct pool *pool)
{
	struct mix mix = { experiment, times, count, 0, experiment->nr_loops };
	const char *doubt = judge(&mix, verdict, pool);

	for (u32 l = 0; l < experiment->nr_loops && !doubt; l++) {
		mix.first_loop = l;
		mix.end_loop = l + 1;
		judge(&mix, list_add_new(pool, verdict->loops, experiment->loops[l].core.name),
		      pool);
	}
	return doubt;
}
