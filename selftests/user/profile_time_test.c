// SPDX-License-Identifier: GPL-2.0
/* Whole profiles of programs that spend known shares of their CPU time on each record. */
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "profile/timing.h"
#include "support/program.h"
#include "support/saved.h"

#define SPIN                                                             \
	"#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n" \
	"#include <time.h>\n#include <unistd.h>\n"                       \
	"static long now(void) { struct timespec t;\n"                   \
	"  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);\n"                \
	"  return t.tv_sec * 1000 + t.tv_nsec / 1000000; }\n"            \
	"#define SCANNER(name) struct name { long key, cold[7]; };\\\n"  \
	"void *scan_##name(void *ms) { long end = now() + (long)ms;\\\n" \
	"  volatile struct name *all = calloc(9000, sizeof(*all));\\\n"  \
	"  do for (int i = 0; i < 90000; i++) all[i % 9000].key++;\\\n"  \
	"  while (now() < end); return 0; }\n"

/* As Debian does to its ordinary users. */
static void forbid_perf_events(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		g_error("cannot install a seccomp filter");
}

/* cli_json() would give --format to the program. */
static json_t *__printf(1, 2) profile_of(const char *format, ...)
{
	g_autofree char *arguments = format_arguments(format);
	struct run run __run = shell("layoutlab profile --format json %s", arguments);

	if (run.status)
		g_error("layoutlab profile %s: status %d: %s", arguments, run.status, run.err);
	return json_loads(run.out, 0, NULL);
}

static json_t *record_of(const json_t *profile, const char *name)
{
	json_t *record = item_with(tree_at(profile, "records"), "name", name);

	if (!record)
		g_error("the profile has no record %s", name);
	return record;
}

/* Of the time in which the program ran, since a busy machine may stop it. */
static bool has_share(const json_t *profile, const char *name, double low, double high)
{
	double share = number_at(record_of(profile, name), "time_share") /
		       (1 - number_at(profile, "waiting_share"));

	if (share >= low && share <= high)
		return true;
	fprintf(stderr, "# %s has %g of the time\n", name, share);
	return false;
}

FIXTURE(sampler)
{
	int unused;
};

FIXTURE_VARIANT(sampler)
{
	const char *name;
	int phase_ms;
};

FIXTURE_VARIANT_ADD(sampler, events){ "cpu-clock", 60 };
FIXTURE_VARIANT_ADD(sampler, timer){ "timer", 200 };

FIXTURE_SETUP(sampler)
{
	if (!strcmp(variant->name, "timer"))
		forbid_perf_events();
	else if (!sampler_is_allowed())
		SKIP(return, "perf events are forbidden");
}

FIXTURE_TEARDOWN(sampler)
{
}

TEST_F(sampler, each_record_gets_the_time_that_its_layout_could_change)
{
	g_autofree char *source = NULL;
	json_auto_t *profile = NULL;

	ASSERT_TRUE(
		g_file_get_contents("selftests/user/data/profile/phases.c", &source, NULL, NULL));
	program_write("phases.c", source);
	profile = profile_of("--build 'cc -O2 -o phases phases.c' -- ./phases %d",
			     variant->phase_ms);
	EXPECT_STREQ(variant->name, string_at(profile, "sampler"));
	/* Through an inlined function; and not the memset() of other memory that follows an access. */
	EXPECT_TRUE(has_share(profile, "scanned", 0.12, 0.28));
	/* In libc, through a wrapper. */
	EXPECT_TRUE(has_share(profile, "copied", 0.12, 0.30));
	EXPECT_TRUE(number_at(record_of(profile, "copied"), "library_share") > 0.1);
	/* In a function that sees only an array of doubles. */
	EXPECT_TRUE(has_share(profile, "lent", 0.12, 0.30));
	EXPECT_TRUE(has_share(profile, "settings", 0, 0.02));
	EXPECT_TRUE(has_share(profile, "world", 0, 0.02));
	EXPECT_TRUE(number_at(item_with(tree_at(profile, "functions"), "name", "compute"),
			      "time_share") > 0.05);
	for (size_t i = 1; i < json_array_size(tree_at(profile, "records")); i++)
		EXPECT_TRUE(number_at(profile, phrase("records.%zu.time_share", i)) <=
			    number_at(profile, phrase("records.%zu.time_share", i - 1)));
}

TEST(a_loop_that_only_reads_one_record_again_is_not_its_time)
{
	json_auto_t *profile = NULL;

	program_write("a.c", SPIN "struct matrix { volatile int n; int *cells; } m;\n"
				  "struct state { volatile int rounds; char path[9000]; } s;\n"
				  "int main(void) { volatile int sum = 0; long end = now() + 300;\n"
				  "  m.cells = calloc(m.n = s.rounds = 90000, sizeof(int));\n"
				  "  while (now() < end) {\n"
				  "    for (int i = 0; i < m.n; i++) sum += m.cells[i];\n"
				  "    for (int i = 0; i < s.rounds; i++) sum++;\n"
				  "  }\n}\n");
	profile = profile_of("--build 'cc -O2 a.c' -- ./a.out");
	EXPECT_TRUE(has_share(profile, "matrix", 0, 0.1));
	EXPECT_TRUE(has_share(profile, "state", 0, 0.1));
}

TEST(a_parallel_loop_has_its_time)
{
	json_auto_t *profile = NULL;

	program_write("a.c", SPIN "struct item { float x, y; } items[500000];\n"
				  "int main(void) { long end = now() + 300;\n"
				  "  while (now() < end) {\n"
				  "#pragma omp parallel for num_threads(2)\n"
				  "    for (int i = 0; i < 500000; i++)\n"
				  "      items[i].x += items[i].y;\n"
				  "  }\n}\n");
	setenv("OMP_WAIT_POLICY", "passive", 1);
	profile = profile_of("--build 'gcc -O2 -fopenmp a.c' -- ./a.out");
	EXPECT_TRUE(has_share(profile, "item", 0.7, 1.01));
}

TEST(a_library_that_was_not_built_here_is_refused)
{
	const char *installed = scratch_path("installed");
	struct run run __run = {};

	program_write("scan.c", SPIN "SCANNER(item)\n", "main.c",
		      "void *scan_item(void *);\nint main(void) { scan_item((void *)200); }\n",
		      "Makefile",
		      "all:\n\tcc -shared -fPIC -o libscan.so scan.c\n\tcc main.c -L. -lscan\n");
	run = shell(
		"mkdir %s && cc -shared -fPIC -o %s/libscan.so scan.c && layoutlab profile -- env LD_LIBRARY_PATH=%s ./a.out",
		installed, installed, installed);
	EXPECT_EQ(2, run.status);
	EXPECT_TRUE(says(run.err, "installed/libscan.so, and not the library"));
}

TEST_F(sampler, it_follows_a_script_a_fork_a_thread_and_a_library)
{
	json_auto_t *profile = NULL;

	program_write(
		"library.c", SPIN "SCANNER(in_library)\n", "main.c",
		SPIN "#include <pthread.h>\n#include <sys/wait.h>\n"
		     "SCANNER(in_thread)\nSCANNER(in_child)\n"
		     "void *scan_in_library(void *);\n"
		     "int main(int n, char **words) { void *ms = (void *)atol(words[1]);\n"
		     "  pthread_t thread; sigset_t all; sigfillset(&all);\n"
		     "  if (!fork()) exit(!!scan_in_child(ms));\n"
		     "  pthread_sigmask(SIG_BLOCK, &all, 0);\n"
		     "  pthread_create(&thread, 0, scan_in_thread, ms);\n"
		     "  pthread_sigmask(SIG_UNBLOCK, &all, 0);\n"
		     "  scan_in_library(ms); pthread_join(thread, 0); wait(0); return 0; }\n",
		"Makefile",
		"main: ; cc -O1 -fPIC -shared -o libscan.so library.c && cc -O1 -no-pie -pthread -o main main.c -L. -lscan\n",
		"start.sh", "#!/bin/sh\nLD_LIBRARY_PATH=. ./main \"$@\"\nexit\n");
	profile = profile_of("-- ./start.sh %d", variant->phase_ms * 5 / 4);
	EXPECT_TRUE(has_share(profile, "in_library", 0.2, 0.42));
	EXPECT_TRUE(has_share(profile, "in_thread", 0.2, 0.42));
	EXPECT_TRUE(has_share(profile, "in_child", 0.2, 0.42));
}

static void write_ending_program(void)
{
	program_write("item.h", "/* A header. */\n", "input", "1\n", "Makefile",
		      "main: ; cc -O1 -o main main.c\n", "main.c",
		      SPIN
		      "#include \"item.h\"\nSCANNER(item)\n"
		      "int main(int n, char **words) { scan_item((void *)atol(words[1]));\n"
		      "  switch (*words[2]) {\n"
		      "  case 'c': abort();\n"
		      "  case 's': usleep(600000); return 0;\n"
		      "  case 'h': if (n > 3) fclose(fopen(words[3], \"w\")); for (;;) pause();\n"
		      "  default: return atoi(words[2]); } }\n");
}

TEST(a_short_run_has_no_shares_and_a_sleep_is_no_record_s_time)
{
	json_auto_t *brief = NULL, *sleepy = NULL;

	write_ending_program();
	brief = profile_of("-- ./main 0 3");
	EXPECT_TRUE(json_is_null(tree_at(brief, "records.0.time_share")));
	EXPECT_TRUE(says(string_at(brief, "unavailable.time_share"), "give the program more work"));
	EXPECT_EQ(90000, number_at(brief, "records.0.fields.0.writes"));
	EXPECT_TRUE(table_says(brief, "The program ended with exit status 3."));
	EXPECT_TRUE(table_says(brief, "Its time is not known."));

	sleepy = profile_of("-- ./main %d sleep", sampler_is_allowed() ? 40 : 600);
	EXPECT_TRUE(number_at(sleepy, "waiting_share") *
			    number_at(sleepy, "timed_run.wall_seconds") >
		    0.3);
	EXPECT_TRUE(number_at(sleepy, "records.0.time_share") <=
		    1.000001 - number_at(sleepy, "waiting_share"));
}

TEST(a_run_that_is_cut_short_is_reported_and_leaves_nothing)
{
	const char *folder = scratch_path("tmp"), *started = scratch_path("started");
	struct run crash __run = {}, hang __run = {}, stop __run = {}, left __run = {};

	write_ending_program();
	g_mkdir_with_parents(folder, 0700);
	crash = shell("TMPDIR=%s layoutlab profile --verbose -- ./main 0 crash", folder);
	EXPECT_EQ(1, crash.status);
	EXPECT_TRUE(says(crash.out, "Cut short"));
	EXPECT_TRUE(says(crash.out, "killed by signal 6"));
	EXPECT_TRUE(says(crash.out, "key 0 8 90.0k 90.0k"));

	hang = shell("TMPDIR=%s layoutlab profile --timeout 1 -- ./main 0 hang", folder);
	EXPECT_EQ(1, hang.status);
	EXPECT_TRUE(says(hang.out, "stopped by --timeout"));

	/* A shell's background job ignores SIGINT, and SIGTERM takes the same path. */
	stop = shell(
		"TMPDIR=%s $LAYOUTLAB profile -- ./main 0 hang %s & until [ -e %s ] || ! kill -0 $!; do sleep .1; done; kill $!; wait $!",
		folder, started, started);
	EXPECT_GT(stop.status, 128);
	EXPECT_TRUE(says(stop.out, "The program was interrupted."));
	EXPECT_EQ(NULL, strstr(stop.out, "Nothing to gain"));

	left = shell("ls -A %s; ls -A", folder);
	EXPECT_STREQ("Makefile\ninput\nitem.h\nmain.c\n", left.out);
}

TEST(a_run_that_is_cut_short_while_it_counts_keeps_its_counts)
{
	const char *once = scratch_path("once"), *twice = scratch_path("twice");
	const char *script = phrase("./main 0; if mkdir %s; then :; else mkdir %s; sleep 99; fi",
				    once, twice);
	struct run stop __run = {}, hang __run = {};

	write_ending_program();
	stop = shell(
		"$LAYOUTLAB profile --verbose -- sh -c '%s' & until [ -e %s ] || ! kill -0 $!; do sleep .1; done; kill $!; wait $!",
		script, twice);
	EXPECT_GT(stop.status, 128);
	EXPECT_TRUE(says(stop.out, "Cut short"));
	EXPECT_TRUE(says(stop.out, "key 0 8 90.0k 90.0k"));

	hang = shell("rmdir %s; layoutlab profile --verbose --timeout 2 -- sh -c '%s'", once,
		     script);
	EXPECT_EQ(1, hang.status);
	EXPECT_TRUE(says(hang.out, "stopped by --timeout"));
	EXPECT_TRUE(says(hang.out, "key 0 8 90.0k 90.0k"));
}

TEST(what_cannot_work_is_refused)
{
	struct run files __run = {};

	write_ending_program();
	EXPECT_TRUE(cli_refuses(2, "after --", "profile ./main"));
	EXPECT_TRUE(cli_refuses(2, "after --", "profile --"));
	EXPECT_TRUE(cli_refuses(2, "ran no program", "profile -- true"));
	for_each(file, names_of("main.c", "./item.h", "Makefile", "input"))
		EXPECT_TRUE(cli_refuses(2, "overwrite", "profile -o %s -- ./main 0 0 input", file));
	files = shell("cat item.h input");
	EXPECT_STREQ("/* A header. */\n1\n", files.out);
}

static double count_in(const struct result *result, const char *function, const char *counter)
{
	const struct profile_function *found = list_with(result->profile.functions, name, function);

	return found ? figures_get(found->counters, counter) : NAN;
}

/* Page faults stand in for line fills, since any machine has them. */
TEST(counts_go_to_the_functions_that_cause_them)
{
	static const struct cpu_events table = {
		"impostors",
		.events = { { "clock", 1 << Q_CYCLES | 1 << Q_TLB_WALKS, PERF_TYPE_SOFTWARE,
			      PERF_COUNT_SW_TASK_CLOCK } },
	};
	struct result result __cleared = {};
	struct samples samples __samples = {};
	struct hardware hardware;
	struct project *project;
	struct outcome outcome;
	double whole;

	if (!sampler_is_allowed())
		SKIP(return, "perf events are forbidden");
	program_write("main.c",
		      SPIN "#include <sys/mman.h>\nSCANNER(item)\n"
			   "void fault(void) { volatile char *page = mmap(0, 1, 3, 0x22, -1, 0);\n"
			   "  for (int i = 0; i < 20000; i++) { *page = 1;\n"
			   "    for (int k = 0; k < 1000; k++) *page = k;\n"
			   "    madvise((void *)page, 1, MADV_DONTNEED); } }\n"
			   "int main(void) { scan_item((void *)50); fault(); return 0; }\n");
	project = program_open("cc -o main main.c", "./main");

	/* A clock passes calibration as cycles, and as nothing else. */
	ASSERT_EQ(0,
		  hardware_from_table(&hardware, project->study, &table, &(struct pmu){}, &result));
	ASSERT_EQ(1, hardware.nr_events);
	EXPECT_EQ(1 << Q_CYCLES, hardware.events[0].event.quantities);
	hardware.events[hardware.nr_events++].event = (struct event){ "faults", 1 << Q_L1_FILLS,
								      PERF_TYPE_SOFTWARE,
								      PERF_COUNT_SW_PAGE_FAULTS };
	hardware.events[hardware.nr_events++].event = (struct event){ "unknown", 1 << Q_L2_FILLS,
								      PERF_TYPE_SOFTWARE, 9999 };

	samples_init(&samples, project);
	ASSERT_EQ(0, timing_sample(project, &hardware, &samples, &result, &whole));
	EXPECT_TRUE(fabs(figures_get(result.profile.counters, "l1_fills") - 21000) < 1000);
	EXPECT_TRUE(count_in(&result, "fault", "l1_fills") > 15000);
	EXPECT_TRUE(count_in(&result, "scan_item", "l1_fills") < 3000);
	EXPECT_TRUE(count_in(&result, "scan_item", "cycles") > 2e7);
	EXPECT_TRUE(isnan(count_in(&result, "fault", "l2_fills")));
	EXPECT_TRUE(says(result_reason(&result, "l2_fills"), "cannot be opened"));
	EXPECT_TRUE(isnan(count_in(&result, "fault", "tlb_walks")));
	EXPECT_TRUE(says(result_reason(&result, "tlb_walks"), "failed calibration"));

	/* As tune takes them. */
	ASSERT_EQ(0, sampler_run(project, project->original, &hardware, NULL, &outcome));
	EXPECT_TRUE(fabs(figures_get(hardware_totals(&hardware, &result), "l1_fills") - 21000) <
		    1000);
	study_clear(project->study);
}

TEST_HARNESS_MAIN
