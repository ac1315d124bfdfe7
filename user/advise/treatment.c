// SPDX-License-Identifier: GPL-2.0
/*
 * The machine drifts from one treatment to the next, so the control is timed again with each: both
 * layouts under both conditions are the four candidates of one sampling. The control is the baseline,
 * unless the treatment has side effects that a control of its own must share.
 */
#include "advise/lookahead.h"
#include "advise/treatment.h"
#include "base/clock.h"
#include "base/progress.h"
#include "core/lasting.h"
#include "measure/sampling.h"

/* The candidates are the two sides of the control, then those of the treatment. */
#define TREATED NR_SIDES
/* About the fewest rounds that give an interval. */
#define FEWEST_ROUNDS 8
/* One stretch of a random order is like any other, so this much stands for the whole pass. */
#define WINDOW_NS 1000000

#define NO_MEMORY "there is not enough memory; try a smaller --count"
#define NO_HUGE_PAGES "no huge pages were obtained; see layoutlab doctor"

struct timed_pair {
	struct experiment *experiment;
	struct condition *control, *treated;
	/* If set, the treatment is the control's own trial, visited in this order. */
	const u32 *reordered;
	enum side untreated;
	struct lookahead *lookaheads[NR_SIDES];
	/* Why the times cannot be used, or NULL. */
	const char *obstacle;
};

struct condition condition_of(const struct layout_pair *pair)
{
	return (struct condition){ experiment_spec(pair->experiment, pair->loop, pair->layouts,
						   NR_SIDES, pair->count) };
}

void condition_release(struct condition *condition)
{
	if (condition->trial)
		user_backend.release(condition->trial);
	condition->trial = NULL;
	g_clear_pointer(&condition->entries, g_free);
}

static const struct ll_pass *pass_of(const struct condition *condition, u32 layout)
{
	return ll_trial_pass(user_backend_trial(condition->trial), layout);
}

/* A cached pass runs many times in a window, and a slow one only in part. */
static int time_window(struct diagnostics *diagnostics, const struct condition *condition,
		       u32 layout, u64 pass_ns, double *ns)
{
	struct ll_pass pass = *pass_of(condition, layout);
	u64 records = ll_div_up(pass.route->entries * WINDOW_NS, pass_ns);
	struct ll_timing timing;
	struct ll_error error;
	int err = ll_lasting_run(&pass, records, &timing, &error);

	*ns = (double)timing.ns / (double)timing.records;
	return diagnostics_core(diagnostics, err, &error);
}

void condition_visit(const struct condition *condition, const u32 *entries)
{
	const struct ll_route *route = pass_of(condition, 0)->route;

	memcpy(route->index.memory, entries, route->entries * sizeof(*entries));
}

static int sample(void *context, u32 candidate, double *ns)
{
	struct timed_pair *timed = context;
	enum side side = candidate % NR_SIDES;
	bool treated = candidate >= TREATED && side != timed->untreated;
	const struct condition *condition = treated && timed->treated ? timed->treated :
									timed->control;
	enum ll_order_kind order = condition->spec.order.kind;
	bool whole = condition->spec.threads.nr ||
		     (!timed->lookaheads[side] && order != LL_RANDOM && order != LL_CHASE);
	struct ll_outcome outcome;
	struct ll_error error;
	u64 passes;
	int err;

	if (timed->reordered)
		condition_visit(condition, treated ? timed->reordered : condition->entries);
	err = whole ? backend_time(timed->experiment->diagnostics, &user_backend, condition->trial,
				   side, &outcome, ns) :
		      user_backend.warm(condition->trial, side, &outcome);
	if (err)
		return err;
	if (ll_lasting_is_brief(pass_of(condition, side), outcome.pass_ns))
		timed->obstacle =
			"the loop uses up its own work, and what lasts is too short to time";
	if (whole)
		return 0;
	if (!timed->lookaheads[side])
		return time_window(timed->experiment->diagnostics, condition, side, outcome.pass_ns,
				   ns);
	passes = ll_sample_passes(&outcome);
	err = ll_lasting_reserve(pass_of(condition, side), &passes, &error);
	if (err)
		return diagnostics_core(timed->experiment->diagnostics, err, &error);
	*ns = lookahead_time(timed->lookaheads[side], passes, treated);
	pass_of(condition, side)->store->passes += passes;
	return 0;
}

static int renew(void *context)
{
	const struct timed_pair *timed = context;
	int err = user_backend.renew(timed->control->trial);

	return err || !timed->treated ? err : user_backend.renew(timed->treated->trial);
}

static int time_pair(struct timed_pair *timed, const char *label, double seconds,
		     struct samples **samples)
{
	bool has_treatment = timed->treated || timed->reordered || timed->lookaheads[0];
	struct sampling sampling = {
		.label = label,
		.nr_candidates = has_treatment ? 2 * NR_SIDES : NR_SIDES,
		.sample = sample,
		/* Fresh memory would make a lookahead's list of addresses stale. */
		.renew = timed->lookaheads[0] ? NULL : renew,
		.context = timed,
		.seconds = seconds,
	};
	int err = sampling_run_all(timed->experiment, sampling, samples);

	progress_clear();
	return err;
}

static int prepare(const struct layout_pair *pair, struct condition *condition)
{
	return user_backend.prepare(&condition->trial, pair->experiment, pair->loop,
				    &condition->spec);
}

int treatment_run_baseline(struct baseline *baseline, struct layout_pair *pair, double seconds)
{
	struct timed_pair timed = { pair->experiment, &baseline->condition };
	const struct ll_layout *slower = pair->layouts[SLOWER];
	int err = prepare(pair, &baseline->condition);
	double start = clock_seconds();
	struct samples *samples;
	struct interval gap;
	bool swap;

	err = err ?: time_pair(&timed, "the gap", seconds, &samples);
	if (err)
		return err;
	gap = samples_ratio(samples, SLOWER, FASTER, ALPHA);
	swap = gap.median < 1;
	baseline->gap = swap ? (struct interval){ 1 / gap.median, 1 / gap.high, 1 / gap.low } : gap;
	baseline->ns[SLOWER] = samples_time(samples, swap ? FASTER : SLOWER);
	baseline->ns[FASTER] = samples_time(samples, swap ? SLOWER : FASTER);
	baseline->round_seconds = (clock_seconds() - start) / (double)samples->rounds.nr;
	if (!swap)
		return 0;
	condition_release(&baseline->condition);
	pair->layouts[SLOWER] = pair->layouts[FASTER];
	pair->layouts[FASTER] = slower;
	return prepare(pair, &baseline->condition);
}

struct treatment treatment_of(const struct layout_pair *pair, const struct cause *cause)
{
	return (struct treatment){ pair, condition_of(pair), condition_of(pair), NR_SIDES,
				   .tested = { cause->name, cause->subject, cause->test } };
}

void treatment_release(struct treatment *treatment)
{
	condition_release(&treatment->control);
	condition_release(&treatment->treated);
	g_clear_pointer(&treatment->reordered, g_free);
}

static bool lacks_huge_pages(const struct condition *condition)
{
	for (u32 i = 0; condition->trial && condition->spec.contents.huge && i < NR_SIDES; i++)
		if (pass_of(condition, i)->store->page_size < LL_MIN_HUGE_PAGE_BYTES)
			return true;
	return false;
}

static int try_prepare(const struct layout_pair *pair, struct condition *condition,
		       const char **obstacle)
{
	bool fits = ll_trial_bytes(&condition->spec) <= user_backend.memory_limit();
	int err = fits ? prepare(pair, condition) : 0;

	*obstacle = !fits ? NO_MEMORY : lacks_huge_pages(condition) ? NO_HUGE_PAGES : NULL;
	return err;
}

static int set_up(struct timed_pair *timed, struct treatment *treatment)
{
	int err = 0;

	if (treatment->adds_prefetch) {
		for (enum side side = 0; side < NR_SIDES; side++) {
			timed->lookaheads[side] = lookahead_new(pass_of(timed->control, side));
			if (!timed->lookaheads[side])
				timed->obstacle = NO_MEMORY;
		}
		return 0;
	}
	if (treatment->tested.control_test) {
		timed->control = &treatment->control;
		err = try_prepare(treatment->pair, timed->control, &timed->obstacle);
	}
	if (err || timed->obstacle)
		return err;
	if (!treatment->reordered) {
		timed->treated = &treatment->treated;
		return try_prepare(treatment->pair, timed->treated, &timed->obstacle);
	}
	/* The first warming checks the code against the reference, which ran in the control's order. */
	for (enum side side = 0; side < NR_SIDES && !err; side++)
		err = user_backend.warm(timed->control->trial, side, &(struct ll_outcome){});
	timed->reordered = treatment->reordered;
	return err;
}

static int time_with_control(struct timed_pair *timed, double seconds, struct tested_cause *tested)
{
	struct samples *samples;
	int err = time_pair(timed, tested->test, seconds, &samples);

	tested->control = samples_ratio(samples, SLOWER, FASTER, ALPHA);
	tested->ratio = samples_ratio(samples, TREATED + SLOWER, TREATED + FASTER, ALPHA);
	tested->slower_change = samples_ratio(samples, TREATED + SLOWER, SLOWER, ALPHA);
	tested->faster_change = samples_ratio(samples, TREATED + FASTER, FASTER, ALPHA);
	return err;
}

/* Where passes are too slow to time the baseline again, its first figures are the control. */
static int time_alone(struct timed_pair *timed, const struct baseline *baseline, double seconds,
		      struct tested_cause *tested)
{
	struct samples *samples;
	int err;

	timed->control = g_steal_pointer(&timed->treated);
	err = time_pair(timed, tested->test, seconds, &samples);
	tested->control = baseline->gap;
	tested->ratio = samples_ratio(samples, SLOWER, FASTER, ALPHA);
	tested->slower_change = interval_divide(samples_time(samples, SLOWER),
						baseline->ns[SLOWER]);
	tested->faster_change = interval_divide(samples_time(samples, FASTER),
						baseline->ns[FASTER]);
	return err;
}

int treatment_run(struct treatment *treatment, struct baseline *baseline, double seconds)
{
	struct timed_pair timed = { treatment->pair->experiment, &baseline->condition,
				    .untreated = treatment->untreated };
	struct tested_cause *tested = &treatment->tested;
	bool alone = !tested->control_test && 2 * FEWEST_ROUNDS * baseline->round_seconds > seconds;
	double start = clock_seconds();
	int err = set_up(&timed, treatment);

	seconds = MAX(start + seconds - clock_seconds(), 0);
	if (!err && !timed.obstacle)
		err = alone ? time_alone(&timed, baseline, seconds, tested) :
			      time_with_control(&timed, seconds, tested);
	/* Fresh memory may have come without huge pages. */
	if (!err &&
	    (lacks_huge_pages(&treatment->control) || lacks_huge_pages(&treatment->treated)))
		timed.obstacle = NO_HUGE_PAGES;
	if (!err && !timed.obstacle && isnan(tested->ratio.median))
		timed.obstacle = "the threads never ran at the same time";
	tested->reason = timed.obstacle;
	for (enum side side = 0; side < NR_SIDES; side++)
		g_clear_pointer(&timed.lookaheads[side], lookahead_delete);
	return err;
}
