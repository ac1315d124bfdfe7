// SPDX-License-Identifier: GPL-2.0
/* What `layoutlab ops` reports that does not depend on the clock, and its break-even arithmetic. */
#include "advise/break_even.h"
#include "base/stats.h"
#include "study/result.h"
#include "support/cli.h"

#include "kselftest_harness.h"

#define QUICK "--time 0.05"
#define TIMEOUT 300

FIXTURE(ops){};

FIXTURE_SETUP(ops)
{
}

FIXTURE_TEARDOWN(ops)
{
}

TEST_F_TIMEOUT(ops, gives_times_bytes_and_streams, TIMEOUT)
{
	static const char *const names[] = { "push", "insert",	 "remove", "swap_remove",
					     "get",  "from_aos", "to_aos", "project" };
	json_auto_t *result = cli_json("ops point --layout soa --loop sum_one -n 1000 " QUICK);
	const json_t *aos = row_of(result, "remove", "aos"), *soa = row_of(result, "remove", "soa");
	double after = 1000 - number_at(aos, "index") - 1;

	EXPECT_EQ(2 * ARRAY_SIZE(names), json_array_size(tree_at(result, "results")));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_TRUE(number_at(row_of(result, names[i], "soa"), "ns_per_record.low") > 0);

	/* Removing keeps order by moving whole records in one stream, or each field in its own. */
	EXPECT_EQ(after * 32, number_at(aos, "bytes_moved"));
	EXPECT_EQ(1, number_at(aos, "streams"));
	EXPECT_EQ(after * 28, number_at(soa, "bytes_moved"));
	EXPECT_EQ(4, number_at(soa, "streams"));
	EXPECT_EQ((after + 1) * 28, number_at(row_of(result, "insert", "soa"), "bytes_moved"));
	EXPECT_EQ(24, number_at(row_of(result, "project", "soa"), "bytes_moved"));
	EXPECT_EQ(3, number_at(row_of(result, "project", "soa"), "streams"));
	EXPECT_STREQ("sum_one", string_at(result, "break_even.0.loop"));
	EXPECT_STREQ("soa", string_at(result, "break_even.0.layout"));
}

TEST_F_TIMEOUT(ops, takes_a_c_file_with_an_added_field_and_one_record, TIMEOUT)
{
	json_auto_t *result =
		cli_json("ops docs/examples/orders.c --add 8 --layout split -n 1 " QUICK);

	EXPECT_EQ(0, number_at(row_of(result, "remove", "split"), "bytes_moved"));
	EXPECT_EQ(2, number_at(row_of(result, "get", "split"), "streams"));
	EXPECT_EQ(1, json_array_size(tree_at(result, "break_even")));
}

TEST_F_TIMEOUT(ops, a_loop_that_the_compiler_removed_gets_no_break_even, TIMEOUT)
{
	const char *path = scratch_file(
		"a.c",
		"struct s { int k, rest[15]; };\n"
		"int f(struct s *s, long n)\n"
		"{ int last = 0; for (long i = 0; i < n; i++) last = s[i].k; return last; }\n");
	json_auto_t *result = cli_json("ops %s --layout soa --variant scalar -n 100000 " QUICK,
				       path);
	const json_t *entry = tree_at(result, "break_even.0");

	if (flag_at(result, "machine.emulated"))
		SKIP(return, "times under an emulator mean nothing");
	EXPECT_TRUE(json_is_null(tree_at(entry, "passes")));
	EXPECT_NE(NULL, strstr(text_at(entry, "reason"), "removed the loop"));
	EXPECT_NE(NULL, strstr(text_at(entry, "project_reason"), "removed the loop"));
}

TEST_F_TIMEOUT(ops, refuses_what_has_no_container, TIMEOUT)
{
	EXPECT_TRUE(cli_refuses(2, "no container", "ops point --layout pointers"));
	EXPECT_TRUE(cli_refuses(2, "--backend kernel", "ops point --backend kernel"));
	EXPECT_TRUE(cli_refuses(2, "at most", "ops point --add 2000000"));
	EXPECT_TRUE(cli_refuses(1, "lower --count", "ops point -n 200G"));
}

/* The entry of a loop that takes 4 ns a record in aos, where converting takes 20 and projecting 5. */
static json_t *entry_for(const char *loop, struct interval speedup)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --layout soa --loop %s", loop);
	struct result passes __cleared = {}, *result = &experiment->result;
	json_auto_t *saved = NULL;

	describe_row(&passes, experiment->loops, experiment->layouts[0], 1000)->ns_per_record =
		(struct interval){ 4, 4, 4 };
	describe_row(&passes, experiment->loops, experiment->layouts[1], 1000)->speedup = speedup;
	result_add_row(result, "from_aos", "soa", "sequential", 1000)->fresh_ns_per_record =
		(struct interval){ 20, 19, 21 };
	result_add_row(result, "project", "soa", "sequential", 1000)->fresh_ns_per_record =
		(struct interval){ 5, 5, 5 };
	break_even_fill(experiment, 1000, &passes);
	result->kind = RESULT_OPS;
	saved = format_save(result);
	return json_incref(tree_at(saved, "break_even.0"));
}

TEST(break_even_is_the_cost_over_the_gain)
{
	json_auto_t *all = entry_for("sum_one", (struct interval){ 4, 3.9, 4.1 });
	json_auto_t *tenth = entry_for("sum_one,order=stride:10", (struct interval){ 4, 4, 4 });

	EXPECT_EQ(7, number_at(all, "passes"));
	EXPECT_EQ(2, number_at(all, "project_passes"));
	EXPECT_EQ(67, number_at(tenth, "passes"));
}

TEST(a_projection_does_not_serve_a_loop_over_cold_fields)
{
	json_auto_t *entry = entry_for("read_all", (struct interval){ 2, 2, 2 });

	EXPECT_EQ(10, number_at(entry, "passes"));
	EXPECT_TRUE(json_is_null(tree_at(entry, "project_passes")));
}

TEST(no_gain_is_never_and_noise_is_no_figure)
{
	json_auto_t *slower = entry_for("move", (struct interval){ 0.9, 0.8, 1.01 });
	json_auto_t *noisy = entry_for("move", (struct interval){ 1.3, 0.9, 1.6 });
	json_auto_t *vague = entry_for("move", (struct interval){ 1.1, 1.001, 1.3 });

	EXPECT_TRUE(json_is_null(tree_at(slower, "passes")));
	EXPECT_TRUE(g_str_has_prefix(string_at(slower, "reason"), "never"));
	EXPECT_TRUE(json_is_null(tree_at(noisy, "passes")));
	EXPECT_NE(NULL, strstr(string_at(noisy, "reason"), "noise"));
	EXPECT_TRUE(json_is_null(tree_at(vague, "passes")));
	EXPECT_NE(NULL, strstr(string_at(vague, "reason"), "noise"));
}

TEST_HARNESS_MAIN
