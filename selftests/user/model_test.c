// SPDX-License-Identifier: GPL-2.0
/* `layoutlab model`: the textbook answers, its options, and its estimates against --exact. */
#include <math.h>

#include "model/model.h"
#include "model/periodic.h"
#include "support/cli.h"

#include "kselftest_harness.h"

#define MACHINE "--cache 32K:8 --cache 256K:8 --cache 2M:16 --tlb 384:6"

static double figure(const json_t *result, const char *loop, const char *layout, const char *key)
{
	return number_at(tree_at(row_of(result, loop, layout), "model"), key);
}

static bool is_estimated(const json_t *row, const char *key)
{
	json_t *name;
	size_t i;

	json_array_foreach(tree_at(row, "model.estimated"), i, name)
		if (!strcmp(json_string_value(name), key))
			return true;
	return false;
}

/* With one loop and `--layout L`, row 0 is aos and row 1 is L. */
static const struct {
	const char *arguments;
	struct {
		const char *path;
		double value;
	} answers[7];
} known[] = {
	{ "point --loop sum_one -n 1000 --layout soa",
	  { { "record.size", 32 },
	    { "record.padding", 4 },
	    { "results.0.model.lines", 500 },
	    { "results.0.model.useful_bytes", 32000 / 4 },
	    { "results.1.model.lines", 125 },
	    { "results.1.model.useful_bytes", 125 * 64 } } },
	{ "point --loop read_all -n 1000",
	  { { "results.0.model.touched_bytes", 32000 },
	    { "results.0.model.useful_bytes", 28000 } } },
	{ "counters --loop read_all -n 800",
	  { { "record.size", 24 },
	    { "record.padding", 4 },
	    { "record.straddling_share", 0.25 },
	    { "results.0.model.straddles", 200 } } },
	{ "particle8 --loop read_all -n 2M --layout soa",
	  { { "record.size", 32 },
	    { "results.0.model.touched_bytes", 64e6 },
	    { "results.1.model.touched_bytes", 64e6 },
	    { "results.0.model.straddles", 0 } } },
	{ "particle8 --loop sum_one -n 2M --layout soa",
	  { { "results.0.model.lines", 1e6 },
	    { "results.0.model.useful_bytes", 64e6 / 8 },
	    { "results.1.model.lines", 125000 },
	    { "results.0.model.pages", 15625 },
	    { "results.0.model.l1_misses", 1e6 },
	    { "results.1.model.l1_misses", 125000 } } },
	{ "particle8 --loop read_all -n 1 --layout soa",
	  { { "results.0.model.lines", 1 }, { "results.1.model.lines", 8 } } },
	{ "particle8 --loop read_all -n 1024 --layout pointers",
	  { { "layouts.1.bytes_per_record", 56 },
	    { "layouts.1.groups.0.block_bytes", 48 },
	    { "results.1.model.touched_bytes", 1024 * 56 },
	    { "results.1.model.straddles", 256 } } },
	{ "particle8 --add 8 --add 8 --loop sum_one",
	  { { "record.size", 48 }, { "record.straddling_share", 0.5 } } },
	/* Four doubles, in a group of their own. */
	{ "particle6 --loop update_xy -n 800 --layout split --layout soa",
	  { { "results.1.model.lines", 400 },
	    { "results.2.model.lines", 400 },
	    { "results.0.model.lines", 1.5 * 400 } } },
	{ "particle6 --loop update_xy -n 1 --layout split --layout soa",
	  { { "results.1.model.lines", 1 }, { "results.2.model.lines", 4 } } },
	{ "order --loop sum_if -n 1e9 --order stride:4 --layout soa",
	  { { "record.size", 112 },
	    { "results.0.model.lines", 2 * 250e6 },
	    { "results.1.model.lines", 12e9 / 64 },
	    { "results.0.model.useful_bytes", 3e9 } } },
	{ "particle8 --loop sum_one -n 1e9 --order random --pages huge --layout pointers-shuffled",
	  { { "results.0.model.pages", 15259 },
	    { "results.0.model.index_lines", 4e9 / 64 },
	    { "results.1.model.lines", 56e9 / 64 } } },
};

TEST(known_answers)
{
	for (u32 i = 0; i < ARRAY_SIZE(known); i++) {
		json_auto_t *result = cli_json("model %s " MACHINE, known[i].arguments);

		for (typeof(*known[i].answers) *answer = known[i].answers; answer->path; answer++) {
			double found = number_at(result, answer->path);

			EXPECT_TRUE(found == answer->value)
			TH_LOG("%s: %s is %f", known[i].arguments, answer->path, found);
		}
	}
}

/* The size in @layout of a record whose fields have the sizes that the digits of @sizes give. */
static u64 record_bytes(const char *sizes, const char *name)
{
	struct ll_field fields[3];
	struct ll_record record = { "r", 8 * strlen(sizes), 8, strlen(sizes), fields };
	struct ll_layout *layout;
	struct ll_error error;
	u64 bytes;

	for (u32 f = 0; f < record.nr_fields; f++)
		fields[f] = (struct ll_field){ "f", NULL, 8 * f, sizes[f] - '0', sizes[f] - '0' };
	if (ll_layout_new(&layout, &record, name, &error))
		g_error("%s", error.text);
	bytes = ll_layout_bytes(layout, 1);
	ll_layout_delete(layout);
	return bytes;
}

TEST(known_padding)
{
	EXPECT_EQ(16, record_bytes("18", "struct:*"));
	EXPECT_EQ(16, record_bytes("81", "struct:*"));
	EXPECT_EQ(24, record_bytes("188", "struct:*"));
	EXPECT_EQ(24, record_bytes("881", "struct:*"));
	EXPECT_EQ(24, record_bytes("188", "sorted"));
	EXPECT_EQ(24, record_bytes("181", "struct:*"));
	EXPECT_EQ(16, record_bytes("181", "sorted"));
}

TEST(known_straddles)
{
	static const u32 in_eight[][2] = {
		{ 8, 0 }, { 16, 0 }, { 32, 0 }, { 64, 0 }, { 24, 2 }, { 48, 4 }, { 112, 8 },
	};
	/* The pool of particle8 as pointers, with each object's header and without. */
	struct series objects = { 0, 48, 48, 1000 }, fields = { 16, 48, 48, 1000 };

	for (u32 i = 0; i < ARRAY_SIZE(in_eight); i++) {
		struct experiment experiment = { &(struct study){}, .record.size = in_eight[i][0] };

		describe_experiment(&experiment, RESULT_SHOW);
		EXPECT_TRUE(experiment.result.record.straddling_share * 8 == in_eight[i][1]);
	}
	EXPECT_EQ(500, series_straddles(&objects));
	EXPECT_EQ(250, series_straddles(&fields));
}

TEST(says_which_level_holds_the_lines)
{
	static const char *const cases[][2] = {
		{ "-n 1024", "L1" },
		{ "-n 1026", "L2" },
		{ "-n 64Ki", "L3" },
		{ "-n 70000", "memory" },
		/* Sixteen lines, but all in one set of L1. */
		{ "-n 2048 --order stride:128", "L2" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *result = cli_json("model particle8 --loop sum_one %s " MACHINE,
					       cases[i][0]);

		EXPECT_STREQ(cases[i][1], string_at(result, "results.0.model.fits_in"));
		EXPECT_EQ(!i, !number_at(result, "results.0.model.l1_misses"));
	}
}

TEST(estimates_are_labelled_and_close)
{
	static const char *const orders[] = { "sequential", "stride:3", "random" };
	static const char *const keys[] = { "l1_misses", "l2_misses", "l3_misses", "tlb_walks" };

	for (u32 i = 0; i < ARRAY_SIZE(orders); i++) {
		g_autofree char *arguments = g_strdup_printf(
			"model order --loop l,read=gift+id+status+total+region -n 200000 --order %s --layout soa-unstaggered --layout aosoa16 --layout pointers-shuffled --cache 16K:4 --cache 128K:8 --cache 1M:16 --tlb 384:6",
			orders[i]);
		json_auto_t *quick = cli_json("%s", arguments);
		json_auto_t *exact = cli_json("%s --exact", arguments);
		json_t *row;
		size_t r;

		json_array_foreach(tree_at(quick, "results"), r, row) {
			const char *layout = string_at(row, "layout");

			EXPECT_TRUE(is_estimated(row, "l1_misses"));
			EXPECT_FALSE(is_estimated(row, "lines"));
			EXPECT_EQ(0, json_array_size(tree_at(row_of(exact, "l", layout),
							     "model.estimated")));
			for (u32 k = 0; k < ARRAY_SIZE(keys); k++) {
				double guess = figure(quick, "l", layout, keys[k]);
				double truth = figure(exact, "l", layout, keys[k]);

				EXPECT_TRUE(fabs(guess - truth) <= truth * (k ? 0.05 : 0.02))
				TH_LOG("%s %s %s: %.0f for %.0f", orders[i], layout, keys[k], guess,
				       truth);
			}
		}
	}
}

TEST(shuffled_strides_are_estimated_only_when_many)
{
	const char *command =
		"model particle8 --loop sum_one --order stride:200 --layout pointers-shuffled -n 17M";
	json_auto_t *quick = cli_json("%s", command);
	json_auto_t *exact = cli_json("%s --exact", command);

	EXPECT_TRUE(is_estimated(tree_at(quick, "results.1"), "lines"));
	EXPECT_FALSE(is_estimated(tree_at(exact, "results.1"), "lines"));
	EXPECT_TRUE(fabs(number_at(quick, "results.1.model.pages") /
				 number_at(exact, "results.1.model.pages") -
			 1) < 0.02);
}

TEST(a_logged_order_counts_each_record_once)
{
	json_auto_t *result =
		cli_json("model particle8 --loop sum_one -n 1M --order file:%s " MACHINE,
			 scratch_file("log", "0\n1\n999999\n0\n128\n"));

	EXPECT_EQ(16, (int)figure(result, "sum_one", "aos", "useful_bytes"));
	EXPECT_EQ(3, (int)figure(result, "sum_one", "aos", "lines"));
	EXPECT_EQ(2, (int)figure(result, "sum_one", "soa", "pages"));
}

/* Its first third is a scan, which misses far less than the rest. */
TEST(a_long_log_is_sampled_all_along)
{
	const char *command =
		"model particle8 --loop move --layout soa --cache 8K --cache 1M --order file:";
	const char *const keys[] = { "l1_misses", "l2_misses" };
	g_autoptr(GString) log = g_string_new(NULL);
	json_auto_t *quick = NULL, *exact = NULL;
	const char *path;

	for (u64 k = 0; k < 300000; k++)
		g_string_append_printf(log, "%llu\n", k < 100000 ? k : ll_mix(k) % 100000);
	path = scratch_file("long", log->str);
	quick = cli_json("%s%s", command, path);
	exact = cli_json("%s%s --exact", command, path);
	EXPECT_FALSE(is_estimated(row_of(quick, "move", "aos"), "l1_misses"));
	for (u32 k = 0; k < ARRAY_SIZE(keys); k++) {
		double guess = figure(quick, "move", "soa", keys[k]);

		EXPECT_TRUE(is_estimated(row_of(quick, "move", "soa"), keys[k]));
		EXPECT_TRUE(fabs(guess / figure(exact, "move", "soa", keys[k]) - 1) < 0.02);
	}
}

TEST(counts_only_what_a_c_loop_reaches)
{
	const char *path = scratch_file(
		"rare.c",
		"struct r { long flag, gap[7], rare, more[7]; };\n"
		"void layoutlab_init(struct r *r, unsigned long i) { r->flag = i % 32 == 0; }\n"
		"long get(struct r *r) { return r->flag ? r->rare : 0; }\n");
	json_auto_t *few = cli_json("model %s -n 3200 --layout soa", path);
	json_auto_t *many = cli_json("model %s -n 32e8 --layout soa", path);

	EXPECT_TRUE(json_is_true(tree_at(few, "results.0.model.traced")));
	EXPECT_EQ(3200 + 100, (int)figure(few, "get", "aos", "lines"));
	EXPECT_EQ(400 + 100, (int)figure(few, "get", "soa", "lines"));
	EXPECT_FALSE(is_estimated(row_of(few, "get", "soa"), "lines"));
	EXPECT_EQ(500000000, (int)figure(many, "get", "soa", "lines"));
	EXPECT_TRUE(is_estimated(row_of(many, "get", "soa"), "lines"));
}

TEST(records_a_stated_geometry)
{
	json_auto_t *result =
		cli_json("model particle8 --loop sum_one -n 1M --cache 1.25MiB:10:128 --tlb 96:96");
	json_auto_t *expected = json_pack("{s:i,s:i,s:i,s:i}", "level", 1, "bytes", 1310720, "line",
					  128, "ways", 10);

	EXPECT_TRUE(json_equal(expected, tree_at(result, "model.caches.0")));
	EXPECT_TRUE(json_is_true(tree_at(result, "model.stated")));
	EXPECT_EQ(96, (int)number_at(result, "model.tlbs.0.entries"));
	EXPECT_EQ(250000, (int)figure(result, "sum_one", "aos", "l1_misses"));
	EXPECT_EQ(7813, (int)figure(result, "sum_one", "aos", "tlb_walks"));
	EXPECT_TRUE(json_is_null(tree_at(result, "results.0.model.l2_misses")));
	EXPECT_NE(NULL, strstr(string_at(result, "unavailable.l2_misses"), "--cache"));
}

TEST(refuses_a_bad_geometry)
{
	static const char *const cases[][2] = {
		{ "--cache big", "SIZE[:WAYS[:LINE]]" },
		{ "--cache ''", "SIZE[:WAYS[:LINE]]" },
		{ "--cache 32K:0", "SIZE[:WAYS[:LINE]]" },
		{ "--cache 32K:8.5", "SIZE[:WAYS[:LINE]]" },
		{ "--cache 32K:8:64:1", "SIZE[:WAYS[:LINE]]" },
		{ "--cache 8G", "up to 4G" },
		{ "--cache 32K:8:48", "power of two" },
		{ "--cache 32K:12", "whole number of sets" },
		{ "--cache 1M --cache 32K", "from L1 up" },
		{ "--cache 1M --cache 2M --cache 4M --cache 8M", "3 levels" },
		{ "--tlb 100:8", "whole number of sets" },
		{ "--tlb 2M", "ENTRIES[:WAYS]" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(cli_refuses(2, cases[i][1], "model particle8 %s", cases[i][0]));
}

TEST_HARNESS_MAIN
