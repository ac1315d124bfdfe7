// SPDX-License-Identifier: GPL-2.0
/*
 * Each event is opened on every CPU for the command's process, before that executes the command, and
 * is inherited by its threads and children. The kernel writes samples, mappings and forks into a ring
 * for each CPU. They make sense only in order, so all the rings are emptied into a queue, which is
 * sorted by time and handled up to the moment when the emptying began.
 */
#include <asm/perf_regs.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <time.h>

#include "profile/sampler.h"

/* About 2 kHz. A prime does not keep step with a program's own timers. */
#define PERIOD_NS 499979
#define HARDWARE_HZ 997
/* Enough for qsort() to recurse over any array. */
#define STACK_BYTES 4096
/* An ordinary user may lock this many for each CPU, and often no more. */
#define TIME_PAGES 128
#define HARDWARE_PAGES 4
/* An event that had a counter for less of the time than this is not scaled up. */
#define MIN_COUNTED_SHARE 0.05

/* The kernel writes registers in the order of their numbers. */
#ifdef __aarch64__
#define REGISTERS                                                                             \
	(1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_LR | 1ULL << PERF_REG_ARM64_SP | \
	 1ULL << PERF_REG_ARM64_PC)
#define SNAPSHOT_OF(words)                                     \
	{                                                      \
		(words)[3], (words)[2], (words)[0], (words)[1] \
	}
#else
#define REGISTERS (1ULL << PERF_REG_X86_BP | 1ULL << PERF_REG_X86_SP | 1ULL << PERF_REG_X86_IP)
#define SNAPSHOT_OF(words)                         \
	{                                          \
		(words)[2], (words)[1], (words)[0] \
	}
#endif

#define SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)

struct sample_record {
	struct perf_event_header header;
	u64 pc;
	u32 pid, tid;
	u64 time, period;
	/* Only in a sample of time: the registers' ABI, they, and the stack between two sizes. */
	u64 words[];
};

struct queued {
	u64 time;
	u32 event;
	union perf_event *record;
};

struct sampler {
	struct diagnostics *diagnostics;
	struct hardware *hardware;
	struct samples *samples;
	bool sees_kernel;
	/* One for each event, since libperf cannot tell whose sample is in a shared ring. */
	struct perf_evlist *lists[1 + MAX_HARDWARE_EVENTS];
	GArray *queue;
};

static struct perf_event_attr time_attributes(bool sees_kernel)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD_NS,
		.sample_type = SAMPLE_TYPE | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = REGISTERS,
		.sample_stack_user = STACK_BYTES,
		.exclude_kernel = !sees_kernel,
		.mmap = 1,
		.comm = 1,
		.task = 1,
	};
}

/* Deleting a list does not make its events let go of their maps. */
static void close_event(struct perf_evlist *list)
{
	if (!list)
		return;
	perf_evlist__close(list);
	perf_evlist__set_maps(list, NULL, NULL);
	perf_evlist__delete(list);
}

/* With no @pages, it has no rings. On failure @list is NULL. */
static int open_event(struct perf_evlist **list, struct perf_event_attr attr, pid_t pid, int pages)
{
	struct perf_thread_map *threads = perf_thread_map__new_dummy();
	struct perf_cpu_map *cpus = perf_cpu_map__new(NULL);
	struct perf_evsel *event;
	int err = -ENOMEM;

	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.disabled = attr.enable_on_exec = attr.inherit = attr.exclude_hv = 1;
	attr.sample_id_all = attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	/* This is where libperf learns the size of a page. */
	libperf_init(NULL);
	*list = perf_evlist__new();
	event = *list && threads && cpus ? perf_evsel__new(&attr) : NULL;
	if (event) {
		perf_thread_map__set_pid(threads, 0, pid);
		perf_evlist__add(*list, event);
		perf_evlist__set_maps(*list, cpus, threads);
		err = perf_evlist__open(*list);
	}
	if (!err && pages && perf_evlist__mmap(*list, pages))
		err = -ENOMEM;
	if (err)
		g_clear_pointer(list, close_event);
	perf_cpu_map__put(cpus);
	perf_thread_map__put(threads);
	return err;
}

static bool can_sample(bool sees_kernel)
{
	struct perf_evlist *list;
	int err = open_event(&list, time_attributes(sees_kernel), 0, HARDWARE_PAGES);

	close_event(list);
	return !err;
}

bool sampler_is_allowed(void)
{
	return can_sample(false);
}

bool sampler_sees_kernel(void)
{
	return can_sample(true);
}

static void open_hardware(struct sampler *sampler, u32 i, pid_t pid)
{
	struct hardware_event *event = &sampler->hardware->events[i];
	bool sampled = sampler->samples;
	const struct perf_event_attr attr = {
		.type = event->event.type,
		.config = event->event.config,
		.config1 = event->event.config1,
		.freq = sampled,
		.sample_freq = sampled ? HARDWARE_HZ : 0,
		.sample_type = SAMPLE_TYPE,
		.exclude_kernel = 1,
		.exclude_guest = 1,
	};

	event->err = open_event(&sampler->lists[1 + i], attr, pid, sampled ? HARDWARE_PAGES : 0);
}

static int open_events(void *context, pid_t pid)
{
	struct sampler *sampler = context;
	struct perf_event_attr attr = time_attributes(sampler->sees_kernel);
	int err = -ENOMEM;

	for (u32 i = 0; i < sampler->hardware->nr_events; i++)
		open_hardware(sampler, i, pid);
	if (!sampler->samples)
		attr.sample_period = 0;
	for (int pages = TIME_PAGES; err == -ENOMEM && pages >= HARDWARE_PAGES; pages /= 2)
		err = open_event(&sampler->lists[EVENT_TIME], attr, pid,
				 sampler->samples ? pages : 0);
	if (err)
		return fail(sampler->diagnostics,
			    phrase("cannot sample the program: %s", g_strerror(-err)),
			    "End other perf sessions, or raise ulimit -l and ulimit -n.");
	return 0;
}

static void add_sample(struct sampler *sampler, u32 event, const struct sample_record *sample)
{
	const u64 *stack = &sample->words[1 + __builtin_popcountll(REGISTERS)];
	struct snapshot snapshot = { sample->pc };

	if (event == EVENT_TIME && sample->words[0] != PERF_SAMPLE_REGS_ABI_NONE) {
		snapshot = (struct snapshot)SNAPSHOT_OF(sample->words + 1);
		snapshot.stack = stack + 1;
		snapshot.stack_start = snapshot.stack_pointer;
		snapshot.stack_bytes = *stack ? stack[1 + *stack / sizeof(u64)] : 0;
	}
	if (event == EVENT_TIME &&
	    (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		sampler->samples->kernel_ns += (double)sample->period;
	samples_add(sampler->samples, (pid_t)sample->pid, event, (double)sample->period, snapshot);
}

static void handle(struct sampler *sampler, const struct queued *queued)
{
	const union perf_event *record = queued->record;
	const struct perf_record_mmap *map = (const void *)record;
	const struct perf_record_fork *fork = (const void *)record;
	const struct perf_record_comm *name = (const void *)record;
	const struct perf_event_header *header = (const void *)record;
	struct samples *samples = sampler->samples;

	if (header->type == PERF_RECORD_SAMPLE)
		add_sample(sampler, queued->event, (const void *)record);
	else if (header->type == PERF_RECORD_MMAP)
		samples_map(samples, (pid_t)map->pid, map->start, map->len, map->pgoff,
			    map->filename);
	else if (header->type == PERF_RECORD_FORK && fork->pid != fork->ppid)
		samples_start_process(samples, (pid_t)fork->pid, (pid_t)fork->ppid);
	else if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC)
		samples_start_process(samples, (pid_t)name->pid, 0);
	else if (header->type == PERF_RECORD_LOST && queued->event == EVENT_TIME)
		samples->nr_lost += ((const struct perf_record_lost *)header)->lost;
}

static void empty_ring(struct sampler *sampler, u32 event, struct perf_mmap *ring)
{
	const struct perf_event_header *header;

	if (perf_mmap__read_init(ring) < 0)
		return;
	while ((header = (const void *)perf_mmap__read_event(ring))) {
		struct queued queued = { 0, event, g_memdup2(header, header->size) };

		/* Any other record ends with its time. */
		queued.time = header->type == PERF_RECORD_SAMPLE ?
				      ((const struct sample_record *)header)->time :
				      ((const u64 *)header)[header->size / sizeof(u64) - 1];
		g_array_append_val(sampler->queue, queued);
		perf_mmap__consume(ring);
	}
	perf_mmap__read_done(ring);
}

static int by_time(const void *a, const void *b)
{
	const struct queued *left = a, *right = b;

	return (left->time > right->time) - (left->time < right->time);
}

static void handle_until(struct sampler *sampler, u64 time)
{
	struct perf_mmap *ring;
	guint nr;

	for (u32 event = 0; event < ARRAY_SIZE(sampler->lists); event++)
		if (sampler->lists[event])
			perf_evlist__for_each_mmap(sampler->lists[event], ring, false)
				empty_ring(sampler, event, ring);
	g_array_sort(sampler->queue, by_time);
	for (nr = 0; nr < sampler->queue->len; nr++) {
		const struct queued *queued = &g_array_index(sampler->queue, struct queued, nr);

		if (queued->time > time)
			break;
		handle(sampler, queued);
		g_free(queued->record);
	}
	g_array_remove_range(sampler->queue, 0, nr);
}

static void poll_rings(void *context)
{
	struct sampler *sampler = context;

	handle_until(sampler, g_get_monotonic_time() * 1000);
	samples_watch(sampler->samples);
}

/* The sum over all CPUs. */
static struct perf_counts_values read_event(struct perf_evlist *list)
{
	struct perf_evsel *event = list ? perf_evlist__next(list, NULL) : NULL;
	struct perf_counts_values sum = {}, count;

	for (int cpu = 0; event && cpu < perf_cpu_map__nr(perf_evsel__cpus(event)); cpu++) {
		if (perf_evsel__read(event, cpu, 0, &count))
			return (struct perf_counts_values){};
		sum.val += count.val;
		sum.run += count.run;
	}
	return sum;
}

/* Events take turns where there are too few counters. The clock needs none, so it ran throughout. */
static void read_totals(struct sampler *sampler)
{
	double whole = (double)read_event(sampler->lists[EVENT_TIME]).run;

	for (u32 i = 0; i < sampler->hardware->nr_events; i++) {
		struct perf_counts_values count = read_event(sampler->lists[1 + i]);
		double share = fmin((double)count.run / whole, 1);

		sampler->hardware->events[i].total = count.run && share >= MIN_COUNTED_SHARE ?
							     (double)count.val / share :
							     NAN;
	}
}

int sampler_run(struct project *project, struct version *version, struct hardware *hardware,
		struct samples *samples, struct outcome *outcome)
{
	g_autoptr(GArray) queue = g_array_new(false, false, sizeof(struct queued));
	struct sampler sampler = { &project->study->diagnostics, hardware, samples,
				   sampler_sees_kernel(), .queue = queue };
	const struct launch launch = { .prepare = open_events,
				       .poll = samples ? poll_rings : NULL,
				       .context = &sampler };
	int err = project_run(project, version, &launch, outcome);

	if (samples)
		handle_until(&sampler, U64_MAX);
	read_totals(&sampler);
	for (u32 i = 0; i < ARRAY_SIZE(sampler.lists); i++)
		close_event(sampler.lists[i]);
	return err;
}
