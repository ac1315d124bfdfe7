// SPDX-License-Identifier: GPL-2.0
/* Why the program should stay as it is. The reason tells the user what to try next, so it must be the true one. */
#include "tune/tuner.h"

/* A run with less CPU time than this share of its wall time mostly waits. */
#define WAITING_SHARE 0.1
#define WAITING_SECONDS 0.1

static void explain_unknown_shares(struct tuner *tuner)
{
	double wall = budget_run_seconds(tuner);

	if (wall > WAITING_SECONDS && tuner->least_cpu_seconds < WAITING_SHARE * wall)
		confirm_keep(tuner, KEEPING_LITTLE_TIME,
			     "it waits for nearly all of its time, which no layout changes");
	else
		confirm_keep(tuner, KEEPING_LITTLE_TIME,
			     phrase("it is not known where its time goes: %s",
				    result_reason(tuner->result, "time_share")));
}

static void explain_no_candidates(struct tuner *tuner)
{
	const struct profile *profile = &tuner->result->profile;
	const struct profile_record *first = list_first(profile->records);
	const struct profile_record *chosen = list_first(tuner->records);
	const char *unknown = result_reason(tuner->result, "records");

	if (!*unknown && !chosen &&
	    (profile->counted.ending != ENDING_EXITED || profile->counted.status))
		unknown =
			"the run that counts accesses did not end well; layoutlab profile says more";
	if (*unknown)
		confirm_keep(tuner, KEEPING_OBSTACLES,
			     phrase("its records could not be profiled: %s", unknown));
	else if (tuner->untried)
		confirm_keep(tuner, KEEPING_OBSTACLES, tuner->untried);
	else if (chosen)
		confirm_keep(tuner, KEEPING_NO_GAIN,
			     phrase("no layout promises a gain for %s%s%s",
				    phrase_list(list_names(tuner->records, name)),
				    chosen->no_proposal ? phrase(". For %s, ", chosen->name) : "",
				    chosen->no_proposal ?: ""));
	else if (!first || tuner->request->records.nr)
		confirm_keep(tuner, KEEPING_LITTLE_TIME,
			     first ? "the run touches no record that --record names" :
				     "the run touches no record");
	else if (isnan(first->time_share))
		explain_unknown_shares(tuner);
	else
		confirm_keep(
			tuner, KEEPING_LITTLE_TIME,
			phrase("too little of its time goes to records. The costliest, %s, has %s of it",
			       first->name, phrase_percent(first->time_share)));
}

static const char *describe_no_gain(const struct tuner *tuner)
{
	bool blocked = list_find(each, tuner->attempts, each->blocked || each->candidate->faulty);

	return phrase("no layout that was timed gains 3%%%s%s",
		      blocked ? ". Others could not be timed" : "",
		      tuner->out_of_time ? ". A longer --time would try more" : "");
}

void keeping_explain(struct tuner *tuner)
{
	struct attempts timed = list_select(each, tuner->attempts,
					    !isnan(each->candidate->speedup.median));

	if (selection_leader(tuner))
		confirm_keep(tuner, KEEPING_OUT_OF_TIME, NO_TIME_TO_CONFIRM);
	else if (list_find(each, timed,
			   each->candidate->speedup.median * selection_doubt(tuner, each) >
				   NOISY_RATIO))
		confirm_keep(
			tuner, KEEPING_NOISE,
			phrase("no candidate was seen to gain, but its runs vary by %s, which would hide a small gain",
			       phrase_percent(runs_noise(tuner))));
	else if (timed.nr)
		confirm_keep(tuner, KEEPING_NO_GAIN, describe_no_gain(tuner));
	else if (tuner->out_of_time)
		confirm_keep(tuner, KEEPING_OUT_OF_TIME,
			     "there was no time left to try a layout. Give it a longer --time");
	else if (!tuner->attempts.nr)
		explain_no_candidates(tuner);
	else if (list_find(each, tuner->attempts, each->candidate->faulty))
		confirm_keep(tuner, KEEPING_OBSTACLES, "no candidate did what the original does");
	else if (list_find(each, tuner->attempts, each->blocked))
		confirm_keep(tuner, KEEPING_OBSTACLES,
			     "there are obstacles to each layout that promises a gain");
	else
		confirm_keep(tuner, KEEPING_NO_GAIN,
			     phrase("no layout gains. For %s as %s, %s",
				    tuner->attempts.at[0]->candidate->record,
				    tuner->attempts.at[0]->candidate->layout,
				    tuner->attempts.at[0]->candidate->reason));
}
