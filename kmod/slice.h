/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU on which slices run. */
#ifndef LL_SLICE_H
#define LL_SLICE_H

#include <linux/cpumask.h>

#include "core/host.h"

/* Every slice has one. Work that may run on any CPU yields with NULL. */
struct ll_host {
	unsigned int cpu;
	/* A slice began on another CPU. */
	bool strayed;
	/* The task's own, while it is pinned. */
	struct cpumask affinity;
	/* The writer's: the threads of what is prepared, or NULL. */
	struct ll_kthreads *kthreads;
	/* A kthread's: not 0 once its work is to end early. */
	const int *failure;
};

/*
 * Keeps the calling task on @host's CPU until ll_unpin(). Should it be moved all the same, as when
 * the CPU goes offline, ll_host_yield() fails with -ENODEV; without a clock that can end a slice,
 * with -ETIME.
 */
int ll_pin(struct ll_host *host, struct ll_error *error);
void ll_unpin(const struct ll_host *host);

#endif
