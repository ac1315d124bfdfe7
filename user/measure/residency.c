// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/machine.h"
#include "model/footprint.h"
#include "measure/residency.h"

/* The short pass touches this many times the cache below the last, so that few loads hit there. */
#define SHORT_PASS_CACHES 3
#define SHORT_PASS_SAMPLES 5
/*
 * Neighbours can take even that much. If it is this many times slower than a pass within the cache
 * below, which is the core's own, the best that the last one could do is put at the second factor.
 */
#define TAKEN_RATIO 4
#define BEST_RATIO 2

u64 residency_bytes(struct experiment *experiment, const struct loop *loop,
		    const struct ll_layout *layout, u64 count)
{
	struct loop untraced = *loop;
	struct footprint footprint __footprint = {};
	struct pool pool __pool = {};
	struct pass pass;

	/* Only tracing can fail. */
	untraced.body = NULL;
	pass_init(&pass, &pool, experiment, &untraced, count, false);
	footprint = footprint_of(&pass, layout, LL_PAGE_BYTES, false);
	return footprint_units(&footprint, LINE_SHIFT) * LL_LINE_BYTES;
}

/* Sets @ns to the best time of a visit, in a pass over @share of the records. */
static int time_short_pass(const struct measurement *measurement, const struct loop *loop,
			   const struct ll_layout *layout, double share, double *ns)
{
	const struct backend *backend = measurement->backend;
	struct experiment *experiment = measurement->experiment;
	struct ll_trial_spec spec = experiment_spec(experiment, loop, &layout, 1,
						    measurement->count);
	u64 *length = loop->order.kind == LL_FILE ? &spec.order.nr_logged : &spec.contents.count;
	u64 fewest = 2 * loop->order.stride * (spec.threads.nr * layout->lanes ?: 1);
	struct ll_outcome outcome = {};
	void *trial;
	int err;

	/* A loop over pairs needs two visits, and threads need a block each. */
	*length = ll_min(*length, ll_max((u64)((double)*length * share), fewest));
	err = backend->prepare(&trial, experiment, loop, &spec);
	if (err)
		return err;
	*ns = INFINITY;
	for (u32 i = 0; i < SHORT_PASS_SAMPLES && !err; i++) {
		double sample = INFINITY;

		err = backend_time(experiment->diagnostics, backend, trial, 0, &outcome, &sample);
		*ns = fmin(*ns, sample);
	}
	backend->release(trial);
	return err;
}

/* Sets @ns if the pass needs the last-level cache, and touches at most @most bytes. */
static int time_cached(const struct measurement *measurement, const struct loop *loop,
		       const struct ll_layout *layout, u64 most, double *ns)
{
	const struct machine *machine = experiment_machine(measurement->experiment);
	u64 bytes = residency_bytes(measurement->experiment, loop, layout, measurement->count);
	double share = (double)machine->caches[machine->nr_caches - 2].bytes *
		       measurement->experiment->threads / (double)bytes;
	double below_ns = 0;
	int err;

	if (share >= 1 || bytes > most)
		return 0;
	err = time_short_pass(measurement, loop, layout, SHORT_PASS_CACHES * share, ns) ?:
		      time_short_pass(measurement, loop, layout, share / 2, &below_ns);
	if (!err && *ns > TAKEN_RATIO * below_ns)
		*ns = BEST_RATIO * below_ns;
	return err;
}

int residency_measure(const struct measurement *measurement, const struct loop *loop,
		      const struct ll_layout *const *layouts, u32 nr, struct loop_times *times)
{
	const struct samples *samples = times->samples;
	double *cached_ns = times->cached_ns;
	u64 cache = experiment_machine(measurement->experiment)->last_cache_bytes;
	bool aos_missed;
	int err;

	/* Over fewer records, loops that run at the same time would meet more often. */
	if (measurement->experiment->concurrent || !samples_count(samples, 0))
		return 0;
	if (experiment_machine(measurement->experiment)->nr_caches < 2 ||
	    experiment_machine(measurement->experiment)->emulated || nr < 2)
		return 0;
	err = time_cached(measurement, loop, layouts[0], cache, &cached_ns[0]);
	aos_missed = cached_ns[0] && samples_time(samples, 0).median > MISSED_RATIO * cached_ns[0];

	/* Otherwise only a layout that has not won may, and only if it fits with room to spare. */
	for (u32 i = 1; i < nr && !err; i++)
		if (aos_missed ||
		    samples_ratio(samples, 0, i, samples_alpha(samples)).low < WIN_RATIO)
			err = time_cached(measurement, loop, layouts[i],
					  aos_missed ? U64_MAX : cache / 2, &cached_ns[i]);
	return err;
}
