// SPDX-License-Identifier: GPL-2.0
/*
 * The usual count fills the last-level cache twice, but a loop or an init that computes much could
 * take minutes on that. Any stretch of the records may be the costly one, and only the init can tell,
 * which runs in order. So the count is doubled, and the cost of each is measured, until the usual count
 * is reached or the run would take too long. Nothing is inferred about records that were not seen.
 */
#include "study/count.h"
#include "base/machine.h"
#include "base/phrase.h"

/* However large the record, a default count fills some blocks of any default layout. */
#define MIN_DEFAULT_COUNT 32
/* So that aos and at least one other layout fit at a time, with room to spare. */
#define DEFAULT_MEMORY_SHARE 4

/* About how many passes of a long loop the checks and the fewest rounds take. */
#define COMMON_PASSES 6
#define PASSES_PER_LAYOUT 24
/* The init runs once, and may take this part of the time. */
#define INIT_SHARE 0.25
/*
 * A smaller count may fit in a cache and get another verdict. So a count stands until it overruns by
 * this factor, and a record that costs no more than a few misses never lowers it.
 */
#define OVERRUN 2
#define CHEAP_NS 20
#define CHEAP_INIT_NS 200
/* Nor does an init that is done this soon. Its first records may fault in the pages of a table. */
#define QUICK_INIT_NS 250e6

u64 count_fewest(const struct experiment *experiment)
{
	u64 count = 2;

	for (u32 i = 0; i < experiment->nr_loops; i++)
		count = ll_max(count, 2 * experiment->loops[i].order.stride);
	return experiment->concurrent ? count : count * experiment->threads;
}

/* Sets @seconds to what the costly loops and a costly init would add to a run over @count records. */
static int estimate(struct experiment *experiment, u64 count, double *seconds)
{
	double passes = COMMON_PASSES + PASSES_PER_LAYOUT * experiment->nr_layouts, ns = 0;
	struct cost cost = {};

	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];
		int err;

		if (!loop->body)
			continue;
		err = experiment->source->cost(experiment, loop, count, &cost);
		if (err)
			return err;
		cost.record_ns /= (double)ll_max(loop->order.stride, 1);
		if (cost.record_ns > CHEAP_NS)
			ns += passes * cost.record_ns * (double)count;
	}
	if (cost.init_ns > MAX(CHEAP_INIT_NS * (double)count, QUICK_INIT_NS))
		ns += cost.init_ns / INIT_SHARE;
	*seconds = ns / 1e9;
	return 0;
}

int count_afford(struct experiment *experiment, double seconds, u64 *count)
{
	u64 fitting = count_fewest(experiment);

	/* The module runs the loads and stores alone. */
	if (!experiment->source->cost || experiment->settings->backend == BACKEND_KERNEL)
		return 0;
	/* Powers of two are coarse enough that most runs choose the same. */
	for (u64 tried = 2;; tried *= 2) {
		double needed;
		int err = estimate(experiment, ll_min(tried, *count), &needed);

		if (err)
			return err;
		if (needed > OVERRUN * seconds)
			*count = ll_min(*count, fitting);
		if (needed > OVERRUN * seconds || tried >= *count)
			return 0;
		if (needed <= seconds)
			fitting = ll_max(fitting, tried);
	}
}

void count_note_lowered(struct experiment *experiment, u64 usual, u64 count)
{
	experiment_note(
		experiment,
		"The count was lowered from %s to %s records, since your code is too costly to time on more. For another count, give -n.",
		phrase_count(usual), phrase_count(count));
}

/* A logged order says how many records its program had, or at least how many it used. */
static u64 logged_count(const struct experiment *experiment)
{
	u64 count = 0;

	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct ll_order *order = &experiment->loops[i].order;

		for (u64 k = 0; k < order->nr_logged; k++)
			count = ll_max(count, order->logged[k] + 1ULL);
	}
	return count;
}

/* Twice the last-level cache, or what a logged order needs, or what can be measured in @seconds. */
static int count_default(struct experiment *experiment, double seconds, u64 *count)
{
	u64 size = experiment->record.size, usual;
	int err;

	*count = logged_count(experiment) ?: experiment->usual_count;
	if (*count)
		return 0;
	usual = ll_max(ll_div_up(2 * experiment_machine(experiment)->last_cache_bytes, size),
		       MIN_DEFAULT_COUNT);
	usual = ll_max(ll_min(usual, machine_free_bytes() / DEFAULT_MEMORY_SHARE / size), 2);
	/* A verdict beyond the caches would be wrong for a table that never leaves them. */
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].capacity)
			usual = ll_min(usual, ll_max(experiment->loops[i].capacity,
						     count_fewest(experiment)));
	*count = usual;
	err = count_afford(experiment, seconds, count);
	if (!err && *count < usual)
		count_note_lowered(experiment, usual, *count);
	return err;
}

int experiment_count(struct experiment *experiment, double seconds, u64 *count)
{
	int err;

	*count = experiment->settings->count;
	err = *count ? 0 : count_default(experiment, seconds, count);
	if (err)
		return err;
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];
		struct ll_error error;

		if (ll_order_check(&loop->order, *count, loop->core.pair, &error))
			return bad_input(experiment->diagnostics,
					 phrase("loop %s: %s", loop->core.name, error.text));
	}
	return 0;
}
