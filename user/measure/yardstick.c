// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/clock.h"
#include "base/machine.h"
#include "base/stats.h"
#include "core/bounds.h"
#include "measure/host.h"
#include "measure/yardstick.h"

/* Within L1, and read often enough to time. */
#define CORE_BYTES (8 << 10)
#define CORE_PASSES 1024
#define CORE_SECONDS 0.04
/* Beyond the reach of the TLB: it is the cost of walks that follows the state of the free pages. */
#define MEMORY_BYTES (32 << 20)
#define MEMORY_SECONDS 0.4

/* Returns the time for each line. */
static double read_ns(const volatile char *memory, u64 bytes, u32 passes)
{
	u64 start = ll_host_clock_ns();

	for (u32 pass = 0; pass < passes; pass++) {
#pragma GCC unroll 8
		for (u64 at = 0; at < bytes; at += LL_LINE_BYTES)
			(void)memory[at];
	}
	return (double)(ll_host_clock_ns() - start) * LL_LINE_BYTES / (double)(bytes * passes);
}

static bool is_due(const struct readings *readings)
{
	return readings->nr < YARDSTICK_READINGS && clock_seconds() >= readings->due;
}

static void add_reading(struct readings *readings, double ns, double interval)
{
	readings->ns[readings->nr++] = ns;
	readings->due = clock_seconds() + interval;
}

static void read_memory(const struct settings *settings, struct readings *readings)
{
	struct ll_buffer buffer;
	double ns = INFINITY;

	if (machine_free_bytes() < 2 * MEMORY_BYTES ||
	    host_map_written(&buffer, MEMORY_BYTES, settings->huge_pages))
		return;
	for (int i = 0; i < 3; i++)
		ns = fmin(ns, read_ns(buffer.memory, MEMORY_BYTES, 1));
	ll_host_unmap(&buffer);
	add_reading(readings, ns, MEMORY_SECONDS);
}

void yardstick_read(const struct experiment *experiment, struct yardstick *yardstick, u64 bytes)
{
	static char cached[CORE_BYTES];
	const struct machine *machine = experiment_machine(experiment);
	bool beyond_l2 = machine->nr_caches < 2 || bytes > machine->caches[1].bytes;

	if (machine->emulated)
		return;
	if (is_due(&yardstick->core))
		add_reading(&yardstick->core, read_ns(cached, CORE_BYTES, CORE_PASSES),
			    CORE_SECONDS);
	if (beyond_l2 && is_due(&yardstick->memory))
		read_memory(experiment->settings, &yardstick->memory);
}

static double median_of(struct readings *readings)
{
	return interval_of_median(readings->ns, readings->nr, ALPHA).median;
}

struct yardstick_times yardstick_times(struct yardstick *yardstick)
{
	return (struct yardstick_times){ median_of(&yardstick->core),
					 median_of(&yardstick->memory) };
}
