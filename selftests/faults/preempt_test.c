// SPDX-License-Identifier: GPL-2.0
/*
 * Slices run with preemption off, and not for long. This needs a fully preemptible kernel with one
 * CPU and QEMU's instruction clock, on which times do not depend on the host's load.
 */
#include "fixture.h"

#include <fcntl.h>
#include <sched.h>

#define TRACING "/sys/kernel/tracing/"
#define NAP_US 100
#define LIMIT_US 1000
/* What the module aims for. */
#define SLICE_US 250

struct race {
	unsigned long long wakeups;
	double us;
};

/* Runs @command while a real-time rival asks for the CPU every NAP_US, and counts when it got it. */
static struct race race_with_rival(const char *command)
{
	unsigned long long *wakeups = mmap(NULL, sizeof(*wakeups), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int fd = open(SYSFS "/command", O_WRONLY);
	const struct sched_param priority = { .sched_priority = 50 };
	struct race race;
	pid_t rival = fork();
	double start;

	if (!rival) {
		if (sched_setscheduler(0, SCHED_FIFO, &priority))
			_exit(1);
		for (;; __atomic_fetch_add(wakeups, 1, __ATOMIC_RELAXED))
			usleep(NAP_US);
	}
	if (!EVENTUALLY(__atomic_load_n(wakeups, __ATOMIC_RELAXED)))
		abort();

	start = seconds();
	__atomic_store_n(wakeups, 0, __ATOMIC_RELAXED);
	if (write(fd, command, strlen(command)) < 0)
		abort();
	race.wakeups = __atomic_load_n(wakeups, __ATOMIC_RELAXED);
	race.us = (seconds() - start) * 1e6;

	kill(rival, SIGKILL);
	finish(rival);
	close(fd);
	return race;
}

/* Once after each slice, and a few times on the way into the kernel and out of it. */
static bool only_between(const struct race *race, unsigned long long slices)
{
	return race->wakeups <= slices + slices / 4 + 10;
}

MODULE_TEST(a_realtime_rival_runs_only_between_slices)
{
	unsigned long long slices;
	struct race sample, control;
	double us_per_slice;
	char command[64];

	pin_to(0);
	ASSERT_EQ(
		0,
		configure(
			"loop=move;layouts=aos;count=60000;variant=sse2;command=prepare;command=warm"));
	sprintf(command, "sample 0 %llu", 1 + 60000000 / get_number("last/pass_ns"));
	sample = race_with_rival(command);
	slices = get_number("last/sample_slices");
	us_per_slice = sample.us / slices;
	TH_LOG("sample: %llu wake-ups in %.0f us, which were %llu slices", sample.wakeups,
	       sample.us, slices);
	EXPECT_GT(slices, 50);
	EXPECT_TRUE(only_between(&sample, slices));
	/* Nor is it kept out for longer than a slice. */
	EXPECT_GE(sample.wakeups, slices - 1);

	/* The control: the module fills the same records without the bracket, and fails this test. */
	control = race_with_rival("renew");
	slices = control.us / us_per_slice;
	TH_LOG("control: %llu wake-ups in %.0f us, which would be %llu slices", control.wakeups,
	       control.us, slices);
	EXPECT_FALSE(only_between(&control, slices));
}

/* The longest stretch that @tracer sees while the module warms and samples, in microseconds. */
static unsigned long long longest_us(const char *tracer)
{
	unsigned long long us;

	if (put("command", "prepare") || put(TRACING "current_tracer", "%s", tracer) ||
	    put(TRACING "tracing_max_latency", "0") || put(TRACING "tracing_on", "1") ||
	    configure("command=warm 0;command=sample 0 3") || put(TRACING "tracing_on", "0"))
		abort();
	us = get_number(TRACING "tracing_max_latency");
	if (put(TRACING "current_tracer", "nop"))
		abort();
	return us;
}

static void expect_short_slices(struct __test_metadata *_metadata, const char *name)
{
	unsigned long long traced = longest_us("preemptoff");
	unsigned long long reported = get_number("last/max_slice_ns") / 1000;

	TH_LOG("%s: preemptoff %llu us, max_slice_ns %llu us", name, traced, reported);
	EXPECT_LE(traced, LIMIT_US);
	/* Both saw full slices. The tracer also counts interrupts at the bracket's edges. */
	EXPECT_GE(reported, SLICE_US);
	EXPECT_GE(traced, reported);
}

MODULE_TEST(the_slowest_order_has_short_slices)
{
	ASSERT_EQ(
		0,
		configure(
			"experiment=order;loop=read_all;layouts=pointers-shuffled;order=chase;count=20000"));
	expect_short_slices(_metadata, "chase through scattered pointers");
}

MODULE_TEST(the_widest_record_has_short_slices)
{
	char fields[4096] = "";

	for (int i = 0; i < 1024; i++)
		strcat(fields, "64 ");
	/* KASAN checks each of the scalar variant's accesses, which makes it no guide. */
	ASSERT_EQ(0, configure("experiment=custom;variant=sse2;order=chase;pair=1;count=16"));
	ASSERT_EQ(0, configure("fields=%s;reads=0-1023;writes=0-1023;layouts=soa", fields));
	expect_short_slices(_metadata, "1024 fields, 64 KiB, in pairs");
}

/* This machine has one CPU, so the thread has no other to contend with. */
MODULE_TEST(a_thread_has_short_slices)
{
	ASSERT_EQ(
		0,
		configure(
			"experiment=custom;fields=8 8 1;atomics=0-2;layouts=aos;variant=sse2;cpus=0;count=20000"));
	expect_short_slices(_metadata, "a thread's part of a pass");
	ASSERT_EQ(0, configure("thread=0;count=1"));
	expect_short_slices(_metadata, "a thread's visits of one record");
}

MODULE_TEST(interrupts_are_off_only_when_asked)
{
	unsigned long long on, off;

	ASSERT_EQ(0, configure("loop=move;layouts=aos;count=20000;variant=sse2"));
	on = longest_us("irqsoff");
	ASSERT_EQ(0, configure("irqs=off"));
	off = longest_us("irqsoff");
	TH_LOG("irqsoff: %llu us with irqs=on, %llu us with irqs=off", on, off);
	EXPECT_LT(on, off);
	EXPECT_GE(off, SLICE_US);
	EXPECT_LE(off, LIMIT_US);
}

TEST_HARNESS_MAIN
