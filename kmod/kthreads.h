/* SPDX-License-Identifier: GPL-2.0 */
/* A bound kernel thread for each of the CPUs in `cpus`. They sleep between two pieces of work. */
#ifndef LL_KTHREADS_H
#define LL_KTHREADS_H

#include "slice.h"

/* -ENODEV if one of the @nr @cpus is offline. */
int ll_kthreads_new(struct ll_kthreads **kthreads, const u32 *cpus, u32 nr, struct ll_error *error);
/* Takes NULL too. They have no work then, since ll_host_run_threads() waits for its end. */
void ll_kthreads_delete(struct ll_kthreads *kthreads);

unsigned int ll_kthreads_cpu(const struct ll_kthreads *kthreads, u32 thread);
/* Prints their numbers in the caller's PID namespace. @page is a sysfs buffer. Takes NULL too. */
ssize_t ll_kthreads_show_pids(const struct ll_kthreads *kthreads, char *page);

#endif
