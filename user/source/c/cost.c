// SPDX-License-Identifier: GPL-2.0
/* Times a loop's reference on a few records, before a count is chosen. */
#include "core/check.h"
#include "source/c/program.h"

#define FEWEST_RECORDS 2
#define COUNT_FACTOR 4
/* The count grows until a pass takes this long, or the records would outgrow a small cache. */
#define ENOUGH_NS 2000000
#define MOST_BYTES (256 << 10)
/* The first pass binds symbols and faults pages in, and any may be interrupted. */
#define TRIES 3

static int time_reference(struct diagnostics *diagnostics, const struct ll_trial_spec *spec,
			  u64 *ns)
{
	struct ll_route route = {};
	struct ll_pass pass = { spec, &route, .code = spec->reference };
	struct ll_error error;
	int err = ll_route_init(&route, &spec->order, &spec->contents, spec->loop->pair, &error) ?:
			  ll_pass_allocate(&pass, &spec->contents, spec->layouts[0],
					   spec->loop->access, &error);

	*ns = U64_MAX;
	for (u32 i = 0; i < TRIES && !err; i++) {
		struct ll_timing timing = {};

		err = ll_store_restore(pass.store, LL_READ | LL_WRITE, &error) ?:
			      ll_pass_run(&pass, route.entries, &timing, &error);
		*ns = ll_min(*ns, timing.ns);
	}
	ll_pass_free(&pass);
	ll_route_release(&route);
	return diagnostics_core(diagnostics, err, &error);
}

int cost_of_loop(struct experiment *experiment, const struct loop *loop, struct cost *cost)
{
	u64 most =
		ll_min(ll_max(MOST_BYTES / experiment->record.size, COUNT_FACTOR * FEWEST_RECORDS),
		       countable_records(loop->body));
	u64 ns = 0;

	for (u64 count = FEWEST_RECORDS; count <= most && ns < ENOUGH_NS; count *= COUNT_FACTOR) {
		struct ll_trial_spec spec = experiment_spec(experiment, loop, experiment->layouts,
							    1, count);
		int err;

		spec.order = (struct ll_order){ LL_SEQUENTIAL, 1 };
		err = prepare_reference(experiment, loop, &spec, &cost->init_ns) ?:
			      time_reference(experiment->diagnostics, &spec, &ns);
		if (err)
			return err;
		cost->record_ns = (double)ns / (double)(count * ll_max(loop->order.stride, 1));
		if (cost->init_ns * (double)count > 10 * ENOUGH_NS)
			break;
	}
	return 0;
}
