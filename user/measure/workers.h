/* SPDX-License-Identifier: GPL-2.0 */
/* The pinned threads of the user backend. They sleep between two pieces of work. */
#ifndef MEASURE_WORKERS_H
#define MEASURE_WORKERS_H

#include <sys/types.h>

#include "base/diagnostics.h"
#include "base/number.h"
#include "core/host.h"

struct workers;

/* Starts @nr threads. If @cpus has fewer, the threads take them round and round. */
int workers_new(struct workers **workers, struct diagnostics *diagnostics,
		const struct numbers *cpus, u32 nr);
/* Takes NULL too. */
void workers_delete(struct workers *workers);

/* As ll_host_run_threads(). Each thread gets @host for its own. */
int workers_run(struct workers *workers, struct ll_host *host, ll_work_fn *work, void *context,
		struct ll_error *error);

/* The kernel's number for one of them. */
pid_t workers_id(const struct workers *workers, u32 thread);
/* Whether some have the same CPU. */
bool workers_are_crowded(const struct workers *workers);
/* Whether the calling thread is one of any. */
bool workers_include_caller(void);

#endif
