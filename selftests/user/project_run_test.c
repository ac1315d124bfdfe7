// SPDX-License-Identifier: GPL-2.0
/* Runs of a user's command in the private copy. */
#include <fcntl.h>

#include "kselftest_harness.h"
#include "support/program.h"

#define BUILD "cc -o sim main.c"
#define MAIN "main.c", "int main(void) { return 0; }\n"

static struct outcome run(struct project *project, const char *script, struct launch launch)
{
	struct outcome outcome;

	launch.command = names_of("sh", "-c", script).at;
	if (project_run(project, project->original, &launch, &outcome))
		abort();
	return outcome;
}

static const char *output(struct project *project, const char *script)
{
	return program_read(run(project, script, (struct launch){}).out);
}

static bool is_alive(const char *pid_file)
{
	return !kill((pid_t)strtol(program_read(pid_file), NULL, 10), 0);
}

TEST(each_run_starts_from_the_same_files)
{
	const char *script = "cat data; ls -A | tr '\\n' ' '; echo more >>data; rm -r main.c in;"
			     "mkdir new; touch new/file; chmod 0 new";
	struct project *project;
	const char *first;

	program_write(MAIN, "data", "data\n", "in/file", "", ".git/HEAD", "");
	ASSERT_TRUE(program_shell("mkfifo pipe && chmod 555 in"));
	project = program_open(BUILD, NULL);
	first = output(project, script);
	EXPECT_STREQ("data\ndata in main.c pipe sim ", first);
	EXPECT_STREQ(first, output(project, script));
	EXPECT_STREQ("data new/file in/file main.c",
		     names_join(run(project, script, (struct launch){}).written, " "));
	EXPECT_TRUE(program_shell("chmod 755 in"));
}

TEST(paths_and_links_into_the_tree_lead_to_the_copy)
{
	const char *root = program_write(MAIN, "data", "old\n"), *before;
	struct project *project;

	program_add("script", phrase("#!/bin/sh\necho script >>%s/data\n", root));
	ASSERT_TRUE(program_shell(phrase(
		"ln -s %s/data link && ln -s %s ../alias && ln -s ../alias/data far", root, root)));
	setenv("PLACE", root, 1);
	before = program_state();
	project = program_open(BUILD, NULL);
	EXPECT_STREQ(
		"old\nscript\nlink\nfar\nword\nvariable\n",
		output(project,
		       phrase("./script; echo link >>link; echo far >>far; echo word >>%s/data;"
			      "echo variable >>$PLACE/data; cat data",
			      root)));
	EXPECT_STREQ(before, program_state());
}

TEST(the_environment_is_the_users)
{
	struct project *project;

	program_write(MAIN);
	setenv("LC_ALL", "POSIX", 1);
	setenv("MAKEFLAGS", "n", 1);
	setenv("MAKELEVEL", "1", 1);
	project = program_open(BUILD, NULL);
	setenv("LC_ALL", "C", 1);
	EXPECT_STREQ("POSIX..1\n",
		     program_read(run(project, "echo $LC_ALL.$MAKEFLAGS.$MORE",
				      (struct launch){ .environment = names_of("MORE=1") })
					  .out));
}

TEST(a_file_on_stdin_is_read_again_from_where_it_stood)
{
	struct project *project;

	program_write(MAIN, "input", "first\nsecond\n");
	dup2(open("input", O_RDONLY), STDIN_FILENO);
	lseek(STDIN_FILENO, strlen("first\n"), SEEK_SET);
	project = program_open(BUILD, NULL);
	EXPECT_STREQ("second\n", output(project, "cat"));
	EXPECT_STREQ("second\n", output(project, "cat"));
}

TEST(a_pipe_is_read_once_and_need_not_end)
{
	struct project *project;
	FILE *writer;

	program_write(MAIN);
	writer = popen("seq 500000; while [ ! -e stop ]; do sleep 0.1; done; echo last", "r");
	dup2(fileno(writer), STDIN_FILENO);
	project = program_open(BUILD, NULL);
	EXPECT_STREQ("", output(project, "true"));
	EXPECT_STREQ("1\n2\n", output(project, "head -n 2"));
	program_add("stop", "");
	EXPECT_STREQ("500001\n", output(project, "wc -l"));
	EXPECT_STREQ("500000\nlast\n", output(project, "tail -n 2"));
	pclose(writer);
}

TEST(a_time_out_ends_all_that_the_command_started)
{
	const char *pid = scratch_path("pid");
	struct project *project;

	program_write(MAIN);
	project = program_open(BUILD, NULL);
	EXPECT_TRUE(run(project, "trap '' TERM; sleep 1000", (struct launch){ .timeout = 0.2 })
			    .timed_out);
	EXPECT_EQ(0, run(project, phrase("setsid sleep 1000 & echo $! >%s", pid), (struct launch){})
			     .status);
	EXPECT_FALSE(is_alive(pid));
}

TEST(a_signal_ends_the_run)
{
	struct project *project;

	program_write(MAIN);
	project = program_open(BUILD, NULL);
	EXPECT_TRUE(run(project, phrase("kill -TERM %d; sleep 1000", getpid()), (struct launch){})
			    .interrupted);
}

TEST(no_process_outlives_a_layoutlab_that_is_killed)
{
	const char *pid = scratch_path("pid");
	pid_t child;

	program_write(MAIN);
	child = fork();
	if (!child)
		run(program_open(BUILD, NULL),
		    phrase("echo $$ >%s; kill -KILL %d; sleep 1000", pid, getpid()),
		    (struct launch){});
	waitpid(child, NULL, 0);
	ASSERT_STRNE("(missing)", program_read(pid));
	for (int i = 0; i < 1000 && is_alive(pid); i++)
		usleep(20000);
	EXPECT_FALSE(is_alive(pid));
}

TEST(a_program_that_was_not_built_here_is_refused)
{
	struct project *project;
	struct outcome outcome;

	program_write(MAIN);
	ASSERT_TRUE(program_shell("cc -o old main.c"));
	project = program_open(BUILD, NULL);
	project->study->diagnostics.notify = NULL;
	outcome = run(project, "./old", (struct launch){});
	EXPECT_EQ(-EINVAL, project_check_ran(project, &outcome));
	outcome = run(project, "env ./sim", (struct launch){});
	EXPECT_EQ(0, project_check_ran(project, &outcome));
	EXPECT_EQ(-EINVAL, project_run(project, project->original,
				       &(struct launch){ names_of("./absent").at }, &outcome));
}

TEST(peak_memory_is_the_commands_own)
{
	g_autofree char *ballast = memset(g_malloc(64 << 20), 1, 64 << 20);
	struct project *project;

	program_write(MAIN);
	project = program_open(BUILD, NULL);
	EXPECT_LT(run(project, "./sim", (struct launch){}).peak_bytes, (u64)ballast[0] * 16 << 20);
}

TEST(fast_clocks_change_a_timing)
{
	struct project *project;

	program_write(
		"main.c",
		"#include <time.h>\n#include <unistd.h>\n"
		"int main(void) { time_t t = time(0); usleep(100000); return time(0) - t >= 3; }\n");
	project = program_open(BUILD, NULL);
	EXPECT_EQ(1, WEXITSTATUS(
			     run(project, "./sim", (struct launch){ .fast_clocks = true }).status));
}

TEST_HARNESS_MAIN
