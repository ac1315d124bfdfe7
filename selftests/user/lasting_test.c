// SPDX-License-Identifier: GPL-2.0
/* Every timed pass does the work of the first, even that of a loop which uses its work up. */
#include "core/lasting.h"
#include "kselftest_harness.h"
#include "measure/backend.h"
#include "support/cli.h"

#define SPENT "selftests/user/data/c/spent.c"
#define BRANCHING "selftests/user/data/c/branching.c"
#define QUICK "--layout soa --variant scalar --backend user --time 0.01"
#define COUNT 1000

static const struct {
	const char *loop;
	/* That do the work of the first. */
	u64 passes;
} spenders[] = {
	{ "flag", 1 },
	{ "late_flag", 1 },
	{ "state", 3 },
	{ "lifetime", 40 },
	{ "slot", 1 },
	{ "cursor", 1 },
	{ "sort", 1 },
	{ "converge", 1 },
	{ "flush", 1 },
	{ "overflow", 3 },
	{ "table", 1 },
	{ "heap", 1 },
	{ "insist", 2 },
#ifdef __x86_64__
	/* Elsewhere a division by zero does not trap. */
	{ "divide", 3 },
#endif
};

static void *prepare(struct experiment *experiment, u32 loop, u64 count)
{
	struct ll_trial_spec spec = experiment_spec(experiment, &experiment->loops[loop],
						    experiment->layouts, experiment->nr_layouts,
						    count);
	void *trial;

	if (user_backend.prepare(&trial, experiment, &experiment->loops[loop], &spec))
		abort();
	return trial;
}

static const struct ll_lasting *lasting_of(void *trial)
{
	return &ll_trial_pass(user_backend_trial(trial), 0)->store->contents.lasting;
}

FIXTURE(compiler)
{
	int unused;
};
FIXTURE_VARIANT(compiler)
{
	const char *options;
};
FIXTURE_VARIANT_ADD(compiler, gcc){ "--cc gcc --order random" };
FIXTURE_VARIANT_ADD(compiler, clang){ "--cc clang --variant scalar" };
FIXTURE_SETUP(compiler)
{
}
FIXTURE_TEARDOWN(compiler)
{
}

/* A pass without its work aborts, be it in the warm-up, the choice of a variant or a sample. */
TEST_F_TIMEOUT(compiler, no_timed_pass_finds_its_work_used_up, 120)
{
	g_autoptr(GString) loops = g_string_new(NULL);
	struct experiment *experiment __experiment = NULL;

	for (u32 i = 0; i < ARRAY_SIZE(spenders); i++)
		g_string_append_printf(loops, " --loop %s", spenders[i].loop);
	experiment = experiment_of(SPENT " --layout soa %s %s", variant->options, loops->str);
	for (u32 i = 0; i < ARRAY_SIZE(spenders); i++) {
		void *trial = prepare(experiment, i, COUNT);
		struct ll_outcome outcome;
		double ns;

		EXPECT_EQ(spenders[i].passes, lasting_of(trial)->passes)
		TH_LOG("%s", spenders[i].loop);
		setenv("SPENT_IS_FATAL", "1", true);
		for (u32 turn = 0; turn < 4; turn++)
			ASSERT_EQ(0, backend_time(&test_study()->diagnostics, &user_backend, trial,
						  turn % 2, &outcome, &ns));
		unsetenv("SPENT_IS_FATAL");
		user_backend.release(trial);
	}
	EXPECT_EQ(NULL, experiment->withheld);
}

/* After how many passes the work of a loop was seen to change; 0 if it was not. */
static u64 passes_until_change(struct experiment *experiment, u32 loop, u64 count)
{
	void *trial = prepare(experiment, loop, count);
	u64 passes = lasting_of(trial)->changes ? lasting_of(trial)->passes : 0;

	user_backend.release(trial);
	return passes;
}

TEST_F(compiler, a_cheap_branch_on_the_same_fields_may_go_another_way)
{
	struct experiment *experiment __experiment = experiment_of(
		BRANCHING
		" --layout soa %s --loop bounce --loop bounce_in_space --loop wrap --loop clamp_if_alive",
		variant->options);

	for (u32 i = 0; i < experiment->nr_loops; i++) {
		EXPECT_EQ(0, passes_until_change(experiment, i, COUNT))
		TH_LOG("%s", experiment->loops[i].core.name);
	}
}

TEST(a_long_formula_on_the_same_fields_is_work)
{
	struct experiment *experiment __experiment = experiment_of(BRANCHING " " QUICK
									     " --loop relax");

	EXPECT_EQ(1, passes_until_change(experiment, 0, COUNT));
}

TEST(work_is_found_in_whichever_records_have_it)
{
	struct experiment *experiment __experiment =
		experiment_of(BRANCHING " " QUICK " --loop age --loop rebuild");

	EXPECT_EQ(12, passes_until_change(experiment, 0, 400000));
	EXPECT_EQ(1, passes_until_change(experiment, 1, 400000));
}

TEST(a_loop_whose_work_stays_is_not_broken_off)
{
	struct experiment *experiment __experiment =
		experiment_of(SPENT " " QUICK " --loop kept --loop straight");
	void *trial = prepare(experiment, 0, COUNT);

	EXPECT_GE(lasting_of(trial)->passes, 24);
	EXPECT_FALSE(lasting_of(trial)->changes);
	user_backend.release(trial);
	trial = prepare(experiment, 1, COUNT);
	EXPECT_EQ(0, lasting_of(trial)->passes);
	user_backend.release(trial);
}

/* Counters bracket a sample, so the restoring must come before it. */
TEST(reserved_passes_run_without_a_break)
{
	struct experiment *experiment __experiment = experiment_of(SPENT " " QUICK " --loop state");
	void *trial = prepare(experiment, 0, COUNT);
	const struct ll_pass *pass = ll_trial_pass(user_backend_trial(trial), 1);
	struct ll_outcome outcome;
	struct ll_timing timing;
	struct ll_error error;
	u64 passes = 100;

	ASSERT_EQ(0, user_backend.warm(trial, 1, &outcome));
	ASSERT_EQ(0, ll_lasting_reserve(pass, &passes, &error));
	EXPECT_EQ(3, passes);
	EXPECT_EQ(0, *(int *)ll_store_at(pass->store, 1, COUNT - 1));
	ASSERT_EQ(0, user_backend.sample(trial, 1, passes) ?: user_backend.timing(trial, &timing));
	EXPECT_EQ(1, timing.slices);
	EXPECT_EQ(3, *(int *)ll_store_at(pass->store, 1, COUNT - 1));
	user_backend.release(trial);
}

static bool lacks_verdict(const json_t *result, const char *words)
{
	return json_is_null(tree_at(result, "verdict")) &&
	       (json_is_true(tree_at(result, "machine.emulated")) ||
		strstr(string_at(result, "unavailable.verdict"), words));
}

TEST(a_single_pass_may_be_too_short_to_time)
{
	EXPECT_TRUE(lacks_verdict(cli_json("run " SPENT " " QUICK " --loop flag -n 4"),
				  "spent.c:49: flag() uses up"));
}

TEST(work_that_cannot_be_put_back_gets_no_verdict)
{
	const char *path = scratch_file(
		"a.c",
		"#include <stdlib.h>\nstruct s { int x, *left; }; int *all;\n"
		"void layoutlab_init(struct s *s, size_t i) { if (!i) all = calloc(20000, 4); s->left = all + i; }\n"
		"void f(struct s *s)\n{\n"
		"	if (!*s->left) { void *volatile room = malloc(9); free(room); s->x++; }\n"
		"	*s->left = 1;\n}\n");

	EXPECT_TRUE(
		lacks_verdict(cli_json("run %s " QUICK " -n 20000", path), "a.c:7: f() changes"));
}

TEST(a_failed_check_names_the_line_that_changes_the_next_pass)
{
	const char *path = scratch_file("a.c", "struct s { int x; };\nstatic __thread int done;\n"
					       "int f(struct s *s)\n{\n	int x = done ? 0 : s->x;\n"
					       "	done = 1;\n	return x;\n}\n");

	EXPECT_TRUE(cli_refuses(2, "a.c:6: f in aos", "run %s " QUICK " -n 200", path));
}

TEST_HARNESS_MAIN
