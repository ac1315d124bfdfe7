// SPDX-License-Identifier: GPL-2.0
/* The command line, and `run` on the built-ins. */
#include "base/number.h"
#include "kselftest_harness.h"
#include "support/cli.h"

#define QUICK "--backend user --time 0.01"

TEST(list_names_the_builtins)
{
	json_auto_t *list = cli_json("list");
	struct run run __run = shell("layoutlab list");

	EXPECT_EQ(5, json_array_size(tree_at(list, "experiments")));
	EXPECT_STREQ("move", string_at(list, "experiments.1.loops.1"));
	EXPECT_NE(NULL, strstr(run.out, "sum_one, move, read_all"));
}

TEST(every_command_has_help_that_fits_80_columns)
{
	struct run run __run = shell(
		"for c in '' $(layoutlab --help | awk '/^  [a-z]+  /{print $1}'); do layoutlab $c --help || echo FAILED; done | awk '/^usage/{n++} length > 80 || /FAILED/; END{print n}'");

	EXPECT_STREQ("15\n", run.out);
}

TEST(counts_are_read_as_people_write_them)
{
	static const char *const good[] = {
		"2000000", "2M", "2e6", "2_000_000", "2000k", "0.002G"
	};
	static const char *const bad[] = { "", "-1", "1.5", "2MM", "2 M", "1e30", "nan", "2,000" };
	u64 value;

	for (u32 i = 0; i < ARRAY_SIZE(good); i++)
		EXPECT_TRUE(number_parse(good[i], &value) && value == 2000000);
	for (u32 i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_FALSE(number_parse(bad[i], &value));
	EXPECT_TRUE(number_parse("64Ki", &value) && value == 65536);
}

TEST(bad_input_names_its_cause)
{
	static const char *const cases[][2] = {
		{ "rnu", "Did you mean run?" },
		{ "run", "needs TARGET" },
		{ "run point order", "one argument too many" },
		{ "run particel8", "Did you mean particle8?" },
		{ "run point --layuot soa", "Did you mean --layout?" },
		{ "run point --arg dt=2", "only the loops of a C file" },
		{ "run point --layout", "needs a value" },
		{ "run point --layout sao", "unknown layout 'sao'" },
		{ "run point --layout aosoa0", "unknown layout" },
		{ "run point --layout x,y", "leaves out z" },
		{ "run point --layout 'x/x/*'", "names field x twice" },
		{ "run point --layout 'x,w/*'", "no field 'w'" },
		{ "run point --loop sum_on", "Did you mean sum_one?" },
		{ "run point --loop sum_one --loop sum_one", "chosen twice" },
		{ "run point --loop sum_one,weight=0", "weight '0'" },
		{ "run point --loop a,read=x,y", "Join fields with +" },
		{ "run point --loop a,read=", "reads and writes no field" },
		{ "run order --loop a,read=totl", "Did you mean total?" },
		{ "run point --hot q", "no field 'q'" },
		{ "run point --order stride:0", "stride:K" },
		{ "run point --order backwards", "unknown order" },
		{ "run point --order file:", "names no file" },
		{ "run point -n 0", "whole number from 1" },
		{ "run point -n 1e18", "it goes from 1 to" },
		{ "run point -n 1 --loop dot_pair", "no pair to visit" },
		{ "run point --add 1G", "expected a size" },
		{ "run point --pages giant", "base|huge" },
		{ "run point --variant mmx", "unknown variant" },
		{ "run point --backend user --irqs off", "needs the module" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(cli_refuses(2, cases[i][1], "%s", cases[i][0]));
	EXPECT_TRUE(cli_refuses(1, "MiB of memory", "run order -n 2e11 " QUICK));
}

TEST(a_run_measures_identical_layouts_once)
{
	json_auto_t *result = cli_json("run particle8 --loop sum_one -n 3001 " QUICK);
	json_t *aos = row_of(result, "sum_one", "aos"), *row;
	size_t i;

	EXPECT_STREQ("user", string_at(result, "backend"));
	EXPECT_STREQ("aos", string_at(row_of(result, "sum_one", "sorted"), "same_as"));
	EXPECT_STREQ("soa", string_at(row_of(result, "sum_one", "hybrid"), "same_as"));
	EXPECT_TRUE(json_is_null(tree_at(row_of(result, "sum_one", "split"), "same_as")));
	json_array_foreach(tree_at(result, "results"), i, row) {
		EXPECT_STREQ(string_at(aos, "checksum"), string_at(row, "checksum"));
		EXPECT_TRUE(number_at(row, "count") == 3001);
		EXPECT_TRUE(number_at(row, "ns_per_record.low") > 0 &&
			    number_at(row, "ns_per_record.low") <=
				    number_at(row, "ns_per_record.median") &&
			    number_at(row, "ns_per_record.median") <=
				    number_at(row, "ns_per_record.high"));
	}
	EXPECT_NE(json_is_object(tree_at(result, "verdict")),
		  json_is_string(tree_at(result, "unavailable.verdict")));
}

TEST(other_layouts_are_compiled_on_demand_to_the_same_result)
{
	const char *order = scratch_file("an order, logged.txt", "5\n0\n5\n76\n9\n");
	json_auto_t *stock = cli_json("run point --loop dot_pair -n 77 --layout soa " QUICK);
	json_auto_t *odd = cli_json(
		"run point --loop dot_pair -n 77 --add 12 --layout aosoa3 --layout aosoa40 --layout 'z,x/*' " QUICK);
	json_auto_t *logged = cli_json("run point --loop 'sum_one,order=file:%s,weight=2' " QUICK,
				       order);

	EXPECT_TRUE(number_at(odd, "record.size") == 40);
	EXPECT_FALSE(json_is_true(tree_at(odd, "results.3.described")));
	EXPECT_STREQ(string_at(stock, "results.1.checksum"), string_at(odd, "results.3.checksum"));
	EXPECT_TRUE(number_at(logged, "results.0.count") == 77);
	EXPECT_TRUE(number_at(logged, "results.0.visits") == 5);
}

TEST(a_verdict_never_blends_compiled_and_described_loops)
{
	json_auto_t *result = cli_json(
		"run point --loop sum_one --loop mine,read=y,write=id --layout soa -n 500 " QUICK);

	EXPECT_TRUE(json_is_true(tree_at(row_of(result, "sum_one", "soa"), "described")));
	EXPECT_TRUE(json_is_true(tree_at(row_of(result, "mine", "soa"), "described")));
}

TEST(huge_pages_are_reported_as_obtained)
{
	json_auto_t *base = cli_json("run point --loop sum_one --layout aos -n 100 " QUICK);
	json_auto_t *huge =
		cli_json("run point --loop sum_one --layout aos -n 100 --pages huge " QUICK);
	g_autofree char *notes = json_dumps(tree_at(huge, "notes"), 0);

	EXPECT_TRUE(number_at(base, "results.0.page_size") == getpagesize());
	EXPECT_NE(number_at(huge, "results.0.page_size") == machine_page_bytes(true),
		  strstr(notes, "did not get them") != NULL);
}

TEST(the_progress_bar_shows_on_a_terminal_only)
{
	struct run piped __run = shell("layoutlab run point -n 100 " QUICK);
	struct run terminal __run = shell(
		"TERM=xterm NO_COLOR=1 script -qec 'layoutlab run point -n 100 " QUICK
		"' /dev/null");

	EXPECT_STREQ("", piped.err);
	EXPECT_NE(NULL, strstr(terminal.out, "% preparing"));
	EXPECT_EQ(NULL, strchr(terminal.out, '\033'));
}

TEST_HARNESS_MAIN
