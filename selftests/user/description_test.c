// SPDX-License-Identifier: GPL-2.0
/* Described loops, compiled where a compiler is at hand. */
#include "core/described.h"
#include "core/pass.h"
#include "kselftest_harness.h"
#include "measure/backend.h"
#include "support/cli.h"

#define MIXED                                                                                    \
	"struct __attribute__((packed)) r { char a; long b; short c[3]; int d; char e[29]; };\n" \
	"struct s { short a, b; int c; double d; };\n"

/* Preparing and warming check every variant against the fixed code's own reference. */
static bool runs_compiled(struct experiment *experiment)
{
	struct ll_trial_spec spec = experiment_spec(experiment, experiment->loops,
						    experiment->layouts, experiment->nr_layouts,
						    1003);
	struct ll_outcome outcome;
	bool compiled = true;
	void *trial;

	if (user_backend.prepare(&trial, experiment, experiment->loops, &spec))
		abort();
	for (u32 i = 0; i < spec.nr_layouts; i++) {
		if (user_backend.warm(trial, i, &outcome))
			abort();
		compiled &= ll_trial_pass(user_backend_trial(trial), i)->code !=
			    ll_described_code(outcome.variant, ll_order_walk(&spec.order));
	}
	user_backend.release(trial);
	return compiled;
}

TEST(fields_of_any_size_and_place_give_the_fixed_codes_result)
{
	static const char *const cases[] = {
		"r --loop l,read=a+c+e,write=b+d",
		"r --loop l,read=d,write=e,order=chase",
		"s --loop l,read=a+d,write=b,order=stride:3",
		"s --loop l,write=c",
	};
	const char *path = scratch_file("mixed.c", MIXED);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct experiment *experiment __experiment = experiment_of(
			"%s:%s --layout soa --layout aosoa8 --layout pointers", path, cases[i]);

		EXPECT_TRUE(runs_compiled(experiment));
	}
}

TEST(a_loop_over_pairs_is_compiled_too)
{
	struct experiment *experiment __experiment =
		experiment_of("point --loop dot_pair --layout aosoa8");

	experiment->loops[0].core.described = true;
	EXPECT_TRUE(runs_compiled(experiment));
}

TEST(without_a_compiler_the_fixed_code_runs)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop l,read=x+y --layout aos");

	g_setenv("PATH", "/nowhere", true);
	EXPECT_FALSE(runs_compiled(experiment));
}

TEST_HARNESS_MAIN
