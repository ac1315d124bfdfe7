// SPDX-License-Identifier: GPL-2.0
/* The default count heeds what the user's code costs. */
#include "kselftest_harness.h"
#include "base/machine.h"
#include "support/cli.h"

/* TOIL takes at least 30 microseconds on any machine. The usual count would be above 100,000. */
static const char *costly_file(const char *init, const char *loop)
{
	g_autofree char *text =
		g_strdup_printf("struct s { int k, x; };\n"
				"#define TOIL for (volatile int turn = 0; turn < 200000; turn++);\n"
				"void layoutlab_init(struct s *s, long i) { %s s->x = i; }\n"
				"void f(struct s *s) { %s s->k = s->x; }\n",
				init, loop);

	return scratch_file("a.c", text);
}

static bool was_lowered(const json_t *result)
{
	g_autofree char *notes = json_dumps(tree_at(result, "notes"), 0);

	return strstr(notes, "The count was lowered");
}

TEST(a_costly_loop_or_init_lowers_the_count)
{
	json_t *result = cli_json("run %s --layout soa --variant scalar --time 0.2",
				  costly_file("", "TOIL"));

	EXPECT_LT(number_at(result, "results.0.count"), 300);
	EXPECT_TRUE(was_lowered(result));
	result = cli_json("model %s --layout soa", costly_file("TOIL", ""));
	EXPECT_LT(number_at(result, "results.0.count"), 50000);
	EXPECT_TRUE(was_lowered(result));
}

TEST(emit_chooses_variants_at_the_count_of_run)
{
	const char *file = costly_file("if (i == 50000) __builtin_exit(7);", "");
	struct run given __run = shell("layoutlab emit %s --layout soa -n 1000", file);
	struct run usual __run = shell("layoutlab emit %s --layout soa", file);

	EXPECT_EQ(0, given.status) TH_LOG("%s", given.err);
	EXPECT_NE(NULL, strstr(usual.err, "called exit(7)")) TH_LOG("%s", usual.err);
}

static u64 default_count(const char *path, const char *seconds)
{
	struct experiment *experiment __experiment = experiment_of("%s --layout soa --time %s",
								   path, seconds);
	u64 count;

	return experiment_count(experiment, experiment_seconds(experiment), &count) ? 0 : count;
}

TEST(records_that_are_costly_count_wherever_they_are)
{
	EXPECT_EQ(65536, default_count(costly_file("", "if (s->x >= 65536 && s->x % 64 == 1) TOIL"),
				       "0.2"));
}

/* Each of the init's first records faults in a page of the table. */
TEST(a_cost_of_the_first_records_is_not_one_of_all)
{
	const char *path = scratch_file(
		"a.c",
		"struct s { int k, x[15]; }; static char table[2048][4096];\n"
		"void layoutlab_init(struct s *s, long i) { table[s->k = i % 2048][0] = 1; }\n"
		"int f(struct s *s) { return table[s->k % 2][0]; }\n");

	EXPECT_GE(default_count(path, "0.001") * 64,
		  2 * study_machine(test_study())->last_cache_bytes);
}

TEST(a_given_count_stands)
{
	json_t *result = cli_json("model %s --layout soa -n 2001", costly_file("", "TOIL"));

	EXPECT_EQ(2001, (int)number_at(result, "results.0.count"));
	EXPECT_FALSE(was_lowered(result));
}

TEST(a_cheap_loop_keeps_the_usual_count_however_short_the_time)
{
	const char *path = scratch_file("a.c", "struct s { int k, x[15]; };\n"
					       "int f(struct s *s) { return s->k; }\n");

	EXPECT_GE(default_count(path, "0.001") * 64,
		  2 * study_machine(test_study())->last_cache_bytes);
}

TEST_HARNESS_MAIN
