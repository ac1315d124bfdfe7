// SPDX-License-Identifier: GPL-2.0
/* What the module refuses, and that each refusal ends cleanly. */
#include "fixture.h"

#include <ftw.h>
#include <sched.h>

#define NOBODY 65534
#define TWICE(word) word " " word

#ifdef __aarch64__
#define FOREIGN_VARIANT "avx2"
#else
#define FOREIGN_VARIANT "neon"
#endif

static const struct refusal {
	const char *file, *value;
	int code;
	const char *reason;
} refusals[] = {
	{ "experiment", "particle9", EINVAL, "particle8" },
	{ "experiment", "", EINVAL, "not one of" },
	{ "experiment", "point\033[2J", EINVAL, "0x1b" },
	{ "loop", "update_xy", EINVAL, "read_all" },
	{ "layouts", "aos sao", EINVAL, "sao" },
	{ "layouts", "", EINVAL, "at least one" },
	{ "layouts", "aosoa0", EINVAL, "aosoa0" },
	{ "layouts", "aosoa18446744073709551624", EINVAL, "aosoa" },
	{ "layouts", "x,x/*", EINVAL, "twice" },
	{ "layouts", "../..", EINVAL, ".." },
	{ "layouts", TWICE(TWICE(TWICE(TWICE("default")))), EINVAL, "at most 64" },
	{ "count", "0", EINVAL, "from 1" },
	{ "count", "-1", EINVAL, "-1" },
	{ "count", "12 monkeys", EINVAL, "monkeys" },
	{ "count", "18446744073709551617", EINVAL, "not a number" },
	{ "seed", "18446744073709551616", EINVAL, "not a number" },
	{ "samples", "1001", EINVAL, "1000" },
	{ "order", "stride:0", EINVAL, "stride" },
	{ "order", "file:/etc/passwd", EINVAL, "indices" },
	{ "pages", "giant", EINVAL, "huge" },
	{ "irqs", "1", EINVAL, "off" },
	{ "variant", "mmx", EINVAL, "mmx" },
	{ "variant", FOREIGN_VARIANT, EOPNOTSUPP, FOREIGN_VARIANT },
	{ "fields", "0", EINVAL, "size" },
	{ "fields", "8:3", EINVAL, "power of two" },
	{ "fields", "8 8@4", EINVAL, "before" },
	{ "fields", "65536 1", EINVAL, "65536" },
	{ "fields", "4294967304", EINVAL, "size" },
	{ "record_size", "4", EINVAL, "from 8" },
	{ "reads", "1", EINVAL, "0 to 0" },
	{ "writes", "0-", EINVAL, "range" },
	{ "first_field", "0", EINVAL, "reads or writes" },
	{ "timeout_seconds", "0", EINVAL, "from 1" },
	{ "command", "walk", EINVAL, "prepare" },
	{ "command", "run 1", EINVAL, "not one of" },
	{ "command", "sample", EINVAL, "nothing is prepared" },
};

static char snapshot[16384];

static int add_to_snapshot(const char *path, const struct stat *stat, int type)
{
	const char *name = strrchr(path, '/');
	size_t len = strlen(snapshot);

	if (type == FTW_F && strcmp(name, "/error") && strcmp(name, "/memory_limit"))
		snprintf(snapshot + len, sizeof(snapshot) - len, "%s:%s\n", path, get("%s", path));
	return 0;
}

/* All settings and results. The caller frees it. */
static char *take_snapshot(void)
{
	snapshot[0] = '\0';
	if (ftw(SYSFS, add_to_snapshot, 4))
		abort();
	return strdup(snapshot);
}

#define EXPECT_UNCHANGED(before)                \
	do {                                    \
		free(take_snapshot());          \
		EXPECT_STREQ(before, snapshot); \
		free(before);                   \
	} while (0)

MODULE_TEST(junk_changes_nothing_and_gets_a_reason)
{
	char *before, page[8192];

	ASSERT_TRUE(module_works());
	before = take_snapshot();
	for (const struct refusal *r = refusals; r < refusals + ARRAY_SIZE(refusals); r++) {
		EXPECT_EQ(r->code, put(r->file, "%s", r->value))
		TH_LOG("%s=%s", r->file, r->value);
		EXPECT_CONTAINS(get("error"), r->file);
		EXPECT_CONTAINS(get("error"), r->reason);
	}
	EXPECT_EQ(EINVAL, put_bytes("count", "1\0002", 3));
	/* The first page of this would be a good value. */
	memset(page, ' ', sizeof(page));
	page[0] = '7';
	EXPECT_EQ(EINVAL, put_bytes("count", page, 4096));
	EXPECT_UNCHANGED(before);

	ASSERT_EQ(0, put("seed", " 18446744073709551615\r"));
	EXPECT_STREQ("18446744073709551615", get("seed"));
	EXPECT_STREQ("", get("error"));
}

MODULE_TEST(more_memory_than_can_be_spared_is_refused)
{
	unsigned long long ram = (unsigned long long)sysconf(_SC_PHYS_PAGES) * getpagesize();
	const unsigned long long counts[] = { ram / 32 / 10 * 8, ram / 16, 1ULL << 38 };

	ASSERT_TRUE(module_works());
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		char *before;

		ASSERT_EQ(0, configure("layouts=aos;count=%llu", counts[i]));
		before = take_snapshot();
		EXPECT_EQ(ENOMEM, put("command", "run"));
		EXPECT_EQ(ENOMEM, put("command", "prepare"));
		EXPECT_CONTAINS(get("error"), "MiB");
		EXPECT_UNCHANGED(before);
	}
}

/* Each of the three loops would fit, and so would all of them in what the others leave. */
MODULE_TEST(the_limit_is_for_all_that_is_prepared_together)
{
	ASSERT_EQ(0, configure("layouts=aos;count=%llu", get_number("memory_limit") / 32 / 8 * 3));
	EXPECT_EQ(ENOMEM, put("command", "prepare"));
}

MODULE_TEST(a_run_keeps_out_writers_and_rmmod_until_a_signal_ends_it)
{
	pid_t runner;
	char *before;

	ASSERT_TRUE(module_works());
	runner = start_long_run();
	before = take_snapshot();
	EXPECT_EQ(EBUSY, put("command", "run"));
	EXPECT_EQ(EBUSY, put("command", "release"));
	EXPECT_EQ(EBUSY, put("count", "1"));
	EXPECT_EQ(EBUSY, put("indices", "123"));
	EXPECT_CONTAINS(get("error"), "in progress");
	EXPECT_EQ(EWOULDBLOCK, module_unload());

	kill(runner, SIGUSR1);
	EXPECT_EQ(EINTR, finish(runner));
	EXPECT_CONTAINS(get("error"), "signal");
	EXPECT_EQ(0, buffer_bytes());
	EXPECT_UNCHANGED(before);
}

MODULE_TEST(a_run_leaves_the_writer_its_affinity)
{
	cpu_set_t before, after, elsewhere;
	pid_t runner;

	ASSERT_EQ(0, sched_getaffinity(0, sizeof(before), &before));
	ASSERT_TRUE(module_works());
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(after), &after));
	EXPECT_TRUE(CPU_EQUAL(&before, &after));
	EXPECT_TRUE(CPU_ISSET(get_number("results/sum_one/soa/cpu"), &before));
	if (CPU_COUNT(&before) == 1)
		return;

	/* Nor does it undo a move that somebody makes meanwhile. A zombie still has its affinity. */
	runner = start_long_run();
	ASSERT_EQ(0, sched_getaffinity(runner, sizeof(after), &after));
	CPU_XOR(&elsewhere, &before, &after);
	ASSERT_EQ(0, sched_setaffinity(runner, sizeof(elsewhere), &elsewhere));
	ASSERT_EQ(0, waitid(P_PID, runner, &(siginfo_t){}, WEXITED | WNOWAIT));
	EXPECT_EQ(0, sched_getaffinity(runner, sizeof(after), &after));
	EXPECT_TRUE(CPU_EQUAL(&elsewhere, &after));
	EXPECT_EQ(ENODEV, finish(runner));
}

MODULE_TEST(a_silent_client_loses_its_buffers)
{
	ASSERT_EQ(0, configure("loop=move;layouts=aos;count=100;command=prepare"));
	EXPECT_GT(buffer_bytes(), 0);
	ASSERT_EQ(0, configure("timeout_seconds=1"));
	EXPECT_TRUE(EVENTUALLY(!buffer_bytes()));
	EXPECT_TRUE(EVENTUALLY(put("command", "warm") == EINVAL));
	EXPECT_STREQ("100", get("count"));
}

static int nr_private;

/* Stops the walk at a file that is writable, or that shows anything but a setting or a limit. */
static int pry(const char *path, const struct stat *stat, int type)
{
	const char *text;

	if (type != FTW_F)
		return 0;
	text = get("%s", path);
	if (put(path, "run") != EACCES || strstr(text, "ffff"))
		return 1;
	if (!strstr(path, "/results/") && !strstr(path, "/last/") && !strstr(path, "/indices") &&
	    !strstr(path, "/error"))
		return 0;
	nr_private++;
	return strcmp(text, "(errno 13)");
}

MODULE_TEST(an_unprivileged_user_starts_nothing_and_reads_no_result)
{
	pid_t user;

	ASSERT_TRUE(module_works());
	ASSERT_EQ(0, configure("indices=abc;command=prepare;command=warm 0;command=sample 0 1"));
	user = fork();
	if (!user)
		_exit(setgid(NOBODY) || setuid(NOBODY) || ftw(SYSFS, pry, 4) || nr_private < 20 ||
		      module_unload() != EPERM);
	EXPECT_EQ(0, finish(user));
}

TEST_HARNESS_MAIN
