// SPDX-License-Identifier: GPL-2.0
/* Layouts that do not all fit in memory. */
#include "kselftest_harness.h"
#include "measure/measure.h"
#include "study/result.h"
#include "support/cli.h"

#define COUNT 10000
/* Room for aos and two more of its size. */
#define LIMIT_BYTES (COUNT * 32 * 7 / 2)

static u32 turns;
static u64 most_bytes;

static u64 small_limit(void)
{
	return LIMIT_BYTES;
}

static int watched_prepare(void **trial, struct experiment *experiment, const struct loop *loop,
			   const struct ll_trial_spec *spec)
{
	turns += !strcmp(spec->layouts[0]->name, "aos");
	most_bytes = ll_max(most_bytes, ll_trial_bytes(spec));
	return user_backend.prepare(trial, experiment, loop, spec);
}

TEST(they_are_measured_in_turns_against_aos)
{
	struct experiment *experiment __experiment = experiment_of(
		"particle8 --loop read_all --layout soa --layout split --layout aosoa8 --layout aosoa16 --layout hybrid");
	struct backend backend = user_backend;
	const struct measurement measurement = { experiment, &backend, COUNT, 0.01 };
	struct result *result = &experiment->result;

	backend.memory_limit = small_limit;
	backend.prepare = watched_prepare;
	ASSERT_EQ(0, measure_run(&measurement, result));
	EXPECT_EQ(3, turns);
	EXPECT_LE(most_bytes, LIMIT_BYTES);
	ASSERT_EQ(6, result->rows.nr);
	for_each(row, result->rows)
		EXPECT_TRUE(row->speedup.low > 0);
	EXPECT_NE(NULL, list_find(note, result->notes, strstr(note, "in turns")));
}

TEST_HARNESS_MAIN
