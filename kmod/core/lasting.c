// SPDX-License-Identifier: GPL-2.0
#include "lasting.h"

/* How many stretches of passes one run adds up, at the most. */
#define MAX_STRETCHES 16
#define CLOCK_TRIES 3
/* The clock's cost is known to about a tenth, and that must stay below the margin of a verdict. */
#define CLOCK_COSTS_PER_STRETCH 4

static int restore(const struct ll_pass *pass, struct ll_error *error)
{
	const struct ll_contents *contents = &pass->store->contents;

	if (!contents->lasting.restore)
		return ll_store_restore(pass->store, LL_WRITE, error);
	if (contents->rewind)
		contents->rewind();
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
	u64 least = U64_MAX;

	ll_host_slice_begin(pass->spec->irqs_off);
	for (u32 i = 0; i < CLOCK_TRIES; i++) {
		u64 start = ll_host_clock_ns(), ns = ll_host_clock_ns() - start;

		least = ll_min(least, ns);
	}
	ll_host_slice_end(pass->spec->irqs_off);
	return least;
}

/* Visits up to @records entries, as far as the contents last. */
static int run_stretch(struct ll_pass *pass, u64 records, struct ll_timing *timing,
		       struct ll_error *error)
{
	u64 entries = pass->route->entries, from = pass->cursor;
	u64 passes = ll_div_up(records, entries);
	int err = from ? 0 : ll_lasting_reserve(pass, &passes, error);

	if (!err)
		err = ll_pass_run(pass, ll_min(records, from ? entries - from : passes * entries),
				  timing, error);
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
		return ll_pass_run(pass, records, timing, error);
	}
	/* A stretch may be far shorter than a sample. Counters bracket one, and no more than that. */
	if (records > ll_size_mul(pass->store->contents.lasting.passes, pass->route->entries))
		clock_ns = clock_cost_ns(pass);
	*timing = (struct ll_timing){};
	for (u32 i = 0; i < MAX_STRETCHES && timing->records < records; i++) {
		struct ll_timing stretch;
		int err = run_stretch(pass, records - timing->records, &stretch, error);

		if (err)
			return err;
		timing->ns += stretch.ns - ll_min(clock_ns, stretch.ns - stretch.ns / 8);
		timing->records += stretch.records;
		timing->slices += stretch.slices;
		timing->max_slice_ns = ll_max(timing->max_slice_ns, stretch.max_slice_ns);
	}
	return 0;
}

bool ll_lasting_is_brief(const struct ll_pass *pass, u64 pass_ns)
{
	u64 lasts = pass->store->contents.lasting.passes;

	return lasts && ll_size_mul(lasts, pass_ns) < CLOCK_COSTS_PER_STRETCH * clock_cost_ns(pass);
}
