// SPDX-License-Identifier: GPL-2.0
/* Verdicts that something other than the layouts may have decided, on made-up times. */
#include "kselftest_harness.h"
#include "base/machine.h"
#include "measure/verdict.h"
#include "measure/residency.h"
#include "study/result.h"
#include "support/cli.h"

#define PAIR "particle8 --loop read_all --layout soa"
#define DESCRIBED "particle8 --loop r,read=x+y --layout soa"

/* In ns for each visit, in aos and in the other layout. */
struct times {
	double ns[2], cached_ns[2];
	u64 page_size[2];
};

static int sample(void *context, u32 candidate, double *ns)
{
	*ns = ((const struct times *)context)->ns[candidate];
	return 0;
}

static struct loop_times measure_loop(const struct times *times)
{
	const struct sampling sampling = {
		.nr_candidates = 2, .sample = sample, .context = (void *)times, .precision = 3
	};
	struct loop_times measured = { samples_new(pool_scratch(), 2),
				       { 0, 1 },
				       { times->cached_ns[0], times->cached_ns[1] },
				       { times->page_size[0], times->page_size[1] } };

	if (sampling_run(&sampling, measured.samples))
		abort();
	return measured;
}

/* The winner's name, or else why there is none. */
static const char *answer(const char *command, const struct backend *backend, u64 count,
			  struct times times)
{
	struct experiment *experiment __experiment = experiment_of("%s", command);
	const struct measurement measurement = { experiment, backend, count };
	struct loop_times measured = measure_loop(&times);
	struct verdict verdict = {};
	const char *doubt = verdict_find(&verdict, experiment, &measured, count, pool_scratch());
	const char *reason = verdict_find_distortion(&measurement, &measured, &verdict,
						     pool_scratch());

	return g_intern_string(reason ?: doubt ?: verdict.layout);
}

#define ANSWER(command, count, ...) \
	answer(command, &user_backend, count, (struct times){ __VA_ARGS__ })
#define EXPECT_SAYS(words, text) EXPECT_NE(NULL, strstr(text, words))

TEST(a_pass_that_is_mostly_its_call_gets_no_verdict)
{
	EXPECT_SAYS("a pass takes only 1.1 ns", ANSWER(PAIR, 1, { 1.1, 0.8 }));
	EXPECT_SAYS("a pass takes only 8.0 ns", ANSWER(PAIR, 80, { 0.1, 0.2 }));
	EXPECT_SAYS("a pass takes only 4.0 ns",
		    ANSWER(PAIR " --order stride:250000", 1000000, { 1, 0.5 }));
	EXPECT_STREQ("soa", ANSWER(PAIR, 1000, { 0.1, 0.02 }));
	EXPECT_STREQ("soa", ANSWER(PAIR, 1, { 200, 100 }));
}

TEST(a_gain_that_the_call_could_explain_is_a_tie)
{
	EXPECT_STREQ("aos", ANSWER(PAIR, 100, { 0.25, 0.22 }));
	EXPECT_STREQ("soa", ANSWER(PAIR, 1000, { 0.25, 0.22 }));
}

TEST(a_short_loop_of_a_mix_loses_only_its_own_winner)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop move --loop sum_one,order=stride:500 --layout soa");
	const struct measurement measurement = { experiment, &user_backend, 1000 };
	const struct times times = { { 1, 0.5 } };
	struct loop_times measured[] = { measure_loop(&times), measure_loop(&times) };
	struct verdict verdict = {};

	ASSERT_EQ(NULL, verdict_find(&verdict, experiment, measured, 1000, pool_scratch()));
	EXPECT_EQ(NULL, verdict_find_distortion(&measurement, measured, &verdict, pool_scratch()));
	EXPECT_STREQ("soa", verdict.loops.at[0]->layout);
	EXPECT_EQ(NULL, verdict.loops.at[1]->layout);
}

TEST(fixed_code_gets_a_verdict_only_beyond_the_caches)
{
	const struct times times = { { 1, 0.5 } };
	u64 beyond = study_machine(test_study())->last_cache_bytes / 16;

	EXPECT_STREQ("soa", answer(DESCRIBED, &user_backend, 1000, times));
	EXPECT_SAYS("the module takes no code", answer(DESCRIBED, &kernel_backend, 1000, times));
	EXPECT_STREQ("soa", answer(DESCRIBED, &kernel_backend, beyond, times));
	EXPECT_STREQ("soa", answer(PAIR, &kernel_backend, 1000, times));
	g_setenv("PATH", "/nowhere", true);
	EXPECT_SAYS("there is no C compiler", answer(DESCRIBED, &user_backend, 1000, times));
	EXPECT_STREQ("soa", answer(DESCRIBED, &user_backend, beyond, times));
	EXPECT_SAYS("no C compiler",
		    answer(DESCRIBED " --order stride:64", &user_backend, beyond, times));
}

TEST(a_winner_must_not_owe_it_to_a_cache_that_the_loser_lacked)
{
	EXPECT_SAYS("soa may have come first only because aos did not stay",
		    ANSWER(PAIR, 200000, { 110, 17 }, { 12, 14 }));
	EXPECT_SAYS("aos may have come first only because soa did not stay",
		    ANSWER(PAIR, 200000, { 20, 30 }, { 0, 8 }));
	/* It wins with the cache too; the loser had the cache; nothing would fit in it. */
	EXPECT_STREQ("soa", ANSWER(PAIR, 200000, { 110, 17 }, { 12, 6 }));
	EXPECT_STREQ("aos", ANSWER(PAIR, 200000, { 50, 80 }, { 12, 14 }));
	EXPECT_STREQ("soa", ANSWER(PAIR, 200000, { 13, 12 }, { 12, 12 }));
	EXPECT_STREQ("soa", ANSWER(PAIR, 200000, { 110, 17 }));
}

TEST(layouts_on_unequal_pages_get_no_verdict)
{
	EXPECT_SAYS("only one of aos and soa got huge pages",
		    ANSWER(PAIR, 1000, { 2, 1 }, .page_size = { 4096, 2 << 20 }));
	EXPECT_STREQ("soa", ANSWER(PAIR, 1000, { 2, 1 }, .page_size = { 4096, 4096 }));
}

static u32 short_passes;
static u64 shortest_count;

static int watched_prepare(void **trial, struct experiment *experiment, const struct loop *loop,
			   const struct ll_trial_spec *spec)
{
	short_passes++;
	shortest_count = spec->contents.count;
	return user_backend.prepare(trial, experiment, loop, spec);
}

/* How many short passes are prepared, if aos has @bytes and the run had @times. */
static u32 count_short_passes(u64 bytes, struct times times)
{
	struct experiment *experiment __experiment = experiment_of(PAIR " --variant scalar");
	struct backend backend = user_backend;
	const struct measurement measurement = { experiment, &backend, bytes / 32 };
	struct loop_times measured = measure_loop(&times);
	/* The machine's description is in writable memory. */
	struct machine *machine = (struct machine *)experiment_machine(experiment);

	machine->emulated = false;
	machine->nr_caches = 3;
	machine->caches[1].bytes = 32 << 10;
	machine->caches[2].bytes = 1 << 20;
	machine->last_cache_bytes = 1 << 20;
	backend.prepare = watched_prepare;
	short_passes = 0;
	if (residency_measure(&measurement, experiment->loops, experiment->layouts, 2, &measured))
		abort();
	return short_passes;
}

TEST(short_passes_are_timed_only_where_the_cache_can_decide)
{
	EXPECT_EQ(0, count_short_passes(32 << 10, (struct times){ { 1e6, 1 } }));
	EXPECT_EQ(0, count_short_passes(2 << 20, (struct times){ { 1e6, 1 } }));
	EXPECT_EQ(2, count_short_passes(512 << 10, (struct times){ { 1e-3, 1e-4 } }));
	EXPECT_EQ(4, count_short_passes(512 << 10, (struct times){ { 1e6, 1 } }));
	EXPECT_EQ((16 << 10) / 32, shortest_count);
}

static int one_ns_a_visit(void *trial, struct ll_timing *timing)
{
	int err = user_backend.timing(trial, timing);

	timing->ns = timing->records;
	return err;
}

TEST(measuring_one_record_gives_times_and_no_verdict)
{
	struct experiment *experiment __experiment =
		experiment_of("point --loop sum_one --layout aosoa8");
	struct backend backend = user_backend;
	struct result *result = &experiment->result;

	backend.timing = one_ns_a_visit;
	ASSERT_EQ(0, measure_run(&(struct measurement){ experiment, &backend, 1, 0.01 }, result));
	EXPECT_EQ(NULL, result->verdict.layout);
	EXPECT_SAYS("a pass takes only 1.0 ns", result_reason(result, "verdict"));
	EXPECT_TRUE(result->rows.at[1]->ns_per_record.median == 1);
}

TEST(sweep_and_explain_conclude_nothing_either)
{
	json_auto_t *sweep = NULL;
	json_auto_t *explained = NULL;

	g_setenv("PATH", "/nowhere", true);
	sweep = cli_json("sweep " DESCRIBED " --from 2000 -n 2000 --time 0.4");
	explained = cli_json("explain " DESCRIBED " -n 2000 --time 0.1");
	EXPECT_SAYS("no C compiler", text_at(sweep, "points.0.reason"));
	EXPECT_EQ(0, json_array_size(tree_at(sweep, "ranges")));
	EXPECT_SAYS("no C compiler", text_at(explained, "unavailable.gap"));
	EXPECT_EQ(NULL, tree_at(explained, "gap.ratio.median"));
}

TEST_HARNESS_MAIN
