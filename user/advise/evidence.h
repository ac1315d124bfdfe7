/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers the times, counts and predictions that a verdict and its explanation rest on. */
#ifndef ADVISE_EVIDENCE_H
#define ADVISE_EVIDENCE_H

#include "measure/measure.h"

/*
 * Gets the experiment of @measurement ready to be measured at its count, or at lower ones: adds the
 * layouts that the search proposes, chooses the backend, and starts a result of @kind.
 */
int evidence_prepare(struct measurement *measurement, enum backend_choice choice,
		     enum result_kind kind);

/* Measures, with the counters and the model beside the times, which @measurement keeps. */
int evidence_gather(struct measurement *measurement);

/*
 * If errno may hold a loop of @done back, measures briefly with -fno-math-errno. Sets with_flag in
 * the result if that gains clearly more than the verdict without it.
 */
int evidence_try_errno_flag(const struct measurement *done);

#endif
