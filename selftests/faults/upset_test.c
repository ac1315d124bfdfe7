// SPDX-License-Identifier: GPL-2.0
/* The writer, the module, the CPU or the memory goes away at a bad moment. */
#include "fixture.h"

#include <sys/stat.h>

#define CGROUP "/sys/fs/cgroup/layoutlab"
#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"
#define MOMENTS (6 / thinning(2))

/* Writes @command again and again. Its exit status is the errno that stopped it. */
static pid_t start_repeating(const char *command, int pause_us)
{
	pid_t child = fork();
	int err;

	if (child)
		return child;
	while (!(err = put("command", "%s", command)))
		usleep(pause_us);
	_exit(err);
}

MODULE_TEST(sigkill_at_every_stage)
{
	static const char *const commands[] = {
		"run", "prepare", "warm", "sample", "sample 0 100", "idle 1000", "renew",
	};

	ASSERT_EQ(0, configure("loop=move;layouts=pointers;order=random;count=5000;samples=1"));
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		int interrupted = 0;
		double start, took;

		ASSERT_EQ(0, configure("command=prepare;command=warm"));
		start = seconds();
		ASSERT_EQ(0, put("command", "%s", commands[i]));
		took = seconds() - start;

		for (int moment = 1; moment <= MOMENTS || !interrupted; moment++) {
			pid_t child;

			if (i > 1)
				ASSERT_EQ(0, configure("command=prepare;command=warm"));
			child = start_repeating(commands[i], 0);
			ASSERT_TRUE(EVENTUALLY(strcmp(get("/sys/module/layoutlab/refcnt"), "0")));
			usleep(took * 1e6 * moment / MOMENTS);
			kill(child, SIGKILL);
			ASSERT_EQ(-SIGKILL, finish(child));
			/* Between two commands it is the time-out that frees the buffers. */
			if (!strstr(get("error"), "signal"))
				continue;
			interrupted++;
			ASSERT_EQ(0, buffer_bytes())
			TH_LOG("after %s", commands[i]);
		}
	}
}

/* Returns with the CLI stopped between two commands, and its trial prepared. */
static pid_t catch_cli_between_commands(void)
{
	pid_t child = fork();

	if (!child) {
		freopen("/dev/null", "w", stdout);
		setpgid(0, 0);
		execlp(cli(), "layoutlab", "run", "particle8", "--backend", "kernel", "--count",
		       "5000", "--order", "random", "--time", "100", "--precision", "0.0001", NULL);
		_exit(127);
	}
	/* The CLI holds Ctrl-Z back until a command is done. */
	while (EVENTUALLY(get_number("last/pass_ns"))) {
		kill(child, SIGTSTP);
		waitpid(child, NULL, WUNTRACED);
		if (buffer_bytes())
			break;
		kill(child, SIGCONT);
	}
	return child;
}

MODULE_TEST(the_cli_dies_between_commands)
{
	pid_t child = catch_cli_between_commands();

	kill(child, SIGKILL);
	ASSERT_EQ(-SIGKILL, finish(child));
	EXPECT_GT(buffer_bytes(), 0);
	EXPECT_STREQ("random", get("order"));
	ASSERT_EQ(0, configure("timeout_seconds=1"));
	EXPECT_TRUE(EVENTUALLY(!buffer_bytes() && !strcmp(get("order"), "sequential")));
}

MODULE_TEST(the_next_cli_need_not_wait_for_a_dead_one)
{
	pid_t child = catch_cli_between_commands();
	char *output;

	kill(child, SIGKILL);
	ASSERT_EQ(-SIGKILL, finish(child));
	output = shell(
		"%s run counters --loop bump --layout soa --backend kernel -n 100 --time 0.05",
		cli());
	EXPECT_NE(NULL, output);
	EXPECT_EQ(0, buffer_bytes());
	free(output);
}

MODULE_TEST(rmmod_races_a_run)
{
	int refusals = 0;

	for (int round = 0; round < 12 / thinning(3); round++) {
		pid_t runner;
		int err;

		ASSERT_EQ(0, module_fresh());
		ASSERT_EQ(0, configure("loop=sum_one;layouts=soa;count=10;samples=1"));
		runner = start_repeating(round % 2 ? "run" : "prepare", 20000);
		ASSERT_TRUE(EVENTUALLY(strcmp(get("/sys/module/layoutlab/refcnt"), "0")));
		while ((err = module_unload()) == EWOULDBLOCK)
			refusals++;
		ASSERT_EQ(0, err);
		err = finish(runner);
		EXPECT_TRUE(err == ENOENT || err == ENODEV);
	}
	EXPECT_GT(refusals, 0);
}

static unsigned long long vmalloc_kib(void)
{
	return strtoull(strchr(strstr(get("/proc/meminfo"), "VmallocUsed"), ' '), NULL, 10);
}

/* Every tenth time it holds buffers, indices, results and a pending time-out. */
MODULE_TEST(two_hundred_loads_and_unloads)
{
	unsigned long long before = vmalloc_kib();

	for (int cycle = 0; cycle < 200 / thinning(10); cycle++) {
		if (cycle % 10 == 0)
			ASSERT_EQ(
				0,
				configure(
					"indices=abc;loop=sum_one;layouts=aos;count=40000;samples=1;timeout_seconds=1;command=run;command=prepare"));
		ASSERT_EQ(0, module_unload());
		ASSERT_FALSE(module_loaded());
		ASSERT_EQ(0, module_load(""));
	}
	/* The buffers of just one such time take more. */
	EXPECT_TRUE(EVENTUALLY(vmalloc_kib() < before + 1024));
}

MODULE_TEST(the_cpu_goes_offline_in_mid_run)
{
	pid_t runner;

	pin_to(1);
	runner = start_long_run();
	pin_to(0);
	ASSERT_EQ(0, put(CPU1_ONLINE, "0"));
	EXPECT_EQ(ENODEV, finish(runner));
	EXPECT_CONTAINS(get("error"), "CPU 1");
	EXPECT_EQ(0, buffer_bytes());
	EXPECT_TRUE(module_works());
	ASSERT_EQ(0, put(CPU1_ONLINE, "1"));
}

MODULE_TEST(the_cpu_goes_offline_between_commands)
{
	pin_to(1);
	ASSERT_EQ(0, configure("loop=move;layouts=aos;count=100;command=prepare"));
	ASSERT_EQ(0, put(CPU1_ONLINE, "0"));
	EXPECT_EQ(ENODEV, put("command", "warm"));
	EXPECT_EQ(0, buffer_bytes());
	ASSERT_EQ(0, put(CPU1_ONLINE, "1"));
}

/* The timed thread's CPU, a companion's, and one that has a part of the pass. */
MODULE_TEST(the_cpu_of_a_thread_goes_offline)
{
	static const char *const uses[] = { "thread=1;companions=read_all,thread=0",
					    "thread=0;companions=read_all,thread=1", "thread=all" };

	pin_to(0);
	ASSERT_EQ(0, configure("experiment=counters;loop=bump;layouts=aos;count=50000;cpus=0-1"));
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		pid_t runner;

		ASSERT_EQ(0, configure("%s;command=prepare;command=warm", uses[i]));
		runner = start_repeating("sample 0 4294967295", 0);
		ASSERT_TRUE(EVENTUALLY(strcmp(get("/sys/module/layoutlab/refcnt"), "0")));
		ASSERT_EQ(0, put(CPU1_ONLINE, "0"));
		EXPECT_EQ(ENODEV, finish(runner));
		EXPECT_CONTAINS(get("error"), "CPU 1");
		EXPECT_EQ(0, buffer_bytes());
		EXPECT_EQ(ENODEV, put("command", "prepare"));
		EXPECT_STREQ("", get("pids"));
		ASSERT_EQ(0, put(CPU1_ONLINE, "1"));
	}

	ASSERT_EQ(0, configure("command=prepare"));
	ASSERT_EQ(0, put(CPU1_ONLINE, "0"));
	EXPECT_EQ(ENODEV, put("command", "warm"));
	ASSERT_EQ(0, put(CPU1_ONLINE, "1"));
}

static int run_in_cgroup(void)
{
	pid_t child = fork();

	if (!child)
		_exit(put(CGROUP "/cgroup.procs", "0") ?: put("command", "run"));
	return finish(child);
}

MODULE_TEST(a_tight_cgroup_gets_enomem_and_no_oom_kill)
{
	int fitted = 0, refused = 0;

	ASSERT_EQ(0, put("/sys/fs/cgroup/cgroup.subtree_control", "+memory"));
	ASSERT_EQ(0, mkdir(CGROUP, 0755));
	ASSERT_EQ(0, configure(CGROUP
			       "/memory.max=4M;samples=1;variant=sse2;loop=sum_one;layouts=aos"));

	/* From 3 to 5 MiB, so that the limit falls on one allocation after another. */
	for (int count = 3 << 15; count < 5 << 15; count += thinning(3) << 12) {
		int err;

		ASSERT_EQ(0,
			  configure("count=%d;pages=%s", count, count & 1 << 12 ? "huge" : "base"));
		ASSERT_EQ(0, put("cpus", count & 1 << 13 ? "0-1" : " "));
		err = run_in_cgroup();
		fitted += !err;
		refused += err == ENOMEM;
		EXPECT_TRUE(!err || err == ENOMEM);
	}
	EXPECT_GT(fitted, 0);
	EXPECT_GT(refused, 2);
	EXPECT_CONTAINS(get(CGROUP "/memory.events"), "\noom 0\n");
	EXPECT_EQ(0, rmdir(CGROUP));
}

TEST_HARNESS_MAIN
