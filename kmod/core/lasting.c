// SPDX-License-Identifier: GPL-2.0
/*
 * A run is cut into batches of as many passes as the contents last for, and the contents are
 * restored between two batches. Only the batches are timed. One may be so short that reading the
 * clock is a noticeable part of it, so that cost is measured and taken off.
 */
#include "lasting.h"
#include "team.h"

/* Restoring takes time, so a run stops after this many batches. */
#define MAX_BATCHES 16
#define CLOCK_TRIES 3
/*
 * A batch must take this many times what reading the clock does. That cost is known only to about
 * a tenth, and the error must stay below the 3% that a verdict needs.
 */
#define CLOCK_COSTS_PER_BATCH 4

static int restore(const struct ll_pass *pass, struct ll_error *error)
{
	const struct ll_contents *contents = &pass->store->contents;

	if (!contents->lasting.restore)
		return ll_store_restore(pass->store, LL_WRITE, error);
	ll_contents_rewind(contents);
	contents->lasting.restore(pass, contents->lasting.context);
	pass->store->passes = 0;
	return 0;
}

int ll_lasting_reserve(const struct ll_pass *pass, u64 *passes, struct ll_error *error)
{
	u64 lasts = pass->store->contents.lasting.passes;

	if (!lasts)
		return 0;
	*passes = ll_min(*passes, lasts);
	return pass->store->passes + *passes > lasts ? restore(pass, error) : 0;
}

/* What an empty slice measures. */
static u64 clock_cost_ns(const struct ll_pass *pass)
{
	u64 least = U64_MAX, saved = ll_pass_slice_begin(pass);

	for (u32 i = 0; i < CLOCK_TRIES; i++) {
		u64 start = ll_host_clock_ns(), ns = ll_host_clock_ns() - start;

		least = ll_min(least, ns);
	}
	ll_host_slice_end(saved);
	return least;
}

static int run(struct ll_pass *pass, u64 records, struct ll_timing *timing, struct ll_error *error)
{
	if (pass->team)
		return ll_team_run(pass, ll_div_up(records, pass->route->entries), timing, error);
	return ll_pass_run(pass, records, timing, error);
}

/* Visits up to @records entries, as far as the contents last. */
static int run_batch(struct ll_pass *pass, u64 records, struct ll_timing *timing,
		     struct ll_error *error)
{
	u64 entries = pass->route->entries, from = pass->cursor;
	u64 passes = ll_div_up(records, entries);
	int err = from ? 0 : ll_lasting_reserve(pass, &passes, error);

	if (!err)
		err = run(pass, ll_min(records, from ? entries - from : passes * entries), timing,
			  error);
	/* A pass counts once it has begun. */
	if (!err && !from)
		pass->store->passes += ll_div_up(timing->records, entries);
	return err;
}

int ll_lasting_run(struct ll_pass *pass, u64 records, struct ll_timing *timing,
		   struct ll_error *error)
{
	u64 clock_ns = 0;

	if (!pass->store->contents.lasting.passes) {
		pass->store->passes++;
		return run(pass, records, timing, error);
	}
	/* Counters bracket runs of a single batch, and must not count the measuring of the clock. */
	if (!pass->team &&
	    records > ll_size_mul(pass->store->contents.lasting.passes, pass->route->entries))
		clock_ns = clock_cost_ns(pass);
	*timing = (struct ll_timing){};
	for (u32 i = 0; i < MAX_BATCHES && timing->records < records; i++) {
		struct ll_timing batch;
		int err = run_batch(pass, records - timing->records, &batch, error);

		if (err)
			return err;
		timing->ns += batch.ns - ll_min(clock_ns, batch.ns - batch.ns / 8);
		timing->records += batch.records;
		timing->slices += batch.slices;
		timing->absent_ns += batch.absent_ns;
		timing->max_slice_ns = ll_max(timing->max_slice_ns, batch.max_slice_ns);
	}
	return 0;
}

bool ll_lasting_is_brief(const struct ll_pass *pass, u64 pass_ns)
{
	u64 lasts = pass->store->contents.lasting.passes;

	return lasts && ll_size_mul(lasts, pass_ns) < CLOCK_COSTS_PER_BATCH * clock_cost_ns(pass);
}
