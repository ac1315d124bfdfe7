/* SPDX-License-Identifier: GPL-2.0 */
/* One layout of a built-in's loop, prepared and warm, for tests that bracket its samples. */
#ifndef SUPPORT_WARM_H
#define SUPPORT_WARM_H

#include "measure/backend.h"

struct warm_trial {
	const struct backend *backend;
	struct experiment *experiment;
	void *trial;
};

/* The caller releases @warm even if this fails. */
int warm_trial_prepare(struct warm_trial *warm, const struct backend *backend, const char *target,
		       const char *loop, const char *layout, u64 count, enum ll_variant variant);
void warm_trial_release(struct warm_trial *warm);

#endif
