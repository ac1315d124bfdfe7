// SPDX-License-Identifier: GPL-2.0
#include "measure/backend.h"
#include "measure/description.h"
#include "base/machine.h"
#include "cmd/options.h"
#include "base/stats.h"

/*
 * A timer tick adds a tenth to one short sample in four, which unsettles their median. So a
 * sample of several passes is the median of its parts.
 */
#define SAMPLE_PARTS 3

static bool has_loop(const struct experiment *experiment, bool described)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].core.described == described)
			return true;
	return false;
}

static void describe_all(struct experiment *experiment, const char *reason)
{
	if (has_loop(experiment, false))
		experiment_note(experiment, "%s, so every loop ran as its loads and stores alone.",
				reason);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		experiment->loops[i].core.described = true;
		experiment->loops[i].core.indivisible = false;
	}
}

static int insist_on_kernel(struct experiment *experiment)
{
	g_autofree char *obstacle = kernel_backend_obstacle();

	if (obstacle)
		return fail("--backend kernel: %s", obstacle);
	if (!kernel_backend_runs(experiment))
		describe_all(experiment, "The module does not hold all of this code");
	return 0;
}

/* The module has only fixed code for a described loop. */
static bool gains_from_compiler(const struct experiment *experiment)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].core.described &&
		    !description_obstacle(&experiment->record, &experiment->loops[i].core))
			return true;
	return false;
}

int backend_choose(struct experiment *experiment, const struct backend **backend)
{
	g_autofree char *obstacle = NULL;
	int err = machine_pin();

	if (err)
		return err;
	if (has_loop(experiment, true))
		describe_all(experiment, "A verdict never blends compiled and described loops");

	*backend = &kernel_backend;
	if (options.backend == BACKEND_KERNEL)
		return insist_on_kernel(experiment);
	if (options.backend == BACKEND_AUTO &&
	    (options.irqs_off || !gains_from_compiler(experiment))) {
		obstacle = kernel_backend_obstacle();
		if (!obstacle && !options.cc && !options.cflags && kernel_backend_runs(experiment))
			return 0;
	}
	*backend = &user_backend;
	if (options.irqs_off)
		return bad_input(
			"--irqs off needs the module\n  Load it, and add --backend kernel.");
	return 0;
}

struct ll_trial_spec backend_spec(const struct experiment *experiment, const struct loop *loop,
				  const struct ll_layout *const *layouts, u32 nr_layouts, u64 count)
{
	return (struct ll_trial_spec){
		.contents = { .record = &experiment->record,
			      .count = count,
			      .seed = options.seed,
			      .huge = options.huge_pages },
		.loop = &loop->core,
		.order = loop->order,
		.variant = options.variant,
		.irqs_off = options.irqs_off,
		.nr_layouts = nr_layouts,
		.layouts = layouts,
	};
}

static int time_passes(const struct backend *backend, void *trial, u32 layout, u64 passes,
		       struct ll_outcome *outcome, double *ns)
{
	struct ll_timing timing;
	int err = backend->sample(trial, layout, passes) ?: backend->timing(trial, &timing);

	if (err)
		return err;
	if (!timing.ns)
		return fail(
			"the clock stood still during a sample, so it is too coarse to time with");
	outcome->max_slice_ns = ll_max(outcome->max_slice_ns, timing.max_slice_ns);
	*ns = (double)timing.ns / (double)timing.records;
	return 0;
}

int backend_time(const struct backend *backend, void *trial, u32 layout, struct ll_outcome *outcome,
		 double *ns)
{
	double times[SAMPLE_PARTS];
	int err = backend->warm(trial, layout, outcome);
	u64 passes;
	u32 parts;

	if (err)
		return err;
	passes = ll_sample_passes(outcome);
	parts = passes > 1 ? SAMPLE_PARTS : 1;
	for (u32 part = 0; part < parts; part++) {
		err = time_passes(backend, trial, layout, ll_div_up(passes, parts), outcome,
				  &times[part]);
		if (err)
			return err;
	}
	*ns = median_interval(times, parts, ALPHA).median;
	return 0;
}
