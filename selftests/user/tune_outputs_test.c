// SPDX-License-Identifier: GPL-2.0
/* Which differences between two runs' outputs are masked, and which never are. */
#include "kselftest_harness.h"
#include "tune/outputs.h"

static struct outputs *printed(const char *text)
{
	struct outputs *outputs = pool_array(pool_scratch(), struct outputs, 1);

	outputs_add(outputs, "out", g_bytes_new(text, strlen(text)));
	return outputs;
}

static struct outputs *learnt(const char *first, const char *second)
{
	struct outputs *reference = printed(first);

	if (outputs_learn(reference, printed(second)))
		abort();
	return reference;
}

TEST(only_the_number_that_varied_is_masked)
{
	struct outputs *reference = learnt("sum 12 in 0.51 s\nleft 3\n",
					   "sum 12 in 0.49 s\nleft 3\n");

	EXPECT_EQ(1, reference->nr_masked);
	EXPECT_FALSE(outputs_compare(reference, printed("sum 12 in 10 s\nleft 3\n")));
	EXPECT_TRUE(outputs_compare(reference, printed("sum 13 in 0.51 s\nleft 3\n")));
	EXPECT_TRUE(outputs_compare(reference, printed("sum -12 in 0.51 s\nleft 3\n")));
	EXPECT_TRUE(outputs_compare(reference, printed("sum 12.0 in 0.51 s\nleft 3\n")));
	EXPECT_TRUE(outputs_compare(reference, printed("sum 12 in nan s\nleft 3\n")));
	EXPECT_TRUE(outputs_compare(reference, printed("sum 12 in 0.51 s\nleft 3\nmore")));
	EXPECT_STREQ("line 2 of out is \"left 33\" and not \"left 3\"",
		     outputs_compare(reference, printed("sum 12 in 0.2 s\nleft 33\n")));
}

TEST(a_number_may_change_its_width_and_form)
{
	struct outputs *reference = learnt("[  9.5] 0x7f3a 1e-05.", "[ 10.1] 0x55c1e 2.5e-06.");

	EXPECT_EQ(3, reference->nr_masked);
	EXPECT_FALSE(outputs_compare(reference, printed("[100.0] 0xa 0.0001.")));
	EXPECT_TRUE(outputs_compare(reference, printed("[  9.5] 0x7f3a 1e-05")));
}

TEST(the_padding_after_a_timing_masks_no_neighbour)
{
	struct outputs *reference = learnt("9.5    7 in 9.5  |", "10.1   7 in 10.1 |");

	EXPECT_EQ(2, reference->nr_masked);
	EXPECT_FALSE(outputs_compare(reference, printed("100.25 7 in 0    |")));
	EXPECT_TRUE(outputs_compare(reference, printed("9.5    8 in 9.5  |")));
	EXPECT_TRUE(outputs_compare(reference, printed("10.1   8 in 9.5  |")));
}

TEST(output_that_varies_in_words_masks_nothing)
{
	struct outputs *reference = printed("1 apple");

	EXPECT_TRUE(outputs_learn(reference, printed("2 pears")));
	EXPECT_EQ(0, reference->nr_masked);
	EXPECT_TRUE(outputs_compare(reference, printed("2 apple")));
}

TEST(binary_files_and_the_set_of_files_must_be_equal)
{
	struct outputs *first = printed(""), *second = printed("");

	outputs_add(first, "data", g_bytes_new("\0 1", 3));
	EXPECT_STREQ("data is written in only one run", outputs_compare(first, second));
	EXPECT_STREQ("data is written in only one run", outputs_compare(second, first));
	outputs_add(second, "data", g_bytes_new("\0 2", 3));
	EXPECT_STREQ("data has other bytes", outputs_learn(first, second));
}

TEST_HARNESS_MAIN
