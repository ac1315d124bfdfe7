// SPDX-License-Identifier: GPL-2.0
/* The TLB's geometry, from CPUID registers as several kinds of CPU give them. */
#include "model/tlb.h"

#include "kselftest_harness.h"

struct known_leaf {
	u32 leaf, subleaf;
	struct cpuid_leaf registers;
};

struct shape {
	u32 entries, ways;
};

FIXTURE(cpu){};
FIXTURE_SETUP(cpu)
{
}
FIXTURE_TEARDOWN(cpu)
{
}

FIXTURE_VARIANT(cpu)
{
	struct shape base, huge;
	struct known_leaf leaves[5];
};

FIXTURE_VARIANT_ADD(cpu, amd){
	{ 1536, 6 },
	{ 1536, 3 },
	{ { 0x80000006, 0, { 0x36006400, 0x56006400, 0x02006140 } } },
};

FIXTURE_VARIANT_ADD(cpu, amd_in_units_of_32){
	{ 4096, 16 },
	{ 4096, 4 },
	{ { 0x80000006, 0, { 0x40802040, 0x80804040 } }, { 0x80000021, 0, { 1 << 14 } } },
};

/* A first level, an instruction TLB, and a second level in two arrays of which one takes 2M. */
FIXTURE_VARIANT_ADD(cpu, intel_leaf_18){
	{ 2048, 16 },
	{ 1024, 8 },
	{ { 0x18, 0, { 4 } },
	  { 0x18, 1, { 0, 0x00040001, 16, 0x24 } },
	  { 0x18, 2, { 0, 0x00080001, 32, 0x42 } },
	  { 0x18, 3, { 0, 0x00080007, 128, 0x43 } },
	  { 0x18, 4, { 0, 0x00080009, 128, 0x43 } } },
};

FIXTURE_VARIANT_ADD(cpu, intel_leaf_2){
	{ 1536, 6 },
	{ 1536, 6 },
	{ { 2, 0, { 0x76036301, 0x00f0b5ff, 0, 0x00c30000 } } },
};

FIXTURE_VARIANT_ADD(cpu, intel_leaf_2_base_pages_only){
	{ 512, 4 },
	{},
	{ { 2, 0, { 0x76035a01, 0x80c30000, 0, 0x00ca0000 } } },
};

FIXTURE_VARIANT_ADD(cpu, silent){};

static const FIXTURE_VARIANT(cpu) * asked;

static struct cpuid_leaf recorded_cpuid(u32 leaf, u32 subleaf)
{
	for (u32 i = 0; i < ARRAY_SIZE(asked->leaves); i++)
		if (asked->leaves[i].leaf == leaf && asked->leaves[i].subleaf == subleaf)
			return asked->leaves[i].registers;
	return (struct cpuid_leaf){};
}

TEST_F(cpu, tells_its_last_level)
{
	struct level base, huge;

	asked = variant;
	base = tlb_find(recorded_cpuid, false);
	huge = tlb_find(recorded_cpuid, true);
	EXPECT_EQ(variant->base.entries, level_units(&base));
	EXPECT_EQ(variant->base.ways, base.ways);
	EXPECT_EQ(variant->huge.entries, level_units(&huge));
	EXPECT_EQ(variant->huge.ways, huge.ways);
}

TEST_HARNESS_MAIN
