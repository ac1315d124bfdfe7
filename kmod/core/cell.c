// SPDX-License-Identifier: GPL-2.0
/*
 * Warming runs batches of passes until their times stop falling, since a cache that can hold the
 * data may take five passes to keep all of it. The first warming also chooses the variant: all of
 * them are timed in short rounds on neighbouring records, and the lowest total wins. The winner is
 * then checked against the reference over the full count, and only after that may it be sampled.
 */
#include "cell.h"
#include "check.h"
#include "lasting.h"
#include "team.h"

/* The time of a pass is kept in 1/1024 ns, since one over a few records takes only a few ns. */
#define TIME_SHIFT 10

#define WARM_BATCH_NS 40000
/*
 * How long a variant runs in each of its turns. One megabyte of base pages can be a third slower
 * than the next, so the turns of a round must be short enough to share one.
 */
#define VARIANT_WINDOW_NS 30000
#define VARIANT_ROUNDS 24
/* A loop that cannot be cut makes a whole pass in each turn, so its rounds stop after this long. */
#define VARIANT_BUDGET_NS 20000000
/*
 * Where memory is the limit, all variants tie. Scalar code would be a poor choice then, since it
 * becomes the limit on faster pages. So it must beat the others by one part in this many.
 */
#define SCALAR_MARGIN 20

/* Times have settled when this many batches in a row are less than 3% better than the best. */
#define STEADY_BATCHES 2
#define SETTLED_PERCENT 97
#define MAX_WARM_BATCHES 16
/* A pass this long reads more than most caches hold, so one steady batch is enough. */
#define LONG_PASS_NS 2000000
/* A pass this long reads more than any cache holds, so a second would be no faster. */
#define UNCACHED_PASS_NS 40000000

int ll_cell_init(struct ll_cell *cell, const struct ll_trial_spec *spec, u32 layout,
		 const struct ll_route *route, struct ll_error *error)
{
	*cell = (struct ll_cell){ layout, { spec, route } };
	cell->outcome.threads = ll_max(spec->threads.nr, 1);
	for (u32 variant = 0; variant < LL_NR_VARIANTS && !cell->pass.code; variant++) {
		cell->pass.code = ll_spec_code(spec, layout, variant);
		cell->outcome.variant = variant;
	}
	if (!cell->pass.code)
		return ll_fail(error, -EOPNOTSUPP, "there is no %s code for %.64s in %.64s",
			       ll_variant_name(spec->variant), spec->loop->name,
			       spec->layouts[layout]->name);
	return 0;
}

int ll_cell_run(struct ll_cell *cell, u64 passes, struct ll_timing *timing, struct ll_error *error)
{
	cell->pass.cursor = 0;
	return ll_lasting_run(&cell->pass, ll_size_mul(passes, cell->pass.route->entries), timing,
			      error);
}

/* This ends early at a pass that is as fast as in any earlier warming: it has nothing to gain. */
static int settle(struct ll_cell *cell, struct ll_error *error)
{
	u64 best = U64_MAX / 100;
	u32 steady = 0;

	for (u32 batch = 0; batch < MAX_WARM_BATCHES && steady < STEADY_BATCHES; batch++) {
		u64 passes = cell->last_time ?
				     ll_div_up(WARM_BATCH_NS << TIME_SHIFT, cell->last_time) :
				     1;
		struct ll_timing timing;
		int err = ll_cell_run(cell, passes, &timing, error);
		u64 time;

		if (err)
			return err;
		passes = timing.records / cell->pass.route->entries;
		time = ll_max((timing.ns << TIME_SHIFT) / passes, 1 << TIME_SHIFT);
		if (time * 100 < best * SETTLED_PERCENT)
			steady = 0;
		else
			steady += timing.ns < LONG_PASS_NS ? 1 : STEADY_BATCHES;
		if (timing.ns > UNCACHED_PASS_NS ||
		    (cell->checked && time * SETTLED_PERCENT <= cell->best_time * 100))
			steady = STEADY_BATCHES;
		best = ll_min(best, time);
		cell->last_time = time;
	}
	cell->best_time = cell->checked ? ll_min(cell->best_time, best) : best;
	return 0;
}

/*
 * The variants take turns on successive stretches of the order, forwards and then backwards. Each
 * adds the better of its two times to its total, so that no interrupt decides.
 */
static int run_variant_round(struct ll_pass *pass, u32 layout, u64 window, u64 *totals,
			     u64 *spent_ns, struct ll_error *error)
{
	u64 times[LL_NR_VARIANTS];

	for (u32 turn = 0; turn < 2 * LL_NR_VARIANTS; turn++) {
		bool back = turn >= LL_NR_VARIANTS;
		u32 variant = back ? 2 * LL_NR_VARIANTS - 1 - turn : turn;
		struct ll_timing timing;
		u64 time;
		int err;

		pass->code = ll_spec_code(pass->spec, layout, variant);
		if (!pass->code)
			continue;
		err = ll_lasting_run(pass, window, &timing, error);
		if (err)
			return err;
		*spent_ns += timing.ns;
		time = (timing.ns << 20) / timing.records;
		if (back)
			totals[variant] += ll_min(time, times[variant]);
		else
			times[variant] = time;
	}
	return 0;
}

/*
 * The rounds are spread over the pass, since a visit's cost may depend on where the record is. Their
 * times only choose: reporting them would flatter the winner.
 */
static int choose_variant(struct ll_cell *cell, struct ll_error *error)
{
	struct ll_pass pass = cell->pass;
	u64 entries = pass.route->entries, spent_ns = 0, best = U64_MAX;
	u64 window = ll_div_up(ll_size_mul(entries, VARIANT_WINDOW_NS << TIME_SHIFT),
			       cell->last_time);
	u64 lasts = pass.store->contents.lasting.passes, totals[LL_NR_VARIANTS] = {};
	struct ll_route route = *pass.route;

	/* One thread's part may fit in a cache that the whole does not, and favour another variant. */
	if (pass.spec->threads.nr > 1 && !pass.spec->threads.concurrent)
		entries = route.entries = ll_team_part_start(pass.spec, pass.store->layout, 1);
	pass.route = &route;
	if (window > entries)
		window = ll_min(ll_div_up(window, entries), lasts ?: U64_MAX) * entries;
	for (u32 round = 0; round < VARIANT_ROUNDS; round++) {
		u64 start = entries * round / VARIANT_ROUNDS, cursor = pass.cursor;
		int err;

		/*
		 * If the loop uses up its work, the records that this pass has visited have none left.
		 * So the cursor then never moves back, and a new pass starts at its beginning.
		 */
		if (window < entries && !(lasts && !cursor))
			ll_pass_seek(&pass, start);
		if (lasts)
			pass.cursor = ll_max(pass.cursor, cursor);
		err = run_variant_round(&pass, cell->layout, window, totals, &spent_ns, error);
		if (err)
			return err;
		if (pass.spec->loop->indivisible && round && spent_ns > VARIANT_BUDGET_NS)
			break;
	}
	totals[LL_VARIANT_scalar] += totals[LL_VARIANT_scalar] / SCALAR_MARGIN;
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++) {
		ll_loop_fn *code = ll_spec_code(pass.spec, cell->layout, variant);

		if (code && totals[variant] <= best) {
			best = totals[variant];
			cell->pass.code = code;
			cell->outcome.variant = variant;
		}
	}
	cell->pass.max_slice_ns = pass.max_slice_ns;
	return 0;
}

static int choose_and_check(struct ll_cell *cell, u64 checksum, struct ll_team *team,
			    struct ll_error *error)
{
	int err = 0;

	cell->pass.team = NULL;
	if (cell->pass.spec->variant == LL_VARIANT_auto)
		err = settle(cell, error) ?: choose_variant(cell, error);
	if (!err && cell->pass.store->passes)
		err = ll_store_restore(cell->pass.store, LL_WRITE, error);
	if (err)
		return err;
	cell->pass.store->passes++;
	err = ll_check_pass(&cell->pass, cell->outcome.variant, checksum, error);
	cell->outcome.checksum = cell->pass.checksum;
	cell->pass.team = team;
	if (!err && team)
		err = ll_check_together(&cell->pass, cell->outcome.variant, error);
	return err;
}

/*
 * Contents that are half used up are marked as spent, so that they are restored now and not in the
 * middle of the sample. So are those with state outside the records: all cells share that, and
 * another may have used it up.
 */
static int warm(struct ll_cell *cell, u64 checksum, struct ll_team *team, struct ll_error *error)
{
	struct ll_store *store = cell->pass.store;
	u64 lasts = store->contents.lasting.passes;
	int err = 0;

	if (lasts && (store->contents.rewind || store->passes >= lasts / 2))
		store->passes = lasts;
	if (!cell->checked)
		err = choose_and_check(cell, checksum, team, error);
	/* Contents that last for one pass are restored before each, which would undo any warming. */
	else if (lasts == 1 && cell->last_time >> TIME_SHIFT > LONG_PASS_NS)
		return 0;
	return err ?: settle(cell, error);
}

int ll_cell_warm(struct ll_cell *cell, u64 checksum, struct ll_team *team, struct ll_error *error)
{
	int err = warm(cell, checksum, team, error);

	if (err)
		return err;

	cell->checked = true;
	cell->outcome.page_size = ll_min(cell->outcome.page_size ?: U64_MAX,
					 cell->pass.store->page_size);
	cell->outcome.pass_ns = cell->last_time >> TIME_SHIFT;
	cell->outcome.max_slice_ns = cell->pass.max_slice_ns;
	return 0;
}
