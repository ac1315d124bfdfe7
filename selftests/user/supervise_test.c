// SPDX-License-Identifier: GPL-2.0
/* Whatever the user's code does, and however the CLI ends, it leaves no process and no file. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "kselftest_harness.h"
#include "support/cli.h"

#define PATIENCE_MS 20000
#define OPTIONS "-n 10 --layout soa --variant scalar --backend user"

/* Each process that runs the loop holds a lock on a file, so the lock is free once all are gone. */
static const char *file_that(const char *action)
{
	g_autofree char *text = g_strdup_printf(
		"#include <fcntl.h>\n#include <signal.h>\n#include <stdlib.h>\n#include <sys/file.h>\n#include <unistd.h>\n"
		"struct s { int k, *p, v[2], after; };\n"
		"void f(struct s *s) { flock(open(\"%s\", O_RDWR | O_CREAT, 0600), LOCK_SH); s->k++; %s }\n",
		scratch_path("lock"), action);

	g_mkdir(scratch_path("tmp"), 0700);
	setenv("TMPDIR", scratch_path("tmp"), 1);
	g_unlink(scratch_path("lock"));
	return scratch_file("a.c", text);
}

static bool is_tidy(void)
{
	g_autoptr(GDir) folder = g_dir_open(scratch_path("tmp"), 0, NULL);
	int lock = open(scratch_path("lock"), O_RDWR);
	bool tidy = !flock(lock, LOCK_EX | LOCK_NB) && !g_dir_read_name(folder);

	close(lock);
	return tidy;
}

TEST(a_fault_is_a_message)
{
	static const char *const cases[][2] = {
		{ "*s->p = 1;", "f() crashed: Segmentation fault" },
		{ "s->v[s->k] = 1;", "an index outside its array" },
		{ "raise(SIGFPE);", "integer division by zero" },
		{ "exit(0);", "f() called exit(0)" },
		{ "if (fork()) abort(); pause();", "f() crashed: Aborted" },
		{ "for (;;) usleep(1000);", "f() did not return within 0.5 s" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(cli_refuses(1, cases[i][1], "run %s " OPTIONS " --timeout %s",
					file_that(cases[i][0]),
					strstr(cases[i][0], "for (") ? "0.5" : "20"));
		EXPECT_TRUE(is_tidy()) TH_LOG("%s", cases[i][0]);
	}
}

/* The trace comes first, and each access that it reports could pass for a sign of life. */
TEST(an_endless_loop_that_touches_records_is_ended)
{
	static const char *const commands[] = { "run --loop wrap",   "model --loop wrap",
						"sweep --loop wrap", "explain --loop meet",
						"ops --loop all",    "emit --loop wrap" };
	const char *path = scratch_file(
		"a.c",
		"struct s { float x, y; };\nfloat box;\n"
		"void wrap(struct s *s) { while (s->x >= box) s->x -= box; }\n"
		"void meet(struct s *a, struct s *b) { while (a->x >= box) b->y = a->y; }\n"
		"void all(struct s *s, long n) { for (long i = 0; i < n; i++) if (i > 5) wrap(s + i); }\n");

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		EXPECT_TRUE(cli_refuses(1, "() did not return within 0.3 s",
					"%s %s -n 10 --layout soa --timeout 0.3", commands[i],
					path));
}

TEST(a_fault_in_the_init_is_named)
{
	const char *path = scratch_file("a.c",
					"struct s { int *p; };\n"
					"void layoutlab_init(struct s *s, int i) { *s->p = i; }\n"
					"int f(struct s *s) { return *s->p; }\n");

	EXPECT_TRUE(cli_refuses(1, "layoutlab_init() crashed", "model %s -n 10", path));
}

TEST(a_signal_to_the_cli_ends_everything)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGKILL };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		g_autofree char *line = g_strdup_printf("%s run %s " OPTIONS " --timeout 60",
							getenv("LAYOUTLAB") ?: "build/layoutlab",
							file_that("fork(); for (;;) pause();"));
		g_auto(GStrv) argv = g_strsplit(line, " ", 0);
		int status, waited = 0;
		GPid cli;

		/* A shell's background job starts with Ctrl-C ignored. */
		signal(SIGINT, SIG_DFL);
		ASSERT_TRUE(g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
					  &cli, NULL));
		for (; access(scratch_path("lock"), F_OK) && waited < PATIENCE_MS; waited++)
			usleep(1000);
		kill(cli, signals[i]);
		waitpid(cli, &status, 0);
		EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signals[i]);
		for (; signals[i] == SIGKILL && !is_tidy() && waited < PATIENCE_MS; waited++)
			usleep(1000);
		EXPECT_TRUE(is_tidy()) TH_LOG("%s", strsignal(signals[i]));
	}
}

TEST_HARNESS_MAIN
