// SPDX-License-Identifier: GPL-2.0
/*
 * The verdict rests on nothing that chose the candidate. Its patch is applied to a clean copy, built
 * by the user's command, and run in turns with the original. It wins if the whole interval of its gain
 * lies above WIN_RATIO. Fresh runs do not cure one kind of luck: any change moves the code, and that
 * alone can be worth a few percent. So a small gain must also be there when both versions are built
 * with their functions and loops on lines of their own.
 */
#include "base/interrupt.h"
#include "tune/tuner.h"

/* Rounds end once the interval is above WIN_RATIO and this narrow; later, this narrow; at last, at all. */
#define PRECISION 0.03
#define LATE_ROUNDS 12
#define LATE_PRECISION 0.08
#define LAST_ROUNDS 30
#define SMALL_GAIN_RATIO 1.1
#define ALIGNED_RATIO 1.02
#define ALIGNMENT_FLAGS "-falign-functions=64", "-falign-loops=64"

enum {
	COLUMN_BASELINE,
	COLUMN_PATCHED,
	COLUMN_CONTROL,
	NR_COLUMNS
};

void confirm_keep(struct tuner *tuner, enum keeping keeping, const char *reason)
{
	tuner->tuning->keeping = keeping;
	tuner->tuning->verdict = (struct tuning_candidate){ .layout = TUNING_ORIGINAL,
							    .speedup = { 1, 1, 1 },
							    .reason = tuner_keep(tuner, reason) };
}

static bool is_settled(const struct samples *samples)
{
	struct interval gain = samples_ratio(samples, COLUMN_BASELINE, COLUMN_PATCHED, ALPHA);
	double precision = samples->rounds.nr < LATE_ROUNDS ? PRECISION : LATE_PRECISION;

	return gain.high < WIN_RATIO ||
	       (gain.low >= WIN_RATIO &&
		(interval_spread(gain) <= precision || samples->rounds.nr >= LAST_ROUNDS));
}

static bool has_room_to_align(const struct tuner *tuner, u32 nr_runs_first)
{
	return budget_allows(tuner, nr_runs_first + 2 * FEWEST_ROUNDS,
			     2 * tuner->project->build_seconds);
}

/* Once a small gain is confirmed, testing it for alignment comes before a narrower interval. */
static bool must_align_now(const struct tuner *tuner, const struct samples *samples, u32 nr_runs)
{
	struct interval gain = samples_ratio(samples, COLUMN_BASELINE, COLUMN_PATCHED, ALPHA);

	return gain.low >= WIN_RATIO && gain.median < SMALL_GAIN_RATIO &&
	       has_room_to_align(tuner, 0) && !has_room_to_align(tuner, 2 * nr_runs);
}

/* @attempts are in the order of the columns. A rejection of either of the first two ends it. */
static int time_in_turns(struct tuner *tuner, struct attempts attempts, u32 most_rounds,
			 struct samples **samples)
{
	int err = 0;

	*samples = samples_new(tuner->pool, NR_COLUMNS);
	for (u32 i = 0; i < attempts.nr; i++)
		attempts.at[i]->column = i;
	for (u32 round = 0; !err && round < most_rounds && !is_settled(*samples); round++) {
		if (attempts.at[COLUMN_BASELINE]->dropped || attempts.at[COLUMN_PATCHED]->dropped ||
		    must_align_now(tuner, *samples, attempts.nr) ||
		    !(round < FEWEST_ROUNDS ? budget_permits(tuner, attempts.nr) :
					      budget_allows(tuner, attempts.nr, 0)))
			break;
		budget_show(tuner, "confirming the best");
		err = runs_round(tuner, attempts, *samples);
	}
	return err;
}

/* The original, with the winner's attribute and none of its layouts. */
static int add_control(struct tuner *tuner, const struct attempt *winner, struct attempts *attempts)
{
	struct attempt *control = candidates_new(tuner);
	int err;

	if (!winner->request.vectorised.nr)
		return 0;
	control->request.vectorised = winner->request.vectorised;
	if (!budget_allows(tuner, 3 * FEWEST_ROUNDS,
			   budget_build_seconds(tuner) -
				   FEWEST_ROUNDS * budget_saving(tuner, winner)))
		runs_reject(tuner, control, "there was no time left (--time)");
	err = control->dropped ? 0 : selection_build(tuner, control);
	if (control->dropped)
		result_unavailable(tuner->result, "compiler_part", "%s",
				   control->candidate->reason);
	else
		list_add(pool_scratch(), *attempts, control);
	return err;
}

static int build_aligned(struct tuner *tuner, struct new_files changes, struct attempts *attempts)
{
	struct attempt *attempt = list_add(pool_scratch(), *attempts, candidates_new(tuner));

	return project_build_with_flags(tuner->project, changes, names_of(ALIGNMENT_FLAGS),
					&attempt->version);
}

static int check_alignment(struct tuner *tuner, const struct attempt *winner)
{
	struct attempts attempts = {};
	struct samples *samples;
	double gain = NAN;
	int err = 0;

	if (!interrupt_pending() && has_room_to_align(tuner, 0)) {
		err = build_aligned(tuner, (struct new_files){}, &attempts)	   ?:
			      build_aligned(tuner, winner->patch.files, &attempts) ?:
			      time_in_turns(tuner, attempts, LATE_ROUNDS, &samples);
		gain = err ? NAN :
			     samples_ratio(samples, COLUMN_BASELINE, COLUMN_PATCHED, ALPHA).median;
	}
	if (gain < ALIGNED_RATIO)
		confirm_keep(
			tuner, KEEPING_NO_GAIN,
			phrase("the best candidate is faster only by where its code happens to lie. With the code of both versions aligned alike, it is %s",
			       phrase_ratio(gain)));
	else if (isnan(gain))
		result_note_as(
			tuner->result, NOTE_NOISE, NULL,
			"A gain this small can come from where the code happens to lie. A longer --time would test that.");
	return err == -EINTR ? err : 0;
}

static void judge(struct tuner *tuner, struct interval gain)
{
	if (gain.low >= WIN_RATIO)
		return;
	if (isnan(gain.low))
		confirm_keep(tuner, KEEPING_OUT_OF_TIME, NO_TIME_TO_CONFIRM);
	else if (gain.median < WIN_RATIO)
		confirm_keep(
			tuner, KEEPING_NO_GAIN,
			phrase("in fresh runs the best candidate is %s, which is no gain of 3%%",
			       phrase_bounded_ratio(gain)));
	else
		confirm_keep(
			tuner, KEEPING_NOISE,
			phrase("the times vary too much to confirm a gain of 3%%. The best candidate is %s. Try a quieter machine, or a longer --time",
			       phrase_bounded_ratio(gain)));
}

static void note_figures(struct tuner *tuner, const struct attempt *winner,
			 const struct samples *samples)
{
	struct tuning *tuning = tuner->tuning;

	tuning->compiler_part = samples_ratio(samples, COLUMN_BASELINE, COLUMN_CONTROL, ALPHA);
	tuning->layout_part = samples_ratio(samples, COLUMN_CONTROL, COLUMN_PATCHED, ALPHA);
	if (tuning->layout_part.median < WIN_RATIO)
		result_note(
			tuner->result,
			"The layout adds next to nothing to the vector code. You may prefer the attribute alone, or -O3.");
	else if (winner->request.vectorised.nr && isnan(tuning->layout_part.median))
		result_note(
			tuner->result,
			"The gain may be the compiler's and not the layout's: the original was not timed with vector code.");
	effects_add(tuner,
		    (struct tuning_effect){
			    "wall_seconds", .before = samples_time(samples, COLUMN_BASELINE).median,
			    .after = samples_time(samples, COLUMN_PATCHED).median });
	effects_add(tuner, (struct tuning_effect){ "peak_bytes",
						   .before = (double)tuner->original.peak_bytes,
						   .after = (double)winner->peak_bytes });
}

static int build_clean(struct tuner *tuner, struct attempt *attempt)
{
	const struct patch *patch = &attempt->patch;
	int err;

	budget_show(tuner, "building the best in a clean copy");
	attempt->checked = attempt->dropped = false;
	err = project_build_patched(tuner->project, patch->diff, patch->diff_len, patch->folder,
				    &attempt->version);
	if (err && err != -EINTR)
		runs_blame(tuner, attempt, "its patch does not build in a clean copy");
	return err == -EINTR ? err : 0;
}

int confirm_winner(struct tuner *tuner, struct attempt *attempt)
{
	struct tuning_candidate *candidate = attempt->candidate;
	struct attempts attempts = {};
	struct samples *samples = NULL;
	struct interval gain;
	int err;

	list_add(pool_scratch(), attempts, &tuner->original);
	list_add(pool_scratch(), attempts, attempt);
	err = build_clean(tuner, attempt);
	if (!err && !attempt->dropped)
		err = add_control(tuner, attempt, &attempts) ?:
			      time_in_turns(tuner, attempts, U32_MAX, &samples);
	if (!samples || attempt->dropped)
		return err;
	gain = samples_ratio(samples, COLUMN_BASELINE, COLUMN_PATCHED, ALPHA);
	/* After a signal, the rounds so far may be too few to say more than the selection did. */
	if (err && isnan(gain.low))
		return err;
	if (!isnan(gain.low)) {
		candidate->speedup = gain;
		candidate->runs = samples_count(samples, COLUMN_PATCHED);
		candidate->confirmed = true;
	}
	judge(tuner, gain);
	if (!tuner->tuning->keeping && gain.median < SMALL_GAIN_RATIO)
		err = diagnostics_first(err, check_alignment(tuner, attempt));
	if (!tuner->tuning->keeping)
		note_figures(tuner, attempt, samples);
	return err;
}
