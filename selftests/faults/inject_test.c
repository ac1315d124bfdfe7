// SPDX-License-Identifier: GPL-2.0
/* Each allocation fails in turn. This needs a kernel with fault injection. */
#include "fixture.h"

#include <fcntl.h>

#define DEBUGFS "/sys/kernel/debug/"

/* Left alone, the injectors spare allocations that may sleep or are of one page, and log a trace. */
static int open_injector(void)
{
	if (configure(DEBUGFS "failslab/ignore-gfp-wait=0;" DEBUGFS "failslab/verbose=0;" DEBUGFS
			      "fail_page_alloc/ignore-gfp-wait=0;" DEBUGFS
			      "fail_page_alloc/ignore-gfp-highmem=0;" DEBUGFS
			      "fail_page_alloc/min-order=0;" DEBUGFS "fail_page_alloc/verbose=0"))
		return -1;
	return open("/proc/thread-self/fail-nth", O_RDWR);
}

/* Makes this thread's @nth allocation from now fail; 0 makes none. */
static void arm(int injector, int nth)
{
	char text[16];

	if (pwrite(injector, text, sprintf(text, "%d", nth), 0) < 0)
		abort();
}

/* Returns how many allocations were still to go: 0 if one has failed. */
static int disarm(int injector)
{
	char text[16] = "";

	if (pread(injector, text, sizeof(text) - 1, 0) < 0)
		abort();
	arm(injector, 0);
	return atoi(text);
}

struct victim {
	const char *file, *value;
	/* One of these, in turn, precedes the first attempt and any that follows a success. */
	const char *setups[2];
	/* Precedes an attempt that follows a failure; or NULL. */
	const char *repair;
	/* Files whose contents a failure must not change. */
	const char *witnesses[2];
};

static void testify(char *text, size_t size, const struct victim *victim)
{
	snprintf(text, size, "%.60s %.60s", get("%s", victim->witnesses[0]),
		 get("%s", victim->witnesses[1]));
}

/* Fails each allocation of one write in turn. The kernel gets over some, such as KASAN's own. */
static void fail_each(struct __test_metadata *_metadata, const struct victim *victim)
{
	int injector = open_injector(), failures = 0, nth = 0, left = 0, err = 0, fd;
	char path[64], before[128], after[128];

	snprintf(path, sizeof(path), SYSFS "/%s", victim->file);
	fd = open(path, O_WRONLY);
	ASSERT_LE(0, injector);
	while (!left) {
		const char *setup = err ? victim->repair : victim->setups[(nth - failures) % 2];

		if (setup)
			ASSERT_EQ(0, configure("%s", setup));
		if (!err)
			testify(before, sizeof(before), victim);
		arm(injector, ++nth);
		err = pwrite(fd, victim->value, strlen(victim->value), 0) < 0 ? errno : 0;
		left = disarm(injector);
		if (!err)
			continue;
		failures++;
		testify(after, sizeof(after), victim);
		ASSERT_EQ(0, left);
		ASSERT_EQ(ENOMEM, err);
		ASSERT_STREQ(before, after);
	}
	TH_LOG("%s=%s: %d allocations, of which %d fail it", victim->file, victim->value, nth - 1,
	       failures);
	EXPECT_GT(failures, 1);
	close(injector);
	close(fd);
}

MODULE_TEST(each_allocation_of_a_setting_fails)
{
	static const struct victim victims[] = {
		{ "indices", "abcd", .witnesses = { "order", "count" } },
		{ "fields",
		  "8",
		  { "fields=4 4;reads=1", "fields=2 2;reads=1" },
		  .witnesses = { "fields", "reads" } },
		{ "layouts",
		  "+y,x/*",
		  { "layouts=aos", "layouts=soa" },
		  .witnesses = { "layouts", "loop" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(victims); i++)
		fail_each(_metadata, &victims[i]);
}

/*
 * A described loop in random order allocates all that any other does. The loops take turns, so that
 * each run has directories to create and results to keep.
 */
MODULE_TEST(each_allocation_of_a_run_fails)
{
	static const struct victim victims[] = {
		{ "command",
		  "run",
		  { "loop=sum_one", "loop=move" },
		  .witnesses = { "results/move/aosoa3/checksum",
				 "results/sum_one/aosoa3/checksum" } },
		{ "command",
		  "renew",
		  { "command=prepare" },
		  "command=prepare",
		  { "layouts", "loop" } },
	};

	ASSERT_EQ(0,
		  configure(
			  "count=2;samples=1;variant=sse2;order=random;loop=move;layouts=aosoa3"));
	ASSERT_EQ(0, configure("command=run"));
	for (size_t i = 0; i < ARRAY_SIZE(victims); i++)
		fail_each(_metadata, &victims[i]);
	ASSERT_EQ(0, configure("command=release"));
	EXPECT_EQ(0, buffer_bytes());
}

MODULE_TEST(each_allocation_for_threads_fails)
{
	static const struct victim victims[] = {
		{ "companions",
		  "l,thread=1,atomic=1,order=random",
		  { "companions=l,thread=1,read=0", "companions=l,thread=1,read=1" },
		  .witnesses = { "companions", "cpus" } },
		{ "command", "run", .witnesses = { "results/custom/aos/checksum", "pids" } },
	};

	ASSERT_EQ(
		0,
		configure(
			"experiment=custom;fields=8 8;atomics=0;count=2;samples=1;variant=sse2;layouts=aos"));
	ASSERT_EQ(0, configure("cpus=0-1;thread=0;command=run"));
	fail_each(_metadata, &victims[0]);
	/* With no field that only atomics write, a run skips the slow check of them. */
	ASSERT_EQ(
		0,
		configure(
			"atomics= ;writes=0;companions=l,thread=1,write=1,order=random;command=run"));
	fail_each(_metadata, &victims[1]);
	EXPECT_EQ(0, buffer_bytes());
}

/* The module's own come last, after thousands of the loader's. */
MODULE_TEST(each_allocation_while_it_starts_fails)
{
	const int plenty = 1000000, own = 120;
	int injector = open_injector(), total, failures = 0;

	ASSERT_EQ(0, module_unload());
	arm(injector, plenty);
	ASSERT_EQ(0, module_load(""));
	total = plenty - disarm(injector);

	for (int nth = total - own; nth <= total; nth += thinning(5)) {
		int err;

		if (module_loaded())
			ASSERT_EQ(0, module_unload());
		arm(injector, nth);
		err = module_load("");
		disarm(injector);
		failures += !!err;
		ASSERT_EQ(!err, module_loaded());
	}
	TH_LOG("1 in %d of the last %d allocations: %d fail the load", thinning(5), own, failures);
	EXPECT_GT(failures, 20 / thinning(5));
	close(injector);
}

TEST_HARNESS_MAIN
