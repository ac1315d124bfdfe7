// SPDX-License-Identifier: GPL-2.0
#include <sys/wait.h>

#include "profile/profile.h"
#include "profile/timing.h"

struct profile_run profile_run_of(const struct outcome *outcome)
{
	struct profile_run run = { ENDING_EXITED, WEXITSTATUS(outcome->status),
				   outcome->wall_seconds, outcome->cpu_seconds,
				   outcome->peak_bytes };

	if (WIFSIGNALED(outcome->status)) {
		run.ending = ENDING_KILLED;
		run.status = WTERMSIG(outcome->status);
	}
	if (outcome->timed_out || outcome->interrupted)
		run.ending = outcome->interrupted ? ENDING_INTERRUPTED : ENDING_TIMED_OUT;
	return run;
}

int profile_count_run(struct project *project, struct version *version, struct result *result,
		      struct figures *totals)
{
	struct outcome outcome = {};
	struct hardware hardware;
	int err = hardware_choose(&hardware, project->study, result);

	if (!err && hardware.nr_events)
		err = sampler_run(project, version, &hardware, NULL, &outcome);
	if (err || outcome.interrupted)
		return err ?: -EINTR;
	*totals = hardware_totals(&hardware, result);
	return 0;
}
