// SPDX-License-Identifier: GPL-2.0
/* The way out that a refusal offers must keep the loop's access pattern, and be no harder than need be. */
#include "kselftest_harness.h"
#include "support/cli.h"

#define EACH "for (size_t i = 0; i < n; i++) "
#define SCAN "into a function of (T *r).\n"
#define LOG "--order file:PATH.\n"

/* Whether a whole-array function with @body is refused with @words, and offered no described loop. */
static bool is_told(const char *body, const char *flags, const char *words)
{
	g_autofree char *text = g_strdup_printf(
		"#include <stddef.h>\nstruct e { float x, v[8], *far; int next; };\n"
		"float table[99];\nvoid f(struct e *a, size_t n) {\n%s\n}\n",
		body);
	struct run run __run = shell("layoutlab model %s -n 9 --loop f %s",
				     scratch_file("a.c", text), flags);

	if (run.status == 2 && strstr(run.err, words) && strstr(run.err, "layoutlab tune --") &&
	    !strstr(run.err, "describe the loop"))
		return true;
	fprintf(stderr, "%s: wanted '%s':\n%s", body, words, run.err);
	return false;
}

TEST(only_an_irregular_loop_is_told_to_log_its_indices)
{
	EXPECT_TRUE(is_told("while (n--) a[n].x++;", "", SCAN));
	EXPECT_TRUE(is_told("size_t i; for (i = 0; i <= n; i++) a[i].x++;", "", SCAN));
	EXPECT_TRUE(is_told("for (struct e *p = a; n--; p++) p->x++;", "", SCAN));
	EXPECT_TRUE(is_told("for (int t = 0; t < 9; t++) " EACH "a[i].x++;", "", SCAN));
	EXPECT_TRUE(is_told(EACH "if (!a[i].next--) break;", "", SCAN));
	EXPECT_TRUE(
		is_told("for (size_t i = 0; i < n; i += 16) a[i].x++;", "", "--order stride:16."));
	EXPECT_TRUE(is_told("for (size_t i = 1; i < n; i *= 2) a[i].x++;", "", LOG));
	EXPECT_TRUE(is_told("for (size_t i = 0; i < n; i += a[i].next) a[i].x++;", "", LOG));
	EXPECT_TRUE(is_told("for (size_t i = 0; i <= n; i++) i += a[i].next--;", "", LOG));
}

TEST(no_described_loop_is_offered_for_other_accesses)
{
	EXPECT_TRUE(is_told(EACH "{ a[i].x++; i += a[i].next; }", "", "changes the loop's course"));
	EXPECT_TRUE(is_told(EACH "a[i].v[1] = sizeof(*a);", "", "depends on the layout"));
	EXPECT_TRUE(is_told(EACH "*a[i].far = sizeof(*a);", "", "depends on the layout"));
	EXPECT_TRUE(is_told(EACH "table[a[i].next] = sizeof(*a);", "", "depends on the layout"));
	EXPECT_TRUE(is_told(EACH "while (a[i].next--) a[i].x += sizeof(*a);", "",
			    "depends on the layout"));
}

TEST(a_parallel_block_is_refused_by_its_pragma)
{
	const char *body = "#pragma omp parallel\n{\n#pragma omp for\n" EACH "a[i].x++;\n}";

	EXPECT_TRUE(is_told(body, "--cflags -fopenmp", "a.c:5: `#pragma omp parallel`"));
	EXPECT_TRUE(is_told(body, "", "a.c:5: `#pragma omp parallel`"));
}

TEST_HARNESS_MAIN
