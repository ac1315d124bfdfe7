// SPDX-License-Identifier: GPL-2.0
/*
 * Is linked into each instrumented program and shared library, with NR_COUNTERS, NR_RECORDS and
 * COUNTERS_PATH defined. A thread counts in a slab of that file, which is mapped, so nothing has to be
 * written at the end. While the build runs there is no such file, and its tools count into thin air.
 *
 * A counter that has an address runs down to its next burst. The gaps grow with the square root of
 * the count, and a slab keeps a uniform sample of the bursts, so its size is fixed. The gaps depend on
 * nothing else, so that threads which go through the same records sample the same ones.
 *
 * Nothing here locks, allocates, keeps a descriptor or changes errno. A signal handler may enter at
 * any point: that can cost a count or a sample, but no index can leave its array.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "profile/runtime/counters.h"

/* So that it can be checked on its own. */
#ifndef COUNTERS_PATH
#define COUNTERS_PATH ""
#define NR_RECORDS 1
#define NR_COUNTERS COUNTER_HEAP(NR_RECORDS)
#endif

/* Weak, because a partial link may have brought in a copy already. */
#define ENTRY __attribute__((weak, visibility("hidden")))
#define RELAXED __ATOMIC_RELAXED

#define GAP_FACTOR 16
/* A loop that has two copies runs the sampling one for so long, and then rests. */
#define STREAK_PASSES 64
#define STREAK_ITERATIONS 2048
#define REST_FACTOR 32
#define SLABS_TRIED 32
#define MAX_STACK_BYTES (256 << 20)

/* A tracked block stands for at least this share of its record's live count. */
#define TRACKED_SHARE 1024
#define EAGER_CHANGES 1024
#define MAX_KEPT 32
#define BUCKET_BITS 16
#define BUCKET_BLOCKS 4
#define WEIGHT_BITS 40

struct slab {
	struct counters_slab head;
	long long counters[NR_COUNTERS];
	struct counter_state states[NR_COUNTERS];
};

ENTRY __thread long long *__ll_counters __attribute__((tls_model("initial-exec")));

static struct counters_header *header;
/* As this process has them mapped. */
static struct slab *slabs[MAX_SLABS];
/* For the threads that get none. */
static struct slab spare;
/* Near the top of the first thread's stack. */
static uintptr_t first_stack;

static struct block {
	uint64_t address;
	/* The record's number, above the weight. */
	uint64_t contents;
} blocks[1 << BUCKET_BITS][BUCKET_BLOCKS] __attribute__((aligned(64)));
static long long live[NR_RECORDS + 1];

static uint64_t mix(uint64_t x)
{
	x *= 0x9e3779b97f4a7c15ULL;
	return (x ^ x >> 32) * 0xd6e8feb86659fd93ULL >> 32;
}

/* The program may have an open() or a close() of its own. */
static void *map_file(void *at, uint64_t offset, size_t bytes)
{
	long fd = syscall(SYS_openat, AT_FDCWD, COUNTERS_PATH, O_RDWR | O_CLOEXEC | O_LARGEFILE);
	void *memory;

	if (fd < 0)
		return NULL;
	memory = mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0), fd,
		      offset);
	syscall(SYS_close, fd);
	if (memory == MAP_FAILED)
		return NULL;
	/* Most of it is never touched, and reading ahead would fill that in. */
	madvise(memory, bytes, MADV_RANDOM);
	return memory;
}

static int take_over(uint64_t me, uint32_t nr_slabs, uint32_t tries)
{
	while (tries--) {
		uint32_t i = __atomic_fetch_add(&header->cursor, 1, RELAXED) % nr_slabs;
		uint64_t owner = __atomic_load_n(&header->owners[i], __ATOMIC_ACQUIRE);

		if (owner && syscall(SYS_tgkill, (int)(owner >> 32), (int)owner, 0) &&
		    errno == ESRCH && __sync_bool_compare_and_swap(&header->owners[i], owner, me)) {
			__atomic_fetch_add(&header->later_threads, me >> 32 != (uint32_t)me,
					   RELAXED);
			return i;
		}
	}
	return -1;
}

static int choose_slab(uint64_t me)
{
	uint32_t nr = __atomic_load_n(&header->nr_slabs, RELAXED);
	int i = -1;

	if (nr >= MAX_SLABS)
		return take_over(me, MAX_SLABS, MAX_SLABS);
	if (nr >= FRESH_SLABS)
		i = take_over(me, nr, SLABS_TRIED);
	if (i >= 0)
		return i;
	nr = __atomic_fetch_add(&header->nr_slabs, 1, RELAXED);
	if (nr >= MAX_SLABS)
		return take_over(me, MAX_SLABS, MAX_SLABS);
	__atomic_store_n(&header->owners[nr], me, __ATOMIC_RELEASE);
	return nr;
}

/* Maps a slab for this thread, at @at unless that is NULL. */
static struct slab *claim_slab(void *at)
{
	uint32_t pid = syscall(SYS_getpid), tid = syscall(SYS_gettid);
	const unsigned char *random = (const void *)getauxval(AT_RANDOM);
	struct slab *slab = NULL;
	int i;

	if (!__atomic_load_n(&header, __ATOMIC_ACQUIRE))
		__sync_bool_compare_and_swap(&header, NULL, map_file(NULL, 0, SLAB_ALIGN));
	if (!header)
		return NULL;
	first_stack = (uintptr_t)random;
	i = choose_slab((uint64_t)pid << 32 | tid);
	if (i >= 0) {
		if (at || !slabs[i])
			slabs[i] = map_file(at, SLAB_OFFSET(NR_COUNTERS, i), sizeof(*slab));
		slab = slabs[i];
	}
	if (!slab) {
		__atomic_fetch_add(&header->lost_threads, 1, RELAXED);
		return NULL;
	}
	/* The kernel gives each program that it executes new random bytes. */
	pid ^= random ? (uint32_t)random[1] << 24 | random[2] << 16 | random[3] << 8 : 0;
	if (!slab->head.first_thread) {
		slab->head.first_process = pid;
		slab->head.first_thread = tid;
	} else if (slab->head.process != pid) {
		for (int record = 0; record < NR_RECORDS; record++) {
			slab->counters[COUNTER_HEAP(record) + HEAP_PENDING] = 0;
			slab->counters[COUNTER_HEAP(record) + HEAP_KEPT] = 0;
		}
	}
	slab->head.process = pid;
	slab->head.thread = tid;
	slab->counters[COUNTER_LOOPS] = 0;
	return slab;
}

ENTRY long long *__ll_attach(void)
{
	int saved = errno;
	struct slab *slab;

	if (__ll_counters)
		return __ll_counters;
	/* What is called from here may be instrumented itself. */
	*(long long *volatile *)&__ll_counters = spare.counters;
	slab = claim_slab(NULL);
	if (slab)
		__ll_counters = slab->counters;
	errno = saved;
	return __ll_counters;
}

static struct slab *own_slab(void)
{
	return (struct slab *)((char *)(__ll_counters ?: __ll_attach()) -
			       __builtin_offsetof(struct slab, counters));
}

/* The running functions hold the slab's address, so the child's own goes in the same place. */
static void after_fork(void)
{
	int saved = errno;
	struct slab *slab;
	long long loops;

	if (!__ll_counters || __ll_counters == spare.counters)
		return;
	slab = own_slab();
	loops = slab->counters[COUNTER_LOOPS];
	for (int i = 0; i < MAX_SLABS; i++)
		if (slabs[i] == slab)
			slabs[i] = NULL;
	if (!claim_slab(slab))
		mmap(slab, sizeof(*slab), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	slab->counters[COUNTER_LOOPS] = loops;
	errno = saved;
}

/* A program that then gives up its rights or its descriptors has its first slab already. */
static __attribute__((constructor)) void start(void)
{
	int saved = errno;

	__ll_attach();
	pthread_atfork(NULL, NULL, after_fork);
	errno = saved;
}

static long long gap_after(uint64_t count)
{
	uint64_t mean = (uint64_t)GAP_FACTOR << (64 - __builtin_clzll(count | 1)) / 2;

	return mean / 2 + (mix(count) & (mean - 1));
}

static int start_burst(struct slab *slab, uint32_t counter, long long count)
{
	struct counter_state *state = &slab->states[counter];
	uint64_t nr = slab->head.nr_bursts++, i = nr < SLAB_BURSTS ? nr : mix(nr) % (nr + 1);
	struct timespec now;
	struct burst *burst;

	if (i >= SLAB_BURSTS)
		return 0;
	state->burst = i;
	state->remaining = BURST_SAMPLES;
	burst = &slab->head.bursts[i];
	burst->nr_samples = 0;
	burst->counter = counter;
	burst->process = slab->head.process;
	burst->thread = slab->head.thread;
	burst->weight = count - 1 - state->covered;
	clock_gettime(CLOCK_MONOTONIC, &now);
	burst->time_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	return 1;
}

/* Above a thread's stack lie its own variables. The first thread's stack is above all else. */
static int is_on_stack(uintptr_t address)
{
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0), own = (uintptr_t)&__ll_counters;

	return address - frame < MAX_STACK_BYTES && (own < frame || address < own);
}

/* Returns the counter's new value. */
ENTRY long long __ll_sample(unsigned int number, const volatile void *record, unsigned long offset)
{
	uint32_t counter = number & ~COUNTER_IN_LOOP, nr;
	struct slab *slab = own_slab();
	struct counter_state *state = &slab->states[counter];
	struct burst *burst = &slab->head.bursts[state->burst];
	long long count = state->issued - slab->counters[counter], gap = 0;
	uint64_t loops = slab->counters[COUNTER_LOOPS];

	if (!state->remaining || burst->counter != counter || burst->thread != slab->head.thread) {
		state->remaining = 0;
		if (!start_burst(slab, counter, count)) {
			state->covered = count + BURST_SAMPLES - 1;
			gap = BURST_SAMPLES - 1 + gap_after(state->covered);
			state->issued = count + gap;
			return gap;
		}
		burst = &slab->head.bursts[state->burst];
	}
	nr = burst->nr_samples % BURST_SAMPLES;
	burst->samples[nr] = (struct access_sample){
		(uintptr_t)record,
		(offset & SAMPLE_OFFSET) | (is_on_stack((uintptr_t)record) ? SAMPLE_ON_STACK : 0) |
			(first_stack - (uintptr_t)record < MAX_STACK_BYTES ? SAMPLE_ON_FIRST_STACK :
									     0),
		number & COUNTER_IN_LOOP ? loops >> 32 : loops,
	};
	burst->nr_samples = nr + 1;
	burst->weight++;
	state->covered = count;
	state->remaining = BURST_SAMPLES - 1 - nr;
	if (!state->remaining)
		gap = gap_after(count);
	state->issued = count + gap;
	return gap;
}

/*
 * Is called when a loop with two copies starts a pass, and its @credit is used up. Its other counters
 * follow that one, up to @end. Returns the iterations to make in the plain copy, or 0 to sample. The
 * state of @credit has the count where the streak began, the last rest's factor, and the streak's passes.
 */
ENTRY long long __ll_pace(unsigned int credit, unsigned int iterations, unsigned int end)
{
	struct slab *slab = own_slab();
	struct counter_state *streak = &slab->states[credit];
	long long count = slab->states[iterations].issued - slab->counters[iterations];
	long long length = count - streak->covered + streak->remaining, factor;

	if (streak->remaining < STREAK_PASSES && length < STREAK_ITERATIONS) {
		streak->remaining++;
		return 0;
	}
	streak->covered = count;
	streak->remaining = 0;
	/* The next sample will not be that of the next execution. */
	while (++credit < end)
		slab->states[credit].remaining = 0;
	/* The rests start short, so that a few long passes show that threads overlap. */
	factor = streak->burst = streak->burst < REST_FACTOR ? 2 * streak->burst ?: 2 : REST_FACTOR;
	return length * (factor / 2 + (mix(count) & (factor - 1)));
}

static struct block *bucket_of(uintptr_t address)
{
	return blocks[mix(address) >> (32 - BUCKET_BITS)];
}

/* A thread that allocates much passes the changes on in batches, to keep off the others' lines. */
static void change_live(long long *heap, unsigned int record, long long change)
{
	heap[HEAP_KEPT] += change;
	if (heap[HEAP_CHANGES]++ < EAGER_CHANGES || heap[HEAP_KEPT] > MAX_KEPT ||
	    heap[HEAP_KEPT] < -MAX_KEPT) {
		__atomic_fetch_add(&live[record], heap[HEAP_KEPT], RELAXED);
		heap[HEAP_KEPT] = 0;
	}
}

/* Returns a free place in the bucket of @address, which is not in it any more; or NULL. */
static struct block *forget(long long *counters, uintptr_t address)
{
	struct block *block = bucket_of(address), *end = block + BUCKET_BLOCKS, *unused = NULL;

	for (; block < end; block++) {
		uint64_t held = __atomic_load_n(&block->address, RELAXED), record;

		if (held == address) {
			record = block->contents >> WEIGHT_BITS;
			change_live(counters + COUNTER_HEAP(record), record,
				    -(block->contents & ((1ULL << WEIGHT_BITS) - 1)));
			__atomic_store_n(&block->address, 0, RELAXED);
			return block;
		}
		if (!held && !unused)
			unused = block;
	}
	return unused;
}

ENTRY void __ll_freed(const volatile void *memory)
{
	if (memory)
		forget(own_slab()->counters, (uintptr_t)memory);
}

/*
 * Only some blocks are tracked until they are freed, and each stands for those since the last one. Two
 * threads may take one place at once, but so seldom that the estimate does not suffer.
 */
ENTRY void __ll_allocated(unsigned int record, const volatile void *memory, unsigned long count)
{
	long long *counters = own_slab()->counters, *heap = counters + COUNTER_HEAP(record);
	long long nr = count, now;
	struct block *block;

	if (!memory || memory == MAP_FAILED || !nr || (uint64_t)nr >> (WEIGHT_BITS - 1))
		return;
	/* The program's own allocator may hand a block out again, though free() never saw it. */
	block = forget(counters, (uintptr_t)memory);
	heap[nr == 1 ? HEAP_SINGLY : HEAP_IN_ARRAYS] += nr;
	if (nr > heap[HEAP_LARGEST])
		heap[HEAP_LARGEST] = nr;
	heap[HEAP_PENDING] += nr;
	now = __atomic_load_n(&live[record], RELAXED) + heap[HEAP_KEPT] + heap[HEAP_PENDING];
	if (now > heap[HEAP_PEAK])
		heap[HEAP_PEAK] = now;
	if (!block || heap[HEAP_PENDING] < now / TRACKED_SHARE)
		return;
	__atomic_store_n(&block->address, (uintptr_t)memory, RELAXED);
	block->contents = (uint64_t)record << WEIGHT_BITS |
			  (heap[HEAP_PENDING] & ((1ULL << WEIGHT_BITS) - 1));
	change_live(heap, record, heap[HEAP_PENDING]);
	heap[HEAP_PENDING] = 0;
}
