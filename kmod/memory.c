// SPDX-License-Identifier: GPL-2.0
/* The core's buffers. */
#include <linux/mm.h>
#include <linux/nodemask.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "core/host.h"

/* Charged to the writer's cgroup, and given up on before the OOM killer would wake. */
#define LL_GFP (GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY)

/* vmalloc does not promise to honour __GFP_NORETRY, so this is the real guard. */
u64 ll_host_memory_limit(void)
{
	return (u64)si_mem_available() * PAGE_SIZE / 4 * 3;
}

#ifdef CONFIG_X86
static bool mapped_huge(const char *address)
{
	unsigned int level;

	return lookup_address((unsigned long)address, &level) && level == PG_LEVEL_2M;
}
#else
/*
 * arm64 exports no way to its page tables. vmalloc maps a block wherever it allocated a huge page,
 * and the single pages that it falls back on do not line up both virtually and physically.
 */
static bool mapped_huge(const char *address)
{
	unsigned long pfn = vmalloc_to_pfn(address);

	if (!IS_ALIGNED((unsigned long)address, PMD_SIZE) || !IS_ALIGNED(pfn, PTRS_PER_PTE))
		return false;
	for (unsigned long i = 1; i < PTRS_PER_PTE; i++)
		if (vmalloc_to_pfn(address + i * PAGE_SIZE) != pfn + i)
			return false;
	return true;
}
#endif

/* vmalloc_huge() falls back on base pages without saying so. */
static u64 obtained_page_size(const char *memory, u64 bytes)
{
	if (!IS_ALIGNED(bytes, PMD_SIZE))
		return PAGE_SIZE;
	for (u64 offset = 0; offset < bytes; offset += PMD_SIZE) {
		if (!mapped_huge(memory + offset))
			return PAGE_SIZE;
		cond_resched();
	}
	return PMD_SIZE;
}

u64 ll_host_page_bytes(bool huge)
{
	return huge ? PMD_SIZE : PAGE_SIZE;
}

int ll_host_map(struct ll_buffer *buffer, u64 bytes, bool huge)
{
	char *memory;

	if (!bytes || bytes > ll_host_memory_limit())
		return -ENOMEM;

	if (huge) {
		/* vmalloc_huge() does not try unless there is a huge page's worth for each node. */
		bytes = ll_max(bytes, num_online_nodes() * PMD_SIZE);
		bytes = ALIGN(bytes, PMD_SIZE);
		memory = vmalloc_huge(bytes, LL_GFP);
	} else {
		bytes = PAGE_ALIGN(bytes);
		memory = __vmalloc(bytes, LL_GFP);
	}
	if (!memory)
		return fatal_signal_pending(current) ? -EINTR : -ENOMEM;

	buffer->memory = memory;
	buffer->bytes = bytes;
	buffer->page_size = huge ? obtained_page_size(memory, bytes) : PAGE_SIZE;
	return 0;
}

/* vmalloc has given all the pages already. */
void ll_host_populate(const struct ll_buffer *buffer, u64 offset, u64 bytes)
{
}

void ll_host_unmap(struct ll_buffer *buffer)
{
	vfree(buffer->memory);
	*buffer = (struct ll_buffer){};
}
