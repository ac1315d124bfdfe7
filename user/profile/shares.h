/* SPDX-License-Identifier: GPL-2.0 */
/* Divides a program's time among its records and their loops. */
#ifndef PROFILE_SHARES_H
#define PROFILE_SHARES_H

#include "profile/samples.h"
#include "source/facts/facts.h"

/* Sets the shares in @profile, which has its counts. All @samples together are @whole of the time. */
void shares_assign(struct profile *profile, struct facts *facts, const struct samples *samples,
		   double whole);

#endif
