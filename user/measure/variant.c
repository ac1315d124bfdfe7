// SPDX-License-Identifier: GPL-2.0
#include "base/machine.h"
#include "measure/backend.h"
#include "measure/variant.h"

int fastest_variant(struct experiment *experiment, const struct loop *loop,
		    const struct ll_layout *layout, enum ll_variant *variant)
{
	struct ll_outcome outcome;
	struct ll_trial_spec spec;
	void *trial;
	u64 count;
	int err = study_pin(experiment->study) ?:
			  experiment_count(experiment, experiment_seconds(experiment), &count);

	if (err)
		return err;
	spec = experiment_spec(experiment, loop, &layout, 1, count);
	err = user_backend.prepare(&trial, experiment, loop, &spec);
	if (err)
		return err;
	err = user_backend.warm(trial, 0, &outcome);
	if (!err)
		*variant = outcome.variant;
	user_backend.release(trial);
	return err;
}
