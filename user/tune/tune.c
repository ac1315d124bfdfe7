// SPDX-License-Identifier: GPL-2.0
#include "advise/proposals.h"
#include "base/interrupt.h"
#include "tune/tuner.h"

#define BASELINE_RUNS 3
/* One for its time, and one for its accesses. */
#define PROFILE_RUNS 2
/* A selection with more doubt than this has not shown that there is no gain. */
#define NOISY_RATIO 1.1

static int run_baseline(struct tuner *tuner)
{
	double seconds;
	int err = runs_once(tuner, &tuner->original, &seconds) ?: budget_plan(tuner);

	for (u32 i = 1; i < BASELINE_RUNS && !err; i++) {
		budget_show(tuner, "running the unchanged program");
		err = runs_once(tuner, &tuner->original, &seconds);
	}
	return err;
}

/* A name that is wrong is refused before anything runs. */
static int read_source(struct tuner *tuner)
{
	struct facts_record *record;
	int err = facts_read(tuner->project, &tuner->facts);

	for_each(name, tuner->request->records)
		err = err ?: facts_record_named(tuner->facts, name, &record);
	return err;
}

static int take_profile(struct tuner *tuner)
{
	struct result *result = tuner->result;
	int err = proposals_profile(tuner->facts, result);

	result->kind = RESULT_TUNE;
	/* What a profile says of itself would bury the verdict. */
	result->notes = (struct names){};
	/* Counting may crash or time out, and the profile is then of what came before. */
	result->cut_short = false;
	tuner->tuning->runs += PROFILE_RUNS;
	return err ?: interrupt_pending() ? -EINTR : 0;
}

static void keep_for_want_of_candidates(struct tuner *tuner)
{
	const struct profile *profile = &tuner->result->profile;
	const struct profile_record *first = list_first(profile->records);
	const char *unknown = result_reason(tuner->result, "records");

	if (*unknown)
		confirm_keep(tuner, KEEPING_OBSTACLES,
			     phrase("its records could not be profiled: %s", unknown));
	else if (!first)
		confirm_keep(tuner, KEEPING_LITTLE_TIME, "the run touches no record");
	else if (isnan(first->time_share))
		confirm_keep(
			tuner, KEEPING_LITTLE_TIME,
			"the run is too short to tell where its time goes. Give it a larger input");
	else if (first->time_share < LEAST_TIME_SHARE)
		confirm_keep(
			tuner, KEEPING_LITTLE_TIME,
			phrase("too little of its time goes to records. The costliest, %s, has %s of it",
			       first->name, phrase_percent(first->time_share)));
	else
		confirm_keep(
			tuner, KEEPING_NO_GAIN,
			phrase("no layout promises a gain. The costliest record, %s, has %s of the time%s",
			       first->name, phrase_percent(first->time_share),
			       first->no_proposal ? phrase(", but %s", first->no_proposal) : ""));
}

static void keep_for_want_of_gain(struct tuner *tuner)
{
	struct attempts timed = list_select(each, tuner->attempts,
					    !isnan(each->candidate->speedup.median));

	if (!tuner->attempts.nr)
		keep_for_want_of_candidates(tuner);
	else if (selection_leader(tuner))
		confirm_keep(tuner, KEEPING_OUT_OF_TIME, NO_TIME_TO_CONFIRM);
	else if (list_find(each, timed,
			   each->candidate->speedup.median * selection_doubt(tuner, each) >
				   NOISY_RATIO))
		confirm_keep(
			tuner, KEEPING_NOISE,
			phrase("no candidate was seen to gain, but its runs vary by %s, which would hide a small gain",
			       phrase_percent(runs_noise(tuner))));
	else if (timed.nr)
		confirm_keep(tuner, KEEPING_NO_GAIN, "no layout that was tried gains 3%");
	else if (tuner->out_of_time)
		confirm_keep(tuner, KEEPING_OUT_OF_TIME,
			     "there was no time left to try a layout. Give it a longer --time");
	else if (list_find(each, tuner->attempts, each->candidate->faulty))
		confirm_keep(tuner, KEEPING_OBSTACLES, "no candidate did what the original does");
	else
		confirm_keep(tuner, KEEPING_OBSTACLES,
			     "there are obstacles to each layout that promises a gain");
}

/* If the leader turns out to be faulty, the next one takes its place. */
static int find_winner(struct tuner *tuner, struct attempt **winner)
{
	int err = candidates_propose(tuner) ?: selection_run(tuner);

	while ((*winner = selection_leader(tuner)) && !err) {
		err = confirm_winner(tuner, *winner);
		if (!(*winner)->dropped)
			break;
		if (!budget_spares(tuner, 0, 0)) {
			*winner = NULL;
			break;
		}
	}
	if (tuner->tuning->keeping)
		*winner = NULL;
	else if (!err && !*winner)
		keep_for_want_of_gain(tuner);
	return err;
}

/* After a signal, one that was not confirmed is offered only if noise cannot account for its gain. */
static bool is_worth_offering(const struct tuner *tuner, const struct attempt *winner)
{
	const struct tuning_candidate *candidate = winner->candidate;

	return candidate->confirmed ||
	       candidate->speedup.median / selection_doubt(tuner, winner) >= NOISY_RATIO;
}

static void offer(struct tuner *tuner, const struct attempt *winner)
{
	struct tuning *tuning = tuner->tuning;

	tuning->verdict = *winner->candidate;
	tuning->patch.folder = winner->patch.folder;
	tuning->patch.text = pool_keep(tuner->pool,
				       g_strndup(winner->patch.diff, winner->patch.diff_len));
	for_each(note, winner->patch.notes)
		result_note(tuner->result, "%s", note);
}

static void note_masks(struct tuner *tuner)
{
	u64 nr = tuner->reference.nr_masked;

	tuner->tuning->masked = nr;
	if (nr)
		result_note(
			tuner->result,
			"%s in the output %s between runs of the original, and so %s masked and not compared, as in %s.",
			phrase_plural((double)nr, "number"), nr == 1 ? "varies" : "vary",
			nr == 1 ? "was" : "were", tuner->reference.example);
}

static int tune(struct tuner *tuner, const struct patch **patch)
{
	struct attempt *winner = NULL;
	int err = read_source(tuner) ?: run_baseline(tuner) ?: take_profile(tuner);

	if (err)
		return err;
	err = find_winner(tuner, &winner);
	/* The verdict stands without its explanation. */
	if (!err && winner)
		effects_find(tuner, winner);
	if (err && (err != -EINTR || !tuner->tuning->candidates.nr))
		return err;
	tuner->result->cut_short = err;
	if (winner && is_worth_offering(tuner, winner)) {
		offer(tuner, winner);
		*patch = &winner->patch;
	} else if (!tuner->tuning->keeping) {
		result_unavailable(tuner->result, "verdict",
				   "no candidate had yet shown a clear gain");
	}
	note_masks(tuner);
	return 0;
}

static void release_study(void *study)
{
	study_clear(study);
}

int tune_program(struct project *project, const struct tune_request *request, struct result *result,
		 const struct patch **patch)
{
	struct tuner tuner = { project,		request,	result,
			       &result->tuning, project->study, &result->pool };
	int err;

	*patch = NULL;
	result->tuning = (struct tuning){ .verdict.speedup = NO_INTERVAL,
					  .compiler_part = NO_INTERVAL,
					  .layout_part = NO_INTERVAL,
					  .check = request->check };
	tuner.quiet = pool_adopt(tuner.pool,
				 pool_object(tuner.pool, struct study, tuner.study->settings),
				 release_study);
	tuner.original = *candidates_new(&tuner);
	tuner.original.version = project->original;
	tuner.original_times = pool_keep_array(tuner.pool,
					       g_array_new(false, false, sizeof(double)));
	err = tune(&tuner, patch);
	outputs_clear(&tuner.reference);
	return err;
}
