// SPDX-License-Identifier: GPL-2.0
/*
 * What tune makes of the times that it sees. The program states how long each of its runs is to have
 * taken, and project_run() is wrapped to say so. No verdict here depends on the machine's load.
 */
#include "kselftest_harness.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "support/tuned.h"
#include "tune/tune.h"

/* In place of a time: the run met its time-out; or --time ended during it. */
#define STOPPED -1
#define TIME_IS_UP -2

int __wrap_project_run(struct project *project, struct version *version,
		       const struct launch *launch, struct outcome *outcome)
{
	int err = __real_project_run(project, version, launch, outcome);
	double seconds = strtod(program_read(scratch_path("seconds")), NULL);

	if (seconds > 0)
		outcome->wall_seconds = seconds;
	outcome->timed_out = seconds == STOPPED;
	outcome->interrupted = seconds == TIME_IS_UP;
	if (outcome->interrupted)
		interrupt_at(clock_seconds() - 1);
	return err;
}

/*
 * In @seconds, `run` counts the runs of patched versions from 1, and of the original from -1 down.
 * `aligned` is whether the functions start lines.
 */
static void write_timed(const char *seconds)
{
	write_program(phrase(
		"FILE *runs = fopen(ITEM && OTHER ? \"%s-0\" : \"%s\", \"a\"), *out = fopen(\"%s\", \"w\");\n"
		"\tlong a(void), b(void), c(void), aligned = !(((long)a | (long)b | (long)c) %% 64);\n"
		"\tlong run = (ITEM && OTHER ? -1 : 1) * (fputc(1, runs), fflush(runs), ftell(runs));\n"
		"\tfprintf(out, \"%%g\", (double)(%s));\n"
		"\treturn 0;\n}\nlong a(void) { return 1; }\nlong b(void) { return 2; }\n"
		"long c(void)\n{",
		scratch_path("runs"), scratch_path("runs"), scratch_path("seconds"), seconds));
}

FIXTURE(tune)
{
	struct study *study;
	struct result result;
	const struct patch *patch;
};

FIXTURE_SETUP(tune)
{
}

FIXTURE_TEARDOWN(tune)
{
	result_clear(&self->result);
	study_clear(self->study);
}

static const struct tuning *tuned(FIXTURE_DATA(tune) *self, const char *seconds,
				  struct names records, struct names layouts)
{
	struct settings *settings;
	struct project *project;

	write_timed(seconds);
	self->study = program_study(NULL, "./sim");
	self->study->start = clock_seconds();
	settings = (struct settings *)self->study->settings;
	settings->seconds = 1e5;
	settings->layouts = (char **)layouts.at;
	if (project_open(self->study, &project) ||
	    tune_program(project, &(struct tune_request){ records }, &self->result, &self->patch))
		g_error("tune failed");
	return &self->result.tuning;
}

#define TUNE_TEST(name) TEST_F_TIMEOUT(tune, name, TEST_TIMEOUT_DEFAULT)
#define ITEM_SORTED names_of("item"), names_of("sorted")
#define BOTH_SORTED names_of("item", "other"), names_of("sorted")

TUNE_TEST(a_gain_that_comes_from_where_the_code_lies_is_not_offered)
{
	const struct tuning *tuning = tuned(self, "ITEM || aligned ? 1.07 : 1", ITEM_SORTED);

	EXPECT_FALSE(self->patch);
	ASSERT_EQ(KEEPING_NO_GAIN, tuning->keeping);
	EXPECT_TRUE(strstr(tuning->verdict.reason, "where its code happens to lie"));
}

TUNE_TEST(a_small_gain_outlasts_a_pause_and_a_disturbed_run)
{
	const struct tuning *tuning =
		tuned(self, "ITEM ? 1.08 : run == 1 ? -1 : run == 2 ? 1.3 : 0.9 + 0.1 * (run > 3)",
		      ITEM_SORTED);

	EXPECT_TRUE(self->patch);
	EXPECT_TRUE(tuning->verdict.confirmed);
	EXPECT_LT(fabs(tuning->verdict.speedup.median - 1.08), 1e-9);
}

TUNE_TEST(the_winners_of_two_records_are_combined)
{
	const struct tuning *tuning = tuned(self, "1 + ITEM + OTHER", BOTH_SORTED);

	EXPECT_EQ(2, tuning->verdict.changes.nr);
	EXPECT_EQ(3, tuning->verdict.speedup.median);
}

TUNE_TEST(records_that_gain_only_together_are_found)
{
	EXPECT_EQ(2, tuned(self, "ITEM || OTHER ? 2 : 1", BOTH_SORTED)->verdict.changes.nr);
}

TUNE_TEST(the_runner_up_takes_the_place_of_a_leader_that_fails_late)
{
	const struct tuning *tuning =
		tuned(self, "ITEM + OTHER ? 3 + ITEM + 2 * OTHER : run > 7 ? (exit(1), 0) : 1",
		      BOTH_SORTED);

	EXPECT_TRUE(tuning->candidates.at[2]->faulty);
	ASSERT_EQ(1, tuning->verdict.changes.nr);
	EXPECT_STREQ("other", tuning->verdict.record);
	EXPECT_TRUE(tuning->verdict.confirmed);
}

TUNE_TEST(the_end_of_the_time_lets_no_unconfirmed_gain_through)
{
	const struct tuning *tuning = tuned(self, "ITEM ? 3 : run == 4 ? -2 : 1", ITEM_SORTED);

	EXPECT_FALSE(self->patch);
	EXPECT_FALSE(self->result.cut_short);
	EXPECT_EQ(KEEPING_OUT_OF_TIME, tuning->keeping);
}

TUNE_TEST(the_end_of_the_time_in_the_profile_is_no_signal)
{
	EXPECT_EQ(KEEPING_OUT_OF_TIME, tuned(self, "run == -5 ? -2 : 1", ITEM_SORTED)->keeping);
}

TUNE_TEST(slow_first_runs_of_the_original_flatter_no_candidate)
{
	const struct tuning *tuning = tuned(self,
					    "run > 0 ? run == 1 ? 1 : 0.5 : run < -3 ? 2 : 20",
					    names_of("item"), names_of("sorted", "struct:b,x,*"));

	EXPECT_EQ(4, tuning->verdict.speedup.median);
	EXPECT_EQ(2, tuning->candidates.at[0]->speedup.median);
}

TUNE_TEST(a_candidate_that_is_far_too_slow_has_met_no_obstacle)
{
	const struct tuning *tuning = tuned(self, "ITEM ? 1 : -1", ITEM_SORTED);

	ASSERT_EQ(KEEPING_NO_GAIN, tuning->keeping);
	EXPECT_TRUE(strstr(tuning->verdict.reason, "it was stopped"));
}

TEST_HARNESS_MAIN
