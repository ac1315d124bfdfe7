// SPDX-License-Identifier: GPL-2.0
/* Trials share no state, so several can be alive at once, on one thread or on two. */
#include <float.h>
#include <pthread.h>

#include "core/pass.h"
#include "kselftest_harness.h"
#include "measure/backend.h"
#include "measure/host.h"
#include "support/cli.h"

#define COUNT 1000
#define THREAD_COUNT 100000
#define THREAD_ROUNDS 10

/* Each file has a record of another size, an init, and a variable that must be put back. */
static const char *const files[] = {
	"#include <stddef.h>\n"
	"struct a { int x, y; };\n"
	"static unsigned total;\n"
	"void layoutlab_init(struct a *r, size_t i) { r->x = 3 * i; }\n"
	"void add(struct a *r) { total += r->x; r->y = total; }\n",

	"#include <stddef.h>\n"
	"struct b { long p, q, r; };\n"
	"static long seen;\n"
	"void layoutlab_init(struct b *r, size_t i) { r->p = 7 * i + 1; }\n"
	"void mark(struct b *r) { r->r = r->p + seen++; }\n",
};

struct subject {
	struct experiment *experiment;
	void *trial;
};

static void prepare(struct subject *subject, const char *arguments, u64 count)
{
	struct experiment *experiment = experiment_of("%s --layout soa --variant scalar",
						      arguments);
	struct ll_trial_spec spec = experiment_spec(experiment, experiment->loops,
						    experiment->layouts, experiment->nr_layouts,
						    count);

	subject->experiment = experiment;
	if (user_backend.prepare(&subject->trial, experiment, experiment->loops, &spec))
		abort();
}

static void release(struct subject *subject)
{
	user_backend.release(subject->trial);
	experiment_drop(&subject->experiment);
}

/* Fills the records anew. The checksum is 0 if the core's check against the reference fails. */
static u64 measure(const struct subject *subject, u32 layout)
{
	struct ll_outcome outcome;

	if (user_backend.renew(subject->trial) ||
	    user_backend.warm(subject->trial, layout, &outcome) ||
	    user_backend.sample(subject->trial, layout, 1))
		return 0;
	return outcome.checksum;
}

static u64 checksum_alone(const char *arguments, u64 count)
{
	struct subject subject;
	u64 checksum;

	prepare(&subject, arguments, count);
	checksum = measure(&subject, 0);
	release(&subject);
	return checksum;
}

TEST(trials_of_two_files_keep_their_own_contents)
{
	const char *paths[2] = { scratch_file("a.c", files[0]), scratch_file("b.c", files[1]) };
	u64 expected[] = { checksum_alone(paths[0], COUNT), checksum_alone(paths[1], COUNT) };
	struct subject subjects[2];

	ASSERT_NE(0, expected[0]);
	ASSERT_NE(0, expected[1]);
	for (u32 i = 0; i < 2; i++)
		prepare(&subjects[i], paths[i], COUNT);
	for (u32 layout = 0; layout < 2; layout++)
		for (u32 i = 0; i < 2; i++)
			EXPECT_EQ(expected[i], measure(&subjects[i], layout));
	for (u32 i = 0; i < 2; i++)
		release(&subjects[i]);
}

struct worker {
	struct subject subject;
	u64 expected;
	pthread_barrier_t *barrier;
	u32 nr_right;
};

/* A cell is checked only when it is first warmed, so each round has a trial of its own. */
static void *work(void *context)
{
	struct worker *worker = context;
	const struct ll_pass *pass = ll_trial_pass(user_backend_trial(worker->subject.trial), 0);

	for (u32 round = 0; round < THREAD_ROUNDS; round++) {
		struct ll_trial *trial = NULL;
		struct ll_outcome outcome;
		struct ll_error error;

		pthread_barrier_wait(worker->barrier);
		if (!ll_trial_prepare(&trial, pass->spec, &error) &&
		    !ll_trial_warm(trial, round % 2, &outcome, &error))
			worker->nr_right += outcome.checksum == worker->expected;
		ll_trial_release(trial);
	}
	return NULL;
}

TEST(built_in_trials_run_on_two_threads)
{
	static const char *const targets[] = { "particle8 --loop move", "counters --loop bump" };
	struct worker workers[2] = {};
	pthread_barrier_t barrier;
	pthread_t threads[2];

	pthread_barrier_init(&barrier, NULL, 2);
	for (u32 i = 0; i < 2; i++) {
		workers[i].expected = checksum_alone(targets[i], THREAD_COUNT);
		workers[i].barrier = &barrier;
		prepare(&workers[i].subject, targets[i], THREAD_COUNT);
	}
	for (u32 i = 0; i < 2; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, work, &workers[i]));
	for (u32 i = 0; i < 2; i++) {
		pthread_join(threads[i], NULL);
		EXPECT_EQ(THREAD_ROUNDS, workers[i].nr_right);
	}
	for (u32 i = 0; i < 2; i++)
		release(&workers[i].subject);
	pthread_barrier_destroy(&barrier);
}

static bool flushes_in_slice(struct ll_host *host)
{
	u64 saved = ll_host_slice_begin(host, false);
	volatile float tiny = FLT_MIN;

	tiny /= 2;
	ll_host_slice_end(saved);
	return tiny == 0;
}

TEST(each_host_has_its_own_treatment_of_subnormals)
{
	struct ll_host flushing = { SUBNORMALS_FLUSH_RESULTS }, keeping = { SUBNORMALS_KEEP };

	EXPECT_TRUE(flushes_in_slice(&flushing));
	EXPECT_FALSE(flushes_in_slice(&keeping));
	EXPECT_TRUE(flushes_in_slice(NULL));
}

TEST_HARNESS_MAIN
