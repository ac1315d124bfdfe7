// SPDX-License-Identifier: GPL-2.0
/* Trials on several threads of the user backend. These also run under ThreadSanitizer. */
#include <hwloc.h>
#include <sys/resource.h>

#include "core/described.h"
#include "core/team.h"
#include "measure/backend.h"
#include "measure/host.h"
#include "measure/workers.h"
#include "study/threads.h"
#include "kselftest_harness.h"
#include "support/saved.h"

/* A loaded machine runs two threads at once only now and then. */
#define PATIENCE 5000

#define TWO_COUNTERS "counters --loop p,atomic=a,thread=0 --loop q,atomic=b,thread=1"

struct subject {
	struct experiment *experiment;
	struct ll_trial_spec spec;
	struct ll_host host;
	struct ll_trial *trial;
	struct ll_error error;
};

static void subject_clear(struct subject *subject)
{
	ll_trial_release(subject->trial);
	workers_delete(subject->host.workers);
	experiment_drop(&subject->experiment);
}

#define __subject __attribute__((cleanup(subject_clear)))

/* Described loops take the fixed code, as in the module. */
static void subject_init(struct subject *subject, u64 count, const char *arguments)
{
	struct experiment *experiment = experiment_of("%s", arguments);

	subject->experiment = experiment;
	subject->spec = experiment_spec(experiment, experiment->loops, experiment->layouts,
					experiment->nr_layouts, count);
	subject->spec.contents.host = &subject->host;
	if (subject->spec.threads.nr &&
	    workers_new(&subject->host.workers, experiment->diagnostics,
			&threads_cpus(experiment)->numbers, subject->spec.threads.nr))
		abort();
}

/* Warms each layout, and gives the last one's checksum. */
static int check(struct subject *subject, u64 *checksum)
{
	struct ll_outcome outcome = {};
	int err = ll_trial_prepare(&subject->trial, &subject->spec, &subject->error);

	for (u32 i = 0; i < subject->spec.nr_layouts && !err; i++)
		err = ll_trial_warm(subject->trial, i, &outcome, &subject->error);
	*checksum = outcome.checksum;
	return err;
}

static u64 checksum_of(u64 count, const char *arguments)
{
	struct subject subject __subject = {};
	u64 checksum;

	subject_init(&subject, count, phrase("%s --variant scalar", arguments));
	if (check(&subject, &checksum))
		g_error("%s: %s", arguments, subject.error.text);
	return checksum;
}

static u64 value_at(const struct subject *subject, u32 field, u64 record)
{
	u64 value = 0;

	memcpy(&value, ll_store_at(ll_trial_pass(subject->trial, 0)->store, field, record),
	       subject->experiment->record.fields[field].size);
	return value;
}

TEST(divided_passes_give_one_threads_checksum)
{
	static const char *const orders[] = { "sequential", "stride:3", "random", "chase" };
	static const u64 counts[] = { 7, 101, 6500 };

	for (u32 i = 0; i < ARRAY_SIZE(orders) * ARRAY_SIZE(counts); i++) {
		const char *arguments = phrase(
			"order --loop l,read=gift,write=status,atomic=id,order=%s --layout %s",
			orders[i % ARRAY_SIZE(orders)], i % 3 ? "aosoa8" : "pointers-shuffled");
		u64 count = counts[i / ARRAY_SIZE(orders)];

		EXPECT_EQ(checksum_of(count, arguments),
			  checksum_of(count, phrase("%s --threads %u", arguments, 2 + i % 2)))
		TH_LOG("%s, %llu", arguments, count);
	}
}

TEST(a_loop_has_its_own_checksum_beside_others)
{
	const char *own = "counters --layout soa --loop p,read=c,write=a,atomic=total";

	for (u64 count = 1; count < 1000; count += 300)
		EXPECT_EQ(
			checksum_of(count, own),
			checksum_of(count,
				    phrase("%s,thread=0 --loop q,write=b,atomic=total,thread=1 %s",
					   own, "--loop r,write=c,thread=1,order=random")));
}

TEST(a_divided_sample_visits_each_record_once_a_pass)
{
	struct subject subject __subject = {};
	struct ll_timing timing;
	u64 before[101], checksum;

	subject_init(&subject, ARRAY_SIZE(before),
		     "counters --loop l,atomic=a --threads 3 --layout aos");
	ASSERT_EQ(0, check(&subject, &checksum));
	for (u32 i = 0; i < ARRAY_SIZE(before); i++)
		before[i] = value_at(&subject, subject.spec.loop->first_field, i);
	ASSERT_EQ(0, ll_trial_sample(subject.trial, 0, 9, &timing, &subject.error));
	EXPECT_EQ(9 * ARRAY_SIZE(before), timing.records);
	for (u32 i = 0; i < ARRAY_SIZE(before); i++)
		EXPECT_EQ(before[i] + 9, value_at(&subject, subject.spec.loop->first_field, i));
}

static bool has_two_cpus(void)
{
	cpu_set_t cpus;

	machine_allowed_cpus(&cpus);
	return CPU_COUNT(&cpus) > 1;
}

/* Samples until one counts. Gives by how much each of the experiment's loops raised its field. */
static bool sample_together(struct subject *subject, u64 passes, u64 *rises)
{
	const struct experiment *experiment = subject->experiment;
	struct ll_timing timing;

	for (u32 tries = 0; tries < PATIENCE; tries++) {
		for (u32 l = 0; l < experiment->nr_loops; l++)
			rises[l] = -value_at(subject, experiment->loops[l].core.first_field, 0);
		if (ll_trial_sample(subject->trial, 0, passes, &timing, &subject->error) ||
		    timing.records != passes)
			return false;
		for (u32 l = 0; l < experiment->nr_loops; l++)
			rises[l] =
				(u32)(rises[l] +
				      value_at(subject, experiment->loops[l].core.first_field, 0));
		if (ll_timing_counts(&timing) || !has_two_cpus())
			return true;
	}
	return false;
}

TEST(companions_run_during_a_sample_that_counts)
{
	struct subject subject __subject = {};
	u64 checksum, rises[3];

	subject_init(&subject, 1, TWO_COUNTERS " --loop r,atomic=c,thread=1 --layout aos");
	ASSERT_EQ(0, check(&subject, &checksum));
	ASSERT_TRUE(sample_together(&subject, 10001, rises));
	EXPECT_EQ(10001, rises[0]);
	EXPECT_TRUE(rises[1] || !has_two_cpus());
	/* Loops of one thread keep pace. */
	EXPECT_GE(rises[1], rises[2]);
	EXPECT_LE(rises[1], 2 * rises[2]);
}

static u64 first_step;

static u64 note_first_step(const struct ll_span *span, u64 sink)
{
	first_step = first_step ?: (span->last - span->first) * span->passes;
	return sink;
}

/* No look at the clock limits a slice's first step, which all the loops of a thread take. */
TEST(a_first_step_suits_the_widest_loop_of_its_thread)
{
	static const struct ll_code code = { { note_first_step } };
	const char *file = scratch_file("wide.c", "struct r { long a, b; char wide[4096]; };\n");
	struct subject subject __subject = {};
	struct ll_companion companions[2];
	struct ll_timing timing;
	u64 checksum;

	subject_init(
		&subject, 100,
		phrase("%s --loop p,read=a --loop q,read=b,thread=1 --loop r,read=wide,thread=1 --layout aos --variant scalar",
		       file));
	memcpy(companions, subject.spec.threads.companions, sizeof(companions));
	companions[1].code = &code;
	subject.spec.threads.companions = companions;
	ASSERT_EQ(0, check(&subject, &checksum));
	for (u32 tries = 0; tries < PATIENCE && !first_step; tries++)
		ASSERT_EQ(0, ll_trial_sample(subject.trial, 0, 1000, &timing, &subject.error));
	EXPECT_TRUE(first_step || !has_two_cpus());
	EXPECT_LE(first_step, 8);
}

TEST(a_thread_with_its_own_copy_leaves_the_records_alone)
{
	struct subject subject __subject = {};
	u64 checksum, rises[2];

	subject_init(&subject, 1, TWO_COUNTERS " --layout aos");
	subject.spec.threads.apart = true;
	ASSERT_EQ(0, check(&subject, &checksum));
	ASSERT_TRUE(sample_together(&subject, 50000, rises));
	EXPECT_EQ(50000, rises[0]);
	EXPECT_EQ(0, rises[1]);
}

TEST(threads_that_take_turns_on_a_cpu_give_no_sample)
{
	static const char *const uses[] = { TWO_COUNTERS, "counters --loop l,write=a --threads 2" };

	for (u32 i = 0; i < ARRAY_SIZE(uses); i++) {
		struct subject subject __subject = {};
		struct ll_timing timing;
		u64 checksum;

		subject_init(&subject, 100,
			     phrase("%s --layout aos --cpus %d", uses[i], sched_getcpu()));
		ASSERT_EQ(0, check(&subject, &checksum));
		for (u64 passes = 100; passes < 200000; passes *= 3) {
			ASSERT_EQ(0, ll_trial_sample(subject.trial, 0, passes, &timing,
						     &subject.error));
			EXPECT_FALSE(ll_timing_counts(&timing));
		}
	}
}

/* Right on the caller's thread, but on any other it loses an update. */
static u64 lose_update(const struct ll_span *span, u64 sink)
{
	struct ll_span shorter = *span;

	shorter.last -= workers_include_caller();
	return ll_described_atomic_code(LL_VARIANT_scalar, LL_WALK_STRIDE)(&shorter, sink);
}

TEST(a_lost_update_fails_the_check)
{
	static const char *const uses[] = { TWO_COUNTERS,
					    "counters --loop l,atomic=a --threads 2" };
	static const struct ll_code code = { { lose_update } };

	for (u32 i = 0; i < ARRAY_SIZE(uses); i++) {
		struct subject subject __subject = {};
		u64 checksum;

		subject_init(&subject, 100, phrase("%s --layout aos --variant scalar", uses[i]));
		subject.spec.code = &code;
		EXPECT_EQ(-EDOM, check(&subject, &checksum));
		EXPECT_TRUE(says(subject.error.text, "one thread's result on 2 threads"));
	}
}

static int note_faults(void *faults, u32 thread, struct ll_host *host, struct ll_error *error)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	((long *)faults)[thread] = usage.ru_minflt - ((long *)faults)[thread];
	return 0;
}

TEST(each_thread_touches_its_own_part_first)
{
	const long pages = 2000;
	struct subject subject __subject = {};
	struct ll_buffer buffer;
	long faults[3] = {};

	subject_init(&subject, 100, "counters --loop l,write=a --threads 3");
	ASSERT_EQ(0, ll_host_run_threads(&subject.host, note_faults, faults, &subject.error));
	ASSERT_EQ(0, ll_host_map_for(&subject.host, (struct ll_thread_range){ 1, 2 }, &buffer,
				     2 * pages * ll_host_page_bytes(false), false));
	ASSERT_EQ(0, ll_host_run_threads(&subject.host, note_faults, faults, &subject.error));
	EXPECT_LT(faults[0], pages / 2);
	EXPECT_GE(faults[1], pages);
	EXPECT_GE(faults[2], pages);
	ll_host_unmap(&buffer);
}

TEST(parts_cover_the_pass_and_start_at_blocks)
{
	struct experiment *experiment __experiment =
		experiment_of("point --loop dot_pair --layout aosoa16");
	const struct ll_layout *blocks = experiment->layouts[1];
	struct ll_error error;

	for (u64 count = 14; count < 100000; count += 1 + count / 3) {
		for (experiment->threads = 2; experiment->threads < 8; experiment->threads++) {
			const struct ll_trial_spec spec =
				experiment_spec(experiment, experiment->loops, &blocks, 1, count);
			u64 unit = spec.order.kind == LL_SEQUENTIAL ? 32 : 2;

			EXPECT_EQ(0, ll_team_check_spec(&spec, &error));
			EXPECT_EQ(0, ll_team_part_start(&spec, blocks, 0));
			EXPECT_EQ(count & ~1, ll_team_part_start(&spec, blocks, spec.threads.nr));
			for (u32 part = 1; part < spec.threads.nr; part++)
				EXPECT_EQ(0, ll_team_part_start(&spec, blocks, part) % unit);
		}
	}
}

/* The CPUs of 2 packages, each with 2 L3 caches, each with 2 cores of 2 threads. */
static const char *choose_from(u32 first, u32 allowed_bits, u32 nr)
{
	struct cpus cpus = { { 1, { first } } };
	hwloc_topology_t topology;
	cpu_set_t allowed;

	CPU_ZERO(&allowed);
	for (u32 cpu = 0; cpu < 16; cpu++)
		if (allowed_bits >> cpu & 1)
			CPU_SET(cpu, &allowed);
	if (hwloc_topology_init(&topology) ||
	    hwloc_topology_set_synthetic(topology, "pack:2 [numa] l3:2 l2:2 core:1 pu:2") ||
	    hwloc_topology_load(topology))
		abort();
	cpus_choose(&cpus, topology, &allowed, nr);
	cpus_describe(&cpus, topology);
	hwloc_topology_destroy(topology);
	return phrase("%s%s L%u%s", number_list_text(&cpus.numbers), cpus.share_core ? " core" : "",
		      cpus.shared_cache, cpus.share_node ? " node" : "");
}

TEST(cpus_are_separate_cores_and_the_nearest)
{
	g_setenv("HWLOC_PLUGINS_PATH", "/dev/null", TRUE);
	EXPECT_STREQ("13-14 L3 node", choose_from(13, 0xffff, 2));
	EXPECT_STREQ("13-14,8 L0 node", choose_from(13, 0xffff, 3));
	EXPECT_STREQ("0,2,4,6,8 L0", choose_from(0, 0xffff, 5));
	EXPECT_STREQ("0,2,1 core L3 node", choose_from(0, 0x7, 3));
	EXPECT_STREQ("0-1 core L2 node", choose_from(0, 0x3, 4));
}

TEST(the_cli_runs_compiled_loops_both_ways)
{
	json_auto_t *one = cli_json("run particle8 --loop move --layout aosoa8 -n 999 --time 0.01");
	json_auto_t *two = cli_json(
		"run particle8 --loop move --layout aosoa8 -n 999 --time 0.01 --threads 2");
	json_auto_t *mix = cli_json(
		"run particle8 --loop move,thread=3 --loop sum_one,thread=7 --layout aosoa8 -n 999 --time 0.01");
	const char *checksum = string_at(row_of(one, "move", "aosoa8"), "checksum");

	EXPECT_EQ(1, number_at(one, "results.0.threads"));
	EXPECT_EQ(0, number_at(one, "results.0.model.shared_lines"));
	EXPECT_EQ(2, number_at(two, "results.0.threads"));
	EXPECT_EQ(2, number_at(mix, "results.3.threads"));
	EXPECT_EQ(7, number_at(mix, "loops.1.thread"));
	EXPECT_STREQ(checksum, string_at(row_of(two, "move", "aosoa8"), "checksum"));
	EXPECT_STREQ(checksum, string_at(row_of(mix, "move", "aosoa8"), "checksum"));
	EXPECT_TRUE(table_says(two, "The threads had CPUs"));
}

TEST_HARNESS_MAIN
