/* SPDX-License-Identifier: GPL-2.0 */
/* What the core asks of its host: the module, or the CLI's user backend. */
#ifndef LL_HOST_H
#define LL_HOST_H

#include "variant.h"

/*
 * What a host keeps for one trial, or for several that run on one thread. Each host defines it, and
 * the core only hands it back. NULL stands for the host's defaults.
 */
struct ll_host;

struct ll_buffer {
	/* Page-aligned and zeroed. */
	char *memory;
	/* As mapped: at least what was asked for. */
	u64 bytes;
	/* As obtained: the huge size only if every page is huge. */
	u64 page_size;
	/* The host's own. */
	void *pages;
};

/* Some of a host's threads, by their numbers. */
struct ll_thread_range {
	u32 first, nr;
};

u64 ll_host_page_bytes(bool huge);
/* 0, -ENOMEM or -EINTR. */
int ll_host_map(struct ll_buffer *buffer, u64 bytes, bool huge);
/* The same, with each of as many equal parts in the memory that is nearest to one of @users. */
int ll_host_map_for(struct ll_host *host, struct ll_thread_range users, struct ll_buffer *buffer,
		    u64 bytes, bool huge);
/* Gives pages to a part of @buffer. Without this, they may come only as it is written. */
void ll_host_populate(const struct ll_buffer *buffer, u64 offset, u64 bytes);
/* Takes a zeroed buffer too. */
void ll_host_unmap(struct ll_buffer *buffer);
/* How many more bytes may be mapped without harm to the machine. */
u64 ll_host_memory_limit(void);

bool ll_host_has_variant(enum ll_variant variant);

/* Times a slice. The threads of ll_host_run_threads() all read one clock, which never stops. */
u64 ll_host_clock_ns(void);
/* After how long a slice should end, or 0 where it may last for ever. */
u64 ll_host_slice_ns(void);
/*
 * Between these the thread may use vector registers, and must not sleep. The first returns what the
 * second needs to undo it.
 */
u64 ll_host_slice_begin(struct ll_host *host, bool irqs_off);
void ll_host_slice_end(u64 saved);
/* Called between slices, and often during untimed work. A negative errno ends the work. */
int ll_host_yield(struct ll_host *host, struct ll_error *error);
/* How many words untimed work handles between two such calls. */
#define LL_YIELD_WORDS 16384

/* @own is what the hooks above take on that thread. */
typedef int ll_work_fn(void *context, u32 thread, struct ll_host *own, struct ll_error *error);
/*
 * Calls @work on each of the threads of @host, which has a CPU for each, and waits for them all. Once
 * one has failed, or the caller is interrupted, ll_host_yield() fails on the rest. Returns the first
 * failure.
 */
int ll_host_run_threads(struct ll_host *host, ll_work_fn *work, void *context,
			struct ll_error *error);
/* Called again and again by such a thread while it waits for another. */
void ll_host_relax(struct ll_host *own);
/* On such a thread, a clock that stands still unless something else has its CPU inside a slice. */
u64 ll_host_absence_ns(void);

#endif
