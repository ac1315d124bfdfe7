// SPDX-License-Identifier: GPL-2.0
#include <hwloc.h>

#include "base/cpus.h"

/* What counts against a CPU. Each outweighs those below it, and any distance. */
#define OTHER_KIND (1 << 8)
#define SHARED_CORE (1 << 9)

static hwloc_obj_t find_cpu(hwloc_topology_t topology, u32 cpu)
{
	return topology ? hwloc_get_pu_obj_by_os_index(topology, cpu) : NULL;
}

static hwloc_obj_t core_of(hwloc_topology_t topology, hwloc_obj_t cpu)
{
	return hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu) ?: cpu;
}

/* How many of the first @nr of @numbers are on the core of @cpu. */
static u32 on_core(hwloc_topology_t topology, hwloc_obj_t cpu, const struct numbers *numbers,
		   u32 nr)
{
	hwloc_obj_t core = core_of(topology, cpu);
	u32 found = 0;

	for (u32 i = 0; i < nr; i++)
		found += hwloc_bitmap_isset(core->cpuset, numbers->at[i]);
	return found;
}

static int drawback(hwloc_topology_t topology, u32 number, const struct numbers *chosen)
{
	hwloc_obj_t cpu = find_cpu(topology, number), first = find_cpu(topology, chosen->at[0]);

	if (!cpu || !first)
		return 0;
	return SHARED_CORE * (int)on_core(topology, cpu, chosen, chosen->nr) +
	       OTHER_KIND * (hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0) !=
			     hwloc_cpukinds_get_by_cpuset(topology, first->cpuset, 0)) +
	       cpu->depth - hwloc_get_common_ancestor_obj(topology, cpu, first)->depth;
}

void cpus_choose(struct cpus *cpus, struct hwloc_topology *topology, const cpu_set_t *allowed,
		 u32 nr)
{
	struct numbers *chosen = &cpus->numbers;
	cpu_set_t left = *allowed;

	CPU_CLR(chosen->at[0], &left);
	while (chosen->nr < nr && CPU_COUNT(&left)) {
		int least = INT_MAX;
		u32 best = 0;

		for (u32 cpu = 0; cpu < CPU_SETSIZE; cpu++) {
			int against = CPU_ISSET(cpu, &left) ? drawback(topology, cpu, chosen) :
							      INT_MAX;

			if (against < least) {
				least = against;
				best = cpu;
			}
		}
		CPU_CLR(best, &left);
		chosen->at[chosen->nr++] = best;
	}
}

void cpus_describe(struct cpus *cpus, struct hwloc_topology *topology)
{
	struct cpus found = { cpus->numbers, .known = true, .share_node = true };
	hwloc_obj_t first = find_cpu(topology, cpus->numbers.at[0]), common = first;

	for (u32 i = 0; i < cpus->numbers.nr; i++) {
		hwloc_obj_t cpu = find_cpu(topology, cpus->numbers.at[i]);

		if (!cpu)
			return;
		found.share_core |= on_core(topology, cpu, &cpus->numbers, i) > 0;
		found.share_node &= hwloc_bitmap_isequal(cpu->nodeset, first->nodeset);
		common = hwloc_get_common_ancestor_obj(topology, common, cpu);
	}
	while (common && !hwloc_obj_type_is_dcache(common->type))
		common = common->parent;
	found.shared_cache = common ? common->attr->cache.depth : 0;
	*cpus = found;
}
