// SPDX-License-Identifier: GPL-2.0
/* Counts instructions around the module's samples, on the exact PMU of QEMU's arm64 with -icount. */
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "core/pass.h"
#include "measure/counters.h"
#include "support/cli.h"
#include "support/warm.h"

#include "kselftest_harness.h"

#define TIMEOUT_SECONDS 900
/* A multiple of any unrolled loop's length. */
#define STEPPED_RECORDS 512
#define KNOWN_COUNT (STEPPED_RECORDS * 2048)
#define COMPARED_COUNT 32768

FIXTURE(pmu)
{
	struct result result;
	/* For samples in user mode, then in kernel mode. */
	struct counters *counters[2];
};

FIXTURE_SETUP(pmu)
{
	g_spawn_command_line_sync("modprobe layoutlab", NULL, NULL, NULL, NULL);
	ASSERT_EQ(0, kernel_backend_check(&test_study()->diagnostics));
	self->result = (struct result){};
	ASSERT_EQ(0, counters_new(&self->counters[false], test_study(), NULL, &user_backend,
				  &self->result));
	ASSERT_EQ(0, counters_new(&self->counters[true], test_study(), NULL, &kernel_backend,
				  &self->result));
	ASSERT_STREQ("", result_reason(&self->result, "instructions"));
}

FIXTURE_TEARDOWN(pmu)
{
	result_clear(&self->result);
}

struct job {
	const char *target, *loop, *layout;
};

/* In one pass, by the path that `run` takes; NAN on failure. */
static double count_instructions(struct counters **counters, const struct backend *backend,
				 const struct job *job, u64 count, enum ll_variant variant)
{
	struct row row = {};
	struct warm_trial warm;

	if (!warm_trial_prepare(&warm, backend, job->target, job->loop, job->layout, count,
				variant))
		counters_inspect(counters[backend->in_kernel], backend, warm.trial,
				 &(struct ll_threads){}, 0, &row);
	warm_trial_release(&warm);
	return figures_get(row.counters, "instructions");
}

/* The instructions that a child runs to visit @records and stop, counted without the PMU. */
static long single_step(const struct ll_pass *pass, u64 records)
{
	struct ll_span span = ll_pass_span(pass);
	pid_t child = fork();
	long steps = 0;
	int status;

	if (!child) {
		span.last = records;
		span.passes = 1;
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		kill(getpid(), SIGSTOP);
		pass->code(&span, 0);
		_exit(0);
	}
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status) &&
	       !ptrace(PTRACE_SINGLESTEP, child, NULL, NULL))
		steps++;
	return steps;
}

/* Two lengths give the cost of a record, free of the loop's start and end. */
static double known_per_record(const struct job *job, enum ll_variant variant)
{
	double per_record = NAN;
	struct warm_trial warm;

	if (!warm_trial_prepare(&warm, &user_backend, job->target, job->loop, job->layout,
				2 * STEPPED_RECORDS, variant)) {
		const struct ll_pass *pass = ll_trial_pass(user_backend_trial(warm.trial), 0);

		per_record = (double)(single_step(pass, 2 * STEPPED_RECORDS) -
				      single_step(pass, STEPPED_RECORDS)) /
			     STEPPED_RECORDS;
	}
	warm_trial_release(&warm);
	return per_record;
}

TEST_F_TIMEOUT(pmu, a_module_sample_matches_a_known_count, TIMEOUT_SECONDS)
{
	const struct job job = { "particle8", "move", "aos" };
	double known, counted;

	known = known_per_record(&job, LL_VARIANT_scalar) * KNOWN_COUNT;
	counted = count_instructions(self->counters, &kernel_backend, &job, KNOWN_COUNT,
				     LL_VARIANT_scalar);
	TH_LOG("known %.0f, counted %.0f: %+.3f%%", known, counted, (counted / known - 1) * 100);
	EXPECT_TRUE(fabs(counted / known - 1) < 0.005);
}

TEST_F_TIMEOUT(pmu, the_module_runs_as_many_instructions_as_the_user_backend, TIMEOUT_SECONDS)
{
	static const struct job jobs[] = {
		{ "particle8", "sum_one", "aos" },
		{ "particle8", "sum_one", "soa" },
		{ "particle8", "move", "aosoa8" },
		{ "particle6", "read_all", "soa" },
		{ "point", "dot_pair,order=random", "aos" },
		{ "counters", "bump,order=chase", "pointers" },
		{ "order", "sum_if,order=stride:3", "split" },
		{ "particle8", "described,read=x+y,write=vx", "soa" },
	};
	static const enum ll_variant variants[] = { LL_VARIANT_scalar, LL_VARIANT_neon };

	for (size_t i = 0; i < ARRAY_SIZE(jobs) * ARRAY_SIZE(variants); i++) {
		const struct job *job = &jobs[i / ARRAY_SIZE(variants)];
		enum ll_variant variant;
		double user, kernel;

		variant = variants[i % ARRAY_SIZE(variants)];
		user = count_instructions(self->counters, &user_backend, job, COMPARED_COUNT,
					  variant);
		kernel = count_instructions(self->counters, &kernel_backend, job, COMPARED_COUNT,
					    variant);
		TH_LOG("%s %s %s %s: %.3f instructions a record, %+.2f%% in the module",
		       job->target, job->loop, job->layout, ll_variant_name(variant),
		       user / COMPARED_COUNT, (kernel / user - 1) * 100);
		EXPECT_TRUE(fabs(kernel / user - 1) < 0.02);
	}
}

/* QEMU opens any raw code, and counts no cache event. */
TEST_F(pmu, events_that_only_open_are_not_believed)
{
	for (enum quantity quantity = Q_L1_FILLS; quantity <= Q_TLB_WALKS; quantity++)
		EXPECT_NE(NULL, strstr(result_reason(&self->result, quantity_keys[quantity]),
				       "failed calibration"));
}

TEST(the_emulator_is_detected)
{
	EXPECT_TRUE(study_machine(test_study())->emulated);
}

TEST_HARNESS_MAIN
