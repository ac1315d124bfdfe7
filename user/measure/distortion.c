// SPDX-License-Identifier: GPL-2.0
/* Finds what, apart from noise and the layouts, may have decided a verdict at this count. */
#include <math.h>

#include "base/machine.h"
#include "measure/description.h"
#include "measure/residency.h"
#include "measure/verdict.h"

/* A pass in aos must take this many times as long as its call. */
#define LEAST_PASS_CALLS 5
/* Short passes are timed apart and not in rounds, so their ratio is good to about this factor. */
#define CACHED_MARGIN 1.2

/* The weighted ns of the loops' passes in @layout; if @cached, as they are when they have the cache. */
static double cost_of(const struct mix *mix, u32 layout, bool cached)
{
	double cost = 0;

	for (u32 l = mix->first_loop; l < mix->end_loop; l++) {
		const struct loop_times *times = &mix->times[l];
		u32 column = times->columns[layout];
		double ns = samples_time(times->samples, column).median;

		if (cached && times->cached_ns[column] > 0)
			ns = fmin(ns, times->cached_ns[column]);
		cost += mix_visits(mix, l) * ns;
	}
	return cost;
}

static char *find_short_pass(const struct mix *mix, const char *winner)
{
	double pass_ns = cost_of(mix, 0, false) / mix_passes(mix);

	/* Threads contend most in the shortest passes, and a winner has gained more than a call. */
	if (mix->experiment->threads > 1 && winner && strcmp(winner, "aos"))
		return NULL;
	if (!(pass_ns < LEAST_PASS_CALLS * CALL_NS))
		return NULL;
	return g_strdup_printf(
		"a pass takes only %.1f ns, so starting and ending it can outweigh the layout; raise --count",
		pass_ns);
}

/* Beyond the caches, the fixed code of a described loop does its bookkeeping while it waits. */
static char *find_bookkeeping(const struct measurement *measurement, const struct mix *mix)
{
	struct experiment *experiment = measurement->experiment;

	for (u32 l = mix->first_loop; l < mix->end_loop; l++) {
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
static bool lost_by_missing(const struct mix *mix, u32 loser, u32 winner)
{
	double cached = cost_of(mix, loser, true);
	/* The margin favours aos, since advice to change the layout needs the stronger evidence. */
	double margin = winner ? CACHED_MARGIN : 1 / CACHED_MARGIN;

	return cost_of(mix, loser, false) > MISSED_RATIO * cached &&
	       cached < margin * cost_of(mix, winner, true);
}

static char *find_missed_cache(const struct mix *mix, const char *name)
{
	const struct experiment *experiment = mix->experiment;
	bool aos_won = !g_strcmp0(name, experiment->layouts[0]->name);

	for (u32 i = 1; i < experiment->nr_layouts; i++) {
		u32 winner = aos_won ? 0 : i, loser = aos_won ? i : 0;

		if ((aos_won || !g_strcmp0(name, experiment->layouts[i]->name)) &&
		    lost_by_missing(mix, loser, winner))
			return g_strdup_printf(
				"%s may have come first only because %s did not stay in the shared last-level cache; measure on a quieter machine, or at a --count well beyond that cache",
				name, experiment->layouts[loser]->name);
	}
	return NULL;
}

/* Huge pages can run out between one layout and the next. */
static char *find_unequal_pages(const struct mix *mix)
{
	const struct experiment *experiment = mix->experiment;

	for (u32 l = mix->first_loop; l < mix->end_loop; l++) {
		const struct loop_times *times = &mix->times[l];

		for (u32 i = 1; i < experiment->nr_layouts; i++)
			if (times->page_size[times->columns[i]] != times->page_size[0])
				return g_strdup_printf(
					"only one of aos and %s got huge pages throughout; lower --count, or use --pages base",
					experiment->layouts[i]->name);
	}
	return NULL;
}

static const char *find_distortion(const struct measurement *measurement, const struct mix *mix,
				   const char *winner, struct pool *pool)
{
	char *reason;

	/* With one layout there is nothing to decide. */
	if (mix->experiment->nr_layouts == 1)
		return NULL;
	/* The verdict on one shared record allows for the cost of a visit's own code. */
	if (mix->experiment->concurrent && mix->count == 1)
		return NULL;
	reason = find_short_pass(mix, winner) ?: find_bookkeeping(measurement, mix);
	return pool_keep(pool, reason ?: find_unequal_pages(mix) ?: find_missed_cache(mix, winner));
}

const char *verdict_find_distortion(const struct measurement *measurement,
				    const struct loop_times *times, struct verdict *verdict,
				    struct pool *pool)
{
	const struct experiment *experiment = measurement->experiment;
	const struct mix all = { experiment, times, measurement->count, 0, experiment->nr_loops };

	for (u32 l = 0; l < verdict->loops.nr; l++) {
		const struct mix one = { experiment, times, measurement->count, l, l + 1 };
		struct verdict *own = verdict->loops.at[l];
		const char *reason = find_distortion(measurement, &one, own->layout, pool);

		if (reason)
			verdict_withhold(own, reason);
	}
	return find_distortion(measurement, &all, verdict->layout, pool);
}
