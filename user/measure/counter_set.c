// SPDX-License-Identifier: GPL-2.0
/* Counts through libperf. The events of a counter group start and stop together. */
#include <math.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>

#include "base/stats.h"
#include "measure/counter_set.h"

/* Closes and frees the members too. */
static void delete_group(struct perf_evlist **group)
{
	perf_evlist__delete(*group);
}

#define __group __attribute__((cleanup(delete_group)))

static int add_member(struct perf_evlist *group, struct perf_event_attr attr)
{
	bool leads = !perf_evlist__next(group, NULL);
	struct perf_evsel *member;

	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.disabled = leads;
	/* A pinned group has its counters all the time or not at all. */
	attr.pinned = leads;
	member = perf_evsel__new(&attr);
	if (!member)
		return -ENOMEM;
	perf_evlist__add(group, member);
	return 0;
}

/* One by one, for want of a CPU map whose name is the same in every libperf. */
static int open_members(struct perf_evlist *group, pid_t thread)
{
	struct perf_thread_map *map = perf_thread_map__new_dummy();
	struct perf_evsel *member;
	int err = 0;

	if (!map)
		return -ENOMEM;
	perf_thread_map__set_pid(map, 0, thread);
	perf_evlist__set_leader(group);
	perf_evlist__for_each_evsel(group, member)
		err = err ?: perf_evsel__open(member, NULL, map);
	perf_thread_map__put(map);
	return err;
}

static int open_group(struct perf_evlist *group, const struct counter_set *set, u32 number,
		      pid_t thread)
{
	int err = group ? 0 : -ENOMEM;

	for (u32 i = 0; i < set->nr_events && !err; i++) {
		if (set->group_of[i] == number)
			err = add_member(group, set->attrs[i]);
	}
	return err ?: open_members(group, thread);
}

static double read_member(struct perf_evsel *member)
{
	struct perf_counts_values count;

	if (perf_evsel__read(member, 0, 0, &count) || !count.run || count.run != count.ena)
		return NAN;
	return (double)count.val;
}

static int run_groups(struct perf_evlist *const *groups, u32 nr, const struct workload *workload)
{
	int err = workload->setup ? workload->setup(workload->context) : 0;

	if (err)
		return err;
	for (u32 i = 0; i < nr; i++)
		perf_evsel__enable(perf_evlist__next(groups[i], NULL));
	err = workload->run(workload->context);
	for (u32 i = 0; i < nr; i++)
		perf_evsel__disable(perf_evlist__next(groups[i], NULL));
	return err;
}

/* Lasts long enough for the coarsest clock to see that the group ran. */
static int spin(void *unused)
{
	gint64 start = g_get_monotonic_time();

	while (g_get_monotonic_time() - start < 5)
		continue;
	return 0;
}

/* A group may open and still never run: the NMI watchdog, for one, holds a counter. */
static int try_group(const struct counter_set *set, u32 number)
{
	struct perf_evlist *group __group = perf_evlist__new();
	int err = open_group(group, set, number, 0);

	if (err)
		return err;
	run_groups(&group, 1, &(struct workload){ .run = spin });
	return isnan(read_member(perf_evlist__next(group, NULL))) ? -EBUSY : 0;
}

int counter_set_add(struct counter_set *set, const struct perf_event_attr *attr)
{
	u32 event = set->nr_events;
	int err = 0;

	if (event == COUNTER_SET_MAX_EVENTS)
		return -E2BIG;
	set->attrs[set->nr_events++] = *attr;
	for (u32 number = 0; number <= set->nr_groups; number++) {
		set->group_of[event] = number;
		err = try_group(set, number);
		if (!err) {
			set->nr_groups = MAX(set->nr_groups, number + 1);
			return (int)event;
		}
	}
	set->nr_events--;
	return err;
}

/* Without a @group, its events have no counts. */
static void read_group(struct perf_evlist *group, const struct counter_set *set, u32 number,
		       double *counts)
{
	struct perf_evsel *member = NULL;

	for (u32 i = 0; i < set->nr_events; i++) {
		if (set->group_of[i] != number)
			continue;
		member = group ? perf_evlist__next(group, member) : NULL;
		counts[i] = member ? read_member(member) : NAN;
	}
}

static int count_group(const struct counter_set *set, u32 number, const struct workload *workload,
		       double *counts)
{
	u32 nr = workload->nr_threads ?: 1;
	g_autofree struct perf_evlist **groups = g_new0(struct perf_evlist *, nr);
	bool counted = true;
	int err = 0;

	for (u32 t = 0; t < nr && counted; t++) {
		groups[t] = perf_evlist__new();
		counted = !open_group(groups[t], set, number,
				      workload->nr_threads ? workload->threads[t] : 0);
	}
	if (counted)
		err = run_groups(groups, nr, workload);
	counted = counted && !err && (!workload->counts || workload->counts(workload->context));
	for (u32 t = 0; t < nr; t++) {
		read_group(counted ? groups[t] : NULL, set, number,
			   counts + (size_t)t * set->nr_events);
		delete_group(&groups[t]);
	}
	return err;
}

int counter_set_count(const struct counter_set *set, const struct workload *workload, u32 repeats,
		      double *counts)
{
	size_t nr = (size_t)set->nr_events * (workload->nr_threads ?: 1);
	g_autofree double *runs = g_new(double, nr *repeats);
	g_autofree u32 *nr_runs = g_new0(u32, nr);

	for (u32 repeat = 0; repeat < repeats; repeat++) {
		for (u32 number = 0; number < set->nr_groups; number++) {
			int err = count_group(set, number, workload, counts);

			if (err)
				return err;
		}
		for (size_t i = 0; i < nr; i++) {
			if (!isnan(counts[i]))
				runs[i * repeats + nr_runs[i]++] = counts[i];
		}
	}
	for (size_t i = 0; i < nr; i++)
		counts[i] = interval_of_median(&runs[i * repeats], nr_runs[i], ALPHA).median;
	return 0;
}
