// SPDX-License-Identifier: GPL-2.0
/* These loops flush the lines that they touch, so they are quick with any size of cache. */
#include <math.h>
#include <sys/mman.h>

#include "core/bounds.h"
#include "core/host.h"
#include "core/order.h"
#include "measure/calibration.h"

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

/* A closed chain of lines, each of which starts with the address of the next. */
struct line_chain {
	u64 nr_lines, steps;
	/* From one line to its neighbour in memory. */
	u64 pitch;
	bool shuffled;
	u64 seed;
	char *memory;
	struct diagnostics *diagnostics;
};

static void **chain_line(const struct line_chain *chain, u64 i)
{
	/* Lines a page apart would all fall in one set, so each is a line further into its page. */
	u64 skew = i * LL_LINE_BYTES % MIN(chain->pitch, LL_PAGE_BYTES);

	return (void **)(chain->memory + i * chain->pitch + skew);
}

static void link_chain(const struct line_chain *chain)
{
	struct ll_permutation shuffle;
	void *first = NULL;
	void **last = &first;

	ll_permutation_init(&shuffle, chain->nr_lines, chain->seed);
	for (u64 i = 0; i < chain->nr_lines; i++) {
		void **line = chain_line(chain, chain->shuffled ? ll_permute(&shuffle, i) : i);

		*last = line;
		last = line;
	}
	*last = first;
}

static int spin(void *context)
{
	u64 steps = ((const struct line_chain *)context)->steps;

	asm volatile(COUNT_DOWN : "+r"(steps) : : "cc");
	return 0;
}

/* The sanitizer's own loads would miss too. */
__attribute__((no_sanitize("address"))) static int chase(void *context)
{
	const struct line_chain *chain = context;
	void **line = chain_line(chain, 0);

	for (u64 steps = chain->steps; steps; steps--)
		line = *line;
	asm volatile("" : : "r"(line));
	return 0;
}

static int flush(void *context)
{
	struct line_chain *chain = context;
	u64 bytes = chain->nr_lines * chain->pitch;

	/* A temporal prefetcher would learn a chase that is replayed. */
	chain->seed++;
	link_chain(chain);
	for (u64 i = 0; i < chain->nr_lines; i++)
		asm volatile(FLUSH_LINE : : "r"(chain_line(chain, i)) : "memory");
	asm volatile(FINISH_FLUSHES : : : "memory");
	/* Taking a right away makes the kernel drop the pages from the TLB. */
	if (mprotect(chain->memory, bytes, PROT_NONE) ||
	    mprotect(chain->memory, bytes, PROT_READ | PROT_WRITE))
		return fail(chain->diagnostics,
			    phrase("cannot calibrate the counters: mprotect: %s",
				   g_strerror(errno)));
	return 0;
}

static int run_loop(struct diagnostics *diagnostics, const struct counter_set *set,
		    enum calibration_loop loop, struct response *responses)
{
	const u64 far = MISS_PAGES_APART * machine_page_bytes(false);
	struct line_chain chains[NR_CALIBRATION_LOOPS] = {
		[CALIBRATE_SPIN] = { 1, SPIN_STEPS, LL_LINE_BYTES },
		[CALIBRATE_HIT] = { HIT_LINES, HIT_STEPS, LL_LINE_BYTES },
		[CALIBRATE_MISS] = { MISS_STEPS, MISS_STEPS, far, .shuffled = true },
		[CALIBRATE_STREAM] = { STREAM_STEPS, STREAM_STEPS, LL_LINE_BYTES },
	};
	struct line_chain *chain = &chains[loop];
	const struct workload workload = {
		.setup = loop == CALIBRATE_MISS || loop == CALIBRATE_STREAM ? flush : NULL,
		.run = loop == CALIBRATE_SPIN ? spin : chase,
		.context = chain,
	};
	double counts[COUNTER_SET_MAX_EVENTS];
	struct ll_buffer buffer;
	int err;

	if (ll_host_map(&buffer, chain->nr_lines * chain->pitch, false))
		return fail(diagnostics, "cannot calibrate the counters: out of memory");
	chain->memory = buffer.memory;
	chain->diagnostics = diagnostics;
	link_chain(chain);
	err = counter_set_count(set, &workload, REPEATS, counts);
	ll_host_unmap(&buffer);
	for (u32 event = 0; event < set->nr_events && !err; event++)
		responses[event].per_step[loop] = counts[event] / (double)chain->steps;
	return err;
}

int calibration_run(struct diagnostics *diagnostics, const struct counter_set *set,
		    struct response *responses)
{
	int err = 0;

	for (enum calibration_loop loop = 0; loop < NR_CALIBRATION_LOOPS && set->nr_events && !err;
	     loop++)
		err = run_loop(diagnostics, set, loop, responses);
	return err;
}

/*
 * A miss may cost more than its own line: the page walk fetches some, and Intel's L2 fetches lines
 * in pairs. Whatever counts memory must also stay silent while every load hits.
 */
static const struct known_answer {
	enum calibration_loop loop;
	double low, high;
} known_answers[NR_QUANTITIES] = {
	[Q_CYCLES] = { CALIBRATE_SPIN, 0.1, 20 },
	[Q_INSTRUCTIONS] = { CALIBRATE_SPIN, 1.98, 2.02 },
	[Q_L1_FILLS] = { CALIBRATE_MISS, 0.7, 6 },
	[Q_L2_FILLS] = { CALIBRATE_MISS, 0.7, 6 },
	[Q_DRAM_FILLS] = { CALIBRATE_MISS, 0.7, 6 },
	[Q_TLB_WALKS] = { CALIBRATE_MISS, 0.7, 3 },
	[Q_PREFETCHES] = { CALIBRATE_STREAM, 0.1, 6 },
	[Q_PREFETCH_FILLS] = { CALIBRATE_STREAM, 0.1, 2 },
};

static const struct known_answer silence = { CALIBRATE_HIT, 0, 0.05 };

static const char *const step_names[NR_CALIBRATION_LOOPS] = {
	[CALIBRATE_SPIN] = "pair of instructions",
	[CALIBRATE_HIT] = "cache hit",
	[CALIBRATE_MISS] = "certain miss",
	[CALIBRATE_STREAM] = "streamed line",
};

static const char *check_answer(const struct response *response, const struct known_answer *answer)
{
	double seen = response->per_step[answer->loop];

	if (seen >= answer->low && seen <= answer->high)
		return NULL;
	if (isnan(seen))
		return "it lost its counter during calibration";
	return phrase("it failed calibration, counting %.3g for each %s, not %g to %g", seen,
		      step_names[answer->loop], answer->low, answer->high);
}

const char *calibration_fault(const struct response *response, enum quantity quantity)
{
	const struct known_answer *answer = &known_answers[quantity];
	const char *fault = check_answer(response, answer);

	return fault || answer->loop == CALIBRATE_SPIN ? fault : check_answer(response, &silence);
}

const char *calibration_describe(const struct response *response, enum quantity quantity)
{
	const struct known_answer *answer = &known_answers[quantity];
	struct names parts = {};

	for (enum calibration_loop loop = 0; loop < NR_CALIBRATION_LOOPS; loop++) {
		const struct known_answer *known = loop == answer->loop ? answer : &silence;
		bool judged = loop == known->loop &&
			      (known == answer || answer->loop != CALIBRATE_SPIN);

		names_add(&parts,
			  phrase("%.3g for each %s%s", response->per_step[loop], step_names[loop],
				 judged ? phrase(" (must be %g to %g)", known->low, known->high) :
					  ""));
	}
	return names_join(parts, ", ");
}

bool calibration_omits_prefetches(const struct response *response, enum quantity quantity)
{
	bool counts_lines = quantity >= Q_L1_FILLS && quantity <= Q_DRAM_FILLS;

	return counts_lines && response->per_step[CALIBRATE_STREAM] < known_answers[quantity].low;
}
