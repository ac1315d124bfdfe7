// SPDX-License-Identifier: GPL-2.0
/* The built-in loops against their reference, and the checks that guard every measurement. */
#include <sys/mman.h>

#include "core/pass.h"
#include "experiments/builtin.h"
#include "kselftest_harness.h"
#include "measure/backend.h"
#include "support/cli.h"

static const char *const orders[] = { "sequential", "stride:3", "random", "chase" };

struct setup {
	struct ll_trial_spec spec;
	struct ll_code code[LL_MAX_LAYOUTS];
};

static void set_up(struct setup *setup, struct experiment *experiment, u32 loop, u64 count)
{
	setup->spec = experiment_spec(experiment, &experiment->loops[loop], experiment->layouts,
				      experiment->nr_layouts, count);
	setup->spec.code = setup->code;
	if (experiment->source->compile(experiment, &experiment->loops[loop], &setup->spec,
					setup->code))
		abort();
}

/* Preparing checks the counts that end inside a block, and warming checks the full count. */
static int run_all(const struct ll_trial_spec *spec, u64 *checksum, struct ll_error *error)
{
	struct ll_trial *trial = NULL;
	struct ll_outcome outcome = {};
	int err = ll_trial_prepare(&trial, spec, error);

	for (u32 i = 0; i < spec->nr_layouts && !err; i++)
		err = ll_trial_warm(trial, i, &outcome, error);
	*checksum = outcome.checksum;
	ll_trial_release(trial);
	return err;
}

FIXTURE(builtin)
{
	int unused;
};
FIXTURE_VARIANT(builtin)
{
	const char *name;
};
FIXTURE_VARIANT_ADD(builtin, point){ "point" };
FIXTURE_VARIANT_ADD(builtin, particle8){ "particle8" };
FIXTURE_VARIANT_ADD(builtin, particle6){ "particle6" };
FIXTURE_VARIANT_ADD(builtin, counters){ "counters" };
FIXTURE_VARIANT_ADD(builtin, order){ "order" };
FIXTURE_SETUP(builtin)
{
}
FIXTURE_TEARDOWN(builtin)
{
}

TEST_F_TIMEOUT(builtin, matches_the_reference_in_every_layout_order_and_variant, 120)
{
	for (u32 o = 0; o < ARRAY_SIZE(orders); o++) {
		struct experiment *experiment __experiment =
			experiment_of("%s --layout all --order %s", variant->name, orders[o]);

		for (u32 loop = 0; loop < experiment->nr_loops; loop++) {
			struct ll_error error;
			struct setup setup;
			u64 checksum;

			set_up(&setup, experiment, loop, 5003);
			for (u32 v = 0; v < LL_NR_VARIANTS; v++) {
				setup.spec.variant = v;
				if (!ll_host_has_variant(v))
					continue;
				ASSERT_EQ(0, run_all(&setup.spec, &checksum, &error))
				TH_LOG("%s: %s", orders[o], error.text);
			}
		}
	}
}

/* Its second loop, which prefetches, starts at four megabytes. */
TEST(a_long_scan_matches_the_reference)
{
	static const char *const scans[] = { "particle8 --loop sum_one", "counters --loop bump" };

	for (u32 i = 0; i < ARRAY_SIZE(scans); i++) {
		struct experiment *experiment __experiment = experiment_of("%s --layout soa",
									   scans[i]);
		struct ll_error error;
		struct setup setup;
		u64 checksum;

		set_up(&setup, experiment, 0, 1100003);
		ASSERT_EQ(0, run_all(&setup.spec, &checksum, &error))
		TH_LOG("%s", error.text);
	}
}

static u64 resident_bytes(const struct ll_buffer *buffer)
{
	u64 page = sysconf(_SC_PAGESIZE), bytes = 0;
	g_autofree u8 *resident = g_malloc(buffer->bytes / page);

	g_assert_cmpint(mincore(buffer->memory, buffer->bytes, resident), ==, 0);
	for (u64 i = 0; i < buffer->bytes / page; i++)
		bytes += resident[i] & 1 ? page : 0;
	return bytes;
}

TEST(a_store_gets_its_pages_part_by_part)
{
	struct experiment *experiment __experiment = experiment_of("particle8");
	const struct ll_contents contents = { .record = &experiment->record, .count = 250000 };
	struct ll_store *store;
	struct ll_error error;

	ASSERT_EQ(0, ll_store_new(&store, &contents, experiment->layouts[0], NULL, &error));
	for (u32 part = 0; part < 4; part++) {
		EXPECT_EQ(part, resident_bytes(store->buffers) * 4 / store->buffers->bytes);
		ll_store_populate(store, part, 4);
	}
	EXPECT_EQ(store->buffers->bytes, resident_bytes(store->buffers));
	ll_store_delete(store);
}

static ll_loop_fn *sound;

/* Ten times the work in the first quarter of the records, or a thousand times in the rest. */
static u64 toil(const struct ll_span *span, u64 sink, bool early)
{
	for (u64 pass = 0; pass < span->passes; pass++)
		for (u64 k = span->first; k < span->last; k++)
			for (u32 i = (k < 50000) != early ? 0 : early ? 10 : 1000; i; i--)
				asm volatile("");
	return sound(span, sink);
}

static u64 toils_early(const struct ll_span *span, u64 sink)
{
	return toil(span, sink, true);
}

static u64 toils_late(const struct ll_span *span, u64 sink)
{
	return toil(span, sink, false);
}

TEST(a_variant_is_chosen_for_the_whole_pass)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop sum_one --layout aos");
	enum ll_variant vector = ll_host_has_variant(LL_VARIANT_neon) ? LL_VARIANT_neon :
									LL_VARIANT_sse2;
	struct ll_outcome outcome;
	struct ll_trial *trial;
	struct ll_error error;
	struct setup setup;

	set_up(&setup, experiment, 0, 200000);
	sound = setup.code[0].variants[LL_VARIANT_scalar];
	setup.code[0] = (struct ll_code){ { [LL_VARIANT_scalar] = toils_late } };
	setup.code[0].variants[vector] = toils_early;
	ASSERT_EQ(0, ll_trial_prepare(&trial, &setup.spec, &error));
	ASSERT_EQ(0, ll_trial_warm(trial, 0, &outcome, &error));
	EXPECT_EQ(vector, outcome.variant);
	ll_trial_release(trial);
}

static u64 skips_the_tail(const struct ll_span *span, u64 sink)
{
	struct ll_span shorter = *span;

	shorter.last -= shorter.last % 8;
	return sound(&shorter, sink);
}

static u64 stops_early_when_large(const struct ll_span *span, u64 sink)
{
	struct ll_span shorter = *span;

	shorter.last = ll_min(shorter.last, 4000);
	return sound(&shorter, sink);
}

static u64 writes_to_a_cold_field(const struct ll_span *span, u64 sink)
{
	if (span->base[7])
		span->base[7][0] ^= 1;
	return sound(span, sink);
}

TEST(a_faulty_loop_is_refused)
{
	static ll_loop_fn *const faults[] = { skips_the_tail, stops_early_when_large,
					      writes_to_a_cold_field };
	struct experiment *experiment __experiment =
		experiment_of("particle8 --layout soa --variant scalar");

	for (u32 k = 0; k < experiment->nr_loops * ARRAY_SIZE(faults); k++) {
		struct ll_error error;
		struct setup setup;
		u64 checksum;

		set_up(&setup, experiment, k / ARRAY_SIZE(faults), 4096);
		sound = setup.code[1].variants[LL_VARIANT_scalar];
		setup.code[1].variants[LL_VARIANT_scalar] = faults[k % ARRAY_SIZE(faults)];
		ASSERT_EQ(-EDOM, run_all(&setup.spec, &checksum, &error));
		EXPECT_NE(NULL, strstr(error.text, "in soa (scalar)"));
	}
}

TEST(an_outcome_has_the_checksum_of_its_own_code)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --loop move --layout soa --variant scalar");
	u64 of_sound_code, of_faulty_code;
	struct ll_error error;
	struct setup setup;

	set_up(&setup, experiment, 0, 4096);
	ASSERT_EQ(0, run_all(&setup.spec, &of_sound_code, &error));
	sound = setup.code[1].variants[LL_VARIANT_scalar];
	setup.code[1].variants[LL_VARIANT_scalar] = stops_early_when_large;
	ASSERT_EQ(-EDOM, run_all(&setup.spec, &of_faulty_code, &error));
	EXPECT_NE(0, of_faulty_code);
	EXPECT_NE(of_sound_code, of_faulty_code);
}

TEST(the_checksum_follows_the_data_and_not_the_sequence)
{
	static const char *const cases[] = { "", "--order random", "--seed 2", "--order stride:2" };
	u64 checksums[ARRAY_SIZE(cases)];

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct experiment *experiment __experiment =
			experiment_of("particle8 --loop move --layout soa %s", cases[i]);
		struct ll_error error;
		struct setup setup;

		set_up(&setup, experiment, 0, 1000);
		ASSERT_EQ(0, run_all(&setup.spec, &checksums[i], &error));
	}
	EXPECT_EQ(checksums[0], checksums[1]);
	EXPECT_NE(checksums[0], checksums[2]);
	EXPECT_NE(checksums[0], checksums[3]);
}

/* The reference shares the body, so this checks the body against arithmetic of its own. */
TEST(a_sample_makes_exactly_its_passes)
{
	struct experiment *experiment __experiment =
		experiment_of("counters --loop bump --layout aosoa8");
	const struct ll_store *store;
	struct ll_outcome outcome;
	struct ll_timing timing;
	struct ll_trial *trial;
	struct ll_error error;
	struct setup setup;
	u32 before[77];

	set_up(&setup, experiment, 0, ARRAY_SIZE(before));
	ASSERT_EQ(0, ll_trial_prepare(&trial, &setup.spec, &error));
	EXPECT_EQ(-EINVAL, ll_trial_sample(trial, 1, 1, &timing, &error));
	ASSERT_EQ(0, ll_trial_warm(trial, 1, &outcome, &error));
	store = ll_trial_pass(trial, 1)->store;
	EXPECT_EQ(0, (unsigned long)store->buffers[0].memory % LL_PAGE_BYTES);
	for (u32 i = 0; i < ARRAY_SIZE(before); i++)
		before[i] = *(u32 *)ll_store_at(store, 0, i);

	ASSERT_EQ(0, ll_trial_sample(trial, 1, 5, &timing, &error));
	EXPECT_EQ(5 * ARRAY_SIZE(before), timing.records);
	for (u32 i = 0; i < ARRAY_SIZE(before); i++)
		EXPECT_EQ(before[i] + 5, *(u32 *)ll_store_at(store, 0, i));
	ll_trial_release(trial);
}

TEST(soa_and_aosoa_load_vectors)
{
	struct run run __run = shell("selftests/vector_loads.sh \"$(command -v layoutlab)\"");

	EXPECT_EQ(0, run.status) TH_LOG("%s%s", run.out, run.err);
}

TEST_HARNESS_MAIN
