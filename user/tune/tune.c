// SPDX-License-Identifier: GPL-2.0
#include "advise/proposals.h"
#include "base/interrupt.h"
#include "tune/tuner.h"

#define BASELINE_RUNS 3
/* One for its time, and one for its accesses. */
#define PROFILE_RUNS 2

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
	result->note_kinds.any = (struct any_list){};
	/* Counting may crash or time out, and the profile is then of what came before. */
	result->cut_short = false;
	tuner->tuning->runs += PROFILE_RUNS;
	return err ?: interrupt_signalled() ? -EINTR : 0;
}

/* If the leader turns out to be faulty, the next one takes its place. */
static int find_winner(struct tuner *tuner, struct attempt **winner)
{
	int err = interrupt_pending() ? -EINTR : candidates_propose(tuner) ?: selection_run(tuner);

	while ((*winner = selection_leader(tuner)) && !err) {
		err = confirm_winner(tuner, *winner);
		if (!(*winner)->dropped)
			break;
		if (!budget_spares(tuner, 0, 0)) {
			*winner = NULL;
			break;
		}
	}
	/* Unlike a signal, the end of --time lets only a confirmed gain through. */
	if (err == -EINTR && !interrupt_signalled()) {
		err = 0;
		tuner->out_of_time = true;
		if (*winner && !(*winner)->candidate->confirmed)
			*winner = NULL;
	}
	interrupt_at(0);
	if (tuner->tuning->keeping)
		*winner = NULL;
	else if (!err && !*winner)
		keeping_explain(tuner);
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

static void note_uncompared(struct tuner *tuner)
{
	for_each(output, list_select(each, tuner->reference.all, each->left_out))
		result_note(
			tuner->result,
			"%s is outside the folder and differs after each run, so it was not compared.",
			output->name);
	if (!tuner->request->check && outputs_are_empty(&tuner->reference))
		result_note(
			tuner->result,
			"The command prints nothing and writes no file in the folder, so only its exit status was compared. --check can test more.");
}

static int tune(struct tuner *tuner, const struct patch **patch)
{
	struct attempt *winner = NULL;
	int err = read_source(tuner) ?: run_baseline(tuner) ?: take_profile(tuner);

	if (err)
		return err;
	err = find_winner(tuner, &winner);
	if (!err && winner) {
		selection_update(tuner);
		/* The verdict stands without its explanation. */
		effects_find(tuner, winner);
	}
	if (err && (err != -EINTR || !tuner->tuning->candidates.nr))
		return err;
	tuner->result->cut_short = err;
	if (winner && is_worth_offering(tuner, winner)) {
		note_uncompared(tuner);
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
	tuner.least_cpu_seconds = INFINITY;
	tuner.original.version = project->original;
	tuner.original_times = pool_keep_array(tuner.pool,
					       g_array_new(false, false, sizeof(double)));
	err = tune(&tuner, patch);
	outputs_clear(&tuner.reference);
	return err;
}
