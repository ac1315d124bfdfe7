// SPDX-License-Identifier: GPL-2.0
/*
 * The user's code cannot be forced down a branch, since the test may be all that keeps it from a null
 * pointer or a division by zero. So the two extremes are timed as described loops: one makes every
 * access that the loop may, and the other only those that no branch decides.
 */
#include "base/phrase.h"
#include "measure/verdict.h"
#include "study/guard.h"
#include "study/result.h"

/* Each extreme gets this share of the measurement's time. */
#define EXTREME_SHARE 0.4

struct review {
	const struct measurement *measurement;
	struct result *result;
	/* One for each loop; and the one to report, which is a costly one if there is any. */
	struct guard *guards, *first;
	/* A loop without a guard is the same at both extremes, so it is timed once if it runs alone. */
	struct loop_times *times;
};

static void withhold(const struct experiment *experiment, struct result *result, const char *reason)
{
	result->withheld = pool_printf(&result->pool, "%s", reason);
	/* An emulator or a removed loop is the stronger reason, so it stays. */
	if (!experiment_machine(experiment)->emulated && !result->loop_removed)
		result_no_verdict(result, reason);
}

static struct loop described_loop(const struct loop *loop, const u8 *access)
{
	struct loop described = { .weight = loop->weight,
				  .order = loop->order,
				  .order_name = loop->order_name,
				  .thread = loop->thread };

	described.core = (struct ll_loop){ .name = loop->core.name,
					   .access = access,
					   .first_field = loop->core.first_field,
					   .pair = loop->core.pair,
					   .described = true };
	if (!access[described.core.first_field])
		described.core.first_field = 0;
	while (!access[described.core.first_field])
		described.core.first_field++;
	return described;
}

/* Another winner is measured against aos alone; aos is measured against every layout. */
static void keep_rivals(struct experiment *experiment, const char *winner)
{
	for (u32 i = 1; i < experiment->nr_layouts; i++) {
		if (!strcmp(experiment->layouts[i]->name, winner)) {
			experiment->layouts[1] = experiment->layouts[i];
			experiment->nr_layouts = 2;
		}
	}
}

static int measure_extreme(const struct review *review, bool least, struct result *extreme)
{
	const struct measurement *real = review->measurement;
	struct experiment copy = *real->experiment;
	const struct measurement measurement = { .experiment = &copy,
						 .backend = real->backend,
						 .count = real->count,
						 .seconds = real->seconds * EXTREME_SHARE,
						 .times = review->times };
	g_autofree struct loop *loops = g_new(struct loop, copy.nr_loops);
	const char *winner = review->result->verdict.layout;
	struct settings settings = *copy.settings;
	int err;

	for (u32 i = 0; i < copy.nr_loops; i++) {
		loops[i] = described_loop(&copy.loops[i], least ? review->guards[i].least :
								  copy.loops[i].core.access);
		if (copy.concurrent || memcmp(review->guards[i].least, copy.loops[i].core.access,
					      copy.record.nr_fields))
			review->times[i] = (struct loop_times){};
	}
	copy.loops = loops;
	/* Its notes are not about the user's loops. */
	copy.result = (struct result){};
	keep_rivals(&copy, winner);
	/* A loop that branches may not vectorise, so a winner must not need that. */
	if (strcmp(winner, "aos"))
		settings.variant = LL_VARIANT_scalar;
	copy.settings = &settings;
	err = measure_run(&measurement, extreme);
	result_clear(&copy.result);
	return err;
}

/* Withholds the verdict unless it holds at that extreme, and else sets its @speedup there. */
static int confirm(const struct review *review, bool least, struct interval *speedup)
{
	struct verdict *verdict = &review->result->verdict;
	struct result extreme __cleared = {};
	int err = measure_extreme(review, least, &extreme);

	if (err)
		return err;
	if (g_strcmp0(verdict->layout, extreme.verdict.layout)) {
		withhold(
			review->measurement->experiment, review->result,
			phrase("%s. On these values %s is best, but %s with %s guarded access made. %s",
			       review->first->finding, verdict->layout,
			       extreme.verdict.layout ? "not" : "that is not certain",
			       least ? "no" : "every", review->first->remedy));
		return 0;
	}
	*speedup = extreme.verdict.speedup;
	/* In a mix, the best layout for a guarded loop alone must hold both ways too. */
	for (u32 l = 0; l < verdict->loops.nr; l++)
		if (review->guards[l].finding &&
		    g_strcmp0(verdict->loops.at[l]->layout, extreme.verdict.loops.at[l]->layout))
			verdict_withhold(verdict->loops.at[l], review->guards[l].finding);
	return 0;
}

static int confirm_both_ways(const struct review *review)
{
	struct guarded_verdict guard = { review->first->finding, review->first->remedy };
	int err = confirm(review, false, &guard.all);

	if (!err && !review->result->withheld)
		err = confirm(review, true, &guard.none);
	if (!err && !review->result->withheld)
		review->result->verdict.guard = guard;
	return err;
}

static void doubt_aos(const struct review *review, u32 loop)
{
	const char *reason = review->guards[loop].whole_array;
	struct verdict *verdict = &review->result->verdict;

	if (!reason || review->measurement->experiment->nr_layouts == 1)
		return;
	if (!g_strcmp0(verdict->layout, "aos"))
		withhold(review->measurement->experiment, review->result, reason);
	else if (loop < verdict->loops.nr && !g_strcmp0(verdict->loops.at[loop]->layout, "aos"))
		verdict_withhold(verdict->loops.at[loop], reason);
}

int verdict_check_guards(const struct measurement *measurement, struct result *result)
{
	struct experiment *experiment = measurement->experiment;
	g_autofree struct guard *guards = g_new(struct guard, experiment->nr_loops);
	struct review review = { measurement, result, guards, .times = loop_times_new(experiment) };

	if (result->withheld)
		return 0;
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		int err = guard_of_loop(&guards[i], experiment, &experiment->loops[i],
					measurement->count);

		if (err)
			return err;
		doubt_aos(&review, i);
		if (guards[i].finding && (!review.first || guards[i].costly > review.first->costly))
			review.first = &guards[i];
	}
	if (!review.first || experiment->nr_layouts == 1)
		return 0;
	if (result->verdict.layout && !review.first->costly)
		return confirm_both_ways(&review);
	withhold(experiment, result, phrase("%s. %s", review.first->finding, review.first->remedy));
	return 0;
}
