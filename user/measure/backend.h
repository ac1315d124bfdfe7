/* SPDX-License-Identifier: GPL-2.0 */
/* Where a trial runs: in this process, or in the module. Both run the same core. */
#ifndef MEASURE_BACKEND_H
#define MEASURE_BACKEND_H

#include <sys/types.h>

#include "study/experiment.h"

/* Each callback is the ll_trial_ function of its name, and fails to the experiment's diagnostics. */
struct backend {
	const char *name;
	/* Samples run in kernel mode. */
	bool in_kernel;
	/* The most that ll_trial_bytes() may be. */
	u64 (*memory_limit)(void);
	/* @spec has no code yet; a backend that needs it asks the experiment's source. */
	int (*prepare)(void **trial, struct experiment *experiment, const struct loop *loop,
		       const struct ll_trial_spec *spec);
	int (*warm)(void *trial, u32 layout, struct ll_outcome *outcome);
	/* Does the least that it can beside the passes, so that counters can bracket it. */
	int (*sample)(void *trial, u32 layout, u64 passes);
	/* Of the last sample. */
	int (*timing)(void *trial, struct ll_timing *timing);
	int (*idle)(void *trial, u64 slices);
	int (*renew)(void *trial);
	void (*release)(void *trial);
	/* The kernel's number for one of a trial's threads, or -1 if this process cannot see it. */
	pid_t (*thread_id)(void *trial, u32 thread);
};

extern const struct backend user_backend, kernel_backend;

/* Fails if the module is not loaded, is of another version, or is not ours to drive. */
int kernel_backend_check(struct diagnostics *diagnostics);
/* Whether the module can run every loop of @experiment as it is, in every layout. */
bool kernel_backend_runs(const struct experiment *experiment);

/* The core's trial behind a trial of the user backend. */
struct ll_trial *user_backend_trial(void *trial);

/* Follows @choice, and pins the thread. */
int backend_choose(const struct experiment *experiment, enum backend_choice choice,
		   const struct backend **backend);

/* Warms a layout, then gives the time of one sample in ns for each record: NAN if its threads did not overlap. */
int backend_time(struct diagnostics *diagnostics, const struct backend *backend, void *trial,
		 u32 layout, struct ll_outcome *outcome, double *ns);

#endif
