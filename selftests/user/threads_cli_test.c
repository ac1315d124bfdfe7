// SPDX-License-Identifier: GPL-2.0
/* The commands, with threads. A loaded machine may give no times, so none is required. */
#include "kselftest_harness.h"
#include "support/saved.h"

#define RING "docs/examples/ring.c -n 1 --variant scalar "
#define DESCRIBED RING "--loop put,atomic=head,thread=0 --loop get,atomic=tail,thread=1 "
#define QUICK " --time 0.02 "

static const char *loops_file(void)
{
	return scratch_file(
		"loops.c",
		"#include <stddef.h>\n"
		"struct r { int x, y; unsigned head, tail; };\n"
		"static int serial;\n"
		"long scale(struct r *r, size_t n) { long s = 0; for (size_t i = 0; i < n; i++) s += r[i].y = 3 * r[i].x; return s; }\n"
		"void number(struct r *r, size_t n) { for (size_t i = 0; i < n; i++) r[i].y = i; }\n"
		"void stamp(struct r *r) { r->y = serial++; }\n"
		"void put(struct r *r) { if (r->head < r->tail + 100) r->head++; }\n"
		"void get(struct r *r) { r->tail++; }\n");
}

TEST(a_ring_gets_its_indices_parted)
{
	json_auto_t *result = cli_json("run " DESCRIBED QUICK);
	const json_t *declared = row_of(result, "get", "aos");

	EXPECT_EQ(1, number_at(declared, "model.falsely_shared_lines"));
	EXPECT_EQ(0, number_at(row_of(result, "get", "struct:head|tail,*"), "model.shared_lines"));
	EXPECT_EQ(0, number_at(row_of(result, "put", "struct:head||tail,*"), "model.shared_lines"));
	EXPECT_STREQ("tail", string_at(result, "loops.1.atomics.0"));
	EXPECT_TRUE(table_says(result, "False sharing in aos (modelled): head and tail"));
	EXPECT_TRUE(table_says(result, "over 1 record on 2 threads"));
	/* No pass is too short, and an emulator or noise gives another reason. */
	EXPECT_EQ(NULL, tree_at(result, "distorted"));
}

TEST(compiled_loops_keep_what_both_read_apart_too)
{
	json_auto_t *result = cli_json("run " RING "--loop put,thread=0 --loop get,thread=1" QUICK);

	EXPECT_EQ(0, number_at(row_of(result, "put", "struct:mask|head|tail,*"),
			       "model.shared_lines"));
	EXPECT_FALSE(flag_at(result, "results.0.described"));
	EXPECT_EQ(NULL, tree_at(result, "withheld"));
}

TEST(the_model_never_saves_lines_by_joining_writers)
{
	static const char *const cases[][3] = {
		/* sorted has a and b on one line. */
		{ "-n 1 --loop x,write=a,read=ro,thread=0 --loop y,write=b,read=ro,thread=1",
		  "touches fewer without more false sharing", "best order" },
		/* That line is truly shared in any order. */
		{ "-n 1 --loop x,write=a+ro,thread=0 --loop y,write=b+ro,thread=1",
		  "has less false sharing", "best order" },
		{ "-n 1 --loop x,write=a,read=b,thread=0 --loop y,write=b,read=a,thread=1",
		  "has less false sharing", "best order" },
		/* A nested struct moves whole, and one object is no arrays. */
		{ "-n 1 --loop x,write=in.x,thread=0 --loop y,write=in.y,thread=1",
		  "has less false sharing", "--layout soa" },
		{ "-n 2 --threads 2 --loop x,write=a", "without more false sharing",
		  "--layout soa" },
		{ "-n 99999 --threads 2 --loop x,write=a", "fewest lines for", "false sharing" },
	};
	const char *file = scratch_file(
		"apart.c",
		"struct r { char a; long p[9]; char b; long q[9]; short ro; struct { long x, y; } in; };\n");

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *result = cli_json("model %s:r %s", file, cases[i][0]);

		EXPECT_TRUE(table_says(result, cases[i][1]));
		EXPECT_FALSE(table_says(result, cases[i][2]));
	}
}

TEST(the_members_are_listed_in_the_order_that_parts_the_writers)
{
	json_auto_t *result = cli_json(
		"model %s --singly -n 100 --loop x,write=a,read=ro,thread=0 --loop y,write=b,read=ro,thread=1",
		scratch_file("joined.c", "struct r { long a, b, cold[9], ro; };\n"));

	EXPECT_TRUE(table_says(result, "struct:a|b|ro,* has the least false sharing"));
	EXPECT_TRUE(table_says(result, "long b; /* offset 64, line 1 */"));
}

TEST(too_few_cpus_give_no_times_and_no_verdict)
{
	json_auto_t *result = cli_json("run " DESCRIBED "--layout soa --cpus %d", sched_getcpu());

	EXPECT_TRUE(json_is_null(tree_at(result, "verdict")));
	EXPECT_TRUE(json_is_null(tree_at(result, "results.0.ns_per_record")));
	EXPECT_TRUE(says(string_at(result, "unavailable.verdict"), "2 threads need as many CPUs"));
	EXPECT_TRUE(says(string_at(result, "unavailable.ns_per_record"), "--cpus names 1"));
	EXPECT_EQ(1, number_at(result, "results.0.model.shared_lines"));
	EXPECT_TRUE(table_says(result, "No verdict"));
}

TEST(a_whole_array_function_is_divided_only_if_that_changes_nothing)
{
	const char *run = phrase("run %s -n 999 --threads 2 --layout soa --variant scalar" QUICK,
				 loops_file());
	json_auto_t *result = cli_json("%s --loop scale", run);

	EXPECT_EQ(2, number_at(row_of(result, "scale", "soa"), "threads"));
	EXPECT_TRUE(cli_refuses(2, "not on its", "%s --loop number", run));
	EXPECT_TRUE(cli_refuses(2, "loops.c:6: stamp() carries a value", "%s --loop stamp", run));
}

TEST(a_loop_that_can_run_out_of_work_gets_no_verdict)
{
	json_auto_t *result = cli_json(
		"run %s -n 1 --loop put,thread=0 --loop get,thread=1 --layout soa --variant scalar" QUICK,
		loops_file());

	EXPECT_TRUE(json_is_null(tree_at(result, "verdict")));
	EXPECT_TRUE(says(string_at(result, "withheld"), "put() can run out of work"));
}

TEST(counters_are_the_sum_of_the_threads)
{
	json_auto_t *result = cli_json(
		"run counters --loop bump -n 9999 --layout aos --threads 2 --event task-clock" QUICK);
	const json_t *row = row_of(result, "bump", "aos");

	if (!json_is_number(tree_at(row, "counters.task-clock"))) {
		EXPECT_TRUE(tree_at(result, "unavailable.task-clock") ||
			    tree_at(result, "withheld"));
		return;
	}
	EXPECT_EQ(2, json_array_size(tree_at(row, "thread_counters")));
	/* Less an empty sample, a thread's count may fall below 0, and is then given as 0. */
	EXPECT_TRUE(number_at(row, "counters.task-clock") <=
		    1.001 * (number_at(row, "thread_counters.0.counters.task-clock") +
			     number_at(row, "thread_counters.1.counters.task-clock")));
}

TEST(explain_tests_sharing_only_with_threads)
{
	json_auto_t *alone =
		cli_json("explain counters --loop bump -n 999 --layout soa --time 0.05");
	struct run run __run = shell("layoutlab explain " DESCRIBED
				     "--layout 'struct:head|tail,*' --time 0.1 --format json");
	json_auto_t *result = json_loads(run.out, 0, NULL);

	EXPECT_EQ(NULL, item_with(tree_at(alone, "causes"), "name", "sharing"));
	if (g_get_num_processors() < 2) {
		EXPECT_TRUE(says(run.err, "need as many CPUs"));
		return;
	}
	ASSERT_EQ(0, run.status);
	EXPECT_STREQ("sharing", string_at(result, "causes.0.name"));
	EXPECT_TRUE(json_is_object(tree_at(result, "causes.0.ratio")) ||
		    says(string_at(result, "causes.0.reason"), "never ran at the same time"));
}

TEST(sweep_varies_the_threads)
{
	json_auto_t *result = cli_json(
		"sweep counters --loop bump -n 999 --layout soa --threads 1-2,200 --time 0.05 --variant scalar");

	EXPECT_EQ(3, json_array_size(tree_at(result, "points")));
	EXPECT_EQ(200, number_at(result, "points.2.threads"));
	EXPECT_EQ(999, number_at(result, "points.2.count"));
	EXPECT_EQ(1, number_at(result, "results.1.threads"));
	EXPECT_EQ(0, number_at(result, "results.1.model.shared_lines"));
	EXPECT_EQ(2, number_at(result, "results.3.threads"));
	EXPECT_EQ(1, number_at(result, "results.3.model.shared_lines"));
	EXPECT_TRUE(table_says(result, "scaling"));
}

TEST(compare_matches_rows_by_their_threads)
{
	json_auto_t *one = cli_json("model counters --loop bump -n 999 --layout soa");
	json_auto_t *two = cli_json("model counters --loop bump -n 999 --layout soa --threads 2");
	const char *first = scratch_result("one.json", one),
		   *second = scratch_result("two.json", two);
	json_auto_t *alike = cli_json("compare %s %s", second, second);

	EXPECT_TRUE(cli_refuses(2, "in common", "compare %s %s", first, second));
	EXPECT_EQ(2, number_at(alike, "matched"));
}

TEST(bad_input_is_refused)
{
	static const char *const cases[][2] = {
		{ "run counters --threads 0", "from 1 to 256" },
		{ "run counters --threads 257", "from 1 to 256" },
		{ "run counters --cpus 0,0", "different CPUs" },
		{ "run counters --cpus 1-0", "different CPUs" },
		{ "run counters --cpus 0 --cpu 0", "contradict" },
		{ "run counters --loop bump,thread=x", "thread 'x' is not a number" },
		{ "run counters --loop bump,thread=0 --threads 2", "Leave out one" },
		{ "run order --loop l,atomic=address", "address cannot be atomic" },
		{ "run counters --loop l,atomic=z", "no field 'z'" },
		{ "run counters --loop bump -n 2 --threads 3", "nothing to do" },
		{ "run counters --loop l,write=a -n 200 --threads 2 --layout aosoa999",
		  "nothing to do" },
		{ "sweep counters --threads 2,1", "rising numbers" },
		{ "sweep counters --threads 1,2 --from 5", "--from" },
		{ "ops counters --loop bump,thread=1", "for one thread" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(cli_refuses(2, cases[i][1], "%s", cases[i][0]));
	EXPECT_TRUE(cli_refuses(2, "CPU 1023 is not online", "run counters -n 99 --cpus %d,1023",
				sched_getcpu()));
}

TEST_HARNESS_MAIN
