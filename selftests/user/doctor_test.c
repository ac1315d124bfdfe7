// SPDX-License-Identifier: GPL-2.0
/* What is known of the machine, and how doctor tells it. */
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/machine.h"
#include "support/cli.h"

#include "kselftest_harness.h"

TEST(each_missing_thing_has_a_remedy)
{
	static const char *const sections[] = { "system",   "caches", "pages",
						"variants", "module", "counters" };
	json_auto_t *findings = NULL;

	ASSERT_EQ(0, prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	findings = cli_json("doctor");
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		const json_t *check;

		EXPECT_GT(json_array_size(tree_at(findings, sections[i])), 0);
		for_each_item(check, tree_at(findings, sections[i]))
			EXPECT_EQ(flag_at(check, "present"), !*text_at(check, "remedy"));
	}
	EXPECT_STREQ("huge", string_at(findings, "pages.1.name"));
	EXPECT_TRUE(json_is_false(tree_at(findings, "pages.1.present")));
	EXPECT_TRUE(json_is_true(tree_at(findings, "variants.0.present")));
}

TEST(check_runs_each_variant_that_the_cpu_has)
{
	struct run run __run = shell("layoutlab doctor --check --format json");
	json_auto_t *findings = json_loads(run.out, 0, NULL);
	const json_t *variant;

	for_each_item(variant, tree_at(findings, "variants")) {
		const json_t *loops = item_with(tree_at(findings, "variant_runs"), "name",
						phrase("user %s", text_at(variant, "name")));

		EXPECT_EQ(flag_at(variant, "present"), flag_at(loops, "present"));
		EXPECT_EQ(!!loops, atoi(text_at(loops, "detail")) > 50);
	}
	EXPECT_EQ(8, json_array_size(tree_at(findings, "calibration")));
	EXPECT_STREQ("user l1_fills", string_at(findings, "against_model.0.name"));
	EXPECT_NE(NULL, strstr(string_at(findings, "identity.1.detail"), "family"));
	/* A counter that is absent is no failure, but one that miscounts is. */
	EXPECT_EQ(!!strstr(run.out, "\"wrong\": true"), run.status);
}

TEST(the_table_fits_a_terminal)
{
	struct run run __run = shell("layoutlab doctor");
	g_auto(GStrv) lines = g_strsplit(run.out, "\n", -1);

	EXPECT_EQ(0, run.status);
	EXPECT_NE(NULL, strstr(run.out, "tlb_walks"));
	for (char **line = lines; *line; line++)
		EXPECT_LE(strlen(*line), 80);
	EXPECT_TRUE(cli_refuses(2, "--format json", "doctor --format csv"));
}

TEST(the_caches_are_the_kernels)
{
	const struct machine *machine = study_machine(test_study());
	g_autofree char *path = g_strdup_printf("/sys/devices/system/cpu/cpu%d/cache/index0/size",
						machine->cpu_number);
	u64 kib = 0;

	machine_read_number(path, "", &kib);
	EXPECT_EQ(kib << 10, machine->caches[0].bytes);
}

TEST(free_memory_is_within_the_process_limit)
{
	struct rlimit limit;
	u64 used_kib;

	ASSERT_TRUE(machine_read_number("/proc/self/status", "VmSize:", &used_kib));
	ASSERT_EQ(0, getrlimit(RLIMIT_AS, &limit));
	limit.rlim_cur = (used_kib << 10) + (64 << 20);
	ASSERT_EQ(0, setrlimit(RLIMIT_AS, &limit));
	EXPECT_LE(machine_free_bytes(), 65 << 20);
	EXPECT_GE(machine_free_bytes(), 32 << 20);
}

TEST(a_child_can_undo_the_pin)
{
	cpu_set_t before, after;

	sched_getaffinity(0, sizeof(before), &before);
	ASSERT_EQ(0, study_pin(test_study()));
	sched_getaffinity(0, sizeof(after), &after);
	EXPECT_EQ(1, CPU_COUNT(&after));
	machine_unpin(NULL);
	sched_getaffinity(0, sizeof(after), &after);
	EXPECT_TRUE(CPU_EQUAL(&before, &after));
	EXPECT_TRUE(cli_refuses(2, "no such CPU", "run point --cpu 1023"));
}

TEST_HARNESS_MAIN
