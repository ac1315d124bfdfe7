// SPDX-License-Identifier: GPL-2.0
/* Runs the experiment for each cause, and writes the figures into the result. */
#include <math.h>

#include "advise/bout.h"
#include "advise/explain.h"
#include "advise/judge.h"
#include "advise/sentences.h"
#include "advise/streams.h"
#include "base/clock.h"
#include "base/machine.h"
#include "study/result.h"

#define EMULATED "times mean nothing under an emulator"

struct inquiry {
	struct duel *duel;
	struct result *result;
	struct baseline baseline;
	/* Why nothing can be timed, or NULL. */
	const char *obstacle;
	double deadline;
	u32 contests_left;
};

/* What one contest leaves unused goes to the rest. */
static double take_seconds(struct inquiry *inquiry)
{
	return fmax(inquiry->deadline - now_seconds(), 0) / inquiry->contests_left--;
}

static int find_gap(struct inquiry *inquiry)
{
	if (experiment_machine(inquiry->duel->experiment)->emulated)
		inquiry->obstacle = EMULATED;
	else if (inquiry->result->distorted)
		inquiry->obstacle = inquiry->result->distorted;
	else if (ll_trial_bytes(&inquiry->baseline.arena.spec) > user_backend.memory_limit())
		inquiry->obstacle = "both layouts do not fit in memory; try a smaller --count";
	if (!inquiry->obstacle)
		return baseline_run(&inquiry->baseline, inquiry->duel, take_seconds(inquiry));
	result_unavailable(inquiry->result, "gap", "%s", inquiry->obstacle);
	result_unavailable(inquiry->result, "streams", "%s", inquiry->obstacle);
	return 0;
}

static struct tested_cause *add_cause(struct result *result, const struct cause *cause,
				      const struct bout *bout, const struct score *score)
{
	bool timed = !score->obstacle;

	if (!timed)
		result_unavailable(result, cause->name, "%s", score->obstacle);
	return list_add_new(&result->pool, result->explanation.causes, cause->name, cause->subject,
			    pool_printf(&result->pool, "%s", bout->test), bout->control_test,
			    score->obstacle, timed ? score->treated.gap : NO_INTERVAL,
			    timed ? score->control.gap : NO_INTERVAL,
			    timed ? score->change[SLOWER] : NO_INTERVAL,
			    timed ? score->change[FASTER] : NO_INTERVAL);
}

static int test_cause(struct inquiry *inquiry, const struct cause *cause)
{
	struct bout bout = {
		.duel = inquiry->duel,
		.control = arena_of(inquiry->duel),
		.treated = arena_of(inquiry->duel),
		.untreated = NR_SIDES,
	};
	double seconds = take_seconds(inquiry);
	struct score score = {};
	int err = 0;

	g_strlcpy(bout.test, cause->test, sizeof(bout.test));
	score.obstacle = inquiry->obstacle ?: cause->arrange(&bout);
	if (!score.obstacle)
		err = bout_run(&bout, &inquiry->baseline, seconds, &score);
	bout_release(&bout);
	if (!err)
		judge_cause(add_cause(inquiry->result, cause, &bout, &score),
			    inquiry->baseline.showing.gap, cause->cached);
	return err;
}

/* As many bytes as the layout with more streams touches. */
static int test_streams(struct inquiry *inquiry)
{
	const struct duel *duel = inquiry->duel;
	enum side many = duel_streams(duel, SLOWER) > duel_streams(duel, FASTER) ? SLOWER : FASTER;
	const struct ll_trial_spec *spec = &inquiry->baseline.arena.spec;

	if (ll_order_walk(&duel->loop->order) >= LL_WALK_INDEX) {
		result_unavailable(inquiry->result, "streams", "this order reads no streams");
		return 0;
	}
	study_keep(duel->experiment->study, inquiry->result, "while reading streams");
	return streams_measure(duel->experiment,
			       ll_store_bytes(&spec->contents, duel->layouts[many],
					      spec->loop->access),
			       spec->contents.huge, duel_streams(duel, many), take_seconds(inquiry),
			       inquiry->result);
}

int explain(struct duel *duel, double seconds, struct result *result)
{
	struct inquiry inquiry = {
		.duel = duel,
		.result = result,
		.baseline = { arena_of(duel), .showing.gap = NO_INTERVAL },
		.deadline = now_seconds() + seconds,
		/* The gap and the streams, beside the causes. */
		.contests_left = 2,
	};
	int err;

	for (const struct cause *cause = causes; cause->name; cause++)
		inquiry.contests_left++;
	err = find_gap(&inquiry);
	result->explanation.gap = (struct gap){
		duel->loop->core.name,	     duel->layouts[SLOWER]->name,
		duel->layouts[FASTER]->name, duel_streams(duel, SLOWER),
		duel_streams(duel, FASTER),  inquiry.baseline.showing.gap,
	};
	for (const struct cause *cause = causes; cause->name && !err; cause++) {
		study_keep(duel->experiment->study, result, "while testing %s", cause->subject);
		err = test_cause(&inquiry, cause);
	}
	arena_release(&inquiry.baseline.arena);
	if (!err && !inquiry.obstacle)
		err = test_streams(&inquiry);
	if (!err)
		sentences_add(result);
	return err;
}
