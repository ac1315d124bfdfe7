/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of an experiment: what each runs, and on which CPU. */
#ifndef STUDY_THREADS_H
#define STUDY_THREADS_H

#include "base/cpus.h"
#include "study/experiment.h"

/* Sets the experiment's threads from its settings, and from its loops if they are concurrent. */
int threads_settle(struct experiment *experiment);

/* For the trial of @loop. Each companion's loop is the core of one of the experiment's. */
struct ll_threads threads_of_loop(const struct experiment *experiment, const struct loop *loop,
				  u64 count);

/* Thread 0 has the measuring CPU. */
const struct cpus *threads_cpus(const struct experiment *experiment);
/* Why the threads cannot each have a CPU, to follow "No verdict: "; or NULL. */
const char *threads_shortage(const struct experiment *experiment);

#endif
