// SPDX-License-Identifier: GPL-2.0
/* The calibration drills. They flush what they touch, so that they are quick on any size of cache. */
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/bounds.h"
#include "core/host.h"
#include "core/order.h"
#include "measure/calibrate.h"

#define SPIN_STEPS (1 << 18)
#define HIT_STEPS (1 << 14)
#define HIT_LINES 16
#define MISS_STEPS 1024
/* Some TLBs keep up to eight neighbouring pages in one entry. */
#define MISS_PAGES_APART 8
#define STREAM_STEPS (1 << 14)
#define REPEATS 3

#ifdef __x86_64__
#define COUNT_DOWN "1: dec %0\n jnz 1b"
#define FLUSH_LINE "clflush (%0)"
#define FINISH_FLUSHES "mfence"
#else
#define COUNT_DOWN "1: subs %0, %0, #1\n b.ne 1b"
#define FLUSH_LINE "dc civac, %0"
#define FINISH_FLUSHES "dsb sy"
#endif

/* A ring of lines, each of which starts with the address of the next. */
struct ring {
	u64 nr_lines, steps;
	/* From one line to its neighbour in memory. */
	u64 pitch;
	bool shuffled;
	char *memory;
	struct diagnostics *diagnostics;
};

static void **ring_line(const struct ring *ring, u64 i)
{
	/* Lines a page apart would all fall in one set, so each is a line further into its page. */
	u64 skew = i * LL_LINE_BYTES % MIN(ring->pitch, LL_PAGE_BYTES);

	return (void **)(ring->memory + i * ring->pitch + skew);
}

static void link_ring(const struct ring *ring)
{
	struct ll_permutation shuffle;
	void *first = NULL;
	void **last = &first;

	ll_permutation_init(&shuffle, ring->nr_lines, 1);
	for (u64 i = 0; i < ring->nr_lines; i++) {
		void **line = ring_line(ring, ring->shuffled ? ll_permute(&shuffle, i) : i);

		*last = line;
		last = line;
	}
	*last = first;
}

static int spin(void *context)
{
	u64 steps = ((const struct ring *)context)->steps;

	asm volatile(COUNT_DOWN : "+r"(steps) : : "cc");
	return 0;
}

/* The sanitizer's own loads would miss too. */
__attribute__((no_sanitize("address"))) static int chase(void *context)
{
	const struct ring *ring = context;
	void **line = ring_line(ring, 0);

	for (u64 steps = ring->steps; steps; steps--)
		line = *line;
	asm volatile("" : : "r"(line));
	return 0;
}

static int flush(void *context)
{
	const struct ring *ring = context;
	u64 bytes = ring->nr_lines * ring->pitch;

	for (u64 i = 0; i < ring->nr_lines; i++)
		asm volatile(FLUSH_LINE : : "r"(ring_line(ring, i)) : "memory");
	asm volatile(FINISH_FLUSHES : : : "memory");
	/* Taking a right away makes the kernel drop the pages from the TLB. */
	if (mprotect(ring->memory, bytes, PROT_NONE) || mprotect(ring->memory, bytes, PROT_READ))
		return fail(ring->diagnostics, phrase("cannot calibrate the counters: mprotect: %s",
						      g_strerror(errno)));
	return 0;
}

static int run_drill(const struct tally *tally, enum drill drill, struct response *responses)
{
	const u64 far = MISS_PAGES_APART * sysconf(_SC_PAGESIZE);
	struct ring rings[NR_DRILLS] = {
		[DRILL_SPIN] = { 1, SPIN_STEPS, LL_LINE_BYTES },
		[DRILL_HIT] = { HIT_LINES, HIT_STEPS, LL_LINE_BYTES },
		[DRILL_MISS] = { MISS_STEPS, MISS_STEPS, far, .shuffled = true },
		[DRILL_STREAM] = { STREAM_STEPS, STREAM_STEPS, LL_LINE_BYTES },
	};
	struct ring *ring = &rings[drill];
	const struct workload workload = {
		.setup = drill == DRILL_MISS || drill == DRILL_STREAM ? flush : NULL,
		.run = drill == DRILL_SPIN ? spin : chase,
		.context = ring,
	};
	double counts[TALLY_MAX_EVENTS];
	struct ll_buffer buffer;
	int err;

	if (ll_host_map(&buffer, ring->nr_lines * ring->pitch, false))
		return fail(ring->diagnostics, "cannot calibrate the counters: out of memory");
	ring->memory = buffer.memory;
	ring->diagnostics = ring->diagnostics;
	link_ring(ring);
	err = tally_count(tally, &workload, REPEATS, counts);
	ll_host_unmap(&buffer);
	for (u32 event = 0; event < tally->nr_events && !err; event++)
		responses[event].per_step[drill] = counts[event] / (double)ring->steps;
	return err;
}

int calibrate(const struct tally *tally, struct response *responses)
{
	int err = 0;

	for (enum drill drill = 0; drill < NR_DRILLS && tally->nr_events && !err; drill++)
		err = run_drill(tally, drill, responses);
	return err;
}

struct known_answer {
	enum drill drill;
	double low, high;
};

/*
 * A miss may cost more than its own line: the page walk fetches some, and Intel's L2 fetches lines
 * in pairs. Whatever counts memory must also stay silent while every load hits.
 */
static const struct known_answer known_answers[NR_QUANTITIES] = {
	[Q_CYCLES] = { DRILL_SPIN, 0.1, 20 },	   [Q_INSTRUCTIONS] = { DRILL_SPIN, 1.98, 2.02 },
	[Q_L1_FILLS] = { DRILL_MISS, 0.7, 6 },	   [Q_L2_FILLS] = { DRILL_MISS, 0.7, 6 },
	[Q_DRAM_FILLS] = { DRILL_MISS, 0.7, 6 },   [Q_TLB_WALKS] = { DRILL_MISS, 0.7, 3 },
	[Q_PREFETCHES] = { DRILL_STREAM, 0.1, 6 }, [Q_PREFETCH_FILLS] = { DRILL_STREAM, 0.1, 2 },
};

static const struct known_answer silence = { DRILL_HIT, 0, 0.05 };

static const char *const step_names[NR_DRILLS] = {
	[DRILL_SPIN] = "pair of instructions",
	[DRILL_HIT] = "cache hit",
	[DRILL_MISS] = "certain miss",
	[DRILL_STREAM] = "streamed line",
};

static char *check_answer(const struct response *response, const struct known_answer *answer)
{
	double seen = response->per_step[answer->drill];

	if (seen >= answer->low && seen <= answer->high)
		return NULL;
	if (isnan(seen))
		return g_strdup("it lost its counter during calibration");
	return g_strdup_printf("it failed calibration, counting %.3g for each %s, not %g to %g",
			       seen, step_names[answer->drill], answer->low, answer->high);
}

char *response_fault(const struct response *response, enum quantity quantity)
{
	const struct known_answer *answer = &known_answers[quantity];
	char *fault = check_answer(response, answer);

	return fault || answer->drill == DRILL_SPIN ? fault : check_answer(response, &silence);
}

bool response_omits_prefetches(const struct response *response, enum quantity quantity)
{
	bool counts_lines = quantity >= Q_L1_FILLS && quantity <= Q_DRAM_FILLS;

	return counts_lines && response->per_step[DRILL_STREAM] < known_answers[quantity].low;
}
