// SPDX-License-Identifier: GPL-2.0
#include <sys/wait.h>

#include "base/interrupt.h"
#include "profile/counts.h"
#include "profile/profile.h"
#include "profile/shares.h"
#include "profile/timing.h"
#include "study/describe.h"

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

/* Negative if @left is the larger. A missing figure ties with any. */
static int falling(double left, double right)
{
	return (left < right) - (left > right);
}

static int by_record_cost(const void *a, const void *b, void *unused)
{
	const struct profile_record *left = *(void *const *)a, *right = *(void *const *)b;

	return falling(left->time_share, right->time_share) ?:
		       falling(left->accesses, right->accesses);
}

static int by_loop_cost(const void *a, const void *b, void *unused)
{
	const struct profile_loop *left = *(void *const *)a, *right = *(void *const *)b;

	return falling(left->time_share, right->time_share) ?:
		       falling(left->accesses, right->accesses);
}

static void rank(struct profile *profile)
{
	g_qsort_with_data(profile->records.at, (int)profile->records.nr, sizeof(void *),
			  by_record_cost, NULL);
	for_each(record, profile->records)
		g_qsort_with_data(record->loops.at, (int)record->loops.nr, sizeof(void *),
				  by_loop_cost, NULL);
}

static void describe_program(struct result *result, struct study *study)
{
	struct profile *profile = &result->profile;

	result->kind = RESULT_PROFILE;
	result->command = study->command;
	describe_machine(study, &result->machine, &result->pool);
	for_each(word, names_from((const char **)study->settings->command))
		list_add(&result->pool, profile->program, word);
	profile->build = study->settings->build ?: "make";
	profile->counted.wall_seconds = profile->counted.cpu_seconds = NAN;
}

static int count_accesses(struct facts *facts, struct result *result)
{
	int err = interrupt_pending() ? -EINTR : counts_gather(facts, result);

	if (err != -EINTR)
		return err;
	result->profile.counted.ending = ENDING_INTERRUPTED;
	result->profile.records = (struct profile_records){};
	result_unavailable(result, "records", "the profile ended before its second run did");
	return 0;
}

int profile_gather(struct facts *facts, struct result *result)
{
	struct project *project = facts->project;
	struct profile *profile = &result->profile;
	struct samples samples __samples;
	struct hardware hardware;
	double whole;
	int err;

	samples_init(&samples, project);
	describe_program(result, project->study);
	err = hardware_choose(&hardware, project->study, result);
	err = err ?: timing_sample(project, &hardware, &samples, result, &whole);
	err = err ?: count_accesses(facts, result);
	if (err)
		return err;
	if (!isnan(whole) && !*result_reason(result, "records"))
		shares_assign(profile, facts, &samples, whole);
	rank(profile);
	result->cut_short = profile->timed.ending != ENDING_EXITED ||
			    profile->counted.ending > ENDING_EXITED;
	return 0;
}
