// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "study/count.h"
#include "base/machine.h"
#include "measure/backend.h"
#include "build/toolchain.h"
#include "cmd/options.h"
#include "measure/variant.h"

/* Variants differ most, and most steadily, while the records are cached. */
#define CACHED_BYTES (256 << 10)
#define MIN_COUNT 256
#define ROUNDS 5
/* For a costly loop. */
#define SECONDS 1.0
/* A narrower variant must win by this much, so that noise seldom changes the header. */
#define CLEAR_RATIO 1.05

static int choose_count(struct experiment *experiment, const struct loop *loop, u64 *count)
{
	if (options.count || loop->order.kind == LL_FILE || loop->order.kind == LL_STRIDE)
		return experiment_count(experiment, experiment_seconds(experiment), count);
	*count = ll_max(CACHED_BYTES / experiment->record.size, MIN_COUNT);
	return count_afford(experiment, SECONDS, count);
}

/* Sets the best time of each variant that has a trial. */
static int time_in_turns(void *const *trials, double *best)
{
	for (u32 round = 0; round < ROUNDS; round++) {
		for (u32 v = 0; v < LL_NR_VARIANTS; v++) {
			struct ll_outcome outcome;
			double ns = INFINITY;
			int err = trials[v] ?
					  backend_time(&user_backend, trials[v], 0, &outcome, &ns) :
					  0;

			if (err)
				return err;
			best[v] = round ? MIN(best[v], ns) : ns;
		}
	}
	return 0;
}

static enum ll_variant widest_of_the_best(const double *ns)
{
	double least = INFINITY;
	u32 chosen = 0;

	for (u32 v = 0; v < LL_NR_VARIANTS; v++)
		least = MIN(least, ns[v]);
	for (u32 v = 0; v < LL_NR_VARIANTS; v++)
		if (isfinite(ns[v]) && (ns[v] <= least * CLEAR_RATIO || machine_get()->emulated))
			chosen = v;
	return chosen;
}

int fastest_variant(struct experiment *experiment, const struct loop *loop,
		    const struct ll_layout *layout, enum ll_variant *variant)
{
	void *trials[LL_NR_VARIANTS] = {};
	double ns[LL_NR_VARIANTS];
	u64 count;
	int err = choose_count(experiment, loop, &count) ?: machine_pin();

	for (u32 v = 0; v < LL_NR_VARIANTS && !err; v++) {
		struct ll_trial_spec spec = experiment_spec(experiment, loop, &layout, 1, count);

		spec.variant = v;
		if (toolchain_variants() & 1U << v)
			err = user_backend.prepare(&trials[v], experiment, loop, &spec);
	}
	err = err ?: time_in_turns(trials, ns);
	if (!err)
		*variant = widest_of_the_best(ns);
	for (u32 v = 0; v < LL_NR_VARIANTS; v++)
		if (trials[v])
			user_backend.release(trials[v]);
	return err;
}
