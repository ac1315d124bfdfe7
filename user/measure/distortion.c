// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "measure/description.h"
#include "measure/distortion.h"
#include "base/machine.h"
#include "measure/residency.h"

/* A pass in aos must take this many times as long as its call. */
#define LEAST_PASS_CALLS 5
/* Short passes are timed apart and not in rounds, so their ratio is good to about this factor. */
#define CACHED_MARGIN 1.2

/* Some of the experiment's loops, and the name of their winner or "". */
struct claim {
	const struct measurement *measurement;
	const struct loop_times *times;
	u32 first_loop, end_loop;
	const char *winner;
};

/* The weighted ns of the loops' passes in @layout; if @cached, as they are when they have the cache. */
static double cost_of(const struct claim *claim, u32 layout, bool cached)
{
	double cost = 0;

	for (u32 l = claim->first_loop; l < claim->end_loop; l++) {
		const struct loop *loop = &claim->measurement->experiment->loops[l];
		const struct loop_times *times = &claim->times[l];
		u32 column = times->columns[layout];
		double ns = samples_time(times->samples, column).median;

		if (cached && times->cached_ns[column] > 0)
			ns = fmin(ns, times->cached_ns[column]);
		cost += loop->weight * ns *
			(double)ll_order_entries(&loop->order, claim->measurement->count,
						 loop->core.pair);
	}
	return cost;
}

static char *find_short_pass(const struct claim *claim)
{
	double weight = 0, pass_ns;

	for (u32 l = claim->first_loop; l < claim->end_loop; l++)
		weight += claim->measurement->experiment->loops[l].weight;
	pass_ns = cost_of(claim, 0, false) / weight;
	if (!(pass_ns < LEAST_PASS_CALLS * CALL_NS))
		return NULL;
	return g_strdup_printf(
		"a pass takes only %.1f ns, so starting and ending it can outweigh the layout; raise --count",
		pass_ns);
}

/* Beyond the caches, the fixed code of a described loop does its bookkeeping while it waits. */
static char *find_bookkeeping(const struct claim *claim)
{
	const struct measurement *measurement = claim->measurement;
	struct experiment *experiment = measurement->experiment;

	for (u32 l = claim->first_loop; l < claim->end_loop; l++) {
		const struct loop *loop = &experiment->loops[l];
		const char *obstacle;
		double share;

		if (!loop->core.described)
			continue;
		obstacle = measurement->backend->in_kernel ?
				   "the module takes no code" :
				   description_obstacle(experiment->settings, &experiment->record,
							&loop->core);
		if (!obstacle)
			continue;
		share = (double)residency_bytes(experiment, loop, experiment->layouts[0],
						measurement->count) /
			(double)experiment_machine(experiment)->last_cache_bytes;
		if (share < 1)
			return g_strdup_printf(
				"%s was not compiled, as %s, and while its records fit in a cache its own bookkeeping can outweigh the layout; remove that cause, or raise --count to %.0f",
				loop->core.name, obstacle,
				ceil((double)measurement->count / share));
	}
	return NULL;
}

/* Whether @loser went without the cache, and with it would not have lost to @winner. */
static bool lost_by_missing(const struct claim *claim, u32 loser, u32 winner)
{
	double cached = cost_of(claim, loser, true);
	/* Advice to leave aos has to survive the doubt, and advice to keep it has the benefit. */
	double margin = winner ? CACHED_MARGIN : 1 / CACHED_MARGIN;

	return cost_of(claim, loser, false) > MISSED_RATIO * cached &&
	       cached < margin * cost_of(claim, winner, true);
}

static char *find_missed_cache(const struct claim *claim)
{
	const struct experiment *experiment = claim->measurement->experiment;
	bool aos_won = !strcmp(claim->winner, experiment->layouts[0]->name);

	for (u32 i = 1; i < experiment->nr_layouts; i++) {
		u32 winner = aos_won ? 0 : i, loser = aos_won ? i : 0;

		if ((aos_won || !strcmp(claim->winner, experiment->layouts[i]->name)) &&
		    lost_by_missing(claim, loser, winner))
			return g_strdup_printf(
				"%s may have come first only because %s did not stay in the shared last-level cache; measure on a quieter machine, or at a --count well beyond that cache",
				claim->winner, experiment->layouts[loser]->name);
	}
	return NULL;
}

/* Huge pages can run out between one layout and the next. */
static char *find_unequal_pages(const struct claim *claim)
{
	const struct experiment *experiment = claim->measurement->experiment;

	for (u32 l = claim->first_loop; l < claim->end_loop; l++) {
		const struct loop_times *times = &claim->times[l];

		for (u32 i = 1; i < experiment->nr_layouts; i++)
			if (times->page_size[times->columns[i]] != times->page_size[0])
				return g_strdup_printf(
					"only one of aos and %s got huge pages throughout; lower --count, or use --pages base",
					experiment->layouts[i]->name);
	}
	return NULL;
}

static char *find_distortion(const struct claim *claim)
{
	/* With one layout there is nothing to decide. */
	if (claim->measurement->experiment->nr_layouts == 1)
		return NULL;
	return find_short_pass(claim)		 ?:
		       find_bookkeeping(claim)	 ?:
		       find_unequal_pages(claim) ?:
						   find_missed_cache(claim);
}

const char *distortion_review(const struct measurement *measurement, const struct loop_times *times,
			      struct verdict *verdict, struct pool *pool)
{
	const struct claim whole = { measurement, times, 0, measurement->experiment->nr_loops,
				     verdict->layout ?: "" };

	for (u32 l = 0; l < verdict->loops.nr; l++) {
		struct verdict *own = verdict->loops.at[l];
		const struct claim one = { measurement, times, l, l + 1, own->layout ?: "" };
		char *reason = find_distortion(&one);

		if (reason)
			verdict_withhold(own, pool_keep(pool, reason));
	}
	return pool_keep(pool, find_distortion(&whole));
}
