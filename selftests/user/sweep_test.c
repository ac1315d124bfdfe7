// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"
#include "advise/sweep.h"
#include "support/saved.h"

#define SWEEP "sweep particle8 --loop sum_one --layout soa --backend user"

/* @verdicts has a word for each of the counts 100, 200 and so on: "winner+tie+tie", or "?". */
static json_t *swept(const char *verdicts)
{
	json_auto_t *result = json_pack("{ss s[]}", "kind", "sweep", "points");
	struct result typed __cleared = {};
	g_auto(GStrv) words = g_strsplit(verdicts, " ", 0);

	for (int i = 0; words[i]; i++) {
		g_auto(GStrv) names = g_strsplit(words[i], "+", 0);
		json_auto_t *verdict = json_pack("{sss[]}", "layout", names[0], "ties");

		for (char **tie = names + 1; *tie; tie++)
			json_array_append_new(tree_at(verdict, "ties"), json_string(*tie));
		/* In reverse, as refining measures out of order too. */
		json_array_insert_new(tree_at(result, "points"), 0,
				      json_pack("{sisO?}", "count", 100 * (i + 1), "verdict",
						*words[i] == '?' ? NULL : verdict));
	}
	format_load(&typed, result);
	sweep_find_crossovers(&typed);
	return format_save(&typed);
}

TEST(only_a_real_change_is_a_crossover)
{
	static const char *const cases[][2] = {
		{ "soa soa soa", "" },
		{ "aos aos soa soa", "aos>soa@300 " },
		{ "soa+hybrid hybrid+soa soa+hybrid", "" },
		{ "soa ? soa", "" },
		{ "soa ? aos", "soa>aos@300 " },
		{ "aos+soa soa aos+soa", "aos>soa@200 soa>aos@300 " },
		{ "soa+split split+soa split aosoa8", "split>aosoa8@400 " },
		{ "? ?", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *result = swept(cases[i][0]);
		g_autoptr(GString) found = g_string_new(NULL);
		json_t *crossover;
		size_t n;

		json_array_foreach(tree_at(result, "crossovers"), n, crossover)
			g_string_append_printf(found, "%s>%s@%g ", string_at(crossover, "from"),
					       string_at(crossover, "to"),
					       number_at(crossover, "count"));
		EXPECT_STREQ(cases[i][1], found->str);
	}
}

TEST(refining_narrows_the_widest_change)
{
	static const struct {
		const char *verdicts;
		u64 count;
	} cases[] = {
		{ "soa soa soa", 0 },	      { "aos soa soa", 140 }, { "soa soa aos", 240 },
		{ "aos soa aos", 140 },	      { "aos ? soa", 140 },   { "? soa soa", 0 },
		{ "aos aos aos aos soa", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *result = swept(cases[i].verdicts);
		struct result typed __cleared = {};

		format_load(&typed, result);
		EXPECT_EQ(cases[i].count, sweep_refining_count(&typed));
	}
}

static bool swept_says(const char *verdicts, const char *layouts, const char *words)
{
	json_auto_t *result = swept(verdicts);

	json_object_set_new(result, "layouts", json_loads(layouts, 0, NULL));
	return table_says(result, words);
}

TEST(the_words_claim_no_more_than_was_measured)
{
	EXPECT_TRUE(swept_says("soa soa+split", "[{}, {}, {}]", "soa wins from 100 to 200"));
	EXPECT_TRUE(
		swept_says("soa split+soa", "[{}, {}, {}]", "soa wins or ties from 100 to 200"));
	EXPECT_TRUE(swept_says("aos aos", "[{}, {}]", "Keep aos"));
	EXPECT_TRUE(swept_says("aos aos", "[{}]", "Only aos was measured"));
}

TEST(the_last_count_goes_as_far_as_time_allows)
{
	static const struct {
		u64 last;
		double affordable;
		u64 next;
	} cases[] = {
		{ 9000, INFINITY, 1000 }, { 9000, 3000, 1000 }, { 9000, 2400, 1600 },
		{ 1400, 2300, 1400 },	  { 9000, 1200, 1000 }, { 9000, -1, 1000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_EQ(cases[i].next, sweep_next_count(500, cases[i].last, cases[i].affordable));
}

TEST(a_sweep_covers_its_counts)
{
	json_auto_t *result = cli_json(SWEEP " --from 100 -n 3000");
	g_autoptr(GString) counts = g_string_new(" ");
	size_t nr = json_array_size(tree_at(result, "points")), i;
	json_t *point;

	json_array_foreach(tree_at(result, "points"), i, point)
		g_string_append_printf(counts, "%g ", number_at(point, "count"));
	EXPECT_TRUE(g_regex_match_simple("^ 100 .*200 .*500 .*1000 .*2000 .*3000 $", counts->str, 0,
					 0));
	ASSERT_EQ(2 * nr, json_array_size(tree_at(result, "results")));
	EXPECT_EQ(1500,
		  number_at(json_array_get(tree_at(result, "results"), 2 * nr - 2), "model.lines"));
}

TEST(the_terminal_gets_words_and_a_chart)
{
	struct run run __run = shell("layoutlab report --verbose " SAVED "sweep.json");

	EXPECT_TRUE(says(
		run.out,
		"depends on the size. - Nothing clearly beats aos from 100 to 200 records (L1)."));
	EXPECT_TRUE(says(run.out, "Across: size as aos. L1 L2 L3 |"));
	EXPECT_TRUE(
		g_regex_match_simple("\\.s :\n(.*\n)+.* a :\n(.*\n)+ +2 \\+ +\\*", run.out, 0, 0));
	EXPECT_TRUE(says(run.out, "4 KiB 32 KiB 256 KiB 2 MiB a=aos s=soa"));
}

/* A loaded machine may need longer than a second for the first count. */
TEST(ctrl_c_keeps_the_points)
{
	for (int seconds = 1; seconds <= 16; seconds *= 2) {
		struct run run __run =
			shell("timeout --preserve-status -s INT %d layoutlab " SWEEP
			      " --from 1 -n 20M --time 40 --precision 1e-9 --format json",
			      seconds);
		json_auto_t *result = json_loads(run.out, 0, NULL);
		size_t nr = json_array_size(tree_at(result, "points"));

		if (!result)
			continue;
		EXPECT_EQ(0, run.status);
		EXPECT_GT(nr, 0);
		EXPECT_EQ(2 * nr, json_array_size(tree_at(result, "results")));
		EXPECT_TRUE(says(run.out, "was interrupted at"));
		return;
	}
	ASSERT_TRUE(false);
}

TEST(what_cannot_be_swept_is_refused)
{
	EXPECT_TRUE(cli_refuses(2, "is above -n", SWEEP " --from 2000 -n 1000"));
	EXPECT_TRUE(
		cli_refuses(2, "one size", SWEEP " --order 'file:%s'", scratch_file("log", "1\n")));
}

TEST_HARNESS_MAIN
