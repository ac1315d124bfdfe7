// SPDX-License-Identifier: GPL-2.0
#include "base/stats.h"
#include "measure/backend.h"
#include "measure/description.h"

/*
 * A timer tick adds a tenth to one short sample in four, which unsettles their median. So a
 * sample of several passes is the median of its parts.
 */
#define SAMPLE_PARTS 3
/* Threads that were kept apart get so many more tries. */
#define RETRIES 3

/* The module has only fixed code for a described loop. */
static bool gains_from_compiler(const struct experiment *experiment)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].core.described &&
		    !description_obstacle(experiment->settings, &experiment->record,
					  &experiment->loops[i].core))
			return true;
	return false;
}

int backend_choose(const struct experiment *experiment, enum backend_choice choice,
		   const struct backend **backend)
{
	struct diagnostics obstacles __diagnostics = {};
	bool usable = choice != BACKEND_USER && !kernel_backend_check(&obstacles);
	const struct diagnostic *obstacle = list_first(obstacles.entries);
	bool suits_module = choice == BACKEND_AUTO && usable && !experiment->settings->cc &&
			    !experiment->settings->cflags &&
			    (experiment->settings->irqs_off || !gains_from_compiler(experiment)) &&
			    kernel_backend_runs(experiment);
	int err = study_pin(experiment->study);

	*backend = choice == BACKEND_KERNEL || suits_module ? &kernel_backend : &user_backend;
	if (!err && choice == BACKEND_KERNEL && obstacle)
		return fail(experiment->diagnostics,
			    phrase("--backend kernel: %s", obstacle->cause), obstacle->remedy);
	if (!err && *backend == &user_backend && experiment->settings->irqs_off)
		return bad_input(experiment->diagnostics, "--irqs off needs the module",
				 "Load it, and add --backend kernel.");
	return err;
}

int backend_time(struct diagnostics *diagnostics, const struct backend *backend, void *trial,
		 u32 layout, struct ll_outcome *outcome, double *ns)
{
	double times[SAMPLE_PARTS];
	int err = backend->warm(trial, layout, outcome);
	u64 passes;
	u32 parts, nr = 0;

	if (err)
		return err;
	passes = ll_sample_passes(outcome);
	parts = passes > 1 && outcome->threads < 2 ? SAMPLE_PARTS : 1;
	for (u32 part = 0; nr < parts && part < parts + RETRIES; part++) {
		struct ll_timing timing;

		err = backend->sample(trial, layout, ll_div_up(passes, parts)) ?:
			      backend->timing(trial, &timing);
		if (err)
			return err;
		if (!timing.ns)
			return fail(
				diagnostics,
				"the clock stood still during a sample, so it is too coarse to time with");
		outcome->max_slice_ns = ll_max(outcome->max_slice_ns, timing.max_slice_ns);
		if (ll_timing_counts(&timing))
			times[nr++] = (double)timing.ns / (double)timing.records;
	}
	*ns = interval_of_median(times, nr, ALPHA).median;
	return 0;
}
