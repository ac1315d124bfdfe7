// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"
#include "support/saved.h"

/* A run whose every row took @ns, give or take @spread, on a machine whose yardsticks read 1. */
static json_t *run_taking(double ns, double spread, const char *level)
{
	json_t *run = saved_result("run"), *row;
	size_t i;

	json_array_foreach(tree_at(run, "results"), i, row) {
		json_object_update_new(row, json_pack("{s{sfsfsf} s{sfsf}}", "ns_per_record",
						      "median", ns, "low", ns / (1 + spread),
						      "high", ns * (1 + spread), "yardstick",
						      "core_ns", 1.0, "memory_ns", 1.0));
		json_object_set_new(tree_at(row, "model"), "fits_in", json_string(level));
	}
	return run;
}

static void set_in_rows(json_t *run, const char *object, const char *key, double value)
{
	json_t *row;
	size_t i;

	json_array_foreach(tree_at(run, "results"), i, row)
		json_object_set_new(tree_at(row, object), key, json_real(value));
}

/* Whether comparing ends with @status and says @words. */
static bool compared(const json_t *old, const json_t *new, const char *options, int status,
		     const char *words)
{
	struct run run __run = shell("layoutlab compare '%s' '%s' %s 2>&1",
				     scratch_result("old.json", old),
				     scratch_result("new.json", new), options);

	if (run.status != status)
		fprintf(stderr, "# status %d, not %d: %.400s\n", run.status, status, run.out);
	return run.status == status && says(run.out, words);
}

TEST(a_time_must_be_beyond_both_threshold_and_noise)
{
	static const struct {
		double ns, spread;
		const char *level, *options;
		int status;
		const char *words;
	} cases[] = {
		{ 1.00, 0.01, "L1", "", 0, "No regression found" },
		{ 1.09, 0.01, "L1", "--verbose", 0, "+9.0% +10" },
		{ 1.12, 0.01, "L1", "", 3, "sum_one in aos is 12% slower" },
		{ 1.09, 0.01, "L1", "--threshold 0", 3, "9% slower" },
		{ 1.12, 0.01, "memory", "", 0, "not beyond the noise" },
		{ 1.30, 0.03, "memory", "", 3, "30% slower" },
		{ 1.30, 0.30, "L1", "", 0, "not beyond the noise" },
		{ 1.30, 0.01, "L1", "--threshold 40%", 0, "No regression found" },
		{ 1.30, 0.01, "L1", "--exact", 0, "Times were not compared" },
		{ 0.50, 0.01, "L1", "", 0, "better" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *old = run_taking(1, cases[i].spread, cases[i].level);
		json_auto_t *new = run_taking(cases[i].ns, cases[i].spread, cases[i].level);

		EXPECT_TRUE(compared(old, new, cases[i].options, cases[i].status, cases[i].words));
	}
}

TEST(one_slower_row_is_enough)
{
	json_auto_t *old = run_taking(1, 0.02, "memory");
	json_auto_t *new = run_taking(1, 0.02, "memory");
	json_auto_t *slow = run_taking(1.3, 0.02, "memory");

	json_object_update(row_of(new, "move", "split"), row_of(slow, "move", "split"));
	EXPECT_TRUE(compared(old, new, "", 3, "Regression: move in split is 30% slower"));
	EXPECT_TRUE(compared(old, new, "--format csv", 3,
			     "move,split,sequential,20000,time,1,1.3,worse,"));
}

TEST(a_regression_says_what_its_time_is_for)
{
	json_auto_t *old = saved_result("ops");
	json_auto_t *new = saved_result("ops");
	json_t *time = tree_at(row_of(new, "insert", "soa"), "ns_per_record");

	json_object_update_new(time,
			       json_pack("{sisisi}", "median", 50000, "low", 49000, "high", 51000));
	EXPECT_TRUE(compared(old, new, "", 3, "50,000 ns for each call at 20,000 records"));
	EXPECT_TRUE(compared(old, new, "--verbose", 3, "ns for each call: insert"));
	EXPECT_TRUE(compared(old, new, "--format html", 3, "<code>layoutlab compare "));
}

TEST(the_machines_own_drift_is_allowed_for)
{
	static const struct {
		const char *level, *yardstick;
		double reading, ns;
		int status;
		const char *words;
	} cases[] = {
		{ "memory", "memory_ns", 1.25, 1.3, 0, "the machine itself was slower" },
		{ "memory", "memory_ns", 1.12, 1.3, 3, "30% slower" },
		/* A loop need not have gained from faster memory, so it keeps its allowance. */
		{ "memory", "memory_ns", 0.8, 1.3, 3, "30% slower" },
		{ "memory", "memory_ns", 0.8, 1.15, 0, "was faster in the new run" },
		{ "L2", "memory_ns", 1.25, 1.3, 3, "30% slower" },
		{ "L2", "core_ns", 1.28, 1.3, 0, "the machine itself was slower" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *old = run_taking(1, 0.01, cases[i].level);
		json_auto_t *new = run_taking(cases[i].ns, 0.01, cases[i].level);

		set_in_rows(new, "yardstick", cases[i].yardstick, cases[i].reading);
		EXPECT_TRUE(compared(old, new, "", cases[i].status, cases[i].words));
	}
}

TEST(a_slower_machine_does_not_excuse_one_layout_that_fell_behind_the_others)
{
	json_auto_t *old = run_taking(1, 0.02, "memory");
	json_auto_t *new = run_taking(1.05, 0.02, "memory");
	json_auto_t *slow = run_taking(1.3, 0.02, "memory");

	json_object_update(row_of(new, "move", "split"), row_of(slow, "move", "split"));
	set_in_rows(new, "yardstick", "memory_ns", 1.3);
	EXPECT_TRUE(compared(old, new, "", 3, "Regression: move in split is 30% slower"));

	/* Layouts that stay in L2 say nothing about memory. */
	for (int side = 0; side < 2; side++) {
		json_t *run = side ? new : old, *row;

		for_each_item(row, tree_at(run, "results")) {
			if (row != row_of(run, "move", "split"))
				json_object_set_new(tree_at(row, "model"), "fits_in",
						    json_string("L2"));
		}
	}
	EXPECT_TRUE(compared(old, new, "", 0, "Cannot tell"));
}

TEST(a_layout_that_fills_the_shared_cache_is_not_held_to_the_others)
{
	json_auto_t *old = run_taking(1, 0.02, "L3");
	json_auto_t *new = run_taking(1.05, 0.02, "L3");
	json_auto_t *slow = run_taking(1.3, 0.02, "L3");
	double l3 = number_at(new, "machine.caches.2.bytes");

	json_object_update(row_of(new, "move", "split"), row_of(slow, "move", "split"));
	set_in_rows(new, "yardstick", "memory_ns", 1.3);
	set_in_rows(new, "model", "touched_bytes", l3 / 4);
	EXPECT_TRUE(compared(old, new, "", 3, "Regression: move in split is 30% slower"));
	set_in_rows(new, "model", "touched_bytes", l3);
	EXPECT_TRUE(compared(old, new, "", 0, "Cannot tell"));
}

TEST(across_kernels_a_slower_yardstick_is_a_finding)
{
	static const struct {
		const char *level, *yardstick;
		double reading, ns;
		int status;
		const char *words;
	} cases[] = {
		{ "memory", "memory_ns", 1.3, 1.3, 3, "Regression: sum_one in aos is 30% slower" },
		{ "L2", "core_ns", 1.15, 1.15, 3, "Regression: sum_one in aos is 15% slower" },
		{ "L2", "memory_ns", 1.3, 1, 3, "times the memory is 30% slower under the new" },
		{ "L2", "memory_ns", 1.15, 1, 0, "Cannot tell" },
		{ "memory", "memory_ns", 1.05, 1, 0, "No regression found" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *old = run_taking(1, 0.01, cases[i].level);
		json_auto_t *new = run_taking(cases[i].ns, 0.01, cases[i].level);

		set_in_rows(new, "yardstick", cases[i].yardstick, cases[i].reading);
		json_object_set_new(tree_at(new, "machine"), "kernel", json_string("99.1"));
		EXPECT_TRUE(compared(old, new, "", cases[i].status, cases[i].words));
	}
}

TEST(where_a_slowdown_could_be_hidden_it_cannot_tell)
{
	json_auto_t *old = run_taking(1, 0.01, "L1");
	json_auto_t *wide = run_taking(1, 0.3, "L1");
	json_auto_t *on_faster = run_taking(1, 0.01, "L1");
	json_auto_t *on_slower = run_taking(1.3, 0.01, "L1");
	json_auto_t *other_code = run_taking(1, 0.01, "L1");

	set_in_rows(on_faster, "yardstick", "core_ns", 0.75);
	set_in_rows(on_slower, "yardstick", "core_ns", 1.3);
	json_object_set(row_of(other_code, "move", "soa"), "ns_per_record",
			tree_at(row_of(on_slower, "move", "soa"), "ns_per_record"));
	json_object_set_new(row_of(other_code, "move", "soa"), "variant", json_string("neon"));
	EXPECT_TRUE(compared(old, wide, "", 0, "Cannot tell whether particle8 got slower."));
	EXPECT_TRUE(compared(old, on_faster, "", 0, "Cannot tell"));
	EXPECT_TRUE(compared(old, on_slower, "", 0, "Cannot tell"));
	EXPECT_TRUE(compared(old, other_code, "", 0, "Cannot tell"));
}

TEST(a_baseline_with_a_wide_lower_half_is_noisy)
{
	json_auto_t *old = run_taking(1, 0.02, "L2");
	json_auto_t *new = run_taking(1.3, 0.02, "L2");

	set_in_rows(old, "ns_per_record", "low", 0.7);
	EXPECT_TRUE(compared(old, new, "", 0, "Cannot tell"));
}

TEST(a_median_that_rose_alone_is_noise)
{
	json_auto_t *old = run_taking(1, 0.01, "L1");
	json_auto_t *new = run_taking(1.3, 0.01, "L1");

	set_in_rows(new, "ns_per_record", "low", 1.03);
	EXPECT_TRUE(compared(old, new, "", 0, "not beyond the noise"));
}

TEST(a_run_records_its_yardsticks)
{
	json_auto_t *run = cli_json(
		"run point --loop sum_one --layout aos -n 500k --time 0.01 --backend user");

	EXPECT_LT(0, (long)(1e6 * number_at(run, "results.0.yardstick.core_ns")));
	EXPECT_LT(0, (long)(1e6 * number_at(run, "results.0.yardstick.memory_ns")));
}

TEST(growth_and_lines_are_exact)
{
	json_auto_t *old = cli_json("model particle8 --loop move -n 1000");
	json_auto_t *grown = cli_json("model particle8 --loop move -n 1001 --add 1");
	json_auto_t *new = json_deep_copy(old);
	json_auto_t *shown = cli_json("show particle8");
	json_t *model = tree_at(row_of(new, "move", "soa"), "model");

	json_object_set_new(tree_at(new, "machine"), "cpu", json_string("another"));
	EXPECT_TRUE(compared(old, new, "", 0, "No regression found in particle8."));
	json_object_set_new(model, "lines",
			    json_integer((json_int_t)number_at(model, "lines") + 1));
	EXPECT_TRUE(compared(old, new, "--threshold 50", 3,
			     "move in soa touches 379 lines, up from 378."));
	EXPECT_TRUE(compared(new, old, "", 0, "better"));
	EXPECT_TRUE(compared(old, grown, "", 3, "particle8 grew from 32 to 36 bytes."));
	EXPECT_TRUE(compared(shown, shown, "", 0, "Compared: the record's size."));
	EXPECT_TRUE(compared(grown, old, "", 2, "no loop, layout, order and count in common"));
}

TEST(unlike_runs_are_refused_by_name)
{
	static const char *const cases[][3] = {
		{ "\"cpu\":\"", "\"cpu\":\"Other ", "CPU: " },
		{ "\"bytes\":32768", "\"bytes\":49152", "caches: L1 32 KiB" },
		{ "\"backend\":\"user\"", "\"backend\":\"kernel\"",
		  "backend: \"user\", then \"kernel\"" },
		{ "\"compiler\":\"", "\"compiler\":\"new ", "compiler: " },
		{ "\"cflags\":\"", "\"cflags\":\"-O0 ", "flags: " },
		{ "\"emulated\":false", "\"emulated\":true", "emulation: " },
		{ "\"irqs\":\"on\"", "\"irqs\":\"off\"", "interrupts: " },
		{ "\"page_size\":4096", "\"page_size\":2097152", "page size: 4096, then 2097152" },
		{ "\"described\":false", "\"described\":true", "described loop: " },
	};
	json_auto_t *old = saved_result("run");
	json_auto_t *other = saved_result("show");
	json_auto_t *upgraded = saved_result_with("run", "\"kernel\":\"", "\"kernel\":\"99.");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *new = saved_result_with("run", cases[i][0], cases[i][1]);

		EXPECT_TRUE(compared(old, new, "", 2, cases[i][2]));
		EXPECT_TRUE(compared(old, new, "--force", 0, "and 8 times"));
		EXPECT_TRUE(compared(old, new, "--exact", 0, "8 line counts."));
	}
	EXPECT_TRUE(compared(old, upgraded, "", 0, "and is 99."));
	EXPECT_TRUE(compared(old, other, "", 2, "is about order"));
	EXPECT_TRUE(cli_refuses(2, "compare.json is itself a comparison",
				"compare " SAVED "model.json " SAVED "compare.json"));
}

TEST(a_loop_is_described_even_if_a_script_took_that_out_of_its_rows)
{
	json_auto_t *old = saved_result("run");
	json_auto_t *new = saved_result_with("run", "\"described\":false", "\"described\":true");
	json_t *row;
	size_t i;

	json_array_foreach(tree_at(new, "results"), i, row)
		json_object_del(row, "described");
	EXPECT_TRUE(compared(old, new, "", 2, "described loop: false, then true"));
}

TEST(an_emulators_times_are_left_out)
{
	json_auto_t *old = run_taking(1, 0.01, "L1");
	json_auto_t *new = run_taking(9, 0.01, "L1");

	json_object_set(tree_at(old, "machine"), "emulated", json_true());
	json_object_set(tree_at(new, "machine"), "emulated", json_true());
	EXPECT_TRUE(
		compared(old, new, "", 0, "Times were not compared: they come from an emulator"));
	EXPECT_TRUE(compared(old, new, "--force", 3, "emulated, so its times mean nothing"));
}

TEST_HARNESS_MAIN
