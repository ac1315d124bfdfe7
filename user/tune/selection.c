// SPDX-License-Identifier: GPL-2.0
/*
 * A run of a whole program is dear, so candidates are timed only until it is clear which one to
 * confirm. Each is built and run once. Then those that are left run in rounds with the original, and
 * one drops out when, even with the noise in its favour, it would gain too little or be behind the
 * best for its record. The records' winners are then tried together, and with vector code. The best of
 * many looks better than it is, so none of these times goes into the verdict: see confirm.c.
 */
#include "base/clock.h"
#include "base/interrupt.h"
#include "tune/tuner.h"

/* Of the candidates that the profile suggests. */
#define FIRST_SINGLES 2
#define MAX_SINGLES 10
#define FEWEST_RUNS 3
#define MOST_RUNS 8
/* A larger patch must be this much faster than a smaller one. */
#define LARGER_PATCH_RATIO 1.02
/* A record's winner joins the others' with this gain. */
#define JOINING_RATIO 1.015
/* If none gains alone, it joins them unless it is slower than this. */
#define HARMLESS_RATIO 0.95

static const char *describe_obstacles(const struct diagnostics *obstacles)
{
	const struct diagnostic *first = list_find(each, obstacles->entries, each->place) ?:
						 list_first(obstacles->entries);
	size_t more = obstacles->entries.nr - 1;

	if (!first)
		return "it cannot be written";
	return phrase("%s%s%s%s", first->place ?: "", first->place ? ": " : "", first->cause,
		      more ? phrase(" (and %s)", phrase_plural((double)more, "more obstacle")) :
			     "");
}

int selection_build(struct tuner *tuner, struct attempt *attempt)
{
	struct patch *patch = &attempt->patch;
	double start = clock_seconds();
	int err = rewrite_patch(tuner->rewriting, &attempt->request, patch);

	if (interrupt_pending())
		return -EINTR;
	attempt->blocked = err;
	if (err == -EINVAL)
		runs_reject(tuner, attempt, describe_obstacles(patch->obstacles));
	else if (err)
		runs_blame(tuner, attempt, "its patch could not be written");
	else if (!patch->files.nr)
		runs_reject(tuner, attempt, "the program has this layout already");
	if (attempt->dropped)
		return 0;
	err = project_build_changed(tuner->project, patch->files, &attempt->version);
	if (err == -EINTR)
		return err;
	if (err) {
		attempt->version = NULL;
		runs_blame(tuner, attempt, "it does not build");
	}
	tuner->building_seconds += clock_seconds() - start + tuner->check_seconds;
	tuner->nr_built++;
	return 0;
}

static void update(struct tuner *tuner, struct attempt *attempt)
{
	if (attempt->candidate->reason || attempt->candidate->confirmed)
		return;
	attempt->first_round[0] = budget_run_seconds(tuner);
	attempt->candidate->runs = samples_count(tuner->samples, attempt->column);
	attempt->candidate->speedup = samples_ratio(tuner->samples, 0, attempt->column, ALPHA);
}

static bool is_timed(const struct attempt *attempt)
{
	return !isnan(attempt->candidate->speedup.median);
}

static double speedup_of(const struct attempt *attempt)
{
	return attempt->candidate->speedup.median;
}

double selection_doubt(const struct tuner *tuner, const struct attempt *attempt)
{
	return exp(2 * M_SQRT2 * runs_noise(tuner) / sqrt((double)attempt->candidate->runs));
}

static struct attempts timed(const struct tuner *tuner)
{
	return list_select(each, tuner->attempts, is_timed(each));
}

void selection_update(struct tuner *tuner)
{
	for_each(attempt, timed(tuner))
		update(tuner, attempt);
}

static struct attempts running(const struct tuner *tuner)
{
	return list_select(each, tuner->attempts, is_timed(each) && !each->dropped);
}

/* Its speed-up, less what it costs the maintainer. */
static double merit_of(const struct attempt *attempt)
{
	const struct tuning_candidate *candidate = attempt->candidate;
	double size = (double)attempt->kind / REWRITE_GROUPS + (double)candidate->changes.nr - 1 +
		      2 * !!candidate->vectorised.nr;

	if (!strcmp(candidate->layout, "soa"))
		size += 0.5;
	return speedup_of(attempt) / pow(LARGER_PATCH_RATIO, size);
}

static struct attempt *best_of(struct attempts attempts)
{
	struct attempt *best = NULL;

	for_each(attempt, attempts)
		if (!best || merit_of(attempt) > merit_of(best))
			best = attempt;
	return best;
}

/* If @by_record, only candidates for one record are rivals. Returns whether more runs would help. */
static bool review(struct tuner *tuner, bool by_record)
{
	bool open = false;

	for_each(attempt, running(tuner)) {
		struct attempts rivals = list_select(each, running(tuner),
						     !by_record || each->record == attempt->record);
		double doubt = selection_doubt(tuner, attempt), hope = speedup_of(attempt) * doubt;
		u64 runs = attempt->candidate->runs;

		/* One run may have been disturbed, and the noise is not known well so early. */
		if (runs == 1)
			hope *= 1.1;
		/* So the best is never given up for one run. */
		attempt->dropped = hope < fmax(JOINING_RATIO, speedup_of(best_of(rivals))) &&
				   (runs > 1 || attempt != best_of(rivals));
		if (attempt->dropped)
			project_drop(tuner->project, attempt->version);
		else if (runs < MOST_RUNS)
			open |= (rivals.nr > 1 && (!by_record || runs < FEWEST_RUNS)) ||
				runs < FEWEST_RUNS - 1 || speedup_of(attempt) / doubt < WIN_RATIO;
	}
	return open;
}

/* Leaves room for @nr_builds more candidates, each with a few rounds. */
static int run_rounds(struct tuner *tuner, bool by_record, u32 nr_builds)
{
	int err = 0;

	while (!err && review(tuner, by_record)) {
		double seconds = nr_builds * budget_build_seconds(tuner);
		struct attempts round = running(tuner);

		for_each(attempt, round)
			seconds -= budget_saving(tuner, attempt);
		list_add(pool_scratch(), round, &tuner->original);
		if (!budget_spares(tuner, round.nr + 2 * FEWEST_RUNS * nr_builds, seconds))
			break;
		budget_show(tuner, "timing the candidates");
		err = runs_round(tuner, round, tuner->samples);
		selection_update(tuner);
	}
	return err;
}

static bool is_blocked(const struct tuner *tuner, const struct attempt *attempt)
{
	return rewrite_obstacles(tuner->rewriting, attempt->request.changes.at[0]->record,
				 attempt->kind)
		->entries.nr;
}

/* Columns suit vector code best, and a grouping that is far ahead of them may still stay so. */
static struct attempts worth_vectorising(const struct tuner *tuner)
{
	struct attempts able = list_select(
		each, tuner->attempts, is_timed(each) && candidates_vectorisable(tuner, each).nr);
	struct attempt *best = best_of(able), *columns;
	struct attempts chosen = {};

	columns = list_find(each, able,
			    each->record == best->record &&
				    !strcmp(each->candidate->layout, "soa"));
	if (columns)
		list_add(pool_scratch(), chosen, columns);
	if (best != columns)
		list_add(pool_scratch(), chosen, best);
	return chosen;
}

/* How many builds the winners' combination and vector code, with its control, will take. */
static u32 further_builds(const struct tuner *tuner)
{
	struct attempts gaining = list_select(each, running(tuner),
					      speedup_of(each) >= JOINING_RATIO);

	return !!list_find(each, gaining, each->record != gaining.at[0]->record) +
	       2 * !!worth_vectorising(tuner).nr;
}

/*
 * The first candidate is tried if a large gain could be confirmed. Once a few have been, and one
 * gains, building on that comes before the less promising ones.
 */
static bool has_room(const struct tuner *tuner, bool single)
{
	double build = budget_build_seconds(tuner);
	u32 nr_builds = 1;

	if (tuner->nr_columns == 1)
		return budget_allows(tuner, 1 + 3 * FEWEST_ROUNDS / 2, 2 * build);
	if (single && tuner->nr_columns > FIRST_SINGLES && selection_leader(tuner))
		nr_builds += further_builds(tuner);
	return budget_spares(tuner, FEWEST_RUNS * nr_builds, nr_builds * build);
}

static int try_one(struct tuner *tuner, struct attempt *attempt, bool single)
{
	struct tuning_candidate *candidate = attempt->candidate;
	double seconds = NAN;
	int err;

	list_add(tuner->pool, tuner->tuning->candidates, candidate);
	if (single && tuner->nr_columns > MAX_SINGLES) {
		runs_reject(tuner, attempt,
			    phrase("no more than %d layouts are timed at once", MAX_SINGLES));
		return 0;
	}
	if (!is_blocked(tuner, attempt) && !has_room(tuner, single)) {
		tuner->out_of_time = true;
		runs_reject(tuner, attempt, "there was no time left (--time)");
		return 0;
	}
	budget_show(tuner, phrase("trying %s as %s", candidate->record, candidate->layout));
	err = selection_build(tuner, attempt);
	if (!err && !attempt->dropped)
		err = runs_once(tuner, attempt, &seconds);
	if (err)
		runs_reject(tuner, attempt, "it was not tried to the end");
	if (attempt->dropped)
		return err;
	attempt->column = tuner->nr_columns++;
	attempt->first_round = runs_add_round(tuner->samples);
	attempt->first_round[attempt->column] = seconds;
	update(tuner, attempt);
	return 0;
}

/* For each record its best, if that reaches @ratio, costliest first; but @instead, if given, for its record. */
static struct attempt *combine(struct tuner *tuner, struct attempts singles, double ratio,
			       struct attempt *instead)
{
	struct attempt *combined = candidates_new(tuner);

	for_each(record, tuner->result->profile.records) {
		struct attempt *best = best_of(list_select(each, singles, each->record == record));

		if (instead && instead->record == record)
			candidates_merge(tuner, combined, instead);
		else if (best && speedup_of(best) >= ratio)
			candidates_merge(tuner, combined, best);
	}
	return combined;
}

static int try_further(struct tuner *tuner)
{
	struct attempts singles = running(tuner), further = {};
	/* Records that one loop waits for may gain only together. */
	struct attempts joining = selection_leader(tuner) ? singles : timed(tuner);
	struct attempt *together = combine(tuner, joining,
					   selection_leader(tuner) ? JOINING_RATIO : HARMLESS_RATIO,
					   NULL);
	const struct attempt *first =
		best_of(list_select(each, joining, each->record == together->record));
	int err = 0;

	if (first && together->request.changes.nr > first->request.changes.nr)
		list_add(pool_scratch(), further, together);
	for_each(single, worth_vectorising(tuner)) {
		struct attempt *attempt = list_add(pool_scratch(), further,
						   combine(tuner, singles, JOINING_RATIO, single));

		attempt->request.vectorised = candidates_vectorisable(tuner, single);
		attempt->candidate->vectorised = attempt->request.vectorised;
	}
	for_each(attempt, further)
		err = err ?: try_one(tuner, list_add(tuner->pool, tuner->attempts, attempt), false);
	return err;
}

int selection_run(struct tuner *tuner)
{
	int err = 0;

	tuner->samples = samples_new(tuner->pool, MAX_COLUMNS);
	tuner->nr_columns = 1;
	for_each(attempt, tuner->attempts) {
		if (err)
			break;
		err = try_one(tuner, attempt, true);
		review(tuner, true);
	}
	return err						      ?:
		       run_rounds(tuner, true, further_builds(tuner)) ?:
		       try_further(tuner)			      ?:
									run_rounds(tuner, false, 0);
}

/* One that fell behind comes back if those ahead of it have failed. */
struct attempt *selection_leader(const struct tuner *tuner)
{
	struct attempts gaining = list_select(each, timed(tuner), speedup_of(each) >= WIN_RATIO);

	return best_of(list_select(each, gaining, !each->dropped)) ?: best_of(gaining);
}
