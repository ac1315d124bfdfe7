// SPDX-License-Identifier: GPL-2.0
/*
 * Each figure is a sum of events from the CPU's row in events.c. The events are first counted over
 * loops whose answers are known (calibration.c), and a figure that comes out wrong is given up with
 * a reason. The rest are counted over one more sample of each layout, less the counts of an empty
 * sample.
 */
#include <math.h>

#include "core/lasting.h"
#include "measure/calibration.h"
#include "measure/counters.h"
#include "study/result.h"

#define MAX_NAMED_EVENTS 32
/* A sample that takes longer than this is steady enough to be counted once. */
#define LONG_SAMPLE_NS 20000000
#define REPEATS 3

/* One of a row's counters, which is a sum of events. */
struct figure {
	const char *key;
	/* A bit for each of its events in the set. */
	u64 terms;
	/* Why it is not counted, or NULL. */
	const char *obstacle, *remedy;
	/* It has never been seen above 0, and a code that the CPU lacks reads 0 as well. */
	bool unproven;
	bool omits_prefetches;
	/* What it counted in calibration, if it could be opened. */
	bool calibrated;
	struct response response;
	/* The event, if --event named it. */
	struct event named;
};

struct counters {
	struct study *study;
	const struct cpu_events *table;
	struct result *result;
	struct counter_set set;
	/* The quantities, then the events of --event. */
	u32 nr_figures;
	struct figure figures[NR_QUANTITIES + MAX_NAMED_EVENTS];
};

/* By the errno of counter_set_add(). The last row takes any other. */
static const struct refusal {
	int code;
	const char *obstacle, *remedy;
} refusals[] = {
	{ -ENODEV, "this machine has no hardware counters",
	  "use bare metal, or a KVM guest started with -cpu host,pmu=on" },
	{ -EACCES, "kernel.perf_event_paranoid forbids counting",
	  "run as root, or: sudo sysctl kernel.perf_event_paranoid=1" },
	{ -EPERM, "this process may not call perf_event_open",
	  "give its container the right: docker run --cap-add PERFMON" },
	{ -ENOSYS, "this kernel has no perf events", "boot one with CONFIG_PERF_EVENTS=y" },
	{ -EBUSY, "others hold the counters",
	  "end other perf sessions, and: sudo sysctl kernel.nmi_watchdog=0" },
	{ 0, "the kernel does not offer the event on this CPU", "try a newer kernel" },
};

/* The first reason is kept. */
static void give_up(struct figure *figure, const char *obstacle, const char *remedy)
{
	if (figure->obstacle)
		return;
	figure->obstacle = obstacle;
	figure->remedy = remedy;
}

static void refuse(struct figure *figure, int code)
{
	const struct refusal *refusal = refusals;

	while (refusal->code && refusal->code != code)
		refusal++;
	give_up(figure, refusal->obstacle, refusal->remedy);
}

/* These happen in the kernel even when user code causes them. */
static bool happens_in_kernel(const struct event *event)
{
	if (event->type == PERF_TYPE_SOFTWARE)
		return event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		       event->config == PERF_COUNT_SW_CPU_MIGRATIONS;
	return event->type == PERF_TYPE_TRACEPOINT;
}

static int add_event(struct counter_set *set, const struct event *event, const struct pmu *pmu,
		     bool in_kernel)
{
	struct event addressed = pmu ? events_address(event, pmu) : *event;
	struct perf_event_attr attr = {
		.type = addressed.type,
		.config = addressed.config,
		.config1 = addressed.config1,
		.exclude_user = in_kernel,
		.exclude_kernel = !in_kernel && !happens_in_kernel(event),
		.exclude_hv = 1,
		.exclude_guest = 1,
	};

	return !pmu && event_is_hardware(event) ? -ENODEV : counter_set_add(set, &attr);
}

/* Makes @event a term of each figure that has a bit in @figures, and is still counted. */
static void add_term(struct counters *counters, const struct event *event, u64 figures,
		     const struct pmu *pmu, bool in_kernel)
{
	int number = 0;
	bool added = false;

	for (u32 i = 0; i < counters->nr_figures; i++) {
		struct figure *figure = &counters->figures[i];

		if (!(figures >> i & 1) || figure->obstacle)
			continue;
		if (!added)
			number = add_event(&counters->set, event, pmu, in_kernel);
		added = true;
		if (number < 0)
			refuse(figure, number);
		else
			figure->terms |= 1ULL << number;
	}
}

/* Fills the set anew with the events of each figure that has not been given up. */
static void plan(struct counters *counters, const struct pmu *pmu, bool in_kernel)
{
	counters->set = (struct counter_set){};
	for (u32 i = 0; i < counters->nr_figures; i++)
		counters->figures[i].terms = 0;
	for (const struct event *event = counters->table->events; event->name; event++)
		add_term(counters, event, event->quantities, pmu, in_kernel);
	for (u32 i = NR_QUANTITIES; i < counters->nr_figures; i++)
		add_term(counters, &counters->figures[i].named, 1ULL << i, pmu, in_kernel);
}

static struct response sum_responses(const struct response *responses, u64 terms)
{
	struct response sum = {};

	for (; terms; terms &= terms - 1) {
		for (enum calibration_loop loop = 0; loop < NR_CALIBRATION_LOOPS; loop++)
			sum.per_step[loop] += responses[__builtin_ctzll(terms)].per_step[loop];
	}
	return sum;
}

static void judge_quantity(struct study *study, struct figure *figure, enum quantity quantity,
			   const struct response *response, const struct pmu *pmu)
{
	const char *fault;

	if (!figure->terms && !pmu)
		refuse(figure, -ENODEV);
	else if (!figure->terms)
		give_up(figure, "no event for it is known on this CPU",
			"name one that this CPU has with --event");
	else if (quantity == Q_CYCLES && study_machine(study)->emulated)
		give_up(figure, "an emulator has no real cycles", "use real hardware");
	if (figure->obstacle)
		return;
	figure->calibrated = true;
	figure->response = *response;
	fault = calibration_fault(response, quantity);
	if (fault)
		give_up(figure, fault, "try bare metal, or another event with --event");
	figure->omits_prefetches = calibration_omits_prefetches(response, quantity);
}

/* What a named event should count is unknown; but its unit must work, and it must count at all. */
static void judge_named(struct figure *figure, const struct response *response,
			const struct figure *instructions)
{
	if (!event_is_hardware(&figure->named))
		return;
	if (instructions->obstacle)
		give_up(figure, "not even instructions are counted right here",
			instructions->remedy);
	figure->unproven = true;
	for (enum calibration_loop loop = 0; loop < NR_CALIBRATION_LOOPS; loop++) {
		if (response->per_step[loop] > 0)
			figure->unproven = false;
	}
}

static int judge(struct counters *counters, const struct pmu *pmu)
{
	struct response responses[COUNTER_SET_MAX_EVENTS];
	int err = calibration_run(&counters->study->diagnostics, &counters->set, responses);

	for (u32 i = 0; i < counters->nr_figures && !err; i++) {
		struct figure *figure = &counters->figures[i];
		struct response response = sum_responses(responses, figure->terms);

		if (i < NR_QUANTITIES)
			judge_quantity(counters->study, figure, i, &response, pmu);
		else
			judge_named(figure, &response, &counters->figures[Q_INSTRUCTIONS]);
	}
	return err;
}

static bool has_figure(const struct counters *counters, const char *key)
{
	for (u32 i = 0; i < counters->nr_figures; i++) {
		if (!strcmp(counters->figures[i].key, key))
			return true;
	}
	return false;
}

static int add_figures(struct counters *counters, char *const *names, const struct pmu *pmu)
{
	for (u32 i = 0; i < NR_QUANTITIES; i++)
		counters->figures[counters->nr_figures++].key = quantity_keys[i];
	for (; names && *names; names++) {
		int err;

		if (has_figure(counters, *names))
			continue;
		if (counters->nr_figures == ARRAY_SIZE(counters->figures))
			return bad_input(&counters->study->diagnostics,
					 phrase("--event %s: more than %d events", *names,
						MAX_NAMED_EVENTS),
					 "Count the rest in another run.");
		err = events_look_up(&counters->study->diagnostics,
				     &counters->figures[counters->nr_figures].named, *names, pmu);
		if (err)
			return err;
		counters->figures[counters->nr_figures++].key = *names;
	}
	return 0;
}

static void describe_quantity(const struct counters *counters, enum quantity quantity)
{
	struct result *result = counters->result;
	struct counted_events *described =
		list_add_new(&result->pool, result->counting.figures, quantity_keys[quantity], {},
			     counters->table->caveats[quantity],
			     counters->figures[quantity].omits_prefetches);

	for (const struct event *event = counters->table->events; event->name; event++)
		if (event->quantities >> quantity & 1)
			list_add(&result->pool, described->events, event->name);
}

static void describe(const struct counters *counters)
{
	counters->result->counting = (struct counting){ .table = counters->table->name,
							.passes = counters->set.nr_groups };
	for (u32 i = 0; i < counters->nr_figures; i++) {
		const struct figure *figure = &counters->figures[i];

		if (figure->obstacle)
			result_unavailable(counters->result, figure->key, "%s; %s",
					   figure->obstacle, figure->remedy);
		else if (i < NR_QUANTITIES)
			describe_quantity(counters, i);
	}
}

int counters_from_table(struct counters **created, struct study *study,
			const struct cpu_events *table, const struct pmu *pmu, char *const *names,
			bool in_kernel, struct result *result)
{
	struct counters *counters = pool_object(&result->pool, struct counters, study, table,
						result);
	int err = add_figures(counters, names, pmu);

	if (err)
		return err;
	/* Calibration runs in user mode, wherever the samples will. */
	plan(counters, pmu, false);
	err = judge(counters, pmu);
	if (err)
		return err;
	/* The second plan leaves out what failed calibration, which would only cost further runs. */
	plan(counters, pmu, in_kernel);
	describe(counters);
	if (pmu && pmu->hybrid)
		result->counting.core = pool_printf(&result->pool, "%s", pmu->name);
	*created = counters;
	return 0;
}

int counters_new(struct counters **counters, struct study *study, char *const *names,
		 const struct backend *backend, struct result *result)
{
	const struct machine *machine = study_machine(study);
	struct pmu pmu;
	bool found = pmu_find(&pmu, PMU_DIRECTORY, machine->cpu_number);

	return counters_from_table(counters, study, events_for(&machine->id, &pmu),
				   found ? &pmu : NULL, names, backend->in_kernel, result);
}

const char *counters_obstacle(const struct counters *counters, enum quantity quantity,
			      const char **remedy)
{
	*remedy = counters->figures[quantity].remedy;
	return counters->figures[quantity].obstacle;
}

const char *counters_calibration(const struct counters *counters, enum quantity quantity)
{
	const struct figure *figure = &counters->figures[quantity];

	return figure->calibrated ? calibration_describe(&figure->response, quantity) : NULL;
}

/* The sample that the counters bracket. */
struct bracket {
	struct diagnostics *diagnostics;
	const struct backend *backend;
	void *trial;
	u32 layout;
	u64 passes;
	struct ll_timing timing;
	/* As in struct workload. */
	u32 nr_threads;
	pid_t threads[LL_MAX_THREADS];
	/* Why a count may be missing, if it is not that the counter was taken; or NULL. */
	const char *mishap;
};

/* Restoring the contents must not be counted. The module's loops never need it. */
static int reserve_passes(void *context)
{
	struct bracket *bracket = context;
	struct ll_error error;

	if (bracket->backend != &user_backend)
		return 0;
	return diagnostics_core(bracket->diagnostics,
				ll_lasting_reserve(ll_trial_pass(user_backend_trial(bracket->trial),
								 bracket->layout),
						   &bracket->passes, &error),
				&error);
}

static int run_sample(void *context)
{
	struct bracket *bracket = context;

	return bracket->backend->sample(bracket->trial, bracket->layout, bracket->passes);
}

static bool overlapped(void *context)
{
	struct bracket *bracket = context;
	struct ll_timing timing;

	if (!bracket->backend->timing(bracket->trial, &timing) && ll_timing_counts(&timing))
		return true;
	bracket->mishap = "the threads did not run at the same time while they were counted";
	return false;
}

static int run_idle(void *context)
{
	struct bracket *bracket = context;

	return bracket->backend->idle(bracket->trial, bracket->timing.slices);
}

/* Each event's count for one pass: that of a sample, less that of an empty one. */
static int count_sample(const struct counter_set *set, struct bracket *bracket, double *counts)
{
	const struct workload sample = { reserve_passes,
					 run_sample,
					 bracket,
					 bracket->nr_threads ? overlapped : NULL,
					 bracket->nr_threads,
					 bracket->threads };
	const struct workload idle = {
		NULL, run_idle, bracket, NULL, bracket->nr_threads, bracket->threads
	};
	u32 nr = set->nr_events * (bracket->nr_threads ?: 1);
	g_autofree double *overhead = g_new(double, nr);
	struct ll_outcome outcome;
	int err = bracket->backend->warm(bracket->trial, bracket->layout, &outcome);

	if (err)
		return err;
	bracket->passes = ll_sample_passes(&outcome);
	err = counter_set_count(set, &sample, outcome.pass_ns > LONG_SAMPLE_NS ? 1 : REPEATS,
				counts);
	if (!err)
		err = bracket->backend->timing(bracket->trial, &bracket->timing);
	if (!err)
		err = counter_set_count(set, &idle, REPEATS, overhead);
	for (u32 i = 0; i < nr && !err; i++)
		counts[i] = (counts[i] - overhead[i]) / (double)bracket->passes;
	return err;
}

static double figure_count(struct figure *figure, const double *counts, const char *mishap,
			   struct result *result)
{
	double sum = 0;

	if (figure->obstacle)
		return NAN;
	for (u64 terms = figure->terms; terms; terms &= terms - 1)
		sum += counts[__builtin_ctzll(terms)];
	if (sum > 0)
		figure->unproven = false;
	if (isnan(sum))
		result_unavailable(
			result, figure->key, "%s",
			mishap ?: "others took its counter in mid-run; end other perf sessions");
	else if (figure->unproven)
		result_unavailable(result, figure->key,
				   "it read 0, as a code that the CPU lacks does; check the name");
	else
		return fmax(sum, 0);
	return NAN;
}

static struct figures figures_of(struct counters *counters, const double *counts,
				 const char *mishap)
{
	struct figures figures = {};

	for (u32 i = 0; i < counters->nr_figures; i++)
		list_add_new(&counters->result->pool, figures, counters->figures[i].key,
			     figure_count(&counters->figures[i], counts, mishap, counters->result));
	return figures;
}

static void find_threads(struct bracket *bracket, const struct ll_threads *threads)
{
	bracket->nr_threads = threads->concurrent ? 1 : threads->nr;
	for (u32 t = 0; t < bracket->nr_threads; t++) {
		bracket->threads[t] = bracket->backend->thread_id(bracket->trial, threads->own + t);
		if (bracket->threads[t] < 0)
			bracket->mishap = "the module's threads are outside this PID namespace";
	}
}

int counters_inspect(struct counters *counters, const struct backend *backend, void *trial,
		     const struct ll_threads *threads, u32 layout, struct row *row)
{
	struct bracket bracket = { &counters->study->diagnostics, backend, trial, layout };
	u32 nr_events = counters->set.nr_events;
	g_autofree double *counts = g_new0(double, (size_t)nr_events *(threads->nr ?: 1));
	double sums[COUNTER_SET_MAX_EVENTS] = {};
	int err = 0;

	if (nr_events) {
		find_threads(&bracket, threads);
		err = count_sample(&counters->set, &bracket, counts);
	}
	if (err)
		return err;
	for (u32 i = 0; i < nr_events * (bracket.nr_threads ?: 1); i++)
		sums[i % nr_events] += counts[i];
	row->counters = figures_of(counters, sums, bracket.mishap);
	for (u32 t = 0; bracket.nr_threads > 1 && t < bracket.nr_threads; t++)
		list_add_new(&counters->result->pool, row->thread_counters, t,
			     figures_of(counters, counts + (size_t)t * nr_events, bracket.mishap));
	return 0;
}

void counters_finish(const struct counters *counters)
{
	if (counters->set.nr_events)
		counters_add_findings(counters->result, counters->table->prefetch_level);
}
