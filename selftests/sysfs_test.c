// SPDX-License-Identifier: GPL-2.0
/* The sysfs interface, used as its ABI page says. */
#include "fixture.h"

#include <stdint.h>

#define SMALL "count=1000;samples=2"

static bool prints(const char *command, const char *expected)
{
	char *output = shell("set -e; cd " SYSFS "; %s", command);
	bool same = output && !strcmp(output, expected);

	if (output && !same)
		ksft_print_msg("%s printed: %s\n", command, output);
	free(output);
	return same;
}

MODULE_TEST(autorun_measures_and_a_plain_load_does_not)
{
	ASSERT_EQ(0, module_unload());
	EXPECT_EQ(EINVAL, module_load("autorun=nonsense"));
	EXPECT_FALSE(module_loaded());

	ASSERT_EQ(0, module_load("autorun=counters count=500"));
	EXPECT_TRUE(prints("echo results/*", "results/bump results/read_all\n"));
	EXPECT_EQ(500, get_number("results/bump/soa/records"));
	EXPECT_GT(get_number("results/read_all/aos/ps_per_record"), 0);
	EXPECT_EQ(0, buffer_bytes());

	ASSERT_EQ(0, module_unload());
	ASSERT_EQ(0, module_load(""));
	EXPECT_TRUE(prints("ls results", ""));
}

MODULE_TEST(a_shell_session_goes_from_a_builtin_to_a_custom_record)
{
	EXPECT_TRUE(prints("echo particle6 > experiment; echo update_xy > loop;"
			   "echo aos soa > layouts; echo 1000 > count; echo run > command;"
			   "echo results/*/*; cat results/update_xy/soa/described",
			   "results/update_xy/aos results/update_xy/soa\n0\n"));
	EXPECT_TRUE(prints("echo custom > experiment; echo 8 8 4 72:1 > fields; echo 0 1 > reads;"
			   "echo 1 > writes; echo run > command;"
			   "echo results/*/*; cat results/custom/soa/described loop",
			   "results/custom/aos results/custom/soa\n1\nall\n"));
}

MODULE_TEST(a_result_is_the_median_of_its_samples)
{
	unsigned long long median;

	ASSERT_EQ(0, configure("loop=move;layouts=soa;count=1000;samples=7;command=run"));
	median = get_number("results/move/soa/ps_per_record");
	EXPECT_GT(get_number("results/move/soa/ps_per_record_min"), 0);
	EXPECT_LE(get_number("results/move/soa/ps_per_record_min"), median);
	EXPECT_GE(get_number("results/move/soa/ps_per_record_max"), median);
	EXPECT_EQ(7, get_number("results/move/soa/samples"));
	EXPECT_GT(get_number("results/move/soa/max_slice_ns"), 0);
	EXPECT_EQ(getpagesize(), get_number("results/move/soa/page_size"));
}

MODULE_TEST(run_measures_identical_layouts_once)
{
	ASSERT_EQ(0, configure(SMALL ";loop=sum_one;layouts=aos soa hybrid soa;command=run"));
	EXPECT_TRUE(prints("cd results/sum_one; grep . */same_as", "hybrid/same_as:soa\n"));
	EXPECT_STREQ(get("results/sum_one/soa/ps_per_record"),
		     get("results/sum_one/hybrid/ps_per_record"));
}

MODULE_TEST(a_layout_without_code_makes_every_loop_described)
{
	ASSERT_EQ(0, configure(SMALL ";loop=move;layouts=aos x,y/vx/* aosoa3 z/*;command=run"));
	EXPECT_TRUE(prints("cd results/move; grep . */described custom*/layout",
			   "aos/described:1\naosoa3/described:1\ncustom0/described:1\n"
			   "custom1/described:1\ncustom0/layout:x,y/vx/*\ncustom1/layout:z/*\n"));
}

MODULE_TEST(names_too_long_for_a_directory_stay_apart)
{
	ASSERT_EQ(0,
		  configure(SMALL ";loop=move;layouts=aosoa%040d aosoa%040d;command=run", 8, 16));
	EXPECT_TRUE(prints("echo results/move/*", "results/move/custom0 results/move/custom1\n"));
}

MODULE_TEST(the_steps_of_a_run_give_the_same_checksum)
{
	char checksum[32];

	ASSERT_EQ(0, configure(SMALL ";experiment=order;layouts=aos soa;command=run"));
	snprintf(checksum, sizeof(checksum), "%.20s", get("results/sum_if/aos/checksum"));

	ASSERT_EQ(0, configure("layouts=split;command=prepare"));
	EXPECT_GT(buffer_bytes(), 1000 * 112);
	ASSERT_EQ(0, configure("command=warm;command=renew;command=sample;command=release"));
	EXPECT_EQ(0, buffer_bytes());
	EXPECT_TRUE(prints("echo results/*/*", "results/read_all/split results/sum_if/split\n"));
	EXPECT_STREQ(checksum, get("results/sum_if/split/checksum"));
}

MODULE_TEST(single_commands_keep_copies_apart)
{
	unsigned long long one;

	ASSERT_EQ(0, configure(SMALL ";loop=sum_one;layouts=aos;command=prepare"));
	one = buffer_bytes();
	ASSERT_EQ(0, configure("layouts=+aos;layouts=+aos;command=prepare"));
	EXPECT_EQ(3 * one, buffer_bytes());

	EXPECT_EQ(EINVAL, put("command", "sample 2 5"));
	EXPECT_EQ(EINVAL, put("command", "warm 3"));
	ASSERT_EQ(0, configure("command=warm 2"));
	EXPECT_CONTAINS(get("last/sample_ns"), "errno");
	ASSERT_EQ(0, configure("command=sample 2 5;command=idle 3"));
	EXPECT_EQ(5000, get_number("last/sample_records"));
	EXPECT_GT(get_number("last/sample_slices"), 0);
	EXPECT_GE(get_number("last/sample_ns"), get_number("last/sample_max_slice_ns"));
}

MODULE_TEST(indices_take_a_logged_order)
{
	static uint32_t indices[3000];
	char checksum[32];

	ASSERT_EQ(0, configure("count=3000;samples=1;loop=move;layouts=soa;command=run"));
	snprintf(checksum, sizeof(checksum), "%.20s", get("results/move/soa/checksum"));
	ASSERT_EQ(0, configure("order=file"));
	EXPECT_EQ(EINVAL, put("command", "run"));

	/* Every record once, backwards, in several writes. */
	for (uint32_t k = 0; k < ARRAY_SIZE(indices); k++)
		indices[k] = ARRAY_SIZE(indices) - 1 - k;
	ASSERT_EQ(0, put_bytes("indices", indices, sizeof(indices)));
	ASSERT_EQ(0, configure("command=run"));
	EXPECT_STREQ(checksum, get("results/move/soa/checksum"));

	ASSERT_EQ(0, put_bytes("indices", indices, 7 * sizeof(*indices)));
	ASSERT_EQ(0, configure("command=prepare;command=sample"));
	EXPECT_EQ(7, get_number("results/move/soa/records"));
	EXPECT_EQ(EBUSY, put_bytes("indices", indices, sizeof(*indices)));

	ASSERT_EQ(0, configure("count=2999"));
	EXPECT_EQ(EINVAL, put("command", "run"));
	EXPECT_CONTAINS(get("error"), "index 2999");
	ASSERT_EQ(0, put_bytes("indices", indices + 1, 5));
	EXPECT_EQ(EINVAL, put("command", "run"));
}

MODULE_TEST(huge_pages_are_reported_as_obtained)
{
	unsigned long long size, base = getpagesize(), huge = base * (base / 8);

	ASSERT_EQ(0, configure(SMALL ";loop=sum_one;layouts=aos;pages=huge;command=prepare"));
	EXPECT_GE(buffer_bytes(), huge);
	ASSERT_EQ(0, configure("command=sample"));
	size = get_number("results/sum_one/aos/page_size");
	/* Memory this free is not too fragmented to yield one, unless it is of 512 MiB. */
	if (get_number("/proc/uptime") < 600 && base < 65536 &&
	    !strstr(get("/proc/cmdline"), "nohuge"))
		EXPECT_EQ(huge, size);
	EXPECT_TRUE(size == huge || size == base);
}

MODULE_TEST(a_list_grows_to_the_widest_record_and_no_further)
{
	char fields[4096] = "";

	for (int i = 0; i < 256; i++)
		strcat(fields, " 64:64");
	ASSERT_EQ(0, configure("fields=%s;fields=+%s;fields=+%s;fields=+%s", fields, fields, fields,
			       fields));
	EXPECT_EQ(EINVAL, put("fields", "+1"));
	ASSERT_EQ(0, configure("experiment=custom;reads=0,1023;layouts=aos;count=2;command=run"));
	EXPECT_EQ(EINVAL, put("reads", "1024"));

	ASSERT_EQ(0, configure("fields=4;fields=+2  1;fields=+"));
	EXPECT_STREQ("4 2 1", get("fields"));
	EXPECT_STREQ("", get("reads"));
}

TEST_HARNESS_MAIN
