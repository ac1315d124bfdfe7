// SPDX-License-Identifier: GPL-2.0
/*
 * A loop may use up its own work, as one does that clears a dirty flag. So a watched copy makes pass
 * after pass, until one differs from the first. A few records are followed for thousands of passes
 * and many records for a few, since that is how often either is visited while it is timed. The core
 * then never makes more passes than were seen to be alike before it restores the contents.
 */
#include <fenv.h>

#include "source/c/repeat.h"
#include "source/c/watch.h"

#define FEWEST_RECORDS 8
#define COUNT_FACTOR 8
/* The passes at one count stop after this long, or ten times as long until there are a few. */
#define WATCH_NS 3000000
#define FEW_PASSES 24
/* There is no larger count once a pass takes this long. */
#define LONG_PASS_NS 10000000
/* Only a few records were followed for long, so many are restored after so many visits. */
#define MOST_VISITS (64ULL << 20)
/* Zeros, infinities and NaNs take shorter ways through libm, and longer ones through the x87. */
#define DRIFT (FE_UNDERFLOW | FE_OVERFLOW | FE_INVALID)

struct repeats {
	struct program *program;
	struct state *state;
	/* From a body to its struct survey. */
	GHashTable *studies;
};

struct survey {
	const struct habits *habits;
	ll_loop_fn *code;
	/* What was last watched, and how many passes were alike. */
	u64 count;
	enum ll_order_kind order;
	u64 alike;
	/* The next pass was seen to differ. */
	bool changes;
};

struct repeats *repeats_new(struct program *program, struct state *state)
{
	struct repeats *repeats = g_new(struct repeats, 1);

	*repeats = (struct repeats){ program, state,
				     g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	return repeats;
}

void repeats_delete(struct repeats *repeats)
{
	g_hash_table_unref(repeats->studies);
	g_free(repeats);
}

/* Passes over one count of records. */
struct series {
	struct ll_pass pass;
	/* For watch_pass(). */
	const u32 *index;
	struct state *state;
	u64 first_hash, alike, ns;
	bool changes, comes_back;
};

static void watch_series(struct series *series, bool only_first)
{
	u64 start = ll_host_clock_ns();
	int raised;

	feclearexcept(DRIFT);
	series->first_hash = watch_pass(&series->pass, series->index, series->state);
	raised = fetestexcept(DRIFT);
	series->alike = 1;
	series->changes = only_first;
	watch_forgive(true);
	while (!series->changes && series->ns < (series->alike < FEW_PASSES ? 10 : 1) * WATCH_NS) {
		series->changes = watch_pass(&series->pass, series->index, series->state) !=
					  series->first_hash ||
				  fetestexcept(DRIFT) != raised;
		series->alike += !series->changes;
		series->ns = ll_host_clock_ns() - start;
	}
	watch_forgive(false);
	series->ns = ll_host_clock_ns() - start;
}

static int watch_twice(struct series *series, bool only_first, struct ll_error *error)
{
	int err = ll_store_restore(series->pass.store, LL_READ | LL_WRITE, error);
	u64 saved;

	if (err)
		return err;
	saved = ll_pass_slice_begin(&series->pass);
	watch_series(series, only_first);
	ll_host_slice_end(saved);
	series->comes_back = true;
	if (!series->changes)
		return 0;
	err = ll_store_restore(series->pass.store, LL_WRITE, error);
	if (err)
		return err;
	saved = ll_pass_slice_begin(&series->pass);
	series->comes_back = watch_pass(&series->pass, series->index, series->state) ==
			     series->first_hash;
	ll_host_slice_end(saved);
	return 0;
}

static int watch_count(const struct repeats *repeats, const struct survey *survey,
		       const struct ll_trial_spec *spec, u64 count, struct series *series)
{
	struct ll_contents contents = spec->contents;
	struct ll_order order = spec->order;
	g_autofree u32 *index = NULL;
	struct ll_route route;
	struct ll_error error;
	int err;

	/* A logged order, or a long stride, is for the whole count. */
	if (count < contents.count && (order.kind == LL_FILE || order.kind == LL_STRIDE))
		order = (struct ll_order){ LL_SEQUENTIAL, 1 };
	contents.count = count;
	contents.huge = false;
	route = (struct ll_route){ order, ll_order_entries(&order, count, spec->loop->pair) };
	index = driver_index(&order, &contents, route.entries);
	*series = (struct series){ { spec, &route, .code = survey->code }, index };
	if (survey->habits->writes_elsewhere && !survey->habits->allocates)
		series->state = repeats->state;
	err = ll_pass_allocate(&series->pass, &contents, repeats->program->experiment->layouts[0],
			       spec->loop->access, &error);
	if (!err) {
		ll_store_populate(series->pass.store, 0, 1);
		err = watch_twice(series,
				  survey->habits->hides_work ||
					  (survey->changes && survey->alike == 1),
				  &error);
	}
	ll_pass_free(&series->pass);
	series->pass.route = NULL;
	series->index = NULL;
	return diagnostics_core(repeats->program->experiment->diagnostics, err, &error);
}

static void add_series(struct survey *survey, const struct series *series)
{
	if (series->changes)
		survey->alike = survey->changes ? MIN(survey->alike, series->alike) : series->alike;
	else if (!survey->changes)
		survey->alike = MAX(survey->alike, series->alike);
	survey->changes |= series->changes;
}

static int watch_counts(const struct repeats *repeats, struct survey *survey,
			const struct loop *loop, const struct ll_trial_spec *spec)
{
	u64 all = spec->contents.count, count = MIN(FEWEST_RECORDS, all);

	*survey = (struct survey){ survey->habits, survey->code, all, spec->order.kind };
	for (;;) {
		struct series series;
		int err = watch_count(repeats, survey, spec, count, &series);

		if (err)
			return err;
		if (!series.comes_back)
			experiment_withhold(
				repeats->program->experiment,
				"%s: %s() changes its own next pass, through state that cannot be put back; keep that state in the record or in a variable of this file",
				survey->habits->place, loop->core.name);
		add_series(survey, &series);
		if (count == all)
			return 0;
		count = MIN(count * COUNT_FACTOR, all);
		if (series.ns / series.alike < LONG_PASS_NS &&
		    !(survey->changes && survey->alike == 1))
			continue;
		/*
		 * Each record may lead to other memory, and all of that must be known, or else used up
		 * before the checks would blame the difference on a layout.
		 */
		if (!series.state && series.comes_back)
			return 0;
		count = all;
	}
}

static int study_loop(struct repeats *repeats, const struct loop *loop,
		      const struct ll_trial_spec *spec, struct survey **found)
{
	struct survey *survey = g_hash_table_lookup(repeats->studies, loop->body);
	int err = 0;

	if (!survey) {
		survey = g_new0(struct survey, 1);
		survey->habits = &((const struct body *)loop->body)->habits;
		g_hash_table_insert(repeats->studies, (void *)loop->body, survey);
	}
	*found = survey;
	if (!survey->code)
		err = watch_build(repeats->program, repeats->state, loop, &survey->code);
	if (err || (survey->count == spec->contents.count && survey->order == spec->order.kind))
		return err;
	return watch_counts(repeats, survey, loop, spec);
}

int repeats_protect(struct repeats *repeats, const struct loop *loop,
		    const struct ll_trial_spec *spec)
{
	struct survey *survey;

	if (!((const struct body *)loop->body)->habits.writes_elsewhere)
		return 0;
	return study_loop(repeats, loop, spec, &survey);
}

int repeats_limit(struct repeats *repeats, const struct loop *loop, struct ll_trial_spec *spec)
{
	struct ll_lasting *lasting = &spec->contents.lasting;
	u64 count = spec->contents.count;
	struct survey *survey;
	int err;

	*lasting = (struct ll_lasting){};
	if (!((const struct body *)loop->body)->habits.may_change)
		return 0;
	err = study_loop(repeats, loop, spec, &survey);
	if (err)
		return err;
	lasting->passes = MIN(survey->alike, MAX(MOST_VISITS / count, FEW_PASSES));
	lasting->place = survey->habits->place;
	lasting->changes = survey->changes;
	return 0;
}
