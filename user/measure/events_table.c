// SPDX-License-Identifier: GPL-2.0
/* The events of each CPU. selftests/user/events_test.c checks them against the kernel's tables. */
#include <linux/perf_event.h>

#include "measure/events.h"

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

#define INTEL_FAMILY(number) .vendor = "GenuineIntel", .family = number, .prefetch_level = Q_L2_FILLS
#define INTEL INTEL_FAMILY(6)
#define INTEL_ARCHITECTURAL(cycles)						\
	RAW(cycles,					CYCLES,		0x3c),		\
	RAW("INST_RETIRED.ANY_P",		INSTRUCTIONS,	0xc0),		\
	RAW("LONGEST_LAT_CACHE.MISS",		DRAM,		0x412e)
#define INTEL_WALKS(load_walks, store_walks)					\
	RAW("DTLB_LOAD_MISSES.WALK_COMPLETED",	WALKS,		load_walks),	\
	RAW("DTLB_STORE_MISSES.WALK_COMPLETED",	WALKS,		store_walks)
#define INTEL_EVENTS(load_walks, store_walks) \
	INTEL_ARCHITECTURAL("CPU_CLK_UNHALTED.THREAD_P"), INTEL_WALKS(load_walks, store_walks)
#define INTEL_FILLS(l2_lines_in)						\
	RAW("L1D.REPLACEMENT",			L1,		0x0151),	\
	RAW("L2_LINES_IN.ALL",			L2,		l2_lines_in)
#define GOLDEN_COVE_EVENTS							\
	INTEL_EVENTS(0x0e12, 0x0e13),						\
	INTEL_FILLS(0x1f25),							\
	RAW("L2_RQSTS.ALL_HWPF",		PF,		0xf024),	\
	RAW("L2_RQSTS.HWPF_MISS",		PF_FILLS,	0x3024)
/* These cores have three private caches. CPUID calls the first L1, and the events call it L0. */
#define LION_COVE_EVENTS(l2_lines_in)						\
	INTEL_EVENTS(0x0e12, 0x0e13),						\
	RAW("L1D.L0_REPLACEMENT",		L1,		0x0151),	\
	RAW("L2_LINES_IN.ALL",			L2,		l2_lines_in)
#define ATOM_ARCHITECTURAL INTEL_ARCHITECTURAL("CPU_CLK_UNHALTED.CORE_P")
#define ATOM_EVENTS ATOM_ARCHITECTURAL, INTEL_WALKS(0x0e08, 0x0e49)
#define ATOM_FILLS RAW("L2_LINES_IN.[EFMS]",	L2,		0x1e25)
#define DARKMONT_PREFETCHES							\
	RAW("L2_REQUEST.HWPF",			PF,		0xc824),	\
	RAW("L2_REQUEST.HWPF_MISS",		PF_FILLS,	0x4824)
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
#define ZEN_5_EVENTS								\
	ZEN_EVENTS,								\
	RAW("ls_any_fills_from_sys.*",		L1,		0xff44),	\
	RAW("l2_fill_rsp_src.all",		L2,		0x10000de65),	\
	RAW("l2_fill_rsp_src.dram_io_*",	DRAM,		0x100004865),	\
	RAW("ls_hw_pf_dc_fills.*",		PF | PF_FILLS,	0xdf5a)
#define ZEN_WALKS [Q_TLB_WALKS] = "walks requested, not completed"
#define ZEN_CAVEATS { ZEN_WALKS, [Q_L2_FILLS] = "L2 misses",			\
		      [Q_DRAM_FILLS] = "an estimate, whose terms may overlap" }

#define ARM(implementer) .vendor = "arm64", .family = implementer, .prefetch_level = Q_L1_FILLS
#define ARM_EVENTS								\
	RAW("CPU_CYCLES",			CYCLES,		0x11),		\
	RAW("INST_RETIRED",			INSTRUCTIONS,	0x08),		\
	RAW("L1D_CACHE_REFILL",			L1,		0x03),		\
	RAW("L2D_CACHE_REFILL",			L2,		0x17),		\
	RAW("LL_CACHE_MISS_RD",			DRAM,		0x37),		\
	RAW("DTLB_WALK",			WALKS,		0x34)
#define ARM_PREFETCHES RAW("L1D_CACHE_REFILL_HWPRF", PF | PF_FILLS, 0x81bc)
#define ARM_CAVEATS { [Q_L2_FILLS] = "code as well as data",			\
		      [Q_DRAM_FILLS] = "read misses in the system cache",	\
		      [Q_TLB_WALKS] = "partial walks too" }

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
		"Ice Lake or Rocket Lake", INTEL,
		.models = { { 0x7d, 0x7e }, { 0xa7, 0xa7 } },
		.events = {
			INTEL_EVENTS(0x0e08, 0x0e49),
			INTEL_FILLS(0x1ff1),
			RAW("OCR.HWPF_L2_*.ANY_RESPONSE",	PF | PF_FILLS,	0x01b7, 0x10030),
		},
		.caveats = { INTEL_DRAM },
	}, {
		/* It has no event for the L2 prefetcher. */
		"Tiger Lake", INTEL,
		.models = { { 0x8c, 0x8d } },
		.events = { INTEL_EVENTS(0x0e08, 0x0e49), INTEL_FILLS(0x1ff1) },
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
			    { 0xba, 0xba }, { 0xbf, 0xbf }, { 0xcf, 0xcf } },
		.events = { GOLDEN_COVE_EVENTS },
		.caveats = { INTEL_DRAM, INTEL_PF },
	}, {
		"Redwood Cove", INTEL,
		.models = { { 0xaa, 0xaa }, { 0xac, 0xae }, { 0xb5, 0xb5 } },
		.events = { GOLDEN_COVE_EVENTS },
		.caveats = { INTEL_DRAM, INTEL_PF },
	}, {
		/* From here on, the big cores have no event for the L2 prefetcher. */
		"Lion Cove or Cougar Cove", INTEL,
		.models = { { 0xbd, 0xbd }, { 0xc5, 0xc6 }, { 0xcc, 0xcc }, { 0xd5, 0xd5 },
			    { 0xe5, 0xe5 } },
		.events = { LION_COVE_EVENTS(0x1f25) },
		.caveats = { INTEL_DRAM },
	}, {
		"Nova Lake's big core", INTEL_FAMILY(18),
		.models = { { 0x01, 0x01 }, { 0x03, 0x03 } },
		.events = { LION_COVE_EVENTS(0x3f25) },
		.caveats = { INTEL_DRAM },
	}, {
		"Gracemont", INTEL, .atom = true,
		.models = { { 0x97, 0x97 }, { 0x9a, 0x9a }, { 0xb7, 0xb7 }, { 0xba, 0xba },
			    { 0xbf, 0xbf } },
		.events = { ATOM_EVENTS },
		.caveats = { ATOM_DRAM },
	}, {
		"Crestmont or Skymont", INTEL, .atom = true,
		.models = { { 0xaa, 0xaa }, { 0xac, 0xac }, { 0xb5, 0xb5 }, { 0xbd, 0xbd },
			    { 0xc5, 0xc6 } },
		.events = { ATOM_EVENTS, ATOM_FILLS },
		.caveats = { ATOM_DRAM },
	}, {
		"Darkmont", INTEL, .atom = true,
		.models = { { 0xcc, 0xcc }, { 0xd5, 0xd5 }, { 0xe5, 0xe5 } },
		.events = { ATOM_EVENTS, DARKMONT_PREFETCHES },
		.caveats = { ATOM_DRAM, INTEL_PF },
	}, {
		"Nova Lake's small core", INTEL_FAMILY(18), .atom = true,
		.models = { { 0x01, 0x01 }, { 0x03, 0x03 } },
		.events = { ATOM_ARCHITECTURAL },
		.caveats = { ATOM_DRAM },
	}, {
		/* With no big cores beside them, these three have the ordinary unit. */
		"Tremont or Gracemont", INTEL,
		.models = { { 0x86, 0x86 }, { 0x96, 0x96 }, { 0x9c, 0x9c }, { 0xbe, 0xbe } },
		.events = { ATOM_EVENTS },
		.caveats = { ATOM_DRAM },
	}, {
		"Crestmont", INTEL,
		.models = { { 0xaf, 0xaf }, { 0xb6, 0xb6 } },
		.events = { ATOM_EVENTS, ATOM_FILLS },
		.caveats = { ATOM_DRAM },
	}, {
		"Darkmont", INTEL,
		.models = { { 0xdd, 0xdd } },
		.events = { ATOM_EVENTS, DARKMONT_PREFETCHES },
		.caveats = { ATOM_DRAM, INTEL_PF },
	}, {
		"Zen 2", AMD(0x17),
		.models = { { 0x30, 0xff } },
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
		.models = { { 0x10, 0x1f }, { 0x60, 0xff } },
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
		.events = { ZEN_5_EVENTS },
		.caveats = { ZEN_WALKS },
	}, {
		"Zen 6", AMD(0x1a),
		.models = { { 0x30, 0x3f }, { 0x50, 0x5f }, { 0x80, 0xcf }, { 0xd8, 0xff } },
		.events = { ZEN_5_EVENTS },
		.caveats = { ZEN_WALKS },
	}, {
		"Neoverse N3", ARM(0x41),
		.models = { { 0xd8e, 0xd8e } },
		.events = { ARM_EVENTS, ARM_PREFETCHES },
		.caveats = ARM_CAVEATS,
	}, {
		"Monaka", ARM(0x46),
		.models = { { 0x003, 0x003 } },
		.events = { ARM_EVENTS, ARM_PREFETCHES },
		.caveats = ARM_CAVEATS,
	}, {
		"Olympus", ARM(0x4e),
		.models = { { 0x010, 0x010 } },
		.events = { ARM_EVENTS, ARM_PREFETCHES },
		.caveats = ARM_CAVEATS,
	}, {
		/* The architecture fixes these codes. Calibration finds those that a core lacks. */
		"Arm", ARM(ANY_FAMILY),
		.models = { { 0x000, 0xfff } },
		.events = { ARM_EVENTS },
		.caveats = ARM_CAVEATS,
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
			     [Q_TLB_WALKS] = "the kernel's generic event" },
	},
};

/* clang-format on */
