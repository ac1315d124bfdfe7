// SPDX-License-Identifier: GPL-2.0
#include "profile/timing.h"
#include "profile/profile.h"

/* With fewer, a share could be off by more than 14 points. */
#define MIN_SAMPLES 50
/* With fewer, by more than 5. */
#define AMPLE_SAMPLES 400
/* Shares mean nothing if more of the time than this was not sampled, or cannot be placed. */
#define MAX_UNKNOWN_SHARE 0.25
/* A smaller share of the time is not worth a note. */
#define NOTABLE_SHARE 0.1
#define MAX_FUNCTIONS 20

struct function_sum {
	const char *name, *file;
	/* Its share of each event. */
	double weights[1 + MAX_HARDWARE_EVENTS];
	/* Its share of the time, negated for sorting. */
	double rank;
};

static struct function_sum function_at(const struct address *address)
{
	const struct frame *own = address && address->frames.nr ?
					  address->frames.at[address->frames.nr - 1] :
					  NULL;
	const char *path = address ? address->binary->path : "";

	return (struct function_sum){ address ? address->function : NULL,
				      own && own->path ? own->path :
				      *path	       ? phrase_take(g_path_get_basename(path)) :
							 "unknown" };
}

static void describe_function(struct result *result, const struct hardware *hardware,
			      const struct function_sum *sum, double whole)
{
	struct pool *pool = &result->pool;
	struct profile_function *function =
		list_add_new(pool, result->profile.functions, pool_keep(pool, g_strdup(sum->name)),
			     pool_printf(pool, "%s", sum->file), whole * sum->weights[EVENT_TIME]);

	if (hardware->nr_events)
		function->counters = hardware_figures(hardware, sum->weights + 1, result);
}

static void describe_functions(struct result *result, const struct hardware *hardware,
			       const struct samples *samples, double whole)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	double totals[1 + MAX_HARDWARE_EVENTS] = {};
	LIST_OF(struct function_sum) sums = {};

	for_each(stack, samples->stacks)
		totals[stack->event] += stack->weight;
	for_each(stack, samples->stacks) {
		struct function_sum new = function_at(stack->leaf);
		const char *key = phrase("%s %s", new.name ?: "", new.file);
		struct function_sum *sum = g_hash_table_lookup(by_name, key);

		if (!sum) {
			sum = list_add(pool_scratch(), sums, pool_copy(pool_scratch(), new));
			g_hash_table_insert(by_name, (void *)key, sum);
		}
		sum->weights[stack->event] += stack->weight / totals[stack->event];
		sum->rank = -sum->weights[EVENT_TIME];
	}
	/* An event that was counted and never sampled cannot be divided among functions. */
	for (u32 i = 1; i <= hardware->nr_events; i++)
		for_each(sum, sums)
			if (!totals[i] && hardware->events[i - 1].total)
				sum->weights[i] = NAN;
	(void)list_sort(sums, rank);
	for (size_t i = 0; i < MIN(sums.nr, MAX_FUNCTIONS); i++)
		describe_function(result, hardware, sums.at[i], whole);
}

static double share_without_lines(const struct samples *samples)
{
	double ns = 0;

	for_each(stack, samples->stacks)
		if (stack->event == EVENT_TIME && stack->leaf && stack->leaf->binary->in_tree &&
		    !stack->leaf->binary->has_lines)
			ns += stack->weight;
	return ns / samples->ns;
}

/* Whether @binary is an installed copy of a shared library that the build makes. */
static bool displaces_own(const struct project *project, const struct binary *binary)
{
	const char *name = basename(binary->path), *suffix = strstr(name, ".so");

	return !binary->in_tree && suffix &&
	       list_find(link, project->links,
			 link->shared && !strncmp(basename(link->output), name,
						  suffix + strlen(".so") - name));
}

/* Such a library, if much of the time is in them. */
static const char *displacing_library(const struct project *project, const struct samples *samples)
{
	const char *path = NULL;
	double ns = 0;

	for_each(stack, samples->stacks) {
		if (stack->event != EVENT_TIME || !stack->leaf ||
		    !displaces_own(project, stack->leaf->binary))
			continue;
		path = stack->leaf->binary->path;
		ns += stack->weight;
	}
	return ns > NOTABLE_SHARE * samples->ns ? path : NULL;
}

/* @seen is the share of the CPU time that was sampled. */
static const char *fault_of(const struct samples *samples, bool by_timer, double seen,
			    double cpu_seconds)
{
	/* A thread's last tick is never sampled, so a short run tells nothing of this. */
	if (by_timer && seen < 1 - MAX_UNKNOWN_SHARE && cpu_seconds > 0.25)
		return "the timer's signal missed much of the run, as it does in a static program or in many short ones; allow perf events: sudo sysctl kernel.perf_event_paranoid=2";
	if (samples->nr < MIN_SAMPLES)
		return phrase("the run gave %s, and %d are needed; give the program more work",
			      phrase_plural((double)samples->nr, "sample"), MIN_SAMPLES);
	if (share_without_lines(samples) > MAX_UNKNOWN_SHARE)
		return "much of the time is in code whose debug information leads to no source here; build it from source, and do not strip it";
	return NULL;
}

static void note_samples(struct result *result, const struct samples *samples, double unseen)
{
	const struct profile *profile = &result->profile;

	if (samples->nr < AMPLE_SAMPLES)
		result_note_as(
			result, NOTE_NOISE, NULL,
			"With only %s, a share of time may be off by %.0f points. A longer run gives more.",
			phrase_plural((double)samples->nr, "sample"),
			ceil(100 / sqrt((double)samples->nr)));
	if ((double)samples->nr_lost > NOTABLE_SHARE * (double)samples->nr)
		result_note_as(result, NOTE_NOISE, NULL,
			       "%s were lost, since the machine was busy.",
			       phrase_plural((double)samples->nr_lost, "sample"));
	if (profile->waiting_share > NOTABLE_SHARE)
		result_note(result,
			    "The program waits for %s of its time, which no layout changes.",
			    phrase_percent(profile->waiting_share));
	if (unseen > NOTABLE_SHARE)
		result_note(
			result,
			"%s of the time is in the kernel, which this user may not sample. Its page faults are not in the records' shares.",
			phrase_percent(unseen));
}

static double judge_samples(struct result *result, const struct samples *samples, bool by_timer)
{
	struct profile *profile = &result->profile;
	double sampled_ns = samples->ns * (1 + (double)samples->nr_lost / (double)samples->nr);
	double seen = samples->nr ? fmin(sampled_ns / 1e9 / profile->timed.cpu_seconds, 1) : 0;
	const char *fault = fault_of(samples, by_timer, seen, profile->timed.cpu_seconds);
	double running;

	if (fault) {
		result_unavailable(result, "time_share", "%s", fault);
		return NAN;
	}
	if (by_timer || sampler_sees_kernel())
		seen = 1;
	profile->waiting_share = fmin(samples->waiting_seconds / profile->timed.wall_seconds, 1);
	running = 1 - profile->waiting_share;
	if (by_timer)
		result_unavailable(
			result, "kernel_share",
			"a timer's signal cannot tell the kernel's time from its caller's");
	else
		profile->kernel_share = running * (1 - seen + samples->kernel_ns / samples->ns);
	note_samples(result, samples, running * (1 - seen));
	return running * seen;
}

int timing_sample(struct project *project, struct hardware *hardware, struct samples *samples,
		  struct result *result, double *whole)
{
	struct profile *profile = &result->profile;
	bool by_timer = !sampler_is_allowed();
	struct outcome outcome;
	const char *library;
	int err;

	if (by_timer)
		hardware->nr_events = 0;
	err = by_timer ? sampler_run_timer(project, samples, &outcome) :
			 sampler_run(project, project->original, hardware, samples, &outcome);
	if (!err && !outcome.interrupted && outcome.status && !outcome.timed_out)
		warn(&project->study->diagnostics,
		     phrase("the program %s", project_describe_end(&outcome)));
	if (!err && !outcome.interrupted)
		err = project_check_ran(project, &outcome);
	if (err)
		return err;
	library = displacing_library(project, samples);
	if (library)
		return bad_input(
			&project->study->diagnostics,
			phrase("the program ran %s, and not the library of that name that the build makes",
			       library),
			"Let the command find the one that is built here, as in: -- env LD_LIBRARY_PATH=. ./program");
	samples_resolve(samples);
	profile->timed = profile_run_of(&outcome);
	profile->sampler = by_timer ? "timer" : "cpu-clock";
	profile->samples = samples->nr;
	profile->kernel_share = profile->waiting_share = profile->records_share = NAN;
	profile->counters = hardware_totals(hardware, result);
	*whole = judge_samples(result, samples, by_timer);
	if (!isnan(*whole))
		describe_functions(result, hardware, samples, *whole);
	return 0;
}
