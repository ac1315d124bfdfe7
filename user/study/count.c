// SPDX-License-Identifier: GPL-2.0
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

u64 count_fewest(const struct experiment *experiment)
{
	u64 count = 2;

	for (u32 i = 0; i < experiment->nr_loops; i++)
		count = ll_max(count, 2 * experiment->loops[i].order.stride);
	return count;
}

int count_afford(struct experiment *experiment, double seconds, u64 *count)
{
	double passes = COMMON_PASSES + PASSES_PER_LAYOUT * experiment->nr_layouts;
	double loops_ns = 0, init_ns = 0, affordable;

	/* The module runs the loads and stores alone. */
	if (!experiment->source->cost || experiment->settings->backend == BACKEND_KERNEL)
		return 0;
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		struct cost cost = {};
		int err = experiment->loops[i].body ?
				  experiment->source->cost(experiment, &experiment->loops[i],
							   &cost) :
				  0;

		if (err)
			return err;
		if (cost.record_ns > CHEAP_NS)
			loops_ns += cost.record_ns;
		if (cost.init_ns > CHEAP_INIT_NS)
			init_ns = cost.init_ns;
	}
	affordable = seconds * 1e9 / MAX(passes * loops_ns + init_ns / INIT_SHARE, 1e-9);
	if ((double)*count <= OVERRUN * affordable)
		return 0;
	/* A power of two is coarse enough that most runs choose the same. */
	*count = ll_min(*count, ll_max(1ULL << (g_bit_storage((gulong)affordable) - 1),
				       count_fewest(experiment)));
	return 0;
}

void count_note_lowered(struct experiment *experiment, u64 usual, u64 count)
{
	experiment_note(
		experiment,
		"The count was lowered from %s to %s records, since your code is too costly to time on more. For another count, give -n.",
		as_count(usual), as_count(count));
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

/* A verdict beyond the caches would be wrong for a table that never leaves them. */
static u64 fit_tables(const struct experiment *experiment, u64 count)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].capacity)
			count = ll_min(count, ll_max(experiment->loops[i].capacity,
						     count_fewest(experiment)));
	return count;
}

int count_default(struct experiment *experiment, double seconds, u64 *count)
{
	u64 size = experiment->record.size, usual;
	int err;

	*count = logged_count(experiment);
	if (*count)
		return 0;
	usual = ll_max(ll_div_up(2 * experiment_machine(experiment)->last_cache_bytes, size),
		       MIN_DEFAULT_COUNT);
	usual = ll_max(ll_min(usual, machine_free_bytes() / DEFAULT_MEMORY_SHARE / size), 2);
	usual = fit_tables(experiment, usual);
	*count = usual;
	err = count_afford(experiment, seconds, count);
	if (!err && *count < usual)
		count_note_lowered(experiment, usual, *count);
	return err;
}
