// SPDX-License-Identifier: GPL-2.0
#include <hwloc.h>
#include <sched.h>
#include <sys/utsname.h>

#include "base/machine.h"
#include "core/bounds.h"

#define USUAL_LAST_CACHE_BYTES (32ULL << 20)

#ifdef __x86_64__
#include <cpuid.h>

#define CPUID_HYPERVISOR_LEAF 0x40000000

static void identify_cpu(struct machine *machine)
{
	u32 eax, words[3];

	__cpuid(0, eax, words[0], words[2], words[1]);
	memcpy(machine->id.vendor, words, sizeof(words));

	__cpuid(1, eax, words[0], words[1], words[2]);
	machine->id.family = (eax >> 8 & 0xf) + (eax >> 20 & 0xff);
	machine->id.model = (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);

	/* QEMU gives this name only when it emulates the CPU. Under KVM the leaf names KVM. */
	__cpuid(CPUID_HYPERVISOR_LEAF, eax, words[0], words[1], words[2]);
	machine->emulated = !memcmp(words, "TCGTCGTCGTCG", sizeof(words));
}
#else
#include <sys/auxv.h>

#define MIDR_PATH "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1"
#define QEMU_TIMER_HZ 62500000

static void identify_cpu(struct machine *machine)
{
	g_autofree char *path = g_strdup_printf(MIDR_PATH, machine->cpu_number);
	struct cpu_id *id = &machine->id;
	u64 midr = 0, timer_hz;

	/* The register is that of whichever core this thread is on, which may be another kind. */
	if (!machine_read_number(path, "", &midr) && getauxval(AT_HWCAP) & HWCAP_CPUID)
		asm("mrs %0, midr_el1" : "=r"(midr));
	g_strlcpy(id->vendor, "arm64", sizeof(id->vendor));
	id->family = midr >> 24 & 0xff;
	id->model = midr >> 4 & 0xfff;

	/*
	 * A KVM guest sees its host's timer and CPU. Where QEMU translates it has a timer of its
	 * own, except in recent versions of the CPU "max", which has the part number 'Q'.
	 */
	asm("mrs %0, cntfrq_el0" : "=r"(timer_hz));
	machine->emulated = timer_hz == QEMU_TIMER_HZ || (id->family == 0 && id->model == 'Q');
}
#endif

static bool under_valgrind(void)
{
	const char *preload = getenv("LD_PRELOAD");

	return preload && strstr(preload, "vgpreload_core");
}

static void add_cache(struct machine *machine, const struct hwloc_cache_attr_s *attr)
{
	struct cache cache = {
		.level = attr->depth,
		.bytes = attr->size,
		.line = attr->linesize ? attr->linesize : LL_LINE_BYTES,
	};

	if (!cache.bytes || machine->nr_caches == MAX_CACHE_LEVELS)
		return;
	/* -1 stands for fully associative. */
	cache.ways = attr->associativity < 0 ? cache.bytes / cache.line : (u32)attr->associativity;
	machine->caches[machine->nr_caches++] = cache;
}

static void read_ancestors(struct machine *machine, hwloc_obj_t object)
{
	for (; object; object = object->parent) {
		const char *name = hwloc_obj_get_info_by_name(object, "CPUModel");

		if (name)
			g_strlcpy(machine->cpu, name, sizeof(machine->cpu));
		if (hwloc_obj_type_is_dcache(object->type))
			add_cache(machine, &object->attr->cache);
	}
}

struct hwloc_topology *machine_topology(void)
{
	hwloc_topology_t topology;

	/* The plugins find GPUs and read XML, and loading them takes longer than all the rest. */
	g_setenv("HWLOC_PLUGINS_PATH", "/dev/null", TRUE);
	g_setenv("HWLOC_HIDE_ERRORS", "2", FALSE);
	if (hwloc_topology_init(&topology))
		return NULL;
	/* It would move this thread to each CPU in turn, to learn what sysfs tells already. */
	hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
	hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
	if (!hwloc_topology_load(topology))
		return topology;
	hwloc_topology_destroy(topology);
	return NULL;
}

static void read_topology(struct machine *machine)
{
	hwloc_topology_t topology = machine_topology();

	if (!topology)
		return;
	read_ancestors(machine, hwloc_get_pu_obj_by_os_index(topology, machine->cpu_number));
	hwloc_topology_destroy(topology);
}

void machine_find(struct machine *machine, int cpu)
{
	struct utsname names;

	*machine = (struct machine){ .cpu_number = cpu >= 0 ? cpu : sched_getcpu() };
	identify_cpu(machine);
	machine->emulated |= under_valgrind();
	snprintf(machine->cpu, sizeof(machine->cpu), "%s %#x part %#x", machine->id.vendor,
		 machine->id.family, machine->id.model);
	if (!uname(&names))
		g_strlcpy(machine->kernel, names.release, sizeof(machine->kernel));
	read_topology(machine);
	machine->last_cache_bytes = machine->nr_caches ?
					    machine->caches[machine->nr_caches - 1].bytes :
					    USUAL_LAST_CACHE_BYTES;
}

/* The CPUs that the process was started with, which all its children are to have. */
static bool pinned;
static cpu_set_t unpinned_cpus;

int machine_pin(struct diagnostics *diagnostics, int cpu)
{
	cpu_set_t cpus;

	if (!pinned && sched_getaffinity(0, sizeof(unpinned_cpus), &unpinned_cpus))
		return fail(diagnostics,
			    phrase("cannot read this thread's CPUs: %s", g_strerror(errno)));
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		return bad_input(diagnostics,
				 phrase("--cpu %d: no such CPU is online and open to this process",
					cpu),
				 "Leave --cpu out, or choose one that `lscpu -e` lists.");
	pinned = true;
	return 0;
}

void machine_allowed_cpus(cpu_set_t *cpus)
{
	*cpus = unpinned_cpus;
	if (!pinned)
		sched_getaffinity(0, sizeof(*cpus), cpus);
}

void machine_unpin(void *unused)
{
	if (pinned)
		sched_setaffinity(0, sizeof(unpinned_cpus), &unpinned_cpus);
}
