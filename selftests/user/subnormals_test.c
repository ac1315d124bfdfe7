// SPDX-License-Identifier: GPL-2.0
/* A loop that meets subnormal numbers in its program meets them when it is timed. */
#include "support/cli.h"

#include <kselftest_harness.h>

/* The checksum covers what the timed code returns, so it is that of zeroes if they were flushed. */
static char *checksum(const char *value, const char *factor, const char *options)
{
	g_autofree char *text =
		g_strdup_printf("struct s { float x, y; };\n"
				"void layoutlab_init(struct s *s, int i) { s->x = %s; }\n"
				"float f(struct s *s) { return s->x * %s; }\n",
				value, factor);
	json_auto_t *result = cli_json("run %s -n 100 --layout soa --variant scalar --time 0.01 %s",
				       scratch_file("a.c", text), options);

	return g_strdup(string_at(row_of(result, "f", "soa"), "checksum"));
}

TEST(subnormals_are_flushed_only_where_the_program_would)
{
	g_autofree char *zeroes = checksum("0", "0.3f", "");
	g_autofree char *made = checksum("2e-38f", "0.3f", "");
	g_autofree char *fast = checksum("2e-38f", "0.3f", "--cflags -ffast-math");

	EXPECT_STRNE(zeroes, made);
	EXPECT_STREQ(zeroes, fast);
}

#ifdef __x86_64__
TEST(subnormal_operands_count)
{
	g_autofree char *zeroes = checksum("0", "1e30f", "");
	g_autofree char *read = checksum("1e-40f", "1e30f", "");

	EXPECT_STRNE(zeroes, read);
}
#endif

TEST_HARNESS_MAIN
