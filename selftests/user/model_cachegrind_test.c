// SPDX-License-Identifier: GPL-2.0
/* The model's L1 misses against cachegrind's, on passes written by hand. */
#include <math.h>

#include "support/cli.h"

#include "kselftest_harness.h"

#define TOLERANCE 0.02

/* The functions are those of selftests/bench/model_pass.c. */
static const struct {
	const char *function, *layout, *arguments;
} cases[] = {
	{ "aos_scan", "aos", "particle8 --loop sum_one" },
	{ "aos_random", "aos", "particle8 --loop sum_one --order random" },
	{ "aosoa_random", "aosoa8", "particle8 --loop sum_one --order random" },
	{ "soa_scan", "soa", "particle8 --loop move" },
	{ "soa_random", "soa", "particle8 --loop move --order random" },
	{ "unstaggered_scan", "soa-unstaggered", "particle8 --loop move" },
	{ "order_scan", "aos", "order --loop sum_if" },
	{ "order_random", "aos", "order --loop sum_if --order random" },
};

/* The events of a line are Ir I1mr ILmr Dr D1mr and so on, after the line's number. */
static double read_misses(const char *profile, const char *function)
{
	struct run run __run = shell(
		"awk '/^fn=/ { on = $0 == \"fn=%s\" } on && /^[0-9]/ { n += $6 } END { print n }' %s",
		function, profile);

	return g_ascii_strtod(run.out, NULL);
}

static void compare(struct __test_metadata *_metadata, u32 count, u32 bytes, u32 ways)
{
	const char *program = scratch_path("pass"), *profile = scratch_path("profile");
	g_autoptr(GString) functions = g_string_new(NULL);
	struct run run __run = {};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++)
		g_string_append_printf(functions, " %s", cases[i].function);
	run = shell(
		"gcc -O2 -Ikmod -o %s selftests/bench/model_pass.c kmod/core/order.c && valgrind --tool=cachegrind --cache-sim=yes --D1=%u,%u,64 --LL=1048576,8,64 --cachegrind-out-file=%s %s %u %s",
		program, bytes, ways, profile, program, count, functions->str);
	ASSERT_EQ(0, run.status)
	TH_LOG("%s", run.err);

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *result = cli_json("model %s -n %u --layout %s --cache %u:%u",
					       cases[i].arguments, count, cases[i].layout, bytes,
					       ways);
		const json_t *row = row_of(result, string_at(result, "loops.0.name"),
					   cases[i].layout);
		double modelled = number_at(row, "model.l1_misses");
		double simulated = read_misses(profile, cases[i].function);

		EXPECT_TRUE(fabs(modelled / simulated - 1) <= TOLERANCE)
		TH_LOG("%s: %.0f, but cachegrind has %.0f", cases[i].function, modelled, simulated);
	}
}

/* The whole pass is simulated, and a good part of the random visits hit. */
TEST(short_pass)
{
	compare(_metadata, 8000, 48 << 10, 12);
}

/* The model estimates, and six unstaggered columns fight over four ways. */
TEST(long_pass)
{
	compare(_metadata, 150000, 16 << 10, 4);
}

TEST_HARNESS_MAIN
