// SPDX-License-Identifier: GPL-2.0
/* A user's C file among its surroundings: their pragmas, their other files and their environment. */
#include "kselftest_harness.h"
#include "support/cli.h"

#define SCALAR "--time 0.01 --backend user --variant scalar -n 100 --layout soa"
#define EMIT "--variant scalar --layout soa"
#define RECORD "#include <stddef.h>\nstruct e { float x, y, v[4]; };\n"
#define EACH "for (size_t i = 0; i < n; i++)"
#define STEP RECORD "void step(struct e *e) { e->x += e->y; }\n"

/* A file with @pragma on line 4, just before a loop that adds up. */
static const char *sum_with(const char *pragma)
{
	g_autofree char *text = g_strdup_printf(
		RECORD "float sum(const struct e *a, size_t n) { float s = 0;\n#pragma %s\n" EACH
		       " s += a[i].x;\nreturn s; }\n",
		pragma);

	return scratch_file("a.c", text);
}

/* Whether @command succeeds in the scratch folder and prints @words; else says why. */
static bool prints(const char *words, const char *command)
{
	struct run run __run = shell("cd '%s' && { %s; } 2>&1", scratch_path(""), command);

	if (!run.status && strstr(run.out, words))
		return true;
	fprintf(stderr, "%s: status %d, wanted '%s':\n%s", command, run.status, words, run.out);
	return false;
}

TEST(a_pragma_that_the_compiler_obeys_is_refused_by_its_line)
{
	static const char *const cases[][2] = {
		{ "omp parallel for reduction(+:s)", "--cflags -fopenmp" },
		{ "omp simd reduction(+:s)", "--cflags -fopenmp" },
		{ "omp simd reduction(+:s)", "--cflags -fopenmp-simd" },
		{ "clang loop vectorize(enable)", "--cc clang" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *words = g_strdup_printf("a.c:4: `#pragma %s`", cases[i][0]);
		const char *path = sum_with(cases[i][0]);

		EXPECT_TRUE(cli_refuses(2, words, "run %s " SCALAR " %s", path, cases[i][1]));
		EXPECT_TRUE(
			cli_refuses(2, words, "emit %s --loop sum " EMIT " %s", path, cases[i][1]));
	}
}

TEST(pragmas_in_helpers_and_at_file_scope_count)
{
	const char *path =
		scratch_file("a.c",
			     RECORD "static void twice(float *v) {\n_Pragma(\"omp parallel for\")\n"
				    "for (int k = 0; k < 4; k++) v[k] *= 2; }\n"
				    "void f(struct e *e) { twice(e->v); }\n");

	EXPECT_TRUE(
		cli_refuses(2, "a.c:4: `#pragma omp", "run %s " SCALAR " --cflags -fopenmp", path));
	scratch_file("a.c", "#pragma GCC optimize(\"Ofast\")\n" STEP);
	EXPECT_TRUE(cli_refuses(2, "a.c:1: `#pragma GCC", "run %s " SCALAR " --cc gcc", path));
	scratch_file("a.c", "#pragma GCC push_options\n#pragma GCC optimize(\"Ofast\")\n"
			    "#pragma GCC pop_options\n" STEP);
	EXPECT_TRUE(prints("ns/record", "layoutlab run a.c " SCALAR " --cc gcc"));
}

TEST(emit_drops_no_pragma_in_silence)
{
	static const char *const pragmas[] = { "omp parallel for reduction(+:s)", "omp simd",
					       "GCC ivdep", "GCC unroll 4",
					       "clang loop unroll(disable)" };

	for (size_t i = 0; i < ARRAY_SIZE(pragmas); i++) {
		g_autofree char *words = g_strdup_printf("a.c:4: `#pragma %s` is left out of sum()",
							 pragmas[i]);

		sum_with(pragmas[i]);
		EXPECT_TRUE(prints(words, "layoutlab emit a.c " EMIT " >a.h"));
	}
	scratch_file("a.c", RECORD "void f(struct e *a, size_t n) { " EACH " {\n#pragma omp simd\n"
				   "for (int k = 0; k < 4; k++) a[i].v[k] += 1; } }\n");
	EXPECT_TRUE(prints("#pragma omp simd\n", "layoutlab emit a.c " EMIT " --cflags -fopenmp"));
	EXPECT_TRUE(prints("ns/record", "layoutlab run a.c " SCALAR " --cflags -fopenmp"));
}

TEST(openmp_outside_the_loops_takes_one_thread)
{
	scratch_file("a.c", STEP "#include <omp.h>\n#include <stdlib.h>\n"
				 "void layoutlab_init(struct e *e, size_t i) {\n"
				 "#pragma omp parallel num_threads(2)\n"
				 "if (omp_get_num_threads() > 1) abort();\n}\n");
	EXPECT_TRUE(prints("ns/record", "layoutlab run a.c " SCALAR " --cc gcc --cflags -fopenmp"));
}

TEST(all_undefined_symbols_are_listed)
{
	scratch_file("a.c", RECORD "extern float one; float two(float), three(float);\n"
				   "void f(struct e *e) { e->x = three(two(one)); }\n");
	EXPECT_TRUE(prints("symbols: one, two, three\n", "! layoutlab run a.c " SCALAR));
}

TEST(a_turkish_locale_changes_nothing)
{
	scratch_file("a.c", STEP);
	EXPECT_TRUE(prints(
		"UTF-8",
		"localedef -i tr_TR -f UTF-8 ./tr_TR.UTF-8 && LOCPATH=$PWD LC_ALL=tr_TR.UTF-8 locale charmap"));
	/* glibc leaks its copy of LOCPATH. */
	scratch_file("leaks", "leak:argz_add_sep\n");
	EXPECT_TRUE(prints(
		"ns/record",
		"export LSAN_OPTIONS=suppressions=$PWD/leaks LOCPATH=$PWD LC_ALL=tr_TR.UTF-8; layoutlab run a.c " SCALAR));
}

TEST(the_compiler_speaks_one_language)
{
	scratch_file("a.c", STEP);
	scratch_file("cc.sh", "[ \"$LC_ALL\" = C ] && exec cc \"$@\"\n");
	EXPECT_TRUE(prints("ns/record",
			   "export LC_ALL=C.UTF-8; layoutlab run a.c --cc 'sh cc.sh' " SCALAR));
}

/* Mounting a noexec folder takes privileges, so this tests that no code is mapped from there. */
TEST(nothing_is_executed_from_the_temporary_folder)
{
	scratch_file("a.c", STEP "#include <stdlib.h>\n"
				 "void layoutlab_init(struct e *e, size_t i) {\n"
				 "if (!i && system(\"cat /proc/$PPID/maps >maps\")) abort(); }\n");
	EXPECT_TRUE(prints(
		"memfd:",
		"mkdir temporary && export TMPDIR=$PWD/temporary && layoutlab run a.c " SCALAR
		" && ! grep /temporary/ maps && cat maps"));
}

TEST_HARNESS_MAIN
