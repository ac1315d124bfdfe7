// SPDX-License-Identifier: GPL-2.0
/* The CLI, driving the module. */
#include "fixture.h"

#include <fcntl.h>
#include <sys/file.h>

#define RUN "%s run --format json --count 1003 --time 0.05 "

#define NO_CLI "needs the layoutlab command: install it, or set LAYOUTLAB"

/* The values of each @key in @json, one after the other. The caller frees them. */
static char *values_of(const char *json, const char *key)
{
	char *values = calloc(strlen(json) + 1, 1);

	for (const char *at = json; (at = strstr(at, key));) {
		at += strlen(key);
		at += strspn(at, ": ");
		strncat(values, at, strcspn(at, ",}\n"));
	}
	return values;
}

static void expect_values(struct __test_metadata *_metadata, const char *json, const char *key,
			  const char *expected)
{
	char *values = values_of(json, key);

	EXPECT_STREQ(expected, values);
	free(values);
}

/* @choice is how the module comes to be chosen. */
static void compare_backends(struct __test_metadata *_metadata, const char *choice,
			     const char *arguments)
{
	char *kernel = shell(RUN "--backend %s %s", cli(), choice, arguments);
	char *user = shell(RUN "--backend user %s", cli(), arguments), *checksums;

	ASSERT_NE(NULL, kernel);
	ASSERT_NE(NULL, user);
	expect_values(_metadata, kernel, "\"backend\"", "\"kernel\"");
	expect_values(_metadata, user, "\"backend\"", "\"user\"");
	checksums = values_of(user, "\"checksum\"");
	EXPECT_GT(strlen(checksums), 2 * 16);
	expect_values(_metadata, kernel, "\"checksum\"", checksums);

	EXPECT_EQ(0, buffer_bytes());
	EXPECT_STREQ("release", get("on_timeout"));
	free(checksums);
	free(kernel);
	free(user);
}

MODULE_TEST(a_builtin_has_the_checksums_of_the_user_backend)
{
	if (!cli())
		SKIP(return, NO_CLI);
	compare_backends(_metadata, "auto", "particle8 --layout soa --seed 5");
}

MODULE_TEST(so_has_a_described_loop_in_a_grouping_and_a_logged_order)
{
	char path[] = "/tmp/layoutlab-order-XXXXXX", arguments[512];
	FILE *log;

	if (!cli())
		SKIP(return, NO_CLI);
	log = fdopen(mkstemp(path), "w");
	ASSERT_NE(NULL, log);
	for (int k = 0; k < 2500; k++)
		fprintf(log, "%d\n", k * k % 1003);
	fclose(log);
	snprintf(arguments, sizeof(arguments), "order --add 5 --order file:%s --loop %s %s", path,
		 "mine,read=total+gift,write=status+address",
		 "--layout 'region,gift/*/total' --layout 'struct:total|*,id' --layout split");
	compare_backends(_metadata, "kernel", arguments);
	unlink(path);
}

static long first_page_size(const char *command, const char *pages)
{
	char *json =
		shell("%s %s --format json point -n 1003 --layout aos --loop x,read=x --pages %s",
		      cli(), command, pages);
	const char *key = "\"page_size\":", *rows = json ? strstr(json, "\"results\"") : NULL;
	long size = rows && strstr(rows, key) ? atol(strstr(rows, key) + strlen(key)) : 0;

	free(json);
	return size;
}

MODULE_TEST(a_run_and_the_model_have_the_pages_of_this_kernel)
{
	long base = getpagesize();

	if (!cli())
		SKIP(return, NO_CLI);
	EXPECT_EQ(base, first_page_size("model", "base"));
	EXPECT_EQ(base * (base / 8), first_page_size("model", "huge"));
	EXPECT_EQ(base, first_page_size("run --time 0.05", "base"));
}

/* With one CPU, these have one thread. */
MODULE_TEST(so_have_loops_on_threads)
{
	int last = sysconf(_SC_NPROCESSORS_ONLN) > 1;
	char arguments[512];

	if (!cli())
		SKIP(return, NO_CLI);
	snprintf(arguments, sizeof(arguments), "counters --loop bump --layout soa --threads %d",
		 last + 1);
	compare_backends(_metadata, "auto", arguments);
	snprintf(
		arguments, sizeof(arguments),
		"counters -n 1 --layout 'struct:a||*' --loop p,atomic=a,read=c,thread=0 --loop q,write=b,atomic=total,thread=%d",
		last);
	compare_backends(_metadata, "kernel", arguments);
}

MODULE_TEST(a_second_cli_waits_for_the_first)
{
	int lock = open(SYSFS "/command", O_WRONLY | O_CLOEXEC);
	char command[512], line[256] = "";
	FILE *second;

	if (!cli())
		SKIP(return, NO_CLI);
	ASSERT_EQ(0, flock(lock, LOCK_EX));
	ASSERT_EQ(0, configure("count=77"));
	snprintf(command, sizeof(command),
		 RUN "--backend kernel counters --loop bump --layout soa 2>&1 >/dev/null", cli());
	second = popen(command, "r");
	ASSERT_NE(NULL, second);
	while (!strstr(line, "waiting") && fgets(line, sizeof(line), second))
		continue;
	EXPECT_CONTAINS(line, "waiting");
	EXPECT_STREQ("77", get("count"));
	close(lock);
	while (fgets(line, sizeof(line), second))
		continue;
	EXPECT_EQ(0, pclose(second));
}

TEST_HARNESS_MAIN
