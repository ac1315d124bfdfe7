// SPDX-License-Identifier: GPL-2.0
/* Runs the experiment for each cause, and writes the figures into the result. */
#include <math.h>

#include "advise/bout.h"
#include "advise/explain.h"
#include "advise/judge.h"
#include "advise/sentences.h"
#include "advise/streams.h"
#include "base/machine.h"
#include "cmd/partial.h"
#include "report/tree.h"
#include "study/result.h"

#define EMULATED "times mean nothing under an emulator"

struct inquiry {
	struct duel *duel;
	json_t *result;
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
	if (machine_get()->emulated)
		inquiry->obstacle = EMULATED;
	else if (tree_at(inquiry->result, "distorted"))
		inquiry->obstacle = text_at(inquiry->result, "distorted");
	else if (ll_trial_bytes(&inquiry->baseline.arena.spec) > user_backend.memory_limit())
		inquiry->obstacle = "both layouts do not fit in memory; try a smaller --count";
	if (!inquiry->obstacle)
		return baseline_run(&inquiry->baseline, inquiry->duel, take_seconds(inquiry));
	result_unavailable(inquiry->result, "gap", "%s", inquiry->obstacle);
	result_unavailable(inquiry->result, "streams", "%s", inquiry->obstacle);
	return 0;
}

static json_t *gap_json(const struct duel *duel, struct interval gap)
{
	return json_pack("{s:o, s:o, s:o, s:i, s:i, s:o}", "loop", json_text(duel->loop->core.name),
			 "slower", json_text(duel->layouts[SLOWER]->name), "faster",
			 json_text(duel->layouts[FASTER]->name), "slower_streams",
			 duel_streams(duel, SLOWER), "faster_streams", duel_streams(duel, FASTER),
			 "ratio", interval_json(gap));
}

static json_t *cause_json(const struct cause *cause, const struct bout *bout,
			  const struct score *score)
{
	const struct {
		const char *key;
		struct interval value;
	} figures[] = {
		{ "ratio", score->treated.gap },
		{ "control", score->control.gap },
		{ "slower_change", score->change[SLOWER] },
		{ "faster_change", score->change[FASTER] },
	};
	json_t *row = json_pack("{s:s, s:s, s:s, s:s?, s:s?}", "name", cause->name, "subject",
				cause->subject, "test", bout->test, "control_test",
				bout->control_test, "reason", score->obstacle);

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		json_object_set_new(row, figures[i].key,
				    score->obstacle ? json_null() :
						      interval_json(figures[i].value));
	return row;
}

static int test_cause(struct inquiry *inquiry, const struct cause *cause, json_t *rows)
{
	struct bout bout = {
		.duel = inquiry->duel,
		.control = arena_of(inquiry->duel),
		.treated = arena_of(inquiry->duel),
		.untreated = NR_SIDES,
	};
	double seconds = take_seconds(inquiry);
	struct score score = {};
	json_t *row;
	int err = 0;

	g_strlcpy(bout.test, cause->test, sizeof(bout.test));
	score.obstacle = inquiry->obstacle ?: cause->arrange(&bout);
	if (!score.obstacle)
		err = bout_run(&bout, &inquiry->baseline, seconds, &score);
	bout_release(&bout);
	if (err)
		return err;

	row = cause_json(cause, &bout, &score);
	judge_cause(row, inquiry->baseline.showing.gap, cause->cached);
	json_array_append_new(rows, row);
	if (score.obstacle)
		result_unavailable(inquiry->result, cause->name, "%s", score.obstacle);
	return 0;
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
	partial_save(inquiry->result, "while reading streams");
	return streams_measure(ll_store_bytes(&spec->contents, duel->layouts[many],
					      spec->loop->access),
			       spec->contents.huge, duel_streams(duel, many), take_seconds(inquiry),
			       inquiry->result);
}

int explain(struct duel *duel, double seconds, json_t *result)
{
	struct inquiry inquiry = {
		.duel = duel,
		.result = result,
		.baseline = { arena_of(duel), .showing.gap = { NAN, NAN, NAN } },
		.deadline = now_seconds() + seconds,
		/* The gap and the streams, beside the causes. */
		.contests_left = 2,
	};
	json_t *rows = json_array();
	int err;

	for (const struct cause *cause = causes; cause->name; cause++)
		inquiry.contests_left++;
	err = find_gap(&inquiry);
	json_object_set_new(result, "gap", gap_json(duel, inquiry.baseline.showing.gap));
	json_object_set_new(result, "causes", rows);
	json_object_set_new(result, "streams", json_array());
	for (const struct cause *cause = causes; cause->name && !err; cause++) {
		partial_save(result, "while testing %s", cause->subject);
		err = test_cause(&inquiry, cause, rows);
	}
	arena_release(&inquiry.baseline.arena);
	if (!err && !inquiry.obstacle)
		err = test_streams(&inquiry);
	if (!err)
		sentences_add(result);
	return err;
}
