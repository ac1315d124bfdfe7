// SPDX-License-Identifier: GPL-2.0
#include "study/guard.h"

int guard_of_loop(struct guard *guard, struct experiment *experiment, const struct loop *loop,
		  u64 count)
{
	*guard = (struct guard){ .least = loop->core.access };
	if (!loop->body || !experiment->source->guard)
		return 0;
	return experiment->source->guard(experiment, loop, count, guard);
}

int guard_withhold(struct experiment *experiment, u64 count, bool timed)
{
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		struct guard guard;
		int err = guard_of_loop(&guard, experiment, &experiment->loops[i], count);

		if (err)
			return err;
		if (guard.finding && (timed || guard.decides_fields))
			experiment_withhold(experiment, "%s. %s", guard.finding, guard.remedy);
	}
	return 0;
}
