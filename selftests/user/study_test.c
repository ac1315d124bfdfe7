// SPDX-License-Identifier: GPL-2.0
/* One study holds several experiments, and nothing of one shows in another. */
#include "advise/evidence.h"
#include "kselftest_harness.h"
#include "support/cli.h"

#define QUICK .seed = 1, .cpu = -1, .precision = 3, .variant = LL_VARIANT_scalar

/* The flags decide the record, the loop's name, and what the compiler predefines. */
static const char source[] = "#ifdef __FAST_MATH__\n"
			     "struct r { double x, y, z; };\n"
			     "void scale(struct r *r) { r->x = r->y * 2; }\n"
			     "#else\n"
			     "struct r { int a, b; };\n"
			     "void step(struct r *r) { r->a = r->b + 1; }\n"
			     "#endif\n";

static int measure(struct experiment *experiment, u64 count)
{
	struct measurement measurement = { experiment, .count = count, .seconds = 0.01 };

	return evidence_prepare(&measurement, BACKEND_USER, RESULT_RUN) ?:
		       evidence_gather(&measurement);
}

/* Whether the result has just these: a time for @loop in aos, and one in @layout. */
static bool has_times(const struct experiment *experiment, const char *loop, const char *layout,
		      u64 count)
{
	const struct result *result = &experiment->result;
	const struct row *aos = result_row(result, loop, "aos", count);
	const struct row *other = result_row(result, loop, layout, count);

	return result->loops.nr == 1 && result->layouts.nr == 2 && result->rows.nr == 2 && aos &&
	       other && row_is_timed(aos) && row_is_timed(other);
}

TEST(one_file_is_measured_under_two_compilers_and_flags)
{
	const struct settings plain = { QUICK, .cc = "gcc", .layouts = (char *[]){ "soa", NULL } };
	const struct settings fast = { QUICK, .cc = "clang", .cflags = "-ffast-math",
				       .layouts = (char *[]){ "aosoa8", NULL } };
	struct study study __attribute__((cleanup(study_clear))) = { &plain };
	const char *path = scratch_file("a.c", source);
	struct experiment *first, *second;

	ASSERT_EQ(0, target_load(&study, &plain, path, &first));
	ASSERT_EQ(0, target_load(&study, &fast, path, &second));
	ASSERT_EQ(0, measure(second, 2000));
	ASSERT_EQ(0, measure(first, 1000));

	EXPECT_EQ(2, study.experiments.nr);
	EXPECT_EQ(0, study.diagnostics.entries.nr);
	EXPECT_EQ(8, first->result.record.size);
	EXPECT_EQ(24, second->result.record.size);
	EXPECT_TRUE(has_times(first, "step", "soa", 1000));
	EXPECT_TRUE(has_times(second, "scale", "aosoa8", 2000));
	EXPECT_EQ(NULL, strstr(first->result.machine.compiler, "clang"));
	EXPECT_NE(NULL, strstr(second->result.machine.compiler, "clang"));
	EXPECT_EQ(NULL, strstr(first->result.machine.cflags, "-ffast-math"));
	EXPECT_NE(NULL, strstr(second->result.machine.cflags, "-ffast-math"));
	/* layoutlab asks for -O3 only where the predefined macros are not clang's. */
	EXPECT_NE(NULL, strstr(first->result.machine.cflags, "-O3"));
	EXPECT_EQ(NULL, strstr(second->result.machine.cflags, "-O3"));
}

TEST(an_experiment_keeps_the_settings_that_it_was_loaded_with)
{
	const struct settings own = { QUICK };
	struct settings settings = { QUICK, .loops = ONE_LOOP("sum_one"),
				     .layouts = (char *[]){ "soa", NULL } };
	struct study study __attribute__((cleanup(study_clear))) = { &own };
	struct experiment *first, *second;

	ASSERT_EQ(0, target_load(&study, &settings, "point", &first));
	settings.seed = 7;
	ASSERT_EQ(0, target_load(&study, &settings, "particle8", &second));
	ASSERT_EQ(0, measure(first, 1000));
	ASSERT_EQ(0, measure(second, 1000));

	EXPECT_STREQ("point", first->result.record.name);
	EXPECT_STREQ("particle8", second->result.record.name);
	EXPECT_EQ(1, first->result.seed);
	EXPECT_EQ(7, second->result.seed);
	EXPECT_TRUE(has_times(first, "sum_one", "soa", 1000));
	EXPECT_TRUE(has_times(second, "sum_one", "soa", 1000));
}

TEST_HARNESS_MAIN
