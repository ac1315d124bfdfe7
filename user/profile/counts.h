/* SPDX-License-Identifier: GPL-2.0 */
/* A program's accesses to its records, from a run of an instrumented build. */
#ifndef PROFILE_COUNTS_H
#define PROFILE_COUNTS_H

#include "source/facts/facts.h"

/*
 * Builds the program with counters and runs it once. Adds each record that was accessed to the
 * profile of @result, with all but its time shares and proposals. See docs/profile-method.md.
 */
int counts_gather(struct facts *facts, struct result *result);

#endif
