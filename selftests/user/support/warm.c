// SPDX-License-Identifier: GPL-2.0
#include "support/warm.h"

#include "base/machine.h"
#include "cli.h"

int warm_trial_prepare(struct warm_trial *warm, const struct backend *backend, const char *target,
		       const char *loop, const char *layout, u64 count, enum ll_variant variant)
{
	struct experiment *experiment;
	struct ll_trial_spec spec;
	struct ll_outcome outcome;
	int err;

	*warm = (struct warm_trial){ backend };
	warm->experiment = experiment_of("%s --loop %s --layout '%s' --variant %s", target, loop,
					 layout, ll_variant_name(variant));
	err = study_pin(warm->experiment->study);
	if (err)
		return err;
	experiment = warm->experiment;
	spec = experiment_spec(experiment, experiment->loops,
			       &experiment->layouts[experiment->nr_layouts - 1], 1, count);
	err = backend->prepare(&warm->trial, experiment, experiment->loops, &spec);
	return err ?: backend->warm(warm->trial, 0, &outcome);
}

void warm_trial_release(struct warm_trial *warm)
{
	if (warm->trial)
		warm->backend->release(warm->trial);
	experiment_drop(&warm->experiment);
}
