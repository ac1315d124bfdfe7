// SPDX-License-Identifier: GPL-2.0
/* The table of events. selftests/user/events_test.c checks each code against the kernel's tables. */
#include <hwloc.h>
#include <linux/perf_event.h>

#include "measure/events.h"

const char *const quantity_keys[NR_QUANTITIES] = {
	[Q_CYCLES] = "cycles",	       [Q_INSTRUCTIONS] = "instructions",
	[Q_L1_FILLS] = "l1_fills",     [Q_L2_FILLS] = "l2_fills",
	[Q_DRAM_FILLS] = "dram_fills", [Q_TLB_WALKS] = "tlb_walks",
	[Q_PREFETCHES] = "prefetches", [Q_PREFETCH_FILLS] = "prefetch_fills",
};

/* clang-format off */
#define CYCLES		(1U << Q_CYCLES)
#define INSTRUCTIONS	(1U << Q_INSTRUCTIONS)
#define L1		(1U << Q_L1_FILLS)
#define L2		(1U << Q_L2_FILLS)
#define DRAM		(1U << Q_DRAM_FILLS)
#define WALKS		(1U << Q_TLB_WALKS)
#define PF		(1U << Q_PREFETCHES)
#define PF_FILLS	(1U << Q_PREFETCH_FILLS)

#define RAW(name, quantities, ...) { name, quantities, PERF_TYPE_RAW, __VA_ARGS__ }
#define LOAD_MISSES(name, quantities, cache) \
	{ name, quantities, PERF_TYPE_HW_CACHE, (cache) | PERF_COUNT_HW_CACHE_RESULT_MISS << 16 }

#define INTEL .vendor = "GenuineIntel", .family = 6, .prefetch_level = Q_L2_FILLS
#define INTEL_EVENTS(load_walks, store_walks)					\
	RAW("CPU_CLK_UNHALTED.THREAD_P",	CYCLES,		0x3c),		\
	RAW("INST_RETIRED.ANY_P",		INSTRUCTIONS,	0xc0),		\
	RAW("LONGEST_LAT_CACHE.MISS",		DRAM,		0x412e),	\
	RAW("DTLB_LOAD_MISSES.WALK_COMPLETED",	WALKS,		load_walks),	\
	RAW("DTLB_STORE_MISSES.WALK_COMPLETED",	WALKS,		store_walks)
#define INTEL_FILLS(l2_lines_in)						\
	RAW("L1D.REPLACEMENT",			L1,		0x0151),	\
	RAW("L2_LINES_IN.ALL",			L2,		l2_lines_in)
#define INTEL_DRAM [Q_DRAM_FILLS] = "L3 misses, without prefetches into L3"
#define INTEL_PF [Q_PREFETCHES] = "requests at L2, whether they hit or miss"
#define ATOM_DRAM [Q_DRAM_FILLS] = "last-level misses, perhaps without L2 prefetches"

#define AMD(number) .vendor = "AuthenticAMD", .family = number, .prefetch_level = Q_L1_FILLS
#define ZEN_EVENTS								\
	RAW("ls_not_halted_cyc",		CYCLES,		0x76),		\
	RAW("ex_ret_instr",			INSTRUCTIONS,	0xc0),		\
	RAW("ls_l1_d_tlb_miss.tlb_*_miss",	WALKS,		0xf045)
#define ZEN_L2_MISSES								\
	RAW("l2_cache_req_stat.ic_dc_miss_in_l2", L2,		0x0964),	\
	RAW("l2_pf_miss_l2_hit_l3*",		L2,		0xff71),	\
	RAW("l2_pf_miss_l2_l3*",		L2 | DRAM,	0xff72)
#define ZEN_WALKS [Q_TLB_WALKS] = "walks requested, not completed"
#define ZEN_CAVEATS { ZEN_WALKS, [Q_L2_FILLS] = "L2 misses",			\
		      [Q_DRAM_FILLS] = "an estimate, whose terms may overlap" }

#define GENERIC "the kernel's generic event, which may leave out stores and prefetches"

const struct cpu_events cpu_events[] = {
	{
		"Skylake", INTEL,
		.models = { { 0x4e, 0x4e }, { 0x55, 0x55 }, { 0x5e, 0x5e }, { 0x8e, 0x8e },
			    { 0x9e, 0x9e }, { 0xa5, 0xa6 } },
		.events = {
			INTEL_EVENTS(0x0e08, 0x0e49),
			INTEL_FILLS(0x1ff1),
			RAW("L2_RQSTS.ALL_PF",			PF,		0xf824),
			RAW("L2_RQSTS.PF_MISS",			PF_FILLS,	0x3824),
		},
		.caveats = { INTEL_DRAM, INTEL_PF },
	}, {
		"Ice Lake", INTEL,
		.models = { { 0x7d, 0x7e } },
		.events = {
			INTEL_EVENTS(0x0e08, 0x0e49),
			INTEL_FILLS(0x1ff1),
			RAW("OCR.HWPF_L2_*.ANY_RESPONSE",	PF | PF_FILLS,	0x01b7, 0x10030),
		},
		.caveats = { INTEL_DRAM },
	}, {
		"Ice Lake-X", INTEL,
		.models = { { 0x6a, 0x6a }, { 0x6c, 0x6c } },
		.events = {
			INTEL_EVENTS(0x0e08, 0x0e49),
			INTEL_FILLS(0x1ff1),
			RAW("OCR.HWPF_L2.ANY_RESPONSE",		PF | PF_FILLS,	0x01b7, 0x10070),
		},
		.caveats = { INTEL_DRAM },
	}, {
		"Golden Cove", INTEL,
		.models = { { 0x8f, 0x8f }, { 0x97, 0x97 }, { 0x9a, 0x9a }, { 0xb7, 0xb7 },
			    { 0xba, 0xba }, { 0xbf, 0xbf } },
		.events = {
			INTEL_EVENTS(0x0e12, 0x0e13),
			INTEL_FILLS(0x1f25),
			RAW("L2_RQSTS.ALL_HWPF",		PF,		0xf024),
			RAW("L2_RQSTS.HWPF_MISS",		PF_FILLS,	0x3024),
		},
		.caveats = { INTEL_DRAM, INTEL_PF },
	}, {
		"Gracemont", INTEL, .atom = true,
		.models = { { 0x97, 0x97 }, { 0x9a, 0x9a }, { 0xb7, 0xb7 }, { 0xba, 0xba },
			    { 0xbf, 0xbf } },
		.events = { INTEL_EVENTS(0x0e08, 0x0e49) },
		.caveats = { ATOM_DRAM },
	}, {
		"Crestmont", INTEL, .atom = true,
		.models = { { 0xaa, 0xaa }, { 0xac, 0xac } },
		.events = { INTEL_EVENTS(0x0e08, 0x0e49) },
		.caveats = { ATOM_DRAM },
	}, {
		/* With no big cores beside them, these have the ordinary unit. */
		"Gracemont or Crestmont", INTEL,
		.models = { { 0xaf, 0xaf }, { 0xb6, 0xb6 }, { 0xbe, 0xbe } },
		.events = { INTEL_EVENTS(0x0e08, 0x0e49) },
		.caveats = { ATOM_DRAM },
	}, {
		"Zen 2", AMD(0x17),
		.models = { { 0x30, 0x4f }, { 0x60, 0x7f }, { 0x90, 0x91 }, { 0xa0, 0xaf } },
		.events = {
			ZEN_EVENTS,
			ZEN_L2_MISSES,
			RAW("ls_refills_from_sys.*",		L1,			0x5b43),
			RAW("ls_hw_pf_dc_fill.*",		L1 | PF | PF_FILLS,	0x5b5a),
			RAW("ls_sw_pf_dc_fill.*",		L1,			0x5b59),
			RAW("ls_refills_from_sys.*_dram",	DRAM,			0x4843),
			RAW("ls_hw_pf_dc_fill.*_dram",		DRAM,			0x485a),
			RAW("ls_sw_pf_dc_fill.*_dram",		DRAM,			0x4859),
		},
		.caveats = ZEN_CAVEATS,
	}, {
		"Zen 3", AMD(0x19),
		.models = { { 0x00, 0x0f }, { 0x20, 0x5f } },
		.events = {
			ZEN_EVENTS,
			ZEN_L2_MISSES,
			RAW("ls_any_fills_from_sys.*",		L1,		0x5f44),
			RAW("ls_any_fills_from_sys.*_io_*",	DRAM,		0x4844),
			RAW("ls_hw_pf_dc_fills.*",		PF | PF_FILLS,	0x5f5a),
		},
		.caveats = ZEN_CAVEATS,
	}, {
		"Zen 4", AMD(0x19),
		.models = { { 0x10, 0x1f }, { 0x60, 0xaf } },
		.events = {
			ZEN_EVENTS,
			ZEN_L2_MISSES,
			RAW("ls_any_fills_from_sys.*",		L1,		0xff44),
			RAW("ls_any_fills_from_sys.*_io_*",	DRAM,		0x4844),
			RAW("ls_hw_pf_dc_fills.*",		PF | PF_FILLS,	0xdf5a),
		},
		.caveats = ZEN_CAVEATS,
	}, {
		"Zen 5", AMD(0x1a),
		.models = { { 0x00, 0x2f }, { 0x40, 0x4f }, { 0x60, 0x7f }, { 0xd0, 0xd7 } },
		.events = {
			ZEN_EVENTS,
			RAW("ls_any_fills_from_sys.*",		L1,		0xff44),
			RAW("l2_fill_rsp_src.all",		L2,		0x10000de65),
			RAW("l2_fill_rsp_src.dram_io_*",	DRAM,		0x100004865),
			RAW("ls_hw_pf_dc_fills.*",		PF | PF_FILLS,	0xdf5a),
		},
		.caveats = { ZEN_WALKS },
	}, {
		/* The architecture fixes these codes. Calibration finds those that a core lacks. */
		"Arm Neoverse or Cortex", .vendor = "arm64", .family = 0x41,
		.models = { { 0x000, 0xfff } },
		.events = {
			RAW("CPU_CYCLES",	CYCLES,		0x11),
			RAW("INST_RETIRED",	INSTRUCTIONS,	0x08),
			RAW("L1D_CACHE_REFILL",	L1,		0x03),
			RAW("L2D_CACHE_REFILL",	L2,		0x17),
			RAW("LL_CACHE_MISS_RD",	DRAM,		0x37),
			RAW("DTLB_WALK",	WALKS,		0x34),
		},
		.caveats = { [Q_L2_FILLS] = "code as well as data",
			     [Q_DRAM_FILLS] = "read misses in the system cache",
			     [Q_TLB_WALKS] = "partial walks too" },
	}, {
		"generic",
		.events = {
			{ "cycles", CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
			{ "instructions", INSTRUCTIONS, PERF_TYPE_HARDWARE,
			  PERF_COUNT_HW_INSTRUCTIONS },
			LOAD_MISSES("L1-dcache-load-misses",	L1,	PERF_COUNT_HW_CACHE_L1D),
			LOAD_MISSES("LLC-load-misses",		DRAM,	PERF_COUNT_HW_CACHE_LL),
			LOAD_MISSES("dTLB-load-misses",		WALKS,	PERF_COUNT_HW_CACHE_DTLB),
		},
		.caveats = { [Q_L1_FILLS] = GENERIC, [Q_DRAM_FILLS] = GENERIC,
			     [Q_TLB_WALKS] = "the kernel's generic event; on Arm, L1 TLB misses" },
	},
};

/* clang-format on */

static bool fits(const struct cpu_events *row, const struct cpu_id *id, const struct pmu *pmu)
{
	if (strcmp(row->vendor, id->vendor) != 0 || row->family != id->family ||
	    row->atom != pmu->atom)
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
