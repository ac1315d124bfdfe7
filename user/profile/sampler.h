/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the user's command, and samples it and all that it starts. */
#ifndef PROFILE_SAMPLER_H
#define PROFILE_SAMPLER_H

#include "profile/hardware.h"
#include "profile/samples.h"

/* sampler.c, through libperf. Whether this process may use it. */
bool sampler_is_allowed(void);
/* Whether it sees the kernel's time too, which it then charges to the code that entered the kernel. */
bool sampler_sees_kernel(void);
/* Sets the totals of @hardware. If @samples is NULL, it only counts. */
int sampler_run(struct project *project, struct version *version, struct hardware *hardware,
		struct samples *samples, struct outcome *outcome);

/* sampler_timer.c, with a signal from a preloaded library. It samples time alone. */
int sampler_run_timer(struct project *project, struct samples *samples, struct outcome *outcome);

#endif
