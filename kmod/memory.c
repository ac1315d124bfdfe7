// SPDX-License-Identifier: GPL-2.0
/* The core's buffers. */
#include <linux/mm.h>
#include <linux/nodemask.h>
#include <linux/sched/signal.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "kthreads.h"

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

	*buffer = (struct ll_buffer){ memory, bytes,
				      huge ? obtained_page_size(memory, bytes) : PAGE_SIZE };
	return 0;
}

static int node_of(const struct ll_host *host, u32 thread)
{
	return cpu_to_mem(ll_kthreads_cpu(host->kthreads, thread));
}

static bool are_local(const struct ll_host *host, struct ll_thread_range users)
{
	for (u32 i = 0; i < users.nr; i++)
		if (node_of(host, users.first + i) != cpu_to_mem(host->cpu))
			return false;
	return true;
}

static void free_page_array(struct page **pages, u64 nr)
{
	for (u64 i = 0; i < nr && pages[i]; i++) {
		__free_page(pages[i]);
		cond_resched();
	}
	ll_free(pages);
}

/* The writer takes the pages from each thread's node, so that its own cgroup is charged for them. */
static int fill_page_array(const struct ll_host *host, struct ll_thread_range users,
			   struct page **pages, u64 nr)
{
	for (u64 i = 0; i < nr; i++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		pages[i] = alloc_pages_node(node_of(host, users.first + i * users.nr / nr), LL_GFP,
					    0);
		if (!pages[i])
			return -ENOMEM;
		cond_resched();
	}
	return 0;
}

/* Only vmalloc can map huge pages, and it takes them from the caller's node. */
int ll_host_map_for(struct ll_host *host, struct ll_thread_range users, struct ll_buffer *buffer,
		    u64 bytes, bool huge)
{
	u64 nr = ll_div_up(bytes, PAGE_SIZE);
	struct page **pages;
	char *memory;
	int ret;

	if (huge && are_local(host, users))
		return ll_host_map(buffer, bytes, huge);
	if (!bytes || bytes > ll_host_memory_limit() || nr > UINT_MAX)
		return -ENOMEM;
	pages = ll_calloc(nr, sizeof(struct page *));
	if (!pages)
		return -ENOMEM;
	ret = fill_page_array(host, users, pages, nr);
	memory = ret ? NULL : vmap(pages, nr, VM_MAP, PAGE_KERNEL);
	if (!memory) {
		free_page_array(pages, nr);
		return ret ?: -ENOMEM;
	}
	*buffer = (struct ll_buffer){ memory, nr * PAGE_SIZE, PAGE_SIZE, pages };
	return 0;
}

/* Mapping has given all the pages already. */
void ll_host_populate(const struct ll_buffer *buffer, u64 offset, u64 bytes)
{
}

void ll_host_unmap(struct ll_buffer *buffer)
{
	if (buffer->pages) {
		vunmap(buffer->memory);
		free_page_array(buffer->pages, buffer->bytes / PAGE_SIZE);
	} else {
		vfree(buffer->memory);
	}
	*buffer = (struct ll_buffer){};
}
