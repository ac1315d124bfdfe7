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
};

u64 ll_host_page_bytes(bool huge);
/* 0, -ENOMEM or -EINTR. */
int ll_host_map(struct ll_buffer *buffer, u64 bytes, bool huge);
/* Gives pages to a part of @buffer. Without this, they may come only as it is written. */
void ll_host_populate(const struct ll_buffer *buffer, u64 offset, u64 bytes);
/* Takes a zeroed buffer too. */
void ll_host_unmap(struct ll_buffer *buffer);
/* How many more bytes may be mapped without harm to the machine. */
u64 ll_host_memory_limit(void);

bool ll_host_has_variant(enum ll_variant variant);

/* Read inside slices only. */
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

#endif
