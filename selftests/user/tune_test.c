// SPDX-License-Identifier: GPL-2.0
/*
 * tune, from end to end. No test can count on a layout's real gain, so the makefile tells the program
 * whether it has been patched, and the program then sleeps for another time. Verdicts that
 * turn on a few percent are in tune_verdict_test.c.
 */
#include "kselftest_harness.h"
#include "support/tuned.h"

#define TUNE "tune --time 280 --record item --layout 'struct:x,*' "

static json_t *tuned(const char *options)
{
	struct run run __run = shell("layoutlab " TUNE "%s --format json -- ./sim", options);

	if (run.status)
		g_error("status %d: %s", run.status, run.err);
	return json_loads(run.out, 0, NULL);
}

static bool has_patch(void)
{
	return !access("layoutlab.patch", F_OK);
}

TEST(a_gain_is_confirmed_written_and_drawn)
{
	json_auto_t *result = NULL;
	struct run drawn __run = {};

	write_program("usleep(ITEM * 150000 + 20000);");
	ASSERT_TRUE(program_shell("layoutlab " TUNE "-o result.json -- ./sim"));
	result = json_load_file("result.json", 0, NULL);
	EXPECT_STREQ("struct:x,*", string_at(result, "verdict.layout"));
	EXPECT_STREQ("item", string_at(result, "verdict.changes.0.record"));
	EXPECT_GE(number_at(result, "verdict.speedup.low"), 1.03);
	EXPECT_TRUE(flag_at(result, "verdict.confirmed"));
	EXPECT_TRUE(item_with(tree_at(result, "effects"), "name", "peak_bytes"));
	EXPECT_STREQ(program_read("layoutlab.patch"), string_at(result, "patch.text"));
	EXPECT_STREQ(TYPES, program_read("types.h"));

	drawn = shell("layoutlab report result.json");
	EXPECT_TRUE(g_str_has_prefix(drawn.out, "sim is "));
	EXPECT_TRUE(strstr(drawn.out, "\n  patch -p1 <layoutlab.patch\n"));
	EXPECT_LE(names_split(drawn.out, "\n").nr, 40);
	EXPECT_TRUE(program_shell(
		"layoutlab report result.json --format html | grep -q '>+++ b/types.h'"));
	EXPECT_TRUE(program_shell("layoutlab report result.json --format csv | grep -q ',item,'"));
	EXPECT_TRUE(
		program_shell("layoutlab report result.json --format json | cmp - result.json"));
	EXPECT_TRUE(program_shell("patch -p1 <layoutlab.patch && make"));
}

TEST(a_patch_above_the_working_folder_is_confirmed_in_the_copy)
{
	json_auto_t *result = NULL;

	write_program("usleep(ITEM * 300000);");
	ASSERT_TRUE(program_shell(
		"mkdir below && cd below && layoutlab " TUNE
		"--root .. --build 'make -C ..' -o result.json -- sh -c 'cd ..; ./sim'"));
	result = json_load_file("below/result.json", 0, NULL);
	EXPECT_STREQ(TYPES, program_read("types.h"));
	EXPECT_TRUE(flag_at(result, "verdict.confirmed"));
	EXPECT_TRUE(program_shell(
		"cd below && eval \"$(layoutlab report result.json | grep '^  patch -p1')\""));
	EXPECT_STRNE(TYPES, program_read("types.h"));
}

TEST(a_patched_file_that_names_the_folder_leads_to_the_copy)
{
	json_auto_t *result = NULL;

	write_program("usleep(ITEM * 300000); fputc('x', fopen(DATA, \"w\"));");
	ASSERT_TRUE(program_shell("echo \"#define DATA \\\"$PWD/data\\\"\" >>types.h"));
	result = tuned("");
	EXPECT_TRUE(flag_at(result, "verdict.confirmed"));
	EXPECT_TRUE(program_shell("! test -e data && patch -p1 -F0 <layoutlab.patch"));
}

TEST(the_runs_are_as_many_as_announced)
{
	json_auto_t *result = NULL;
	struct run run __run = {};

	write_program(phrase("usleep((ITEM + OTHER) * 50000); fputc(1, fopen(\"%s\", \"a\"));",
			     scratch_path("runs")));
	run = shell(
		"layoutlab tune --time 280 --record item --record other --layout sorted --format json -- ./sim");
	result = json_loads(run.out, 0, NULL);
	EXPECT_EQ(strlen(program_read(scratch_path("runs"))), size_at(result, "runs"));
	ASSERT_TRUE(strstr(run.err, "up to "));
	EXPECT_LE(size_at(result, "runs"),
		  strtoul(strstr(run.err, "up to ") + strlen("up to "), NULL, 10));
}

TEST(a_slower_candidate_is_not_offered_and_an_old_patch_stays)
{
	json_auto_t *result = NULL;

	write_program("usleep(!ITEM * 600000);");
	program_add("layoutlab.patch", "old");
	result = tuned("");
	EXPECT_STREQ("original", string_at(result, "verdict.layout"));
	EXPECT_LT(number_at(result, "candidates.0.speedup.median"), 1.03);
	EXPECT_STREQ("old", program_read("layoutlab.patch"));
	EXPECT_TRUE(strstr(string_at(result, "notes.0"), "layoutlab.patch is from before"));
}

#define COLUMNS "layoutlab tune --time 280 --layout soa --build '%s' --format json -- ./a.out"

TEST(columns_are_tried_with_vector_code_unless_that_would_change_results)
{

	struct run exact __run = {}, fast __run = {};
	json_auto_t *result = NULL;

	program_write(
		"main.c",
		"#include <stdio.h>\n#include <stdlib.h>\n"
		"struct dot { float x, v; double rest[15]; };\n"
		"void move(struct dot *dots, int n)\n{\n\tfor (int i = 0; i < n; i++)\n"
		"\t\tdots[i].x += 0.5f * dots[i].v + 1;\n}\n"
		"int main(void)\n{\n\tstruct dot *dots = calloc(4096, sizeof(*dots));\n\n"
		"\tfor (int step = 0; step < 3000; step++)\n\t\tmove(dots, 4096 - step % 2);\n"
		"\treturn printf(\"%a\\n\", dots[7].x) < 0;\n}\n");
	exact = shell(COLUMNS, "cc -O2 -fno-inline main.c");
	result = json_loads(exact.out, 0, NULL);
	EXPECT_STREQ("move", string_at(result, "candidates.1.vectorised.0"));
	EXPECT_TRUE(json_is_number(tree_at(result, "candidates.1.speedup.median")));
	EXPECT_EQ(!!tree_at(result, "verdict.vectorised.0"), !!tree_at(result, "compiler_part"));
	fast = shell(COLUMNS, "cc -O2 -fno-inline -ffast-math main.c");
	json_decref(result);
	result = json_loads(fast.out, 0, NULL);
	EXPECT_EQ(1, json_array_size(tree_at(result, "candidates")));
}

TEST(columns_are_drawn_with_members_whole)
{
	struct run run __run = {};
	json_auto_t *result = NULL;

	program_write(
		"main.c",
		"#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
		"struct dot { struct { float x, y; } pos; struct { int u, v; }; double mass; };\n"
		"int main(void)\n{\n\tstruct dot *dots = calloc(4096, sizeof(*dots));\n\n"
		"\tfor (int i = 0; i < 4096; i++)\n\t\tdots[i].pos.x += dots[i].u;\n"
		"\tusleep(UNPATCHED * 300000);\n"
		"\treturn printf(\"%a\\n\", dots[7].pos.x) < 0;\n}\n",
		"Makefile",
		"a.out: main.c\n\tcc -O1 main.c -DUNPATCHED=$$(grep -c 'pos;.*mass' main.c)\n");
	run = shell(COLUMNS, "make");
	result = json_loads(run.out, 0, NULL);
	ASSERT_STREQ("soa", string_at(result, "verdict.layout"));
	EXPECT_STREQ("soa", string_at(result, "layouts.1.name"));
	EXPECT_EQ(3, json_array_size(tree_at(result, "layouts.1.groups")));
	EXPECT_STREQ("pos.y", string_at(result, "layouts.1.groups.0.fields.1.name"));
}

static const char *fault_of(const char *statement, const char *options)
{
	json_auto_t *result = NULL;

	write_program(phrase("usleep(ITEM * 50000); %s", statement));
	result = tuned(options);
	if (has_patch() || !flag_at(result, "candidates.0.faulty") ||
	    !json_is_null(tree_at(result, "candidates.0.speedup")))
		return "(no fault)";
	return phrase("%s", string_at(result, "candidates.0.reason"));
}

TEST(a_candidate_that_does_something_else_is_a_fault)
{
	EXPECT_STREQ("line 2 of standard output is \"9 0\" and not \"9 1\"",
		     fault_of("printf(\"9 %d\\n\", ITEM);", ""));
	EXPECT_TRUE(
		strstr(fault_of("fprintf(fopen(\"log\", \"w\"), \"%d %d\", getpid(), ITEM);", ""),
		       "line 1 of log"));
	EXPECT_STREQ("it ended with status 1", fault_of("exit(!ITEM);", ""));
	EXPECT_STREQ("--check ended with status 1",
		     fault_of("printf(\"is %d\\n\", ITEM);", "--check 'grep -q \"is 1\"'"));
}

TEST(a_file_that_the_command_names_outside_the_folder_is_compared)
{
	const char *log = scratch_path("log"), *out = scratch_path("out");
	json_auto_t *result = NULL;
	struct run run __run = {};

	/* The log grows, and so cannot be compared. */
	write_program("printf(\"is %d\\n\", ITEM);");
	run = shell("layoutlab " TUNE "--format json -- sh -c 'echo ran >>%s; ./sim >%s'", log,
		    out);
	result = json_loads(run.out, 0, NULL);
	EXPECT_TRUE(flag_at(result, "candidates.0.faulty"));
	EXPECT_TRUE(strstr(string_at(result, "candidates.0.reason"), "/out is \"is 0\" and not"));
}

TEST(a_time_limit_of_the_program_does_not_mask_its_results)
{
	json_auto_t *result = NULL;

	/* With fast clocks it stops early, and so prints another number, as the candidate does. */
	write_program("struct timespec used = {};\n"
		      "\twhile (used.tv_nsec < 120000000 && clock() < CLOCKS_PER_SEC / 2)\n"
		      "\t\tsyscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &used);\n"
		      "\tprintf(\"%d\\n\", 2 * (used.tv_nsec < 120000000) + ITEM);");
	result = tuned("");
	EXPECT_EQ(0, size_at(result, "masked"));
	EXPECT_TRUE(strstr(string_at(result, "candidates.0.reason"), "only --check can tell"));
	EXPECT_FALSE(has_patch());
}

TEST(a_timing_that_the_original_always_repeats_is_masked)
{
	json_auto_t *result = NULL;

	/* The original prints 0 unless it takes twelve seconds, and the candidate never does. */
	write_program("time_t start = time(0); usleep(ITEM * 350000);\n"
		      "\tprintf(\"%ld\\n\", (time(0) - start) / 12 + !ITEM);");
	result = tuned("");
	EXPECT_EQ(1, size_at(result, "masked"));
	EXPECT_FALSE(flag_at(result, "candidates.0.faulty"));
}

TEST(output_that_varies_in_words_needs_a_check)
{
	json_auto_t *result = NULL;

	write_program("usleep(!ITEM * 50000);\n"
		      "\tfor (int id = getpid(); id; id /= 10)\n\t\tputchar('a' + id % 10);");
	EXPECT_TRUE(cli_refuses(2, "--check", TUNE "-- ./sim"));
	result = tuned("--check 'grep -q 499500'");
	EXPECT_TRUE(json_is_number(tree_at(result, "candidates.0.speedup.median")));
}

TEST(obstacles_are_given_by_file_and_line)
{
	json_auto_t *result = NULL;

	write_program("fwrite(items, sizeof(items), 1, stdout);");
	result = tuned("");
	EXPECT_STREQ("obstacles", string_at(result, "keeping"));
	EXPECT_TRUE(g_str_has_prefix(string_at(result, "candidates.0.reason"), "main.c:15: "));
}

TEST(a_program_that_only_waits_is_kept)
{
	struct run run __run = {};

	write_program("usleep(400000);");
	run = shell(
		"layoutlab tune --time 280 -o result.json -- ./sim && layoutlab report result.json");
	EXPECT_EQ(0, run.status);
	EXPECT_TRUE(g_str_has_prefix(run.out, "Keep sim as it is: it waits "));
	EXPECT_FALSE(has_patch());
}

TEST(ctrl_c_gives_the_best_so_far)
{
	json_auto_t *result = NULL;
	const char *runs = scratch_path("runs");

	/* The candidate's third run sends the signal, which is too early for a confirmation. */
	write_program(phrase("usleep(ITEM * 300000);\n"
			     "\tFILE *runs = fopen(\"%s\", \"a\");\n"
			     "\tif (!ITEM && fputc(1, runs) && !fflush(runs) && ftell(runs) == 3)\n"
			     "\t\treturn system(\"kill -INT $CLI; sleep 100\");",
			     runs));
	ASSERT_TRUE(program_shell("CLI=$$ exec layoutlab " TUNE "-o result.json -- ./sim"));
	result = json_load_file("result.json", 0, NULL);
	EXPECT_TRUE(flag_at(result, "cut_short"));
	EXPECT_FALSE(flag_at(result, "verdict.confirmed"));
	EXPECT_GT(number_at(result, "candidates.0.speedup.median"), 1);
	EXPECT_EQ(has_patch(), json_is_object(tree_at(result, "verdict")));
	EXPECT_TRUE(program_shell("! ls -d $XDG_CACHE_HOME/layoutlab/builds/*/copy"));
}

TEST(a_build_and_a_run_end_with_the_time)
{
	write_program("");
	EXPECT_TRUE(cli_refuses(2, "--time 1 is too short",
				"tune --time 1 --build 'sleep 400' -- ./sim"));
	EXPECT_TRUE(cli_refuses(2, "--time 3 is too short",
				"tune --time 3 -- sh -c './sim; sleep 400'"));
}

TEST(what_cannot_be_tuned_is_refused)
{
	write_program("usleep(100000);");
	EXPECT_TRUE(cli_refuses(1, "ended with status 3", "tune -- sh -c './sim; exit 3'"));
	EXPECT_TRUE(cli_refuses(2, "ran no program", "tune -- true"));
	EXPECT_TRUE(cli_refuses(2, "--time 0.5 is too short", "tune --time 0.5 -- ./sim"));
	EXPECT_TRUE(cli_refuses(2, "item", "tune --record itme -- ./sim"));
	EXPECT_TRUE(cli_refuses(2, "nothing",
				"tune --time 280 --record item --layout 'nothing/*' -- ./sim"));
	EXPECT_TRUE(cli_refuses(2, "types.h", "tune --patch types.h -- ./sim"));
	EXPECT_TRUE(cli_refuses(2, "of its own", "tune --patch a -o ./a -- ./sim"));
	EXPECT_TRUE(cli_refuses(2, "--check", "tune --check false -- ./sim"));
	EXPECT_STREQ(TYPES, program_read("types.h"));
}

TEST_HARNESS_MAIN
