/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that an instrumented program fills and layoutlab reads: a header, and then a slab for each
 * thread. A slab is a struct counters_slab, the counters, and a struct counter_state for each of them.
 */
#ifndef RUNTIME_COUNTERS_H
#define RUNTIME_COUNTERS_H

#include <stdint.h>

#define MAX_SLABS 1024
/* So many threads get a slab of their own. Later ones take over that of a thread that has ended. */
#define FRESH_SLABS 64
#define SLAB_BURSTS 4096
#define BURST_SAMPLES 32
/* The largest size of a page. */
#define SLAB_ALIGN 65536

/* In a counter's number: the function has put a loop of its own in COUNTER_LOOPS. */
#define COUNTER_IN_LOOP 0x40000000
/* In a sample's offset: the record is on this thread's stack; it is on the first thread's. */
#define SAMPLE_ON_STACK 0x80000000U
#define SAMPLE_ON_FIRST_STACK 0x40000000U
#define SAMPLE_OFFSET 0x3fffffffU

/*
 * Counter 0 holds the number of the innermost running loop that makes calls. Its upper half has that
 * of the loop from which this loop's function was called.
 */
#define COUNTER_LOOPS 0

/* Each record's figures follow. They count upwards. */
enum heap_figure {
	/* Allocated since the last tracked block. */
	HEAP_PENDING,
	/* The change in the live count that the thread has not passed on, and how many it has made. */
	HEAP_KEPT,
	HEAP_CHANGES,
	HEAP_PEAK,
	HEAP_SINGLY,
	HEAP_IN_ARRAYS,
	HEAP_LARGEST,
	NR_HEAP_FIGURES
};

#define COUNTER_HEAP(record) (1 + NR_HEAP_FIGURES * (record))

struct counters_header {
	/* The first may exceed MAX_SLABS. The second is where the search for a free slab goes on. */
	uint32_t nr_slabs, cursor;
	/* Threads that took over a slab, but for a process's first; and those that got none. */
	uint32_t later_threads, lost_threads;
	/* The process's id in the upper half, and the thread's in the lower. */
	uint64_t owners[MAX_SLABS];
};

struct access_sample {
	/* Of the record. */
	uint64_t address;
	/* Of the element within its field, if the site has one. */
	uint32_t offset;
	/* The loop from which the function was called, or 0. */
	uint32_t loop;
};

/* Successive executions of one counter by one thread. */
struct burst {
	uint32_t counter, nr_samples;
	/* The process differs from its id: a new program that keeps the id is another process. */
	uint32_t process, thread;
	uint64_t time_ns;
	/* The executions that it stands for: its own, and those since the last burst. */
	uint64_t weight;
	struct access_sample samples[BURST_SAMPLES];
};

struct counters_slab {
	/* Of the first thread that had it, and of the one that has it. */
	uint32_t first_process, first_thread, process, thread;
	/* Bursts that were due, of which at most SLAB_BURSTS are kept. */
	uint64_t nr_bursts;
	struct burst bursts[SLAB_BURSTS];
};

/* A counter runs down. It has counted `issued` minus its value. */
struct counter_state {
	int64_t issued;
	/* The count at the end of the last burst. */
	int64_t covered;
	/* The burst that is being filled, and the samples that it still takes. */
	uint32_t burst, remaining;
};

#define SLAB_STATES(nr_counters) (sizeof(struct counters_slab) + sizeof(int64_t) * (nr_counters))
#define SLAB_BYTES(nr_counters)                                                                   \
	((SLAB_STATES(nr_counters) + sizeof(struct counter_state) * (nr_counters)) / SLAB_ALIGN * \
		 SLAB_ALIGN +                                                                     \
	 SLAB_ALIGN)
#define SLAB_OFFSET(nr_counters, slab) (SLAB_ALIGN + (uint64_t)(slab)*SLAB_BYTES(nr_counters))

#endif
