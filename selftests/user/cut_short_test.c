// SPDX-License-Identifier: GPL-2.0
/*
 * A command that is cut short reports what it had measured, and leaves nothing behind. The user's
 * loop or the compiler sends each signal, so that it comes at a known stage and not at some time.
 */
#include <glib/gstdio.h>

#include "support/cli.h"

#include <kselftest_harness.h>

#define OPTIONS "-n 100 --layout soa --variant scalar --backend user --time 0.05 --timeout 60"

/* Checks and traces call the second loop too, so it acts only once there is a partial result. */
#define PROGRAM                                                           \
	"#include <signal.h>\n#include <stdlib.h>\n#include <unistd.h>\n" \
	"struct s { int a, b; };\n"                                       \
	"int first(struct s *s) { return s->a; }\n"                       \
	"int is_late(void);\n"                                            \
	"int second(struct s *s) { if (is_late()) { %s; for (;;) pause(); } return s->b; }\n"

static const char is_late[] =
	"#include <stdio.h>\n#include <string.h>\n#include <sys/stat.h>\n#include <unistd.h>\n"
	"int is_late(void) {\n"
	"	for (int fd = 3; fd < 32; fd++) {\n"
	"		char path[64], name[64] = \"\";\n"
	"		struct stat status;\n"
	"		sprintf(path, \"/proc/self/fd/%d\", fd);\n"
	"		if (!fstat(fd, &status) && status.st_size && readlink(path, name, 63) > 0 &&\n"
	"		    strstr(name, \"memfd:partial\"))\n"
	"			return 1;\n"
	"	}\n"
	"	return 0;\n"
	"}\n";

/* The shell's number is the CLI's, and names its process group too. */
static struct run cli(const char *arguments)
{
	g_mkdir(scratch_path("tmp"), 0700);
	return shell("cd '%s' && CLI=$$ TMPDIR=$PWD/tmp exec setsid layoutlab %s", scratch_path(""),
		     arguments);
}

static struct run cli_on_second_loop(const char *command, const char *action)
{
	g_autofree char *arguments = g_strconcat(command, " a.c --cflags late.c " OPTIONS, NULL);
	g_autofree char *text = g_strdup_printf(PROGRAM, action);

	scratch_file("a.c", text);
	scratch_file("late.c", is_late);
	return cli(arguments);
}

static bool is_tidy(void)
{
	return !g_rmdir(scratch_path("tmp"));
}

#define CLI "atoi(getenv(\"CLI\"))"

TEST(a_run_reports_its_first_loop_and_no_verdict)
{
	static const struct {
		const char *action;
		int status;
	} cases[] = {
		{ "kill(" CLI ", SIGINT)", 128 + SIGINT },
		{ "kill(-" CLI ", SIGINT)", 128 + SIGINT },
		{ "kill(" CLI ", SIGTERM)", 128 + SIGTERM },
		{ "kill(-" CLI ", SIGHUP)", 128 + SIGHUP },
		{ "signal(SIGINT, SIG_IGN); for (;;) kill(" CLI ", SIGINT), usleep(150000)",
		  128 + SIGINT },
		{ "abort()", 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct run run __run = cli_on_second_loop("run --format json", cases[i].action);
		json_auto_t *result = json_loads(run.out, 0, NULL);

		EXPECT_EQ(cases[i].status, run.status);
		ASSERT_TRUE(flag_at(result, "cut_short"))
		TH_LOG("%s: %s", cases[i].action, run.err);
		EXPECT_TRUE(json_is_null(tree_at(result, "verdict")));
		EXPECT_STREQ("measuring was cut short", string_at(result, "unavailable.verdict"));
		EXPECT_EQ(2, json_array_size(tree_at(result, "results")));
		EXPECT_GT(number_at(row_of(result, "first", "soa"), "ns_per_record.low"), 0);
		EXPECT_TRUE(is_tidy());
	}
}

TEST(every_reader_knows_a_partial_result)
{
	struct run run __run = cli_on_second_loop("run -o cut.json", "kill(" CLI ", SIGINT)");
	struct run table __run = cli("report cut.json");
	struct run csv __run = cli("report cut.json --format csv");
	struct run whole __run = cli("run a.c --cflags late.c --loop first " OPTIONS
				     " -o whole.json");
	const char *cut = scratch_path("cut.json"), *other = scratch_path("whole.json");

	ASSERT_NE(0, run.status);
	ASSERT_EQ(0, whole.status);
	EXPECT_TRUE(g_str_has_prefix(table.out, "Cut short"));
	EXPECT_TRUE(!!strstr(csv.out, ",cut_short"));
	EXPECT_TRUE(cli_refuses(2, "cut.json was cut short", "compare %s %s", other, cut));
	EXPECT_TRUE(cli_refuses(2, "cut.json was cut short", "compare %s %s --exact", cut, other));
}

TEST(ops_reports_its_operations)
{
	struct run run __run = cli_on_second_loop("ops --format json", "kill(" CLI ", SIGINT)");
	json_auto_t *result = json_loads(run.out, 0, NULL);

	EXPECT_EQ(128 + SIGINT, run.status);
	ASSERT_TRUE(flag_at(result, "cut_short")) TH_LOG("%s", run.err);
	EXPECT_GT(number_at(row_of(result, "push", "soa"), "ns_per_record.median"), 0);
	EXPECT_EQ(0, json_array_size(tree_at(result, "break_even")));
	EXPECT_TRUE(is_tidy());
}

/* It goes on until it is stopped, so the only question is how long the first result takes. */
TEST(a_built_in_reports_the_rounds_so_far)
{
	static const char *const commands[] = { "run", "explain" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		json_auto_t *result = NULL;

		for (int seconds = 1; seconds <= 16 && !result; seconds *= 2) {
			struct run run __run = shell(
				"timeout -s INT %d layoutlab %s point --loop sum_one --layout soa -n 2M --time 999 --precision 1e-9 --format json | layoutlab report - --format json",
				seconds, commands[i]);

			result = json_loads(run.out, 0, NULL);
		}
		ASSERT_TRUE(flag_at(result, "cut_short"));
		EXPECT_GT(size_at(row_of(result, "sum_one", "soa"), "samples"), 0);
	}
}

TEST(no_compiler_outlives_a_built_in)
{
	struct run run __run = {};
	g_autofree char *number = NULL;

	g_chmod(scratch_file("cc", "#!/bin/sh\n"
				   "[ \"$1\" = --version ] && exit\n"
				   "echo $$ >pid; : >$TMPDIR/litter; trap '' INT TERM\n"
				   "kill -TERM $CLI; exec sleep 600\n"),
		0700);
	run = cli("ops point -n 100 --layout soa --cc ./cc");
	EXPECT_EQ(128 + SIGTERM, run.status);
	EXPECT_STREQ("", run.out);
	EXPECT_TRUE(!!strstr(run.err, "nothing to report"));
	ASSERT_TRUE(g_file_get_contents(scratch_path("pid"), &number, NULL, NULL));
	EXPECT_EQ(-1, kill((pid_t)g_ascii_strtoll(number, NULL, 10), 0));
	EXPECT_TRUE(is_tidy());
}

TEST(a_chdir_moves_no_path_of_the_command)
{
	struct run run __run = {};

	g_mkdir(scratch_path("data"), 0700);
	scratch_file("data/mark", "");
	scratch_file("more.c", "int more(int x) { return x; }\n");
	scratch_file(
		"a.c",
		"#include <stdlib.h>\n#include <unistd.h>\nstruct s { int a, b; };\nint more(int);\n"
		"void layoutlab_init(struct s *s, int i) { if (!i && chdir(\"data\")) abort(); }\n"
		"int f(struct s *s) { if (access(\"mark\", F_OK)) abort(); return more(s->a); }\n");
	run = cli("run a.c " OPTIONS " --cflags more.c -o out.json");
	EXPECT_EQ(0, run.status) TH_LOG("%s", run.err);
	EXPECT_EQ(0, access(scratch_path("out.json"), F_OK));
	EXPECT_EQ(-1, access(scratch_path("data/out.json"), F_OK));
}

TEST_HARNESS_MAIN
