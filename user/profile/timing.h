/* SPDX-License-Identifier: GPL-2.0 */
/* Where the unchanged program spends its time. */
#ifndef PROFILE_TIMING_H
#define PROFILE_TIMING_H

#include "profile/sampler.h"

/*
 * Runs the program once, and fills the empty @samples. @result gets the run, its functions and
 * their counts. @whole is set to the share of the program's time that all the samples stand for; or
 * to NAN if they cannot be trusted, and then @result has the reason.
 */
int timing_sample(struct project *project, struct hardware *hardware, struct samples *samples,
		  struct result *result, double *whole);

#endif
