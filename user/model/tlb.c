// SPDX-License-Identifier: GPL-2.0
/*
 * AMD describes the TLB in leaf 0x80000006, recent Intel CPUs in leaf 0x18, and older ones by codes
 * in leaf 2. A CPU leaves the other vendor's registers zero, so the three are tried in turn.
 */
#include "model/tlb.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define INTEL_DESCRIPTORS 2
#define INTEL_TRANSLATION 0x18
#define INTEL_MAX_SUBLEAVES 64
#define AMD_L2 0x80000006
#define AMD_FEATURES_2 0x80000021
#define AMD_L2_TLB_SIZE_X32 (1U << 14)

struct cpuid_leaf tlb_cpuid(u32 leaf, u32 subleaf)
{
	struct cpuid_leaf out = {};

#ifdef __x86_64__
	__get_cpuid_count(leaf, subleaf, &out.eax, &out.ebx, &out.ecx, &out.edx);
#endif
	return out;
}

/* Intel leaves these two registers zero. */
static struct level amd_tlb(cpuid_fn *cpuid, bool huge)
{
	static const u8 ways_by_code[16] = { 0, 1, 2, 3, 4, 6, 8, 0, 16, 0, 32, 48, 64, 96, 128 };
	struct cpuid_leaf leaf = cpuid(AMD_L2, 0);
	u32 word = huge ? leaf.eax : leaf.ebx;
	u32 entries = word >> 16 & 0xfff, code = word >> 28, ways;

	if (cpuid(AMD_FEATURES_2, 0).eax & AMD_L2_TLB_SIZE_X32)
		entries *= 32;
	ways = code == 0xf ? entries : ways_by_code[code];
	return (struct level){ .sets = ways ? entries / ways : 0, .ways = ways };
}

static struct level intel_tlb(cpuid_fn *cpuid, bool huge)
{
	enum {
		DATA = 1,
		UNIFIED = 3,
		LOAD_ONLY = 4
	};
	u32 last = ll_min(cpuid(INTEL_TRANSLATION, 0).eax, INTEL_MAX_SUBLEAVES);
	struct level tlb = {};

	for (u32 subleaf = 0; subleaf <= last; subleaf++) {
		struct cpuid_leaf leaf = cpuid(INTEL_TRANSLATION, subleaf);
		u32 type = leaf.edx & 0x1f, level = leaf.edx >> 5 & 7;

		if (type != DATA && type != UNIFIED && type != LOAD_ONLY)
			continue;
		if (level < 2 || !(leaf.ebx >> huge & 1) || !(leaf.ebx >> 16))
			continue;
		/* Some cores list the second level as two arrays that both take base pages. */
		tlb.sets = tlb.sets ?: leaf.ecx;
		if (tlb.sets)
			tlb.ways += (u64)(leaf.ebx >> 16) * leaf.ecx / tlb.sets;
	}
	return tlb;
}

/* Before leaf 0x18, each byte of leaf 2 stood for a cache or a TLB. */
static struct level old_intel_tlb(cpuid_fn *cpuid, bool huge)
{
	static const struct {
		u8 descriptor;
		bool takes_huge;
		u32 entries, ways;
	} shared_tlbs[] = {
		{ 0xc1, true, 1024, 8 },
		{ 0xc3, true, 1536, 6 },
		{ 0xca, false, 512, 4 },
	};
	struct cpuid_leaf leaf = cpuid(INTEL_DESCRIPTORS, 0);
	u32 words[] = { leaf.eax, leaf.ebx, leaf.ecx, leaf.edx };

	/* The top bit marks a register that holds no descriptors. */
	for (u32 i = 0; i < ARRAY_SIZE(words); i++)
		if (words[i] >> 31)
			words[i] = 0;
	for (u32 i = 0; i < ARRAY_SIZE(shared_tlbs); i++)
		if (memchr(words, shared_tlbs[i].descriptor, sizeof(words)) &&
		    (!huge || shared_tlbs[i].takes_huge))
			return (struct level){ .sets = shared_tlbs[i].entries / shared_tlbs[i].ways,
					       .ways = shared_tlbs[i].ways };
	return (struct level){};
}

struct level tlb_find(cpuid_fn *cpuid, bool huge)
{
	struct level tlb = amd_tlb(cpuid, huge);

	if (!tlb.sets)
		tlb = intel_tlb(cpuid, huge);
	if (!tlb.sets)
		tlb = old_intel_tlb(cpuid, huge);
	tlb.shift = __builtin_ctzl(machine_page_bytes(huge));
	return tlb;
}
