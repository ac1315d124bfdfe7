// SPDX-License-Identifier: GPL-2.0
/*
 * The module's threads. Each test takes two CPUs where there are two, and else one, on which a single
 * thread goes through the same code. Threads need not overlap here, so no test asks for a time.
 */
#include "fixture.h"

#include <sched.h>

#define QUICK "samples=1;layouts=aos soa"
#define COUNTERS QUICK ";experiment=custom;fields=1i 1i 2i 4i 8i"

static int cpus[2], nr_cpus;

/* Writes them to `cpus`, the higher first. */
static int use_cpus(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return errno;
	nr_cpus = 0;
	for (int cpu = CPU_SETSIZE; cpu-- && nr_cpus < 2;)
		if (CPU_ISSET(cpu, &allowed))
			cpus[nr_cpus++] = cpu;
	return nr_cpus > 1 ? put("cpus", "%d,%d", cpus[0], cpus[1]) : put("cpus", "%d", cpus[0]);
}

/* Makes thread 0 the timed one, and where there is another, has it run @companion. */
static int use_companion(const char *companion)
{
	return use_cpus()		  ?:
		       put("thread", "0") ?:
		       nr_cpus > 1	  ? put("companions", "+%s", companion) :
					    0;
}

static void keep(char *text, const char *file)
{
	snprintf(text, 32, "%.20s", get("%s", file));
}

MODULE_TEST(each_cpu_gets_a_bound_thread_until_release)
{
	int pids[2] = {};
	char name[32], *rest;

	ASSERT_EQ(0, use_cpus());
	ASSERT_EQ(0, configure(QUICK ";loop=move;count=100;command=prepare"));
	pids[0] = strtol(get("pids"), &rest, 10);
	pids[1] = atoi(rest);
	ASSERT_EQ(nr_cpus, !!pids[0] + !!pids[1]);
	for (int i = 0; i < nr_cpus; i++) {
		cpu_set_t bound;

		snprintf(name, sizeof(name), "layoutlab/%d", cpus[i]);
		EXPECT_STREQ(name, get("/proc/%d/comm", pids[i]));
		ASSERT_EQ(0, sched_getaffinity(pids[i], sizeof(bound), &bound));
		EXPECT_TRUE(CPU_COUNT(&bound) == 1 && CPU_ISSET(cpus[i], &bound));
	}
	EXPECT_GT(buffer_bytes(), 0);
	ASSERT_EQ(0, configure("command=warm 1;command=sample 1 7;command=idle 2;command=renew"));
	EXPECT_EQ(700, get_number("last/sample_records"));
	EXPECT_EQ(nr_cpus, get_number("last/threads"));

	ASSERT_EQ(0, configure("command=release"));
	EXPECT_STREQ("", get("pids"));
	EXPECT_TRUE(EVENTUALLY(kill(pids[0], 0)));
}

MODULE_TEST(a_divided_pass_has_the_checksum_of_a_whole_one)
{
	static const char *const cases[] = {
		"experiment=particle8;loop=move;layouts=aosoa16 soa;count=5003",
		"experiment=point;loop=dot_pair;order=chase;count=9;pages=huge",
		COUNTERS ";reads=3;writes=0;atomics=1-2,4;order=random;count=203;pages=base",
	};
	char alone[32];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, configure("cpus= ;" QUICK ";%s;command=prepare;command=warm 0",
				       cases[i]));
		keep(alone, "last/checksum");
		ASSERT_EQ(0, use_cpus());
		ASSERT_EQ(0, configure("command=prepare;command=warm"));
		EXPECT_STREQ(alone, get("last/checksum"));
	}
}

/* The module fails the run if an atomic update of either thread is lost, as to a neighbour's store. */
MODULE_TEST(atomic_updates_of_one_record_are_checked_together)
{
	char alone[32];

	ASSERT_EQ(0, configure(COUNTERS ";atomics=0,2-4;count=1;variant=scalar;command=run"));
	keep(alone, "results/custom/aos/checksum");
	ASSERT_EQ(0, use_companion("other,thread=1,write=1,atomic=0+2+3+4"));
	ASSERT_EQ(0, configure("command=run"));
	EXPECT_STREQ(alone, get("results/custom/aos/checksum"));
	EXPECT_EQ(nr_cpus, get_number("results/custom/soa/threads"));
	EXPECT_EQ(cpus[0], get_number("results/custom/soa/cpu"));
	/* There is a time if and only if a sample counted. */
	EXPECT_EQ(get_number("results/custom/soa/samples"),
		  !strstr(get("results/custom/soa/ps_per_record"), "errno"));

	ASSERT_EQ(0, configure("command=prepare;command=warm 0;command=sample 0 12345"));
	EXPECT_EQ(12345, get_number("last/sample_records"));
}

MODULE_TEST(a_builtin_runs_beside_another)
{
	ASSERT_EQ(0, configure(QUICK ";experiment=counters;loop=bump;count=50"));
	ASSERT_EQ(0, use_companion("read_all,thread=1,order=random"));
	ASSERT_EQ(0, configure("command=run"));
	EXPECT_STREQ("0", get("results/bump/aos/described"));
}

MODULE_TEST(a_signal_ends_every_thread)
{
	interrupt_on(SIGUSR1);
	for (int concurrent = 0; concurrent <= 1; concurrent++) {
		pid_t child;

		ASSERT_EQ(0, configure(QUICK ";experiment=counters;loop=bump;count=50000"));
		ASSERT_EQ(0, concurrent ? use_companion("read_all,thread=1") : use_cpus());
		ASSERT_EQ(0, configure("command=prepare;command=warm 0"));
		child = fork();
		if (!child)
			_exit(put("command", "sample 0 4294967295"));
		ASSERT_TRUE(EVENTUALLY(strcmp(get("/sys/module/layoutlab/refcnt"), "0")));
		EXPECT_EQ(EWOULDBLOCK, module_unload());
		usleep(20000);
		kill(child, SIGUSR1);
		EXPECT_EQ(EINTR, finish(child));
		EXPECT_STREQ("", get("pids"));
		EXPECT_EQ(0, buffer_bytes());
	}
}

MODULE_TEST(unloading_and_the_timeout_end_idle_threads)
{
	int pid;

	ASSERT_EQ(0, use_cpus());
	ASSERT_EQ(0, configure(QUICK ";loop=move;count=100;command=prepare"));
	pid = atoi(get("pids"));
	ASSERT_GT(pid, 0);
	ASSERT_EQ(0, module_unload());
	EXPECT_TRUE(EVENTUALLY(kill(pid, 0)));

	ASSERT_EQ(0, module_load(""));
	ASSERT_EQ(0, use_cpus());
	ASSERT_EQ(0, configure(QUICK ";loop=move;count=100;command=prepare;timeout_seconds=1"));
	EXPECT_TRUE(EVENTUALLY(!*get("pids") && !buffer_bytes()));
	/* The module is busy until the threads have ended. */
	EXPECT_TRUE(EVENTUALLY(!put("command", "release")));
}

MODULE_TEST(what_cannot_run_is_refused)
{
	static const char *const refusals[][3] = {
		{ "cpus", "0,0", "twice" },
		{ "cpus", "1-0", "not a list" },
		{ "cpus", "first", "not a list" },
		{ "cpus", "99999", "no CPU 99999" },
		{ "thread", "2", "neither all" },
		{ "companions", "move,thread=0", "other than 0" },
		{ "companions", "move", "other than 0" },
		{ "companions", "move,thread=2", "not a number" },
		{ "companions", "l,read=w", "no field 'w'" },
		{ "companions", "move,order=file", "logged" },
		{ "companions", "move,weight=1", "none of" },
	};

	EXPECT_EQ(EINVAL, put("thread", "0"));
	EXPECT_EQ(EINVAL, put("companions", "move,thread=1"));
	ASSERT_EQ(0, use_cpus() ?: put("thread", "0"));
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		EXPECT_EQ(EINVAL, put(refusals[i][0], "%s", refusals[i][1]));
		EXPECT_CONTAINS(get("error"), refusals[i][2]);
	}
	ASSERT_EQ(0, configure("cpus= ;experiment=custom;count=9;fields=3 8@3;atomics=0"));
	EXPECT_STREQ("all", get("thread"));
	EXPECT_EQ(EINVAL, put("command", "run"));
	EXPECT_CONTAINS(get("error"), "1, 2, 4 or 8");
	ASSERT_EQ(0, configure("atomics=1"));
	EXPECT_EQ(EINVAL, put("command", "run"));
	EXPECT_CONTAINS(get("error"), "not aligned");
}

TEST_HARNESS_MAIN
