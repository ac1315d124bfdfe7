// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/machine.h"
#include "build/supervise.h"
#include "core/bounds.h"
#include "measure/host.h"
#include "measure/workers.h"

/* Left for the process itself and for the page tables. */
#define MEMORY_PERCENT 90

static u64 huge_kib(void)
{
	u64 kib = 0;

	machine_read_number("/proc/self/smaps_rollup", "AnonHugePages:", &kib);
	return kib;
}

u64 ll_host_page_bytes(bool huge)
{
	return machine_page_bytes(huge);
}

/* Linux takes a page from the node of the thread that touches it first. */
struct first_touch {
	const struct ll_buffer *buffer;
	struct ll_thread_range users;
	u64 page;
};

static int touch_part(void *context, u32 thread, struct ll_host *host, struct ll_error *error)
{
	const struct first_touch *touch = context;
	u64 pages = touch->buffer->bytes / touch->page, part = thread - touch->users.first;
	u64 first = pages * part / touch->users.nr, end = pages * (part + 1) / touch->users.nr;

	if (part >= touch->users.nr)
		return 0;
	ll_host_populate(touch->buffer, first * touch->page, (end - first) * touch->page);
	for (u64 page = first; page < end; page++)
		touch->buffer->memory[page * touch->page] = 0;
	return 0;
}

int ll_host_map(struct ll_buffer *buffer, u64 bytes, bool huge)
{
	return ll_host_map_for(NULL, (struct ll_thread_range){}, buffer, bytes, huge);
}

int ll_host_map_for(struct ll_host *host, struct ll_thread_range users, struct ll_buffer *buffer,
		    u64 bytes, bool huge)
{
	u64 base_page = machine_page_bytes(false), page = machine_page_bytes(huge);
	u64 size = ll_round_up(bytes, page), slack = page - base_page, head;
	u64 huge_before = huge ? huge_kib() : 0;
	char *memory = mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	if (memory == MAP_FAILED)
		return -ENOMEM;
	head = -(unsigned long)memory & (page - 1);
	if (head)
		munmap(memory, head);
	if (slack > head)
		munmap(memory + head + size, slack - head);
	*buffer = (struct ll_buffer){ memory + head, size, base_page };

	madvise(buffer->memory, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	if (users.nr)
		workers_run(host->workers, host, touch_part,
			    &(struct first_touch){ buffer, users, page }, NULL);
	else if (huge)
		ll_host_populate(buffer, 0, size);
	if (huge && huge_kib() >= huge_before + (size >> 10))
		buffer->page_size = page;
	return 0;
}

/* This is only advice, but writing brings in what is missing. */
void ll_host_populate(const struct ll_buffer *buffer, u64 offset, u64 bytes)
{
	madvise(buffer->memory + offset, bytes, MADV_POPULATE_WRITE);
}

int host_map_written(struct ll_buffer *buffer, u64 bytes, bool huge)
{
	int err = ll_host_map(buffer, bytes, huge);

	if (err)
		return err;
	ll_host_populate(buffer, 0, buffer->bytes);
	/* Pages that were never written would all be the one zero page. */
	for (u64 at = 0; at < buffer->bytes; at += LL_PAGE_BYTES)
		buffer->memory[at] = 1;
	return 0;
}

void ll_host_unmap(struct ll_buffer *buffer)
{
	if (buffer->memory)
		munmap(buffer->memory, buffer->bytes);
	*buffer = (struct ll_buffer){};
}

u64 ll_host_memory_limit(void)
{
	return machine_free_bytes() / 100 * MEMORY_PERCENT;
}

static u64 read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/*
 * A lone thread takes its own time: like the module's, that leaves out whatever else ran on the CPU.
 * Several must compare theirs, and a system call to read it would be a pause in their contention.
 */
u64 ll_host_clock_ns(void)
{
	return read_clock(workers_include_caller() ? CLOCK_MONOTONIC_RAW : CLOCK_THREAD_CPUTIME_ID);
}

u64 ll_host_absence_ns(void)
{
	return read_clock(CLOCK_MONOTONIC_RAW) - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

u64 ll_host_slice_ns(void)
{
	return 0;
}

#ifdef __x86_64__

bool ll_host_has_variant(enum ll_variant variant)
{
	if (variant == LL_VARIANT_avx512)
		return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
		       __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
	if (variant == LL_VARIANT_avx2)
		return __builtin_cpu_supports("avx2");
	return variant == LL_VARIANT_scalar || variant == LL_VARIANT_sse2;
}

#else

bool ll_host_has_variant(enum ll_variant variant)
{
	return variant == LL_VARIANT_scalar || variant == LL_VARIANT_neon;
}

#endif

u64 ll_host_slice_begin(struct ll_host *host, bool irqs_off)
{
	if (!workers_include_caller())
		supervise_enter();
	return subnormals_enter(host ? host->subnormals : SUBNORMALS_FLUSH_RESULTS);
}

void ll_host_slice_end(u64 saved)
{
	subnormals_leave(saved);
	if (!workers_include_caller())
		supervise_leave();
}

/* Supervision concerns the whole process, so it brackets all the threads' slices at once. */
int ll_host_run_threads(struct ll_host *host, ll_work_fn *work, void *context,
			struct ll_error *error)
{
	int err;

	supervise_enter();
	err = workers_run(host->workers, host, work, context, error);
	supervise_leave();
	return err;
}

void ll_host_relax(struct ll_host *own)
{
	if (workers_are_crowded(own->workers))
		sched_yield();
}

int ll_host_yield(struct ll_host *host, struct ll_error *error)
{
	return interrupt_pending() ? ll_fail(error, -EINTR, "interrupted") : 0;
}
