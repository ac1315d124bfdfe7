// SPDX-License-Identifier: GPL-2.0
/* The path of a count, proved with the events that any machine has: breakpoints and software ones. */
#include <linux/hw_breakpoint.h>
#include <sys/resource.h>

#include "core/pass.h"
#include "measure/calibration.h"
#include "measure/counters.h"
#include "support/cli.h"
#include "support/warm.h"

#include "kselftest_harness.h"

#define PASSES 1000
/* More than any CPU has debug registers for. */
#define NR_WATCHED 20

FIXTURE(trial)
{
	struct warm_trial warm;
};

FIXTURE_SETUP(trial)
{
	ASSERT_EQ(0, warm_trial_prepare(&self->warm, &user_backend, "particle8", "sum_one", "aos",
					100, LL_VARIANT_scalar));
}

FIXTURE_TEARDOWN(trial)
{
	warm_trial_release(&self->warm);
}

static int run_passes(void *trial)
{
	return user_backend.sample(trial, 0, PASSES);
}

/* sum_one loads x, field 0, once a pass, and never y. */
TEST_F(trial, breakpoints_count_the_loads_of_one_field_exactly)
{
	const struct ll_store *store =
		ll_trial_pass(user_backend_trial(self->warm.trial), 0)->store;
	const struct workload workload = { .run = run_passes, .context = self->warm.trial };
	double counts[COUNTER_SET_MAX_EVENTS];
	struct counter_set set = {};

	for (int i = 0; i < NR_WATCHED; i++) {
		const struct perf_event_attr attr = {
			.type = PERF_TYPE_BREAKPOINT,
			.bp_type = HW_BREAKPOINT_RW,
			.bp_addr = (uintptr_t)ll_store_at(store, i % 2, i),
			.bp_len = HW_BREAKPOINT_LEN_4,
			.exclude_kernel = 1,
			.exclude_hv = 1,
		};

		ASSERT_EQ(i, counter_set_add(&set, &attr));
	}
	EXPECT_GT(set.nr_groups, 1);
	EXPECT_LT(set.nr_groups, NR_WATCHED);
	ASSERT_EQ(0, counter_set_count(&set, &workload, 1, counts));
	for (int i = 0; i < NR_WATCHED; i++)
		EXPECT_EQ(i % 2 ? 0 : PASSES, (long)counts[i]);
}

#define SOFTWARE(name, quantities)                                          \
	{                                                                   \
#name, quantities, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name \
	}

/* A clock's nanoseconds pass for cycles, and for nothing else. The dummy opens, and reads 0. */
TEST_F(trial, only_an_event_that_passes_calibration_is_believed)
{
	static const struct cpu_events table = {
		"impostors",
		.events = { SOFTWARE(TASK_CLOCK,
				     1 << Q_CYCLES | 1 << Q_L1_FILLS | 1 << Q_PREFETCHES),
			    SOFTWARE(DUMMY, 1 << Q_INSTRUCTIONS | 1 << Q_TLB_WALKS) },
	};
	static const char *const impostors[] = { "l1_fills", "prefetches", "instructions",
						 "tlb_walks" };
	struct result result __cleared = {};
	struct counters *counters;
	struct row row = {};

	ASSERT_EQ(0, counters_from_table(&counters, test_study(), &table, &(struct pmu){}, NULL,
					 false, &result));
	EXPECT_EQ(0, counters_inspect(counters, &user_backend, self->warm.trial,
				      &(struct ll_threads){}, 0, &row));

	/* For one pass over 100 records, and not for the thousands of passes in a sample. */
	EXPECT_TRUE(figures_get(row.counters, "cycles") > 2);
	EXPECT_TRUE(figures_get(row.counters, "cycles") < 50000);
	EXPECT_STREQ("", result_reason(&result, "cycles"));
	for (size_t i = 0; i < ARRAY_SIZE(impostors); i++) {
		EXPECT_TRUE(isnan(list_with(row.counters, name, impostors[i])->value));
		EXPECT_NE(NULL, strstr(result_reason(&result, impostors[i]), "failed calibration"));
	}
	EXPECT_NE(NULL, strstr(result_reason(&result, "l2_fills"), "--event"));
}

TEST(calibration_takes_true_counters_and_no_others)
{
	static const struct {
		enum quantity quantity;
		struct response response;
		bool believed, omits_prefetches;
	} cases[] = {
		{ Q_INSTRUCTIONS, { { 2.001, 3, 3, 3 } }, true },
		{ Q_INSTRUCTIONS, { { 1, 2, 2, 2 } }, false },
		{ Q_L1_FILLS, { { 0, 0.002, 2.1, 1.02 } }, true },
		{ Q_L1_FILLS, { { 0, 0.002, 1.01, 0.04 } }, true, true },
		/* It counts loads, not misses. */
		{ Q_L1_FILLS, { { 0, 1, 1, 1 } }, false },
		{ Q_TLB_WALKS, { { 0, 0, 1, 0.016 } }, true },
		{ Q_TLB_WALKS, { { 0, 0, NAN, 0.016 } }, false },
		{ Q_PREFETCHES, { { 0, 0, 0, 0.95 } }, true },
		{ Q_PREFETCHES, { { 0, 0, 1, 0.01 } }, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *fault = calibration_fault(&cases[i].response, cases[i].quantity);

		EXPECT_EQ(cases[i].believed, !fault);
		EXPECT_EQ(cases[i].omits_prefetches,
			  calibration_omits_prefetches(&cases[i].response, cases[i].quantity));
	}
}

TEST(calibration_says_when_memory_runs_out)
{
	const struct counter_set set = { .nr_events = 1, .nr_groups = 1 };
	struct diagnostics diagnostics __diagnostics = {};
	struct rlimit usual, low;
	struct response response;
	u64 kib;

	ASSERT_TRUE(machine_read_number("/proc/self/status", "VmSize:", &kib));
	ASSERT_EQ(0, getrlimit(RLIMIT_AS, &usual));
	/* The loop of certain misses maps twice as much as this leaves. */
	low = (struct rlimit){ (kib << 10) + (16 << 20), usual.rlim_max };
	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &low));
	EXPECT_EQ(-EIO, calibration_run(&diagnostics, &set, &response));
	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &usual));
	ASSERT_EQ(1, diagnostics.entries.nr);
	EXPECT_NE(NULL, strstr(diagnostics.entries.at[0]->cause, "out of memory"));
}

static struct row *add_row(struct result *result, double ns, double instructions, double fills)
{
	struct row *row = result_add_row(result, "scan", "aos", "sequential", 1000);
	const struct named_figure counts[] = {
		{ "instructions", instructions },   { "l1_fills", fills },	{ "l2_fills", NAN },
		{ "prefetch_fills", fills * 0.75 }, { "tlb_walks", ns / 1000 },
	};

	row->ns_per_record.median = ns;
	row->model.figures[MODEL_L1_MISSES] = fills / 2;
	row->model.figures[MODEL_TLB_WALKS] = 0;
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		list_add_new(&result->pool, row->counters, counts[i].name, counts[i].value);
	return row;
}

/* The saved findings for three distinct layouts, or @four, and a copy of one. */
static json_t *findings_for(bool four)
{
	struct result result __cleared = { .kind = RESULT_RUN };

	add_row(&result, 4.1, 3000, 1000);
	add_row(&result, 2, 9000, 500);
	add_row(&result, 1.1, 2000, 250);
	add_row(&result, 1.1, 2000, 250)->same_as = "soa";
	if (four)
		add_row(&result, 0.5, 4000, 125);
	counters_add_findings(&result, Q_L1_FILLS);
	return format_save(&result);
}

TEST(findings_set_counts_beside_the_model_and_the_times)
{
	json_auto_t *result = findings_for(false), *more = findings_for(true);
	const json_t *row = tree_at(result, "results.0"), *track = tree_at(more, "tracks_time.0");

	EXPECT_TRUE(number_at(row, "counted_over_model.l1_fills") == 2);
	EXPECT_TRUE(json_is_null(tree_at(row, "counted_over_model.l2_fills")));
	EXPECT_TRUE(json_is_null(tree_at(row, "counted_over_model.tlb_walks")));
	EXPECT_TRUE(number_at(row, "prefetch_share") == 0.75);
	/* Three distinct layouts are too few. */
	EXPECT_STREQ("", text_at(json_array_get(tree_at(result, "tracks_time"), 0), "counter"));

	/* The walks follow the time perfectly, but are far too rare to cause it. */
	EXPECT_STREQ("l1_fills", text_at(track, "counter"));
	EXPECT_TRUE(number_at(track, "correlations.l1_fills") > 0.99);
	EXPECT_TRUE(fabs(number_at(track, "correlations.instructions")) < 0.3);
}

TEST(each_count_is_a_figure_or_has_a_reason)
{
	json_auto_t *result = cli_json(
		"run particle8 --loop sum_one --layout soa -n 1000 --time 0.1 --backend user --event task-clock");
	const json_t *counters = tree_at(row_of(result, "sum_one", "soa"), "counters");

	for (enum quantity quantity = 0; quantity < NR_QUANTITIES; quantity++) {
		const json_t *count = json_object_get(counters, quantity_keys[quantity]);
		const char *reason = text_at(tree_at(result, "unavailable"),
					     quantity_keys[quantity]);

		EXPECT_TRUE(json_is_real(count) || (json_is_null(count) && *reason));
	}
	EXPECT_TRUE(number_at(counters, "task-clock") > 0);
	EXPECT_TRUE(cli_refuses(2, "page-faults", "run point --event page-fault"));
}

TEST(real_line_fills_are_near_the_model)
{
	static const char *const layouts[] = { "aos", "soa" };
	json_auto_t *result = NULL;
	struct pmu pmu;

	if (!pmu_find(&pmu, PMU_DIRECTORY, study_machine(test_study())->cpu_number))
		SKIP(return, "this machine has no PMU");
	/* At random, so that a counter which omits prefetched lines sees them all. */
	result = cli_json(
		"run particle8 --loop sum_one --order random --pages huge --layout soa -n 500000 --time 0.2 --backend user");
	if (tree_at(result, "unavailable.l1_fills"))
		SKIP(return, "the PMU cannot: %s", string_at(result, "unavailable.l1_fills"));
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		double ratio = number_at(row_of(result, "sum_one", layouts[i]),
					 "counted_over_model.l1_fills");

		/* The index list adds a sixteenth, and page walks and wrong guesses some more. */
		EXPECT_TRUE(ratio > 0.85 && ratio < 1.5) TH_LOG("%s: %.2f", layouts[i], ratio);
	}
}

TEST_HARNESS_MAIN
