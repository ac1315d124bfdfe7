// SPDX-License-Identifier: GPL-2.0
/* explain: its experiments change what they claim to, and its words follow from its figures. */
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "advise/treatment.h"
#include "advise/gap.h"
#include "advise/lookahead.h"
#include "advise/explain.h"
#include "support/saved.h"
#include "support/warm.h"

#define QUICK "--time 0.2 "

static struct interval about(double median, double share)
{
	return (struct interval){ median, median * (1 - share), median * (1 + share) };
}

/* Adds a cause to @result, and returns it. */
static struct tested_cause *judged(struct result *result, const char *name, double gap,
				   double control, struct interval treated, double change)
{
	struct tested_cause *cause =
		list_add_new(&result->pool, result->explanation.causes, name, name, name,
			     .ratio = treated, .control = about(control, 0.02),
			     .slower_change = about(change, 0.02), .faster_change = NO_INTERVAL);

	gap_judge_cause(cause, about(gap, 0.02), g_str_has_prefix(name, "line_traffic"));
	return cause;
}

static struct result with_gap(struct interval ratio)
{
	return (struct result){ .kind = RESULT_EXPLAIN,
				.explanation.gap = { "scan", "aos", "soa", .ratio = ratio } };
}

TEST(a_finding_needs_intervals_that_show_it)
{
	static const struct {
		const char *name;
		double gap, control, treated, noise, change;
		const char *finding;
	} cases[] = {
		{ "page_walks", 4, 4, 1.05, 0.02, 1, "accounts" },
		{ "page_walks", 4, 4, 0.5, 0.02, 1, "accounts" },
		{ "page_walks", 4, 4, 2, 0.02, 1, "part" },
		{ "page_walks", 4, 4, 3.9, 0.02, 1, "none" },
		{ "page_walks", 4, 4, 6, 0.02, 1, "widens" },
		{ "page_walks", 1.5, 1.5, 1.1, 0.4, 1, "unclear" },
		/* The control had lost most of the gap, or all of it, before the cause was removed. */
		{ "hardware_prefetch", 4, 1.5, 1, 0.02, 1, "part" },
		{ "hardware_prefetch", 4, 1, 0.5, 0.02, 1, "unclear" },
		{ "line_traffic", 4, 4, 4, 0.02, 0.3, "masked" },
		{ "line_traffic", 4, 4, 4, 0.02, 1, "none" },
		{ "page_walks", 1.01, 1.01, 2, 0.02, 1, "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct result result __cleared = with_gap(NO_INTERVAL);
		json_auto_t *saved = NULL;

		judged(&result, cases[i].name, cases[i].gap, cases[i].control,
		       about(cases[i].treated, cases[i].noise), cases[i].change);
		saved = format_save(&result);
		EXPECT_STREQ(cases[i].finding, text_at(saved, "causes.0.finding"));
	}
}

/* The first sentences for a gap, given what is left of it with scalar code, and in L1 as well. */
static bool answers(const char *words, struct interval gap, double scalar, double cached)
{
	struct result result __cleared = with_gap(gap);

	judged(&result, "vector_code", gap.median, gap.median, about(scalar, 0.02), 1);
	judged(&result, "line_traffic_scalar", gap.median, scalar, about(cached, 0.02), 1);
	explain_in_words(&result);
	return strstr(result.explanation.sentences.at[0], words);
}

TEST(the_answer_follows_from_the_figures)
{
	EXPECT_TRUE(answers("soa is 4.0x faster than aos (95% interval 3.9 to 4.1)", about(4, 0.02),
			    1, 1));
	EXPECT_TRUE(answers(", because its loop gains more from vector instructions.",
			    about(4, 0.02), 1, 1));
	EXPECT_TRUE(
		answers("because of vector code and line traffic together.", about(4, 0.02), 2, 1));
	EXPECT_TRUE(answers(
		"in part because of vector_code (50%); no cause accounts for the whole gap.",
		about(4, 0.02), 2, 2));
	EXPECT_TRUE(answers("but no cause that was tested accounts", about(4, 0.02), 4, 4));
	/* Intervals this near to each other neither show a cause nor rule it out. */
	EXPECT_TRUE(answers(
		"but no cause was shown: the tests of line_traffic_scalar and vector_code do not tell either way.",
		about(1.1, 0.02), 1.1, 1.1));
	EXPECT_TRUE(answers("There is no gap", about(1.01, 0.02), 1, 1));
	EXPECT_TRUE(answers("too noisy", about(1.2, 0.3), 1, 1));
}

/* Whether the answer has @words where only L1 closes the gap, and aos fetches @lines a record. */
static bool answers_for_lines(int lines, const char *words)
{
	struct result result __cleared = with_gap(about(2, 0.02));

	result_add_row(&result, "scan", "aos", "sequential", 1)->model.figures[MODEL_L1_MISSES] =
		lines;
	result_add_row(&result, "scan", "soa", "sequential", 1)->model.figures[MODEL_L1_MISSES] = 1;
	judged(&result, "line_traffic", 2, 2, about(1, 0.02), 1);
	explain_in_words(&result);
	return says(result.explanation.sentences.at[0], words);
}

TEST(equal_traffic_is_not_called_the_cause)
{
	EXPECT_TRUE(answers_for_lines(2, "because it fetches fewer cache lines."));
	EXPECT_TRUE(answers_for_lines(
		1, "a cause that lies in memory, though both fetch as many lines."));
}

/* The sentences where the layouts are level, but not with a change. */
static size_t sentences_with_control(double control)
{
	struct result result __cleared = with_gap(about(1, 0.02));

	judged(&result, "software_prefetch", 1, control, about(1.5, 0.02), 1);
	explain_in_words(&result);
	return result.explanation.sentences.nr;
}

TEST(a_change_is_not_owed_the_gap_of_its_control)
{
	EXPECT_EQ(2, sentences_with_control(1));
	EXPECT_EQ(1, sentences_with_control(1.5));
}

FIXTURE(treatment)
{
	struct layout_pair pair;
	struct treatment treatment;
};

#define COUNT 10003
/* Eight doubles fill a line of a column, and eight records six lines of aos. */
#define RUN 8

FIXTURE_SETUP(treatment)
{
	struct experiment *experiment = experiment_of("particle6 --loop read_all --layout soa");

	self->pair = (struct layout_pair){ experiment,
					   experiment->loops,
					   COUNT,
					   { experiment->layouts[0], experiment->layouts[1] } };
	self->treatment = treatment_of(&self->pair, causes_table);
}

FIXTURE_TEARDOWN(treatment)
{
	treatment_release(&self->treatment);
	experiment_drop(&self->pair.experiment);
}

/* Whether the treatment visits each record once and each line in one go, and the control in order. */
static bool rearranges_lines(struct treatment *treatment, const char *name)
{
	const struct cause *cause = causes_table;
	bool seen[COUNT] = {};

	while (strcmp(cause->name, name) != 0)
		cause++;
	if (cause->arrange(treatment) || treatment->control.spec.order.nr_logged != COUNT)
		return false;
	for (u32 k = 0; k < COUNT; k++) {
		u32 record = treatment->reordered[k];

		if (record >= COUNT || seen[record] || treatment->control.entries[k] != k ||
		    record != treatment->reordered[k / RUN * RUN] / RUN * RUN + k % RUN)
			return false;
		seen[record] = true;
	}
	return true;
}

TEST_F(treatment, a_shuffle_moves_whole_lines_on_huge_pages)
{
	u32 in_sequence = 0;

	ASSERT_TRUE(rearranges_lines(&self->treatment, "hardware_prefetch"));
	EXPECT_TRUE(self->treatment.control.spec.contents.huge);
	for (u32 k = RUN; k < COUNT; k += RUN)
		in_sequence += self->treatment.reordered[k] == self->treatment.reordered[k - 1] + 1;
	EXPECT_LT(in_sequence, 10);
}

TEST_F(treatment, aos_is_read_as_the_six_streams_of_soa)
{
	const u32 *entries;

	ASSERT_TRUE(rearranges_lines(&self->treatment, "stream_count"));
	entries = self->treatment.reordered;
	EXPECT_EQ(FASTER, self->treatment.untreated);
	for (u32 stream = 0; stream < 6; stream++) {
		EXPECT_EQ(COUNT / RUN / 6 * RUN * stream, entries[stream * RUN]);
		EXPECT_EQ(entries[stream * RUN] + RUN, entries[(stream + 6) * RUN]);
	}
}

TEST_F(treatment, a_new_order_runs_on_the_controls_own_records)
{
	struct baseline baseline = {};
	const struct ll_route *route;

	ASSERT_TRUE(rearranges_lines(&self->treatment, "stream_count"));
	ASSERT_EQ(0, treatment_run(&self->treatment, &baseline, 0));
	EXPECT_TRUE(self->treatment.tested.control.median > 0 &&
		    self->treatment.tested.ratio.median > 0);
	EXPECT_EQ(NULL, self->treatment.treated.trial);
	route = ll_trial_pass(user_backend_trial(self->treatment.control.trial), SLOWER)->route;
	condition_visit(&self->treatment.control, self->treatment.reordered);
	EXPECT_EQ(0, memcmp(route->index.memory, self->treatment.reordered, COUNT * sizeof(u32)));
}

TEST(a_pass_in_steps_visits_each_record_once)
{
	static const char *const jobs[][2] = { { "bump", "aosoa16" },
					       { "bump,order=random", "pointers" },
					       { "bump", "soa" } };

	for (size_t job = 0; job < ARRAY_SIZE(jobs); job++) {
		const struct ll_pass *pass;
		struct lookahead *lookahead;
		u32 wrong = 0;
		struct warm_trial warm;

		ASSERT_EQ(0, warm_trial_prepare(&warm, &user_backend, "counters", jobs[job][0],
						jobs[job][1], COUNT, LL_VARIANT_auto));
		pass = ll_trial_pass(user_backend_trial(warm.trial), 0);
		for (u32 i = 0; i < COUNT; i++)
			*(u32 *)ll_store_at(pass->store, 0, i) = 0;
		lookahead = lookahead_new(pass);
		lookahead_time(lookahead, 2, true);
		lookahead_time(lookahead, 1, false);
		for (u32 i = 0; i < COUNT; i++)
			wrong += *(u32 *)ll_store_at(pass->store, 0, i) != 3;
		EXPECT_EQ(0, wrong);
		lookahead_delete(lookahead);
		warm_trial_release(&warm);
	}
}

static const json_t *cause_in(const json_t *result, const char *name)
{
	return item_with(tree_at(result, "causes"), "name", name);
}

/* How many causes were measured; -1 unless each has an ordered interval or else a reason. */
static int measured_causes(const json_t *result)
{
	int measured = 0;

	for (const struct cause *cause = causes_table; cause->name; cause++) {
		const json_t *row = cause_in(result, cause->name);
		struct interval ratio = interval_at(row, "ratio");
		bool has_ratio = ratio.low > 0 && ratio.low <= ratio.median &&
				 ratio.median <= ratio.high;

		if (cause->needs_threads ? !!row : has_ratio == !!*text_at(row, "reason"))
			return -1;
		measured += has_ratio;
	}
	return measured;
}

TEST(two_named_layouts_are_compared)
{
	json_auto_t *result = cli_json("explain particle6 --loop read_all -n 20000 " QUICK
				       "--layout soa --layout aosoa8");

	EXPECT_STRNE("aos", string_at(result, "gap.slower"));
	EXPECT_STRNE("aos", string_at(result, "gap.faster"));
	EXPECT_TRUE(number_at(result, "gap.ratio.median") >= 1);
	/* Two of the seven need huge pages. */
	EXPECT_GE(measured_causes(result), 5);
	/* 1 to 32, and the six of soa. */
	EXPECT_EQ(7, json_array_size(tree_at(result, "streams")));
	EXPECT_NE(NULL, strstr(string_at(result, "explanation.0"), "read_all over 20,000"));
}

TEST(without_huge_pages_there_is_a_reason_and_no_figure)
{
	json_auto_t *result = NULL;

	ASSERT_EQ(0, prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	result = cli_json("explain particle8 --loop mine,read=x+y,write=vx -n 20000 " QUICK
			  "--layout soa");
	EXPECT_EQ(5, measured_causes(result));
	EXPECT_TRUE(says(string_at(result, "explanation.0"), "records (memory cost only)"));
	EXPECT_NE(NULL, strstr(text_at(cause_in(result, "page_walks"), "reason"), "no huge pages"));
	EXPECT_NE(NULL,
		  strstr(string_at(result, "unavailable.hardware_prefetch"), "no huge pages"));
}

TEST(a_chase_has_no_prefetch_to_test)
{
	json_auto_t *result = cli_json("explain point --loop dot_pair,order=chase -n 5000 " QUICK);

	EXPECT_GE(measured_causes(result), 3);
	EXPECT_TRUE(json_is_null(json_object_get(cause_in(result, "hardware_prefetch"), "ratio")));
	EXPECT_TRUE(json_is_null(json_object_get(cause_in(result, "software_prefetch"), "ratio")));
	EXPECT_TRUE(!strcmp(string_at(result, "gap.slower"), "aos") ||
		    !strcmp(string_at(result, "gap.faster"), "aos"));
}

TEST(what_cannot_be_explained_is_refused)
{
	EXPECT_TRUE(cli_refuses(2, "--loop: update_xy, sum_one, read_all", "explain particle6"));
	EXPECT_TRUE(
		cli_refuses(2, "nothing to compare", "explain point --loop sum_one --layout aos"));
	EXPECT_TRUE(cli_refuses(2, "module", "explain point --loop sum_one --backend kernel"));
}

TEST_HARNESS_MAIN
