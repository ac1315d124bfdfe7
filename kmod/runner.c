// SPDX-License-Identifier: GPL-2.0
/*
 * Each loop of a job has a trial. `run` takes one trial at a time, from allocation to release, and
 * measures only once the layouts in which the loop touches the same addresses. `prepare` allocates
 * every trial with every layout, since the client may ask for any of them next. Either way, a
 * measurement is a number of rounds in which each layout is warmed and sampled, and its result is
 * the median.
 */
#include <linux/overflow.h>
#include <linux/sched.h>
#include <linux/sort.h>

#include "core/team.h"
#include "results.h"
#include "runner.h"

/* A round gives threads this many tries to overlap. */
#define MAX_TRIES 8

/* One loop of the job. */
struct loop_run {
	struct ll_loop loop;
	struct ll_trial_spec spec;
	struct ll_trial *trial;
	/* One for each layout of the job. */
	struct ll_result *results;
	/* One for each layout of the trial, which may have fewer. */
	const struct ll_layout *layouts[LL_MAX_LAYOUTS];
	struct ll_code code[LL_MAX_LAYOUTS];
	struct ll_result *measured[LL_MAX_LAYOUTS];
	struct ll_key_set keys;
	/* What the spec's threads point to. Each companion has room for the code of every layout. */
	struct ll_companion *companions;
	struct ll_code *companion_code;
	u8 *all_access;
};

struct ll_runner {
	struct ll_job *job;
	/* One for each cell. */
	struct ll_result *results;
	/* The cell of the last single sample. */
	u32 sampled;
	struct loop_run runs[];
};

/* Compiled and described loops cannot be compared, so one layout without code decides for all. */
static bool has_code(const struct ll_job *job)
{
	const struct ll_layout *const *layouts = (const struct ll_layout *const *)job->layouts;

	for (u32 l = 0; job->builtin && l < job->nr_loops; l++)
		if (!ll_builtin_has_code(job->builtin, job->loops[l], layouts, job->nr_layouts))
			return false;
	for (u32 i = 0; job->builtin && i < job->companions.nr; i++)
		if (job->companions.loops[i].described ||
		    !ll_builtin_has_code(job->builtin, &job->companions.loops[i], layouts,
					 job->nr_layouts))
			return false;
	return job->builtin;
}

static void label_results(struct loop_run *run, const struct ll_job *job, unsigned int cpu)
{
	const struct ll_contents *contents = &job->spec.contents;
	u32 nr_custom = 0;

	for (u32 i = 0; i < job->nr_layouts; i++) {
		const struct ll_layout *layout = job->layouts[i];
		struct ll_result *result = &run->results[i];

		if (layout->custom || strscpy(result->name, layout->name, sizeof(result->name)) < 0)
			snprintf(result->name, sizeof(result->name), "custom%u", nr_custom++);
		result->loop = run->loop.name;
		result->layout = layout->name;
		result->layout_key = ll_spec_layout_key(&run->spec, layout);
		result->records = ll_order_entries(&job->spec.order, contents->count,
						   run->loop.pair);
		result->described = run->loop.described;
		result->cpu = job->spec.threads.nr ? job->cpus[job->spec.threads.own] : cpu;
		/* The key of a thousand fields takes a millisecond. */
		cond_resched();
	}
}

static int add_companions(struct loop_run *run, struct ll_job *job, struct ll_error *error)
{
	const struct ll_contents *contents = &job->spec.contents;
	struct ll_threads *threads = &run->spec.threads;
	u32 nr = job->companions.nr, nr_fields = contents->record->nr_fields;

	if (!nr)
		return 0;
	run->companions = ll_calloc(nr, sizeof(*run->companions));
	run->companion_code = ll_calloc(nr * job->nr_layouts, sizeof(*run->companion_code));
	run->all_access = ll_calloc(nr_fields, sizeof(*run->all_access));
	if (!run->companions || !run->companion_code || !run->all_access)
		return ll_no_memory(error);
	memcpy(run->all_access, run->loop.access, nr_fields);
	for (u32 i = 0; i < nr; i++) {
		struct ll_companion *companion = &run->companions[i];

		job->companions.loops[i].described = run->loop.described;
		*companion = job->companions.each[i];
		companion->order = ll_team_order(threads, companion->order, contents->count);
		if (!run->loop.described)
			companion->code = &run->companion_code[i * job->nr_layouts];
		for (u32 f = 0; f < nr_fields; f++)
			run->all_access[f] |= companion->loop->access[f];
	}
	threads->nr_companions = nr;
	threads->companions = run->companions;
	threads->access = run->all_access;
	return 0;
}

static int init_run(struct loop_run *run, struct ll_job *job, u32 l, bool described,
		    struct ll_error *error)
{
	run->loop = *job->loops[l];
	run->loop.described = described;
	run->spec = job->spec;
	run->spec.loop = &run->loop;
	run->spec.order = ll_team_order(&job->spec.threads, job->spec.order,
					job->spec.contents.count);
	run->spec.layouts = run->layouts;
	if (!described) {
		run->spec.code = run->code;
		run->spec.reference = ll_builtin_reference(job->builtin, &run->loop);
	}
	return add_companions(run, job, error);
}

u32 ll_runner_nr_cells(const struct ll_runner *runner)
{
	return runner->job->nr_loops * runner->job->nr_layouts;
}

int ll_runner_new(struct ll_runner **runner, struct ll_job *job, unsigned int cpu,
		  struct ll_error *error)
{
	struct ll_runner *new = ll_calloc(1, struct_size(new, runs, job->nr_loops));
	bool described = !has_code(job);

	if (!new) {
		ll_job_delete(job);
		return ll_no_memory(error);
	}
	new->job = job;
	new->results = ll_calloc(ll_runner_nr_cells(new), sizeof(*new->results));
	if (!new->results) {
		ll_runner_delete(new);
		return ll_no_memory(error);
	}

	for (u32 l = 0; l < job->nr_loops; l++) {
		struct loop_run *run = &new->runs[l];
		int ret = init_run(run, job, l, described, error);

		if (ret) {
			ll_runner_delete(new);
			return ret;
		}
		run->results = &new->results[l * job->nr_layouts];
		label_results(run, job, cpu);
	}
	*runner = new;
	return 0;
}

void ll_runner_delete(struct ll_runner *runner)
{
	if (!runner)
		return;
	for (u32 l = 0; l < runner->job->nr_loops; l++) {
		struct loop_run *run = &runner->runs[l];

		ll_trial_release(run->trial);
		ll_free(run->companions);
		ll_free(run->companion_code);
		ll_free(run->all_access);
	}
	ll_job_delete(runner->job);
	ll_free(runner->results);
	ll_free(runner);
}

/* For the trial's layout number @layout. */
static void find_code(struct loop_run *run, const struct ll_job *job, u32 layout)
{
	ll_builtin_code(&run->code[layout], job->builtin, &run->loop, run->layouts[layout],
			ll_order_walk(&run->spec.order));
	for (u32 i = 0; i < job->companions.nr; i++)
		ll_builtin_code(&run->companion_code[i * job->nr_layouts + layout], job->builtin,
				run->companions[i].loop, run->layouts[layout],
				ll_order_walk(&run->companions[i].order));
}

/* With @share, a layout that has the access key of an earlier one is left out of the trial. */
static void choose_layouts(struct loop_run *run, const struct ll_job *job, bool share)
{
	for (u32 i = 0; i < job->nr_layouts; i++) {
		struct ll_result *result = &run->results[i];
		u32 layout = share ? ll_key_set_add(&run->keys, result->layout_key) : i;

		if (layout < run->spec.nr_layouts) {
			memcpy(result->same_as, run->measured[layout]->name,
			       sizeof(result->same_as));
			continue;
		}
		run->layouts[layout] = job->layouts[i];
		run->measured[layout] = result;
		if (!run->loop.described)
			find_code(run, job, layout);
		run->spec.nr_layouts++;
	}
}

/* Appends a figure to the layout's @samples, unless its threads keep missing each other. */
static int warm_and_sample(struct loop_run *run, u32 layout, u64 *samples, struct ll_error *error)
{
	struct ll_result *result = run->measured[layout];
	struct ll_outcome *outcome = &result->outcome;
	int ret = ll_trial_warm(run->trial, layout, outcome, error);

	for (u32 tries = 0; tries < MAX_TRIES && !ret; tries++) {
		struct ll_timing timing;

		ret = ll_trial_sample(run->trial, layout, ll_sample_passes(outcome), &timing,
				      error);
		if (ret)
			break;
		outcome->max_slice_ns = max(outcome->max_slice_ns, timing.max_slice_ns);
		if (ll_timing_counts(&timing)) {
			samples[result->samples++] = DIV_ROUND_CLOSEST(timing.ns * 1000,
								       timing.records);
			break;
		}
	}
	return ret;
}

static int by_value(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static void summarise(struct ll_result *result, u64 *samples)
{
	u32 nr = result->samples;

	if (!nr)
		return;
	sort(samples, nr, sizeof(*samples), by_value, NULL);
	result->ps_per_record = (samples[(nr - 1) / 2] + samples[nr / 2]) / 2;
	result->ps_per_record_min = samples[0];
	result->ps_per_record_max = samples[nr - 1];
}

static void share_results(struct loop_run *run, u32 nr_results)
{
	for (struct ll_result *result = run->results; nr_results--; result++) {
		const struct ll_result *original;

		if (!result->same_as[0])
			continue;
		original = run->measured[ll_key_set_add(&run->keys, result->layout_key)];
		result->outcome = original->outcome;
		result->samples = original->samples;
		result->ps_per_record = original->ps_per_record;
		result->ps_per_record_min = original->ps_per_record_min;
		result->ps_per_record_max = original->ps_per_record_max;
	}
}

/* The layouts take turns, so that drift hits them alike. Each evicts the last, hence the warming. */
static int measure_loop(struct loop_run *run, const struct ll_job *job, struct ll_error *error)
{
	u32 nr_layouts = run->spec.nr_layouts;
	u64 *samples = ll_calloc(nr_layouts * job->samples, sizeof(*samples));
	int ret = 0;

	if (!samples)
		return ll_no_memory(error);
	for (u32 layout = 0; layout < nr_layouts; layout++)
		run->measured[layout]->samples = 0;
	for (u32 round = 0; round < job->samples && !ret; round++)
		for (u32 layout = 0; layout < nr_layouts && !ret; layout++)
			ret = warm_and_sample(run, layout, &samples[layout * job->samples], error);
	if (!ret) {
		for (u32 layout = 0; layout < nr_layouts; layout++)
			summarise(run->measured[layout], &samples[layout * job->samples]);
		share_results(run, job->nr_layouts);
	}
	ll_free(samples);
	return ret;
}

/*
 * Refuses at once what would otherwise fail after some loops have been measured or filled. With
 * @together, every cell is to have buffers of its own, all at one time.
 */
static int plan_trials(struct ll_runner *runner, bool together, struct ll_error *error)
{
	u64 earlier_bytes = 0;

	for (u32 l = 0; l < runner->job->nr_loops; l++) {
		struct loop_run *run = &runner->runs[l];
		int ret;

		choose_layouts(run, runner->job, !together);
		ret = ll_trial_check(&run->spec, earlier_bytes, error);
		if (ret)
			return ret;
		if (together)
			earlier_bytes += ll_trial_bytes(&run->spec);
	}
	return 0;
}

int ll_runner_run(struct ll_runner *runner, struct ll_error *error)
{
	const struct ll_job *job = runner->job;
	int ret = plan_trials(runner, false, error);

	for (u32 l = 0; l < job->nr_loops && !ret; l++) {
		struct loop_run *run = &runner->runs[l];

		ret = ll_trial_prepare(&run->trial, &run->spec, error);
		if (!ret)
			ret = measure_loop(run, job, error);
		ll_trial_release(run->trial);
		run->trial = NULL;
	}
	return ret ?: ll_results_publish(runner->results, ll_runner_nr_cells(runner), error);
}

int ll_runner_prepare(struct ll_runner *runner, struct ll_error *error)
{
	int ret = plan_trials(runner, true, error);

	for (u32 l = 0; l < runner->job->nr_loops && !ret; l++)
		ret = ll_trial_prepare(&runner->runs[l].trial, &runner->runs[l].spec, error);
	return ret;
}

int ll_runner_measure(struct ll_runner *runner, struct ll_error *error)
{
	int ret = 0;

	for (u32 l = 0; l < runner->job->nr_loops && !ret; l++)
		ret = measure_loop(&runner->runs[l], runner->job, error);
	return ret ?: ll_results_publish(runner->results, ll_runner_nr_cells(runner), error);
}

static struct ll_trial *trial_of(const struct ll_runner *runner, u32 cell)
{
	return runner->runs[cell / runner->job->nr_layouts].trial;
}

int ll_runner_warm(struct ll_runner *runner, u32 cell, struct ll_error *error)
{
	struct ll_result *result = &runner->results[cell];
	int ret = ll_trial_warm(trial_of(runner, cell), cell % runner->job->nr_layouts,
				&result->outcome, error);

	result->timing = (struct ll_timing){};
	if (!ret)
		ll_results_publish_last(result);
	return ret;
}

int ll_runner_sample(struct ll_runner *runner, u32 cell, u64 passes, struct ll_error *error)
{
	struct ll_result *result = &runner->results[cell];
	int ret = ll_trial_sample(trial_of(runner, cell), cell % runner->job->nr_layouts, passes,
				  &result->timing, error);

	if (ret)
		return ret;
	runner->sampled = cell;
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
		ret = ll_trial_renew(runner->runs[l].trial, error);
	return ret;
}
