// SPDX-License-Identifier: GPL-2.0
#include <hwloc.h>

#include "core/team.h"
#include "study/threads.h"

/* Numbers that no loop names get no thread, and so need no CPU. */
static u32 number_threads(struct experiment *experiment)
{
	u32 nr = 0;

	for (u32 named = 0; named < LL_MAX_THREADS; named++) {
		bool found = false;

		for (u32 i = 0; i < experiment->nr_loops; i++) {
			if (experiment->loops[i].named_thread == named) {
				experiment->loops[i].thread = nr;
				found = true;
			}
		}
		nr += found;
	}
	return nr;
}

int threads_settle(struct experiment *experiment)
{
	const struct settings *settings = experiment->settings;
	const struct numbers *cpus = settings->cpus;

	if (cpus && settings->cpu >= 0)
		return bad_input(experiment->diagnostics, "--cpu and --cpus contradict each other",
				 "Give one of them.");
	if (!experiment->concurrent) {
		experiment->threads = settings->threads ?: cpus ? cpus->nr : 1;
		return 0;
	}
	if (experiment->nr_loops > LL_MAX_CONCURRENT_LOOPS)
		return bad_input(experiment->diagnostics,
				 phrase("there are %u loops; with thread= the limit is %u",
					experiment->nr_loops, LL_MAX_CONCURRENT_LOOPS),
				 "Leave out those that share no line with another thread's.");
	experiment->threads = number_threads(experiment);
	if (settings->threads && settings->threads != experiment->threads)
		return bad_input(
			experiment->diagnostics,
			phrase("--threads %u divides each pass, but thread= gives the loops %s of their own",
			       settings->threads, phrase_plural(experiment->threads, "thread")),
			"Leave out one of the two.");
	return 0;
}

struct ll_threads threads_of_loop(const struct experiment *experiment, const struct loop *loop,
				  u64 count)
{
	struct ll_threads threads = { experiment->threads, true, loop->thread };
	struct pool *pool = &experiment->study->pool;
	struct ll_companion *companions;
	u8 *access;

	if (!experiment->concurrent)
		return (struct ll_threads){ experiment->threads > 1 ? experiment->threads : 0 };
	companions = pool_array(pool, struct ll_companion, experiment->nr_loops);
	access = pool_keep(pool, g_memdup2(loop->core.access, experiment->record.nr_fields));
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct loop *other = &experiment->loops[i];

		if (other->thread == loop->thread)
			continue;
		companions[threads.nr_companions++] = (struct ll_companion){
			&other->core, ll_team_order(&threads, other->order, count), other->thread
		};
		for (u32 f = 0; f < experiment->record.nr_fields; f++)
			access[f] |= other->core.access[f];
	}
	threads.companions = companions;
	threads.access = access;
	return threads;
}

static struct cpus find_cpus(struct study *study, u32 nr)
{
	struct cpus cpus = { { 1, { study_machine(study)->cpu_number } } };
	hwloc_topology_t topology = machine_topology();
	cpu_set_t allowed;

	if (study->settings->cpus) {
		cpus.numbers = *study->settings->cpus;
		cpus.numbers.nr = MIN(cpus.numbers.nr, nr);
	} else {
		machine_allowed_cpus(&allowed);
		cpus_choose(&cpus, topology, &allowed, nr);
	}
	cpus_describe(&cpus, topology);
	if (topology)
		hwloc_topology_destroy(topology);
	return cpus;
}

const struct cpus *threads_cpus(const struct experiment *experiment)
{
	struct study *study = experiment->study;

	if (study->cpus_wanted != experiment->threads) {
		study->cpus_wanted = experiment->threads;
		study->cpus = pool_array(&study->pool, struct cpus, 1);
		*study->cpus = find_cpus(study, experiment->threads);
	}
	return study->cpus;
}

const char *threads_shortage(const struct experiment *experiment)
{
	u32 nr = experiment->threads > 1 ? threads_cpus(experiment)->numbers.nr : 1;

	if (nr == experiment->threads)
		return NULL;
	return pool_printf(
		&experiment->study->pool,
		"%u threads need as many CPUs to run at the same time, and %s %u; take fewer threads, or %s",
		experiment->threads,
		experiment->study->settings->cpus ? "--cpus names" : "this process has", nr,
		experiment->study->settings->cpus ? "name more CPUs" : "a larger machine");
}
