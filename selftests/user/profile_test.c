// SPDX-License-Identifier: GPL-2.0
/* What is made of a profile's findings: proposals, a target and reports. No program runs here. */
#include "advise/proposals.h"
#include "kselftest_harness.h"
#include "support/saved.h"

/* Far more records than any cache holds, whose two hot fields are on different lines. */
#define BODY "selftests/user/data/profile/body.json"

/* @changes are texts of that profile, each followed by what replaces it, with ' for ". */
static json_t *profile_with(struct names changes)
{
	g_autofree char *contents = NULL;
	g_autoptr(GString) text = NULL;

	if (!g_file_get_contents(BODY, &contents, NULL, NULL))
		g_error("cannot read " BODY);
	text = g_string_new(g_strdelimit(contents, "\"", '\''));
	for (size_t i = 0; i + 1 < changes.nr; i += 2)
		if (!g_string_replace(text, changes.at[i], changes.at[i + 1], 0))
			g_error("the profile has no %s", changes.at[i]);
	return json_loads(g_strdelimit(text->str, "'", '"'), 0, NULL);
}

static const char *saved_with(struct names changes)
{
	json_auto_t *profile = profile_with(changes);

	return scratch_result("p.json", profile);
}

static json_t *proposed_with(struct names changes)
{
	json_auto_t *profile = profile_with(changes);
	struct result result __cleared = {};

	format_load(&result, profile);
	proposals_add(test_study(), &result);
	return format_save(&result);
}

#define SAVED_WITH(...) saved_with(names_of(__VA_ARGS__))
#define PROPOSED_WITH(...) proposed_with(names_of(__VA_ARGS__))

static json_t *proposal_like(const json_t *profile, const char *pattern)
{
	json_t *proposal;

	for_each_item(proposal, tree_at(profile, "records.0.proposals"))
		if (g_pattern_match_simple(pattern, string_at(proposal, "layout")))
			return proposal;
	return NULL;
}

TEST(an_array_gets_a_grouping_and_an_order)
{
	json_auto_t *profile = PROPOSED_WITH(NULL);
	json_t *order = proposal_like(profile, "struct:*");

	EXPECT_STREQ("x,v/*", string_at(profile, "records.0.proposals.0.layout"));
	EXPECT_TRUE(number_at(profile, "records.0.proposals.0.modelled_gain") > 1.3);
	ASSERT_NE(NULL, order);
	EXPECT_TRUE(fabs(number_at(order, "lines_before") - 17.0 / 9) < 0.01);
	EXPECT_TRUE(fabs(number_at(order, "lines_after") - 1) < 0.01);
	EXPECT_EQ(NULL, proposal_like(profile, "pool"));
}

TEST(placement_decides_what_can_be_proposed)
{
	json_auto_t *singly = PROPOSED_WITH("arrays", "singly");
	json_auto_t *embedded = PROPOSED_WITH("arrays", "embedded");

	EXPECT_NE(NULL, proposal_like(singly, "pool"));
	/* With malloc's header between them, neighbouring fields straddle lines now and then. */
	EXPECT_NE(NULL, proposal_like(singly, "struct:*"));
	EXPECT_NE(NULL, proposal_like(embedded, "struct:*"));
	EXPECT_EQ(1, json_array_size(tree_at(embedded, "records.0.proposals")));
}

TEST(no_proposal_has_a_reason)
{
	json_auto_t *few = PROPOSED_WITH("'live':5e7", "'live':20");
	json_auto_t *unknown = PROPOSED_WITH("'live':5e7", "'live':null");
	json_auto_t *cheap = PROPOSED_WITH("'time_share':0.5", "'time_share':0.01");

	EXPECT_TRUE(
		table_says(few, "No layout is proposed: the live records fit in the L1 cache."));
	EXPECT_TRUE(table_says(unknown, "it is not known how many"));
	EXPECT_TRUE(table_says(cheap, "Nothing to gain here: the costliest struct, body"));
	EXPECT_EQ(0, json_array_size(tree_at(cheap, "records.0.proposals")));
}

TEST(a_scan_of_floats_gets_columns_even_in_l1)
{
	json_auto_t *profile = PROPOSED_WITH("'live':5e7", "'live':20", "random", "sequential",
					     "'name':'v',", "'name':'v','kind':'float',");

	EXPECT_EQ(1, json_array_size(tree_at(profile, "records.0.proposals")));
	EXPECT_TRUE(table_says(profile, "You could try an array for each field: the layout soa."));
}

TEST(a_loop_that_stays_on_one_record_gains_nothing)
{
	json_auto_t *one = PROPOSED_WITH("'order':'random'", "'order':null");
	json_auto_t *both = PROPOSED_WITH("'order':'random'", "'order':null", "'order':'stride:2'",
					  "'order':null");

	/* The loop that moves has a fifth of the time. */
	EXPECT_TRUE(number_at(one, "records.0.proposals.0.modelled_gain") < 1.25);
	EXPECT_TRUE(table_says(both, "its costly loops stay on one record"));
}

TEST(false_sharing_gets_line_breaks)
{
	json_auto_t *profile = PROPOSED_WITH(
		"'live':5e7", "'live':1", "'name':'id',",
		"'name':'id','threads':[{'thread':1,'reads':0,'writes':8e8}],", "'name':'v',",
		"'name':'v','threads':[{'thread':2,'reads':8e8,'writes':0}],", "'false_sharing':[]",
		"'false_sharing':[{'fields':['id','v'],'written':['id']}]");

	ASSERT_NE(NULL, proposal_like(profile, "struct:*|*"));
	EXPECT_TRUE(flag_at(profile, "records.0.proposals.0.parts_writers"));
	EXPECT_TRUE(table_says(profile, "threads use id and v on one line, and write id."));
}

TEST(a_saved_profile_is_a_target)
{
	const char *path = SAVED_WITH(NULL);
	json_auto_t *model = cli_json("model %s:body@src/a.c:3 --layout soa", path);
	json_auto_t *chosen = cli_json("model %s --loop sum,weight=7,order=chase -n 99", path);
	json_auto_t *run = cli_json("run %s -n 1000 --layout soa --time 0.1", path);
	struct run emit __run = shell("layoutlab emit %s --layout soa | cc -fsyntax-only -x c -",
				      path);

	EXPECT_EQ(128, number_at(model, "record.size"));
	EXPECT_EQ(2, json_array_size(tree_at(model, "loops")));
	EXPECT_EQ(8, number_at(model, "loops.0.weight"));
	EXPECT_STREQ("x", string_at(model, "loops.0.writes.0"));
	EXPECT_STREQ("random", string_at(model, "loops.0.order"));
	/* A pass visits half the records. */
	EXPECT_EQ(2, number_at(model, "loops.1.weight"));
	EXPECT_EQ(5e7, number_at(row_of(model, "move", "aos"), "count"));

	EXPECT_EQ(7, number_at(chosen, "loops.0.weight"));
	EXPECT_STREQ("chase", string_at(chosen, "loops.0.order"));
	EXPECT_EQ(99, number_at(chosen, "results.0.count"));
	EXPECT_TRUE(flag_at(row_of(run, "move", "soa"), "described"));
	EXPECT_TRUE(number_at(row_of(run, "move", "soa"), "ns_per_record.median") > 0);
	EXPECT_EQ(0, emit.status) TH_LOG("%s", emit.err);
}

TEST(a_bad_target_is_refused)
{
	const char *path = SAVED_WITH(NULL);

	EXPECT_TRUE(cli_refuses(2, "has no record 'bodi'", "show %s:bodi", path));
	EXPECT_TRUE(cli_refuses(2, "no profile", "show " SAVED "run.json:body"));
	EXPECT_TRUE(cli_refuses(2, "overwrite", "show %s -o %s", path, path));
	EXPECT_TRUE(cli_refuses(2, "whole program", "compare %s %s", path, path));
	EXPECT_TRUE(cli_refuses(2, "no name in C", "emit %s --layout soa",
				SAVED_WITH("'name':'id'", "'name':'id; int y'")));
	EXPECT_TRUE(
		cli_refuses(2, "overlaps", "show %s", SAVED_WITH("'offset':112", "'offset':4")));
	EXPECT_TRUE(cli_refuses(2, "no field 'z'", "show %s", SAVED_WITH("['x']}", "['z']}")));
}

TEST(a_report_leads_with_the_answer)
{
	json_auto_t *profile = PROPOSED_WITH(NULL);
	g_autofree char *table = drawn(&terminal_medium, profile);
	g_autofree char *html = drawn(&html_medium, profile);
	g_autofree char *csv = drawn(NULL, profile);

	EXPECT_TRUE(g_str_has_prefix(table, "50% of the time is in code that touches body"));
	EXPECT_LE(names_split(table, "\n").nr, 40);
	EXPECT_TRUE(says(table, "more than about 2.0x"));
	EXPECT_TRUE(says(table, "layoutlab tune -- ./sim 'a b'"));
	EXPECT_TRUE(says(table, "0 |x######|name---"));
	EXPECT_TRUE(says(table, "-|id-----|v======"));
	EXPECT_TRUE(says(table, "Never touched: name and id."));
	EXPECT_TRUE(says(table, "a.c:9 move 40% ~random x v"));
	EXPECT_TRUE(
		says(table, "Modelled, for memory cost alone: the proposal takes a visit from"));
	EXPECT_TRUE(verbose_says(profile, "modelled gain"));
	EXPECT_TRUE(says(html, "<i class=\"written\" style=\"--bytes:8\" title=\"x"));
	EXPECT_TRUE(says(csv, "body@src/a.c:3,128,0.5,50000000,arrays,x,0,8,800000000,400000000,"));
}

TEST_HARNESS_MAIN
