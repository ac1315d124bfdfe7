// SPDX-License-Identifier: GPL-2.0
/* The control is timed again beside each treatment, since the machine drifts between them. */
#include "advise/bout.h"
#include "advise/lookahead.h"
#include "base/clock.h"
#include "core/lasting.h"
#include "measure/contest.h"
#include "base/progress.h"

/* The entrants are the two sides of the control, then those of the treatment. */
#define TREATED NR_SIDES
/* About the fewest that give an interval. */
#define FEWEST_ROUNDS 8
/* One stretch of a random order is like any other, so this much stands for the whole pass. */
#define WINDOW_NS 1000000

struct ring {
	const struct experiment *experiment;
	struct arena *control, *treated;
	/* If set, the treatment is the control's own trial, visited in this order. */
	const u32 *reordered;
	enum side untreated;
	struct lookahead *lookaheads[NR_SIDES];
	/* Some entrant could not be timed between two restorings. */
	bool too_brief;
};

struct arena arena_of(const struct duel *duel)
{
	return (struct arena){ experiment_spec(duel->experiment, duel->loop, duel->layouts,
					       NR_SIDES, duel->count) };
}

void arena_release(struct arena *arena)
{
	if (arena->trial)
		user_backend.release(arena->trial);
	arena->trial = NULL;
	g_clear_pointer(&arena->entries, g_free);
}

static const struct ll_pass *pass_of(const struct arena *arena, u32 layout)
{
	return ll_trial_pass(user_backend_trial(arena->trial), layout);
}

/* A cached pass runs many times in a window, and a slow one only in part. */
static int time_window(struct diagnostics *diagnostics, const struct arena *arena, u32 layout,
		       u64 pass_ns, double *ns)
{
	struct ll_pass pass = *pass_of(arena, layout);
	u64 records = ll_div_up(pass.route->entries * WINDOW_NS, pass_ns);
	struct ll_timing timing;
	struct ll_error error;
	int err = ll_lasting_run(&pass, records, &timing, &error);

	*ns = (double)timing.ns / (double)timing.records;
	return diagnostics_core(diagnostics, err, &error);
}

void arena_visit(const struct arena *arena, const u32 *entries)
{
	const struct ll_route *route = pass_of(arena, 0)->route;

	memcpy(route->index.memory, entries, route->entries * sizeof(*entries));
}

static int sample(void *context, u32 entrant, double *ns)
{
	struct ring *ring = context;
	enum side side = entrant % NR_SIDES;
	bool treated = entrant >= TREATED && side != ring->untreated;
	const struct arena *arena = treated && ring->treated ? ring->treated : ring->control;
	enum ll_order_kind order = arena->spec.order.kind;
	bool whole = !ring->lookaheads[side] && order != LL_RANDOM && order != LL_CHASE;
	struct ll_outcome outcome;
	struct ll_error error;
	u64 passes;
	int err;

	if (ring->reordered)
		arena_visit(arena, treated ? ring->reordered : arena->entries);
	err = whole ? backend_time(ring->experiment->diagnostics, &user_backend, arena->trial, side,
				   &outcome, ns) :
		      user_backend.warm(arena->trial, side, &outcome);
	if (err)
		return err;
	ring->too_brief |= ll_lasting_is_brief(pass_of(arena, side), outcome.pass_ns);
	if (whole)
		return 0;
	if (!ring->lookaheads[side])
		return time_window(ring->experiment->diagnostics, arena, side, outcome.pass_ns, ns);
	passes = ll_sample_passes(&outcome);
	err = ll_lasting_reserve(pass_of(arena, side), &passes, &error);
	if (err)
		return diagnostics_core(ring->experiment->diagnostics, err, &error);
	*ns = lookahead_time(ring->lookaheads[side], passes, treated);
	pass_of(arena, side)->store->passes += passes;
	return 0;
}

static int renew(void *context)
{
	const struct ring *ring = context;
	int err = user_backend.renew(ring->control->trial);

	return err || !ring->treated ? err : user_backend.renew(ring->treated->trial);
}

static struct showing showing_at(const struct samples *samples, u32 first)
{
	return (struct showing){
		.ns = { samples_time(samples, first + SLOWER),
			samples_time(samples, first + FASTER) },
		.gap = samples_ratio(samples, first + SLOWER, first + FASTER, ALPHA),
	};
}

/* Sets all of @score that @ring has entrants for. Returns the number of rounds. */
static int fight(struct ring *ring, const char *label, double seconds, struct score *score)
{
	bool has_treatment = ring->treated || ring->reordered || ring->lookaheads[0];
	const struct contest contest = {
		.label = label,
		.nr_entrants = has_treatment ? 2 * NR_SIDES : NR_SIDES,
		.sample = sample,
		/* A list of addresses would not survive it. */
		.renew = ring->lookaheads[0] ? NULL : renew,
		.context = ring,
		.seconds = seconds,
		.keep_losers = true,
		.precision = ring->experiment->settings->precision,
		.emulated = experiment_machine(ring->experiment)->emulated,
	};
	struct samples *samples = samples_new(contest.nr_entrants);
	int err = contest_run(&contest, samples);
	int rounds = (int)samples_count(samples, 0);

	progress_clear();
	score->control = showing_at(samples, 0);
	if (has_treatment) {
		score->treated = showing_at(samples, TREATED);
		for (enum side side = 0; side < NR_SIDES; side++)
			score->change[side] = samples_ratio(samples, TREATED + side, side, ALPHA);
	}
	if (ring->too_brief)
		score->obstacle =
			"the loop uses up its own work, and what lasts is too short to time";
	samples_delete(samples);
	return err ?: rounds;
}

static int prepare(const struct duel *duel, struct arena *arena)
{
	return user_backend.prepare(&arena->trial, duel->experiment, duel->loop, &arena->spec);
}

static int swap_sides(struct baseline *baseline, struct duel *duel)
{
	const struct ll_layout *slower = duel->layouts[SLOWER];
	struct showing was = baseline->showing;

	arena_release(&baseline->arena);
	duel->layouts[SLOWER] = duel->layouts[FASTER];
	duel->layouts[FASTER] = slower;
	baseline->showing = (struct showing){
		.ns = { was.ns[FASTER], was.ns[SLOWER] },
		.gap = { 1 / was.gap.median, 1 / was.gap.high, 1 / was.gap.low },
	};
	return prepare(duel, &baseline->arena);
}

void bout_release(struct bout *bout)
{
	arena_release(&bout->control);
	arena_release(&bout->treated);
	g_clear_pointer(&bout->reordered, g_free);
}

int baseline_run(struct baseline *baseline, struct duel *duel, double seconds)
{
	struct ring ring = { duel->experiment, .control = &baseline->arena };
	int err = prepare(duel, &baseline->arena);
	double start = now_seconds();
	struct score score = {};
	int rounds = err ?: fight(&ring, "the gap", seconds, &score);

	if (rounds <= 0)
		return rounds;
	baseline->showing = score.control;
	baseline->round_seconds = (now_seconds() - start) / rounds;
	return score.control.gap.median < 1 ? swap_sides(baseline, duel) : 0;
}

static bool lacks_huge_pages(const struct arena *arena)
{
	for (u32 i = 0; arena->trial && arena->spec.contents.huge && i < arena->spec.nr_layouts;
	     i++)
		if (pass_of(arena, i)->store->page_size < LL_HUGE_PAGE_BYTES)
			return true;
	return false;
}

#define NO_MEMORY "there is not enough memory; try a smaller --count"
#define NO_HUGE_PAGES "no huge pages were obtained; see layoutlab doctor"

static int enter(const struct duel *duel, struct arena *arena, struct score *score)
{
	int err;

	if (ll_trial_bytes(&arena->spec) > user_backend.memory_limit()) {
		score->obstacle = NO_MEMORY;
		return 0;
	}
	err = prepare(duel, arena);
	if (!err && lacks_huge_pages(arena))
		score->obstacle = NO_HUGE_PAGES;
	return err;
}

static int set_up(struct ring *ring, struct bout *bout, struct score *score)
{
	int err = 0;

	if (bout->adds_prefetch) {
		for (enum side side = 0; side < NR_SIDES; side++) {
			ring->lookaheads[side] = lookahead_new(pass_of(ring->control, side));
			if (!ring->lookaheads[side])
				score->obstacle = NO_MEMORY;
		}
		return 0;
	}
	if (bout->control_test) {
		ring->control = &bout->control;
		err = enter(bout->duel, ring->control, score);
	}
	if (err || score->obstacle)
		return err;
	if (!bout->reordered) {
		ring->treated = &bout->treated;
		return enter(bout->duel, ring->treated, score);
	}
	/* The first warming checks the code against the reference, which ran in the control's order. */
	for (enum side side = 0; side < NR_SIDES && !err; side++)
		err = user_backend.warm(ring->control->trial, side, &(struct ll_outcome){});
	ring->reordered = bout->reordered;
	return err;
}

/* Where passes are too slow to time the baseline again, its first figures are the control. */
static int fight_alone(struct bout *bout, const struct baseline *baseline, double seconds,
		       struct score *score)
{
	struct ring ring = { bout->duel->experiment, .control = &bout->treated };
	int rounds = fight(&ring, bout->test, seconds, score);

	score->treated = score->control;
	score->control = baseline->showing;
	for (enum side side = 0; side < NR_SIDES; side++)
		score->change[side] = interval_divide(score->treated.ns[side],
						      score->control.ns[side]);
	return rounds;
}

int bout_run(struct bout *bout, struct baseline *baseline, double seconds, struct score *score)
{
	struct ring ring = { bout->duel->experiment, .control = &baseline->arena,
			     .untreated = bout->untreated };
	bool alone = !bout->control_test && 2 * FEWEST_ROUNDS * baseline->round_seconds > seconds;
	double start = now_seconds();
	int err = set_up(&ring, bout, score);

	seconds = MAX(start + seconds - now_seconds(), 0);
	if (!err && !score->obstacle)
		err = alone ? fight_alone(bout, baseline, seconds, score) :
			      fight(&ring, bout->test, seconds, score);
	/* Renewing may have lost them. */
	if (err >= 0 && (lacks_huge_pages(&bout->control) || lacks_huge_pages(&bout->treated)))
		score->obstacle = NO_HUGE_PAGES;
	for (enum side side = 0; side < NR_SIDES; side++)
		lookahead_delete(ring.lookaheads[side]);
	return MIN(err, 0);
}
