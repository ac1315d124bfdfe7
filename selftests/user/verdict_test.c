// SPDX-License-Identifier: GPL-2.0
/* Sampling and judging, on made-up times with seeded noise. */
#include <math.h>

#include "kselftest_harness.h"
#include "measure/verdict.h"
#include "support/cli.h"

#define TIMES(...) ((const double[LL_MAX_LAYOUTS]){ __VA_ARGS__ })

#define PRECISION 3

struct world {
	const double *times;
	/* Each sample is off by up to this share, and one in eight is disturbed by far more. */
	double noise;
	GRand *rand;
};

static int sample(void *context, u32 candidate, double *ns)
{
	struct world *world = context;

	*ns = world->times[candidate] * exp(g_rand_double_range(world->rand, -1, 1) * world->noise);
	if (!g_rand_int_range(world->rand, 0, 8))
		*ns *= 1 + 10 * world->noise;
	return 0;
}

/* Without @seconds, it stops after the fewest rounds that give an interval. */
static struct loop_times measure_loop(u32 nr, const double *times, double noise, double seconds,
				      u32 seed)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	struct world world = { times, noise, rand };
	const struct sampling sampling = { .nr_candidates = nr,
					   .sample = sample,
					   .context = &world,
					   .seconds = seconds,
					   .precision = PRECISION };
	struct loop_times measured = { samples_new(pool_scratch(), nr) };

	for (u32 i = 0; i < nr; i++)
		measured.columns[i] = i;
	if (sampling_run(&sampling, measured.samples))
		abort();
	return measured;
}

/* The winner's name, or else the doubt. */
static const char *winner_of(const struct experiment *experiment, const double *times, double noise,
			     double seconds, u32 seed)
{
	struct loop_times measured = measure_loop(experiment->nr_layouts, times, noise, seconds,
						  seed);
	struct verdict verdict = {};
	const char *doubt = verdict_find(&verdict, experiment, &measured, 1000, pool_scratch());

	return g_intern_string(verdict.layout ?: doubt);
}

TEST(the_interval_of_a_median_is_the_textbook_one)
{
	double values[100];
	struct interval interval;

	for (u32 i = 0; i < ARRAY_SIZE(values); i++)
		values[i] = 100 - i;
	interval = interval_of_median(values, 100, ALPHA);
	EXPECT_TRUE(interval.low == 40 && interval.median == 50.5 && interval.high == 61);
	interval = interval_of_median(values, 6, ALPHA);
	EXPECT_TRUE(interval.low == 1 && interval.high == 6);
	EXPECT_TRUE(isnan(interval_of_median(values, 5, ALPHA).low));
}

TEST(a_win_takes_three_percent_and_a_tie_goes_to_the_simpler_layout)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop move --layout aosoa8 --layout soa");

	EXPECT_STREQ("aos", winner_of(experiment, TIMES(1, 0.98, 0.98), 0.001, 60, 1));
	EXPECT_STREQ("soa", winner_of(experiment, TIMES(1, 0.5, 0.51), 0.001, 60, 1));
	EXPECT_STREQ("aosoa8", winner_of(experiment, TIMES(1, 0.5, 0.55), 0.001, 60, 1));
	EXPECT_STREQ("aos", winner_of(experiment, TIMES(1, 2, 3), 0.001, 60, 1));
}

TEST(noise_gets_no_verdict)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop move --layout soa");
	struct loop_times measured = measure_loop(2, TIMES(1, 0.9), 0.5, 0, 1);

	EXPECT_TRUE(measured.samples->imprecise);
	EXPECT_STREQ("the machine is too noisy to tell aos from soa",
		     winner_of(experiment, TIMES(1, 0.9), 0.5, 0, 1));
}

TEST(a_doubt_says_what_is_known)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop move --layout soa --layout split");

	EXPECT_STREQ("soa beats aos, but the machine is too noisy to tell it from split",
		     winner_of(experiment, TIMES(100, 1, 1), 0.5, 0, 1));
}

TEST(many_tied_layouts_rarely_yield_a_winner_and_a_real_gap_does)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop move --layout all");
	double tied[LL_MAX_LAYOUTS], apart[LL_MAX_LAYOUTS];
	u32 false_winners = 0, found = 0;

	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		tied[i] = 1;
		apart[i] = strcmp(experiment->layouts[i]->name, "aosoa16") ? 1.1 : 1;
	}
	for (u32 seed = 0; seed < 100; seed++) {
		false_winners += !!strcmp("aos", winner_of(experiment, tied, 0.05, 60, seed));
		found += !strcmp("aosoa16", winner_of(experiment, apart, 0.05, 60, seed));
	}
	EXPECT_LE(false_winners, 5);
	EXPECT_GE(found, 95);
}

TEST(clear_losers_are_dropped_early)
{
	struct loop_times measured = measure_loop(4, TIMES(1, 0.5, 5, 0.5), 0.15, 60, 1);

	EXPECT_FALSE(measured.samples->imprecise);
	EXPECT_LT(2 * samples_count(measured.samples, 2), samples_count(measured.samples, 1));
	EXPECT_EQ(samples_count(measured.samples, 0), samples_count(measured.samples, 1));
}

TEST(a_loser_of_one_loop_is_known_well_enough_for_a_mix)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	struct world world = { TIMES(1, 0.5, 5), 0.3, rand };
	const struct sampling sampling = { .nr_candidates = 3,
					   .sample = sample,
					   .context = &world,
					   .seconds = 60,
					   .mixed = true,
					   .precision = PRECISION };
	struct samples *samples = samples_new(pool_scratch(), 3);

	ASSERT_EQ(0, sampling_run(&sampling, samples));
	EXPECT_TRUE(interval_spread(samples_ratio(samples, 2, 1, ALPHA)) <= 0.1);
	EXPECT_LT(samples_count(samples, 2), samples_count(samples, 1));
}

TEST(a_mix_costs_the_weighted_sum)
{
	struct experiment *experiment __experiment = experiment_of(
		"particle8 --loop sum_one --loop move,weight=4,order=stride:2 --layout soa --layout split");
	struct loop_times measured[] = { measure_loop(3, TIMES(8, 1, 3), 0, 60, 1),
					 measure_loop(3, TIMES(2, 4, 2.5), 0, 60, 1) };
	struct verdict verdict = {};

	ASSERT_EQ(NULL, verdict_find(&verdict, experiment, measured, 1000, pool_scratch()));
	EXPECT_STREQ("soa", verdict.loops.at[0]->layout);
	EXPECT_STREQ("aos", verdict.loops.at[1]->layout);
	EXPECT_STREQ("split", verdict.layout);
	EXPECT_TRUE(fabs(verdict.speedup.median - 12.0 / 8) < 1e-9);
}

TEST_HARNESS_MAIN
