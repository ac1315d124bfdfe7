// SPDX-License-Identifier: GPL-2.0
/* The control is timed again beside each treatment, since the machine drifts between them. */
#include "advise/bout.h"
#include "advise/lookahead.h"
#include "measure/contest.h"

/* The entrants are the two sides of the control, then those of the treatment. */
#define TREATED NR_SIDES

struct ring {
	struct arena *control, *treated;
	enum side untreated;
	struct lookahead *lookaheads[NR_SIDES];
};

struct arena arena_of(const struct duel *duel)
{
	return (struct arena){ backend_spec(duel->experiment, duel->loop, duel->layouts, NR_SIDES,
					    duel->count) };
}

void arena_release(struct arena *arena)
{
	if (arena->trial)
		user_backend.release(arena->trial);
	arena->trial = NULL;
	g_clear_pointer(&arena->entries, g_free);
}

static int time_with_lookahead(const struct ring *ring, enum side side, bool prefetch, double *ns)
{
	struct ll_outcome outcome;
	int err = user_backend.warm(ring->control->trial, side, &outcome);

	if (!err)
		*ns = lookahead_time(ring->lookaheads[side], ll_sample_passes(&outcome), prefetch);
	return err;
}

static int sample(void *context, u32 entrant, double *ns)
{
	const struct ring *ring = context;
	enum side side = entrant % NR_SIDES;
	bool treated = entrant >= TREATED && side != ring->untreated;
	const struct arena *arena = treated ? ring->treated : ring->control;
	struct ll_outcome outcome;

	if (ring->lookaheads[side])
		return time_with_lookahead(ring, side, treated, ns);
	return backend_time(&user_backend, arena->trial, arena->spec.nr_layouts > 1 ? side : 0,
			    &outcome, ns);
}

static int renew(void *context)
{
	const struct ring *ring = context;
	int err = user_backend.renew(ring->control->trial);

	return err || !ring->treated ? err : user_backend.renew(ring->treated->trial);
}

static int fight(struct ring *ring, const char *label, double seconds, struct score *score)
{
	const struct contest contest = {
		.label = label,
		.nr_entrants = ring->treated || ring->lookaheads[0] ? 2 * NR_SIDES : NR_SIDES,
		.sample = sample,
		/* A list of addresses would not survive it. */
		.renew = ring->lookaheads[0] ? NULL : renew,
		.context = ring,
		.seconds = seconds,
		.keep_losers = true,
	};
	struct samples *samples = samples_new(contest.nr_entrants);
	int err = contest_run(&contest, samples);

	if (!err)
		score->control = samples_ratio(samples, SLOWER, FASTER, ALPHA);
	if (!err && contest.nr_entrants > NR_SIDES) {
		score->treated = samples_ratio(samples, TREATED + SLOWER, TREATED + FASTER, ALPHA);
		for (enum side side = 0; side < NR_SIDES; side++)
			score->change[side] = samples_ratio(samples, TREATED + side, side, ALPHA);
	}
	samples_delete(samples);
	return err;
}

int bout_gap(const struct duel *duel, struct arena *plain, double seconds, struct interval *gap)
{
	struct ring ring = { .control = plain };
	int err = user_backend.prepare(&plain->trial, duel->experiment, duel->loop, &plain->spec);
	struct score score = {};

	if (!err)
		err = fight(&ring, "the gap", seconds, &score);
	*gap = score.control;
	return err;
}

static const struct ll_pass *pass_of(const struct arena *arena, u32 layout)
{
	return ll_trial_pass(user_backend_trial(arena->trial), layout);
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

	if (score->obstacle)
		return 0;
	if (ll_trial_bytes(&arena->spec) > user_backend.memory_limit()) {
		score->obstacle = NO_MEMORY;
		return 0;
	}
	err = user_backend.prepare(&arena->trial, duel->experiment, duel->loop, &arena->spec);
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
	ring->treated = &bout->treated;
	return err ?: enter(bout->duel, ring->treated, score);
}

int bout_run(struct bout *bout, struct arena *plain, double seconds, struct score *score)
{
	struct ring ring = { .control = plain, .untreated = bout->untreated };
	double deadline = now_seconds() + seconds;
	int err = set_up(&ring, bout, score);

	if (!err && !score->obstacle)
		err = fight(&ring, bout->test, MAX(deadline - now_seconds(), 0), score);
	/* Renewing may have lost them. */
	if (!err && (lacks_huge_pages(&bout->control) || lacks_huge_pages(&bout->treated)))
		score->obstacle = NO_HUGE_PAGES;
	for (enum side side = 0; side < NR_SIDES; side++)
		lookahead_delete(ring.lookaheads[side]);
	return err;
}
