// SPDX-License-Identifier: GPL-2.0
/* Finds the unit that counts for a CPU, and its row of the table. */
#include <hwloc.h>
#include <linux/perf_event.h>

#include "measure/events.h"

const char *const quantity_keys[NR_QUANTITIES] = {
	[Q_CYCLES] = "cycles",	       [Q_INSTRUCTIONS] = "instructions",
	[Q_L1_FILLS] = "l1_fills",     [Q_L2_FILLS] = "l2_fills",
	[Q_DRAM_FILLS] = "dram_fills", [Q_TLB_WALKS] = "tlb_walks",
	[Q_PREFETCHES] = "prefetches", [Q_PREFETCH_FILLS] = "prefetch_fills",
};

static bool fits(const struct cpu_events *row, const struct cpu_id *id, const struct pmu *pmu)
{
	if (strcmp(row->vendor, id->vendor) != 0 || row->atom != pmu->atom ||
	    (row->family != ANY_FAMILY && row->family != id->family))
		return false;
	for (const struct model_range *range = row->models; range->last; range++) {
		if (id->model >= range->first && id->model <= range->last)
			return true;
	}
	return false;
}

const struct cpu_events *events_for(const struct cpu_id *id, const struct pmu *pmu)
{
	const struct cpu_events *row = cpu_events;

	while (row->vendor && !fits(row, id, pmu))
		row++;
	return row;
}

static bool list_has(const char *list, int cpu)
{
	hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
	bool has = !hwloc_bitmap_list_sscanf(cpus, list) && hwloc_bitmap_isset(cpus, cpu);

	hwloc_bitmap_free(cpus);
	return has;
}

/* A core's unit is called "cpu", or else lists its "cpus". Other units have a "cpumask". */
bool pmu_find(struct pmu *pmu, const char *directory, int cpu)
{
	g_autoptr(GDir) units = g_dir_open(directory, 0, NULL);
	u32 nr_core_units = 0;
	bool found = false;
	const char *name;

	*pmu = (struct pmu){ .type = PERF_TYPE_RAW };
	while (units && (name = g_dir_read_name(units))) {
		g_autofree char *cpus_path = g_build_filename(directory, name, "cpus", NULL);
		g_autofree char *type_path = g_build_filename(directory, name, "type", NULL);
		g_autofree char *cpus = NULL;
		u64 type;

		if (!g_file_get_contents(cpus_path, &cpus, NULL, NULL) && strcmp(name, "cpu") != 0)
			continue;
		nr_core_units++;
		if ((cpus && !list_has(g_strchomp(cpus), cpu)) ||
		    !machine_read_number(type_path, "", &type))
			continue;
		pmu->type = type;
		g_strlcpy(pmu->name, name, sizeof(pmu->name));
		pmu->atom = !strcmp(name, "cpu_atom") || !strcmp(name, "cpu_lowpower");
		found = true;
	}
	pmu->hybrid = nr_core_units > 1;
	return found;
}

bool event_is_hardware(const struct event *event)
{
	return event->type != PERF_TYPE_SOFTWARE && event->type != PERF_TYPE_TRACEPOINT;
}

struct event events_address(const struct event *event, const struct pmu *pmu)
{
	bool generic = event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
	struct event addressed = *event;

	if (event->type == PERF_TYPE_RAW)
		addressed.type = pmu->type;
	else if (generic && pmu->hybrid)
		addressed.config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
	return addressed;
}
