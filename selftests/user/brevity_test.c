// SPDX-License-Identifier: GPL-2.0
/* A report is short by default, and what it leaves out could not change a decision. */
#include "kselftest_harness.h"
#include "support/saved.h"

#define MOST_LINES 40

static size_t lines_in(const char *text)
{
	return names_split(text, "\n").nr - 1;
}

static void set(json_t *tree, const char *key, const char *json)
{
	json_object_set_new(tree, key, json_loads(json, JSON_DECODE_ANY, NULL));
}

TEST(every_kind_fits_a_screen)
{
	for_each(kind, names_split(SAVED_KINDS, " ")) {
		json_auto_t *result = saved_result(kind);
		g_autofree char *brief = drawn(&terminal_medium, result);
		g_autofree char *verbose = drawn_verbosely(&terminal_medium, result);

		EXPECT_LE(lines_in(brief), MOST_LINES) TH_LOG("%s", brief);
		EXPECT_GT(lines_in(verbose), lines_in(brief)) TH_LOG("%s", kind);
	}
}

TEST(three_loops_in_every_layout_fit_a_screen)
{
	struct run run __run = shell("layoutlab run particle8 -n 1000 --time 0.1 --variant scalar");

	ASSERT_EQ(0, run.status);
	EXPECT_LE(lines_in(run.out), MOST_LINES) TH_LOG("%s", run.out);
}

TEST(many_loops_share_their_notes)
{
	g_autoptr(GString) text = g_string_new("struct r { double a, b, c; };\n");
	g_autofree char *brief = NULL;
	json_auto_t *result = NULL;

	for (int i = 0; i < 21; i++)
		g_string_append_printf(text, "void f%d(struct r *p, double dt) { p->a += dt; }\n",
				       i);
	result = cli_json("model %s -n 1000", scratch_file("many.c", text->str));
	brief = drawn(&terminal_medium, result);
	EXPECT_LE(lines_in(brief), MOST_LINES) TH_LOG("%s", brief);
	EXPECT_TRUE(says(brief, "the 8 costliest of 21 loops"));
	EXPECT_TRUE(says(brief, "(20 more notes like this, for f1, f2, f3 and 17 more)"));
	EXPECT_EQ(NULL, strstr(brief, "f20()"));
	EXPECT_TRUE(verbose_says(result, "f20() is called with dt = 1"));
	/* As an older version saved it. */
	json_object_del(result, "note_kinds");
	EXPECT_TRUE(table_says(result, "f20() is called with dt = 1"));
}

TEST(a_note_goes_by_its_kind_and_not_by_its_words)
{
	json_auto_t *run = saved_result("run");
	g_autofree char *brief = NULL;

	set(run, "notes", "[\"One.\", \"Two.\", \"The machine is noisy.\", \"Four.\"]");
	set(run, "note_kinds",
	    "[{\"text\": \"One.\", \"kind\": \"background\"}, {\"text\": \"Two.\", \"kind\": \"noise\"}, {\"text\": \"Four.\", \"kind\": \"unheard_of\"}]");
	brief = drawn(&terminal_medium, run);
	EXPECT_TRUE(says(brief, "simpler layout wins. Warning: Two. Speed-up"));
	EXPECT_TRUE(says(brief, "Notes - The machine is noisy. - Four."));
	EXPECT_EQ(NULL, strstr(brief, "One."));
	EXPECT_TRUE(verbose_says(run, "More notes - One."));
}

TEST(the_winner_is_put_in_plain_words)
{
	static const char *const cases[][2] = {
		{ "split",
		  "split is 2 arrays (one for x, y, z, vx, vy and vz; one for mass and charge);" },
		{ "hybrid",
		  "hybrid is 7 arrays (one each for x, y, z, vx, vy and vz; one for mass and charge);" },
		{ "aos", "records. aos is your array of structs." },
	};
	json_auto_t *run = saved_result("run");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_object_set_new(tree_at(run, "verdict"), "layout", json_string(cases[i][0]));
		EXPECT_TRUE(table_says(run, cases[i][1]));
	}
}

TEST(a_winner_that_is_not_the_fastest_is_said_to_tie)
{
	json_auto_t *run = saved_result("run");

	set(tree_at(run, "verdict"), "ties", "[]");
	set(tree_at(row_of(run, "move", "split"), "ns_per_record"), "median", "0.39");
	EXPECT_TRUE(verbose_says(run, "split is not clearly faster than soa; on a tie"));
	set(tree_at(row_of(run, "sum_one", "split"), "ns_per_record"), "median", "0.04");
	EXPECT_TRUE(table_says(run, "split is not clearly faster than soa; on a tie"));
}

TEST(a_gap_has_one_figure_and_its_table_names_causes)
{
	json_auto_t *explain = saved_result("explain");
	g_autofree char *brief = drawn(&terminal_medium, explain);

	EXPECT_TRUE(
		says(brief, "hardware prefetch the same lines in shuffled order 0.92x all of it"));
	/* The first measurement and the controls have this for the gap of 1.75x. */
	EXPECT_EQ(NULL, strstr(brief, "1.61x"));
	EXPECT_EQ(NULL, strstr(brief, "With huge pages"));
	EXPECT_TRUE(verbose_says(explain, "soa 2.06 9% 0.750"));
}

TEST_HARNESS_MAIN
