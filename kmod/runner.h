/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A runner measures one job: a trial for each loop, on one CPU or on its threads. A cell is one loop in one
 * layout; they are numbered loop by loop. The caller keeps its own task on one CPU.
 */
#ifndef LL_RUNNER_H
#define LL_RUNNER_H

#include "job.h"

struct ll_runner;

/* Takes over @job, on failure too. */
int ll_runner_new(struct ll_runner **runner, struct ll_job *job, unsigned int cpu,
		  struct ll_error *error);
void ll_runner_delete(struct ll_runner *runner);

/* Measures loop by loop, with only one loop's buffers at a time, and publishes results/. */
int ll_runner_run(struct ll_runner *runner, struct ll_error *error);

/* The same in steps. Every cell gets buffers of its own, even where two are alike. */
int ll_runner_prepare(struct ll_runner *runner, struct ll_error *error);
u32 ll_runner_nr_cells(const struct ll_runner *runner);
/* These two publish last/. */
int ll_runner_warm(struct ll_runner *runner, u32 cell, struct ll_error *error);
int ll_runner_sample(struct ll_runner *runner, u32 cell, u64 passes, struct ll_error *error);
/* Samples every cell, and publishes results/. */
int ll_runner_measure(struct ll_runner *runner, struct ll_error *error);
int ll_runner_idle(struct ll_runner *runner, u64 slices, struct ll_error *error);
int ll_runner_renew(struct ll_runner *runner, struct ll_error *error);

#endif
