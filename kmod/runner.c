// SPDX-License-Identifier: GPL-2.0
#include <linux/overflow.h>
#include <linux/sched.h>
#include <linux/sort.h>

#include "results.h"
#include "runner.h"

/* One loop of the job. */
struct heat {
	struct ll_loop loop;
	struct ll_trial_spec spec;
	struct ll_trial *trial;
	/* One for each layout of the job. */
	struct ll_result *results;
	/* One for each layout of the trial, which may have fewer. */
	const struct ll_layout *layouts[LL_MAX_LAYOUTS];
	struct ll_code code[LL_MAX_LAYOUTS];
	struct ll_result *measured[LL_MAX_LAYOUTS];
};

struct ll_runner {
	struct ll_job *job;
	/* One for each entrant. */
	struct ll_result *results;
	/* The entrant of the last single sample. */
	u32 sampled;
	struct heat heats[];
};

/* Compiled and described loops cannot be compared, so one layout without code decides for all. */
static bool has_code(const struct ll_job *job)
{
	const struct ll_layout *const *layouts = (const struct ll_layout *const *)job->layouts;

	for (u32 l = 0; job->builtin && l < job->nr_loops; l++)
		if (!ll_builtin_has_code(job->builtin, job->loops[l], layouts, job->nr_layouts))
			return false;
	return job->builtin;
}

static void label_results(struct heat *heat, const struct ll_job *job, unsigned int cpu)
{
	const struct ll_contents *contents = &job->spec.contents;
	u32 nr_custom = 0;

	for (u32 i = 0; i < job->nr_layouts; i++) {
		const struct ll_layout *layout = job->layouts[i];
		struct ll_result *result = &heat->results[i];

		if (layout->custom || strscpy(result->name, layout->name, sizeof(result->name)) < 0)
			snprintf(result->name, sizeof(result->name), "custom%u", nr_custom++);
		result->loop = heat->loop.name;
		result->layout = layout->name;
		result->layout_key = ll_layout_access_key(contents->record, layout, &heat->loop);
		result->records = ll_order_entries(&job->spec.order, contents->count,
						   heat->loop.pair);
		result->samples = job->samples;
		result->described = heat->loop.described;
		result->cpu = cpu;
		/* The key of a thousand fields takes a millisecond. */
		cond_resched();
	}
}

u32 ll_runner_entrants(const struct ll_runner *runner)
{
	return runner->job->nr_loops * runner->job->nr_layouts;
}

int ll_runner_new(struct ll_runner **runner, struct ll_job *job, unsigned int cpu,
		  struct ll_error *error)
{
	struct ll_runner *new = ll_calloc(1, struct_size(new, heats, job->nr_loops));
	bool described = !has_code(job);

	if (!new) {
		ll_job_delete(job);
		return ll_no_memory(error);
	}
	new->job = job;
	new->results = ll_calloc(ll_runner_entrants(new), sizeof(*new->results));
	if (!new->results) {
		ll_runner_delete(new);
		return ll_no_memory(error);
	}

	for (u32 l = 0; l < job->nr_loops; l++) {
		struct heat *heat = &new->heats[l];

		heat->loop = *job->loops[l];
		heat->loop.described = described;
		heat->spec = job->spec;
		heat->spec.loop = &heat->loop;
		heat->spec.layouts = heat->layouts;
		if (!described) {
			heat->spec.code = heat->code;
			heat->spec.reference = ll_builtin_reference(job->builtin, &heat->loop);
		}
		heat->results = &new->results[l * job->nr_layouts];
		label_results(heat, job, cpu);
	}
	*runner = new;
	return 0;
}

void ll_runner_delete(struct ll_runner *runner)
{
	if (!runner)
		return;
	for (u32 l = 0; l < runner->job->nr_loops; l++)
		ll_trial_release(runner->heats[l].trial);
	ll_job_delete(runner->job);
	ll_free(runner->results);
	ll_free(runner);
}

static const struct ll_result *measured_alike(const struct heat *heat,
					      const struct ll_result *result)
{
	for (u32 i = 0; i < heat->spec.nr_layouts; i++)
		if (heat->measured[i]->layout_key == result->layout_key)
			return heat->measured[i];
	return NULL;
}

/* With @share, a layout in which the loop touches the same addresses as in an earlier is left out. */
static void enter_layouts(struct heat *heat, const struct ll_job *job, bool share)
{
	for (u32 i = 0; i < job->nr_layouts; i++) {
		struct ll_result *result = &heat->results[i];
		const struct ll_result *twin = share ? measured_alike(heat, result) : NULL;
		u32 slot = heat->spec.nr_layouts;

		if (twin) {
			memcpy(result->same_as, twin->name, sizeof(result->same_as));
			continue;
		}
		heat->layouts[slot] = job->layouts[i];
		heat->measured[slot] = result;
		if (!heat->loop.described)
			ll_builtin_code(&heat->code[slot], job->builtin, &heat->loop,
					job->layouts[i], ll_order_walk(&job->spec.order));
		heat->spec.nr_layouts++;
	}
}

static int warm_and_sample(struct heat *heat, u32 slot, u64 *ps_per_record, struct ll_error *error)
{
	struct ll_result *result = heat->measured[slot];
	struct ll_timing timing;
	int ret;

	ret = ll_trial_warm(heat->trial, slot, &result->outcome, error);
	if (!ret)
		ret = ll_trial_sample(heat->trial, slot, ll_sample_passes(&result->outcome),
				      &timing, error);
	if (ret)
		return ret;

	result->outcome.max_slice_ns = max(result->outcome.max_slice_ns, timing.max_slice_ns);
	*ps_per_record = DIV_ROUND_CLOSEST(timing.ns * 1000, timing.records);
	return 0;
}

static int by_value(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static void summarise(struct ll_result *result, u64 *samples)
{
	u32 nr = result->samples;

	sort(samples, nr, sizeof(*samples), by_value, NULL);
	result->ps_per_record = (samples[(nr - 1) / 2] + samples[nr / 2]) / 2;
	result->ps_per_record_min = samples[0];
	result->ps_per_record_max = samples[nr - 1];
}

static void share_results(struct heat *heat, u32 nr_results)
{
	for (struct ll_result *result = heat->results; nr_results--; result++) {
		const struct ll_result *twin = measured_alike(heat, result);

		if (!result->same_as[0])
			continue;
		result->outcome = twin->outcome;
		result->ps_per_record = twin->ps_per_record;
		result->ps_per_record_min = twin->ps_per_record_min;
		result->ps_per_record_max = twin->ps_per_record_max;
	}
}

/* The layouts take turns, so that drift hits them alike. Each evicts the last, hence the warming. */
static int measure_heat(struct heat *heat, const struct ll_job *job, struct ll_error *error)
{
	u32 nr_slots = heat->spec.nr_layouts;
	u64 *samples = ll_calloc(nr_slots * job->samples, sizeof(*samples));
	int ret = 0;

	if (!samples)
		return ll_no_memory(error);
	for (u32 round = 0; round < job->samples && !ret; round++)
		for (u32 slot = 0; slot < nr_slots && !ret; slot++)
			ret = warm_and_sample(heat, slot, &samples[slot * job->samples + round],
					      error);
	if (!ret) {
		for (u32 slot = 0; slot < nr_slots; slot++)
			summarise(heat->measured[slot], &samples[slot * job->samples]);
		share_results(heat, job->nr_layouts);
	}
	ll_free(samples);
	return ret;
}

/*
 * Refuses at once what would otherwise fail after some loops have been measured or filled. With
 * @together, every entrant is to have buffers of its own, all at one time.
 */
static int plan_heats(struct ll_runner *runner, bool together, struct ll_error *error)
{
	u64 earlier_bytes = 0;

	for (u32 l = 0; l < runner->job->nr_loops; l++) {
		struct heat *heat = &runner->heats[l];
		int ret;

		enter_layouts(heat, runner->job, !together);
		ret = ll_trial_check(&heat->spec, earlier_bytes, error);
		if (ret)
			return ret;
		if (together)
			earlier_bytes += ll_trial_bytes(&heat->spec);
	}
	return 0;
}

int ll_runner_run(struct ll_runner *runner, struct ll_error *error)
{
	const struct ll_job *job = runner->job;
	int ret = plan_heats(runner, false, error);

	for (u32 l = 0; l < job->nr_loops && !ret; l++) {
		struct heat *heat = &runner->heats[l];

		ret = ll_trial_prepare(&heat->trial, &heat->spec, error);
		if (!ret)
			ret = measure_heat(heat, job, error);
		ll_trial_release(heat->trial);
		heat->trial = NULL;
	}
	return ret ?: ll_results_publish(runner->results, ll_runner_entrants(runner), error);
}

int ll_runner_prepare(struct ll_runner *runner, struct ll_error *error)
{
	int ret = plan_heats(runner, true, error);

	for (u32 l = 0; l < runner->job->nr_loops && !ret; l++)
		ret = ll_trial_prepare(&runner->heats[l].trial, &runner->heats[l].spec, error);
	return ret;
}

int ll_runner_measure(struct ll_runner *runner, struct ll_error *error)
{
	int ret = 0;

	for (u32 l = 0; l < runner->job->nr_loops && !ret; l++)
		ret = measure_heat(&runner->heats[l], runner->job, error);
	return ret ?: ll_results_publish(runner->results, ll_runner_entrants(runner), error);
}

static struct ll_trial *trial_of(const struct ll_runner *runner, u32 entrant)
{
	return runner->heats[entrant / runner->job->nr_layouts].trial;
}

int ll_runner_warm(struct ll_runner *runner, u32 entrant, struct ll_error *error)
{
	struct ll_result *result = &runner->results[entrant];
	int ret = ll_trial_warm(trial_of(runner, entrant), entrant % runner->job->nr_layouts,
				&result->outcome, error);

	result->timing = (struct ll_timing){};
	if (!ret)
		ll_results_publish_last(result);
	return ret;
}

int ll_runner_sample(struct ll_runner *runner, u32 entrant, u64 passes, struct ll_error *error)
{
	struct ll_result *result = &runner->results[entrant];
	int ret = ll_trial_sample(trial_of(runner, entrant), entrant % runner->job->nr_layouts,
				  passes, &result->timing, error);

	if (ret)
		return ret;
	runner->sampled = entrant;
	result->outcome.max_slice_ns = max(result->outcome.max_slice_ns,
					   result->timing.max_slice_ns);
	ll_results_publish_last(result);
	return 0;
}

int ll_runner_idle(struct ll_runner *runner, u64 slices, struct ll_error *error)
{
	return ll_trial_idle(trial_of(runner, runner->sampled), slices, error);
}

int ll_runner_renew(struct ll_runner *runner, struct ll_error *error)
{
	int ret = 0;

	for (u32 l = 0; l < runner->job->nr_loops && !ret; l++)
		ret = ll_trial_renew(runner->heats[l].trial, error);
	return ret;
}
