// SPDX-License-Identifier: GPL-2.0
#include "check.h"

/* Long enough that the clock's own cost and resolution do not show. */
#define SAMPLE_NS 250000
#define WARM_BATCH_NS 40000
/* One megabyte of base pages can be a third slower than the next, so a round must stay within one. */
#define VARIANT_WINDOW_NS 30000
#define VARIANT_ROUNDS 41
/* A loop that takes whole passes gets fewer rounds, once they have taken this long. */
#define VARIANT_BUDGET_NS 20000000
#define FEWEST_VARIANT_ROUNDS 3
/*
 * While memory is slow all variants tie, and on better pages scalar code would then set the time.
 * So it must gain one part in this many over the vector variants.
 */
#define SCALAR_MARGIN 20

/* Times have settled when this many batches in a row are less than 3% better than the best. */
#define CALM_BATCHES 2
#define SETTLED_PERCENT 97
#define MAX_WARM_BATCHES 16
/* Passes this long are past most caches, and passes that long past all of them. */
#define LONG_PASS_NS 2000000
#define ENDLESS_PASS_NS 40000000

#define DEALING_TURNS 64

/* The user's loop may drive its data somewhere untypical, so that is filled anew this often. */
#define REFILL_PASSES 8

/* One layout of the trial. */
struct cell {
	struct ll_pass pass;
	struct ll_outcome outcome;
	bool checked;
	u64 passes_since_fill;
	/* Of a warm pass, in 1/1024 ns: the last and the best ever. */
	u64 last_time, best_time;
};

struct ll_trial {
	struct ll_trial_spec spec;
	struct ll_layout *aos;
	struct ll_route route;
	u64 checksum;
	u32 renewals;
	/* The layout of the last sample. */
	u32 sampled;
	struct cell cells[];
};

u64 ll_trial_bytes(const struct ll_trial_spec *spec)
{
	const struct ll_contents *contents = &spec->contents;
	/* The reference needs an array of structs, though only until the layouts are allocated. */
	u64 reference = ll_size_mul(contents->count, contents->record->size), bytes = 0;

	for (u32 i = 0; i < spec->nr_layouts; i++)
		bytes = ll_size_add(bytes,
				    ll_store_bytes(contents, spec->layouts[i], spec->loop->access));
	return ll_size_add(ll_max(bytes, reference),
			   ll_route_bytes(&spec->order, contents->count, spec->loop->pair));
}

static void free_stores(struct ll_trial *trial)
{
	for (u32 i = 0; i < trial->spec.nr_layouts; i++)
		ll_pass_free(&trial->cells[i].pass);
}

/*
 * Some stretches of free memory are a fifth slower than others. So the layouts are dealt their pages
 * in many small turns, and each time another of them starts.
 */
static int allocate(struct ll_trial *trial, struct ll_error *error)
{
	const struct ll_trial_spec *spec = &trial->spec;
	u32 nr = spec->nr_layouts;
	int err = 0;

	for (u32 k = 0; k < nr && !err; k++) {
		u32 i = (k + trial->renewals) % nr;

		err = ll_pass_allocate(&trial->cells[i].pass, &spec->contents, spec->layouts[i],
				       spec->loop->access, error);
	}
	for (u32 k = 0; k < nr * DEALING_TURNS && !err; k++) {
		ll_store_populate(trial->cells[(k + trial->renewals) % nr].pass.store, k / nr,
				  DEALING_TURNS);
		err = ll_host_yield(error);
	}
	for (u32 i = 0; i < nr && !err; i++) {
		trial->cells[i].passes_since_fill = 0;
		err = ll_store_fill(trial->cells[i].pass.store, LL_READ | LL_WRITE, error);
	}
	if (err)
		free_stores(trial);
	return err;
}

static int run_reference(struct ll_trial *trial, struct ll_error *error)
{
	const struct ll_trial_spec *spec = &trial->spec;
	struct ll_pass aos = { spec, &trial->route };
	int err = ll_pass_allocate(&aos, &spec->contents, trial->aos, spec->loop->access, error);

	if (!err) {
		ll_store_populate(aos.store, 0, 1);
		err = ll_store_fill(aos.store, LL_READ | LL_WRITE, error);
	}
	if (!err)
		err = ll_reference_checksum(&aos, &trial->checksum, error);
	ll_pass_free(&aos);
	return err;
}

static int prepare_cell(struct ll_trial *trial, u32 i, struct ll_error *error)
{
	const struct ll_trial_spec *spec = &trial->spec;
	struct cell *cell = &trial->cells[i];

	cell->pass = (struct ll_pass){ spec, &trial->route };
	for (u32 variant = 0; variant < LL_NR_VARIANTS && !cell->pass.code; variant++) {
		cell->pass.code = ll_spec_code(spec, i, variant);
		cell->outcome.variant = variant;
	}
	if (!cell->pass.code)
		return ll_fail(error, -EOPNOTSUPP, "there is no %s code for %.64s in %.64s",
			       ll_variant_name(spec->variant), spec->loop->name,
			       spec->layouts[i]->name);
	return ll_check_edges(spec, i, trial->aos, error);
}

int ll_trial_check(const struct ll_trial_spec *spec, u64 other_bytes, struct ll_error *error)
{
	int err = ll_order_check(&spec->order, spec->contents.count, spec->loop->pair, error);
	u64 bytes, limit;

	if (err)
		return err;
	if (!spec->nr_layouts)
		return ll_fail(error, -EINVAL, "there is no layout to measure");
	if (!ll_loop_accesses(spec->contents.record, spec->loop, LL_READ | LL_WRITE))
		return ll_fail(error, -EINVAL, "%.64s reads and writes no field", spec->loop->name);
	bytes = ll_size_add(ll_trial_bytes(spec), other_bytes);
	limit = ll_host_memory_limit();
	if (bytes > limit)
		return ll_fail(
			error, -ENOMEM,
			"%llu records need %llu MiB of memory, and only %llu MiB can be spared: lower the count, or name fewer layouts",
			spec->contents.count, ll_div_up(bytes, 1 << 20), limit >> 20);
	return 0;
}

int ll_trial_prepare(struct ll_trial **trial, const struct ll_trial_spec *spec,
		     struct ll_error *error)
{
	int err = ll_trial_check(spec, 0, error);
	struct ll_trial *made;

	if (err)
		return err;
	made = ll_calloc(1, sizeof(*made) + spec->nr_layouts * sizeof(made->cells[0]));
	if (!made)
		return ll_no_memory(error);
	made->spec = *spec;

	err = ll_layout_new(&made->aos, spec->contents.record, "aos", error);
	for (u32 i = 0; i < spec->nr_layouts && !err; i++)
		err = prepare_cell(made, i, error);
	if (!err)
		err = ll_route_init(&made->route, &spec->order, &spec->contents, spec->loop->pair,
				    error);
	if (!err)
		err = run_reference(made, error);
	if (!err)
		err = allocate(made, error);
	if (err)
		ll_trial_release(made);
	else
		*trial = made;
	return err;
}

void ll_trial_release(struct ll_trial *trial)
{
	if (!trial)
		return;
	free_stores(trial);
	ll_route_release(&trial->route);
	ll_layout_delete(trial->aos);
	ll_free(trial);
}

int ll_trial_renew(struct ll_trial *trial, struct ll_error *error)
{
	free_stores(trial);
	trial->renewals++;
	return allocate(trial, error);
}

static int run_passes(struct cell *cell, u64 passes, struct ll_timing *timing,
		      struct ll_error *error)
{
	cell->passes_since_fill += passes;
	cell->pass.cursor = 0;
	return ll_pass_run(&cell->pass, ll_size_mul(passes, cell->pass.route->entries), timing,
			   error);
}

/*
 * A cache that holds the data may take five passes to keep all of it. A pass that is as fast as any
 * before has nothing left to gain.
 */
static int settle(struct cell *cell, struct ll_error *error)
{
	u64 best = U64_MAX / 100;
	u32 calm = 0;

	for (u32 batch = 0; batch < MAX_WARM_BATCHES && calm < CALM_BATCHES; batch++) {
		u64 passes = cell->last_time ? ll_div_up(WARM_BATCH_NS << 10, cell->last_time) : 1;
		struct ll_timing timing;
		int err = run_passes(cell, passes, &timing, error);
		u64 time = ll_max((timing.ns << 10) / passes, 1 << 10);

		if (err)
			return err;
		if (time * 100 < best * SETTLED_PERCENT)
			calm = 0;
		else
			calm += timing.ns < LONG_PASS_NS ? 1 : CALM_BATCHES;
		if (timing.ns > ENDLESS_PASS_NS ||
		    (cell->checked && time * SETTLED_PERCENT <= cell->best_time * 100))
			calm = CALM_BATCHES;
		best = ll_min(best, time);
		cell->last_time = time;
	}
	cell->best_time = cell->checked ? ll_min(cell->best_time, best) : best;
	return 0;
}

/* The variants take turns on successive stretches of the order, and the fastest gets a vote. */
static int run_variant_round(struct ll_pass *pass, u32 layout, u64 window, u32 *votes,
			     u64 *spent_ns, struct ll_error *error)
{
	u64 best = U64_MAX;
	u32 winner = 0;

	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++) {
		struct ll_timing timing;
		u64 time;
		int err;

		pass->code = ll_spec_code(pass->spec, layout, variant);
		if (!pass->code)
			continue;
		err = ll_pass_run(pass, window, &timing, error);
		if (err)
			return err;
		*spent_ns += timing.ns;
		time = (timing.ns << 20) / timing.records;
		if (variant == LL_VARIANT_scalar)
			time += time / SCALAR_MARGIN;
		if (time < best) {
			best = time;
			winner = variant;
		}
	}
	votes[winner]++;
	return 0;
}

/* These times only choose: reporting them would flatter the winner. */
static int choose_variant(struct cell *cell, u32 layout, struct ll_error *error)
{
	struct ll_pass pass = cell->pass;
	u64 entries = pass.route->entries, spent_ns = 0;
	u64 window = ll_div_up(ll_size_mul(entries, VARIANT_WINDOW_NS << 10), cell->last_time);
	u32 votes[LL_NR_VARIANTS] = {};

	if (window > entries)
		window = ll_round_up(window, entries);
	for (u32 round = 0; round < VARIANT_ROUNDS; round++) {
		int err = run_variant_round(&pass, layout, window, votes, &spent_ns, error);

		if (err)
			return err;
		if (round + 1 >= FEWEST_VARIANT_ROUNDS && spent_ns > VARIANT_BUDGET_NS)
			break;
	}
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (votes[variant] > votes[cell->outcome.variant])
			cell->outcome.variant = variant;
	cell->pass.code = ll_spec_code(pass.spec, layout, cell->outcome.variant);
	cell->pass.max_slice_ns = pass.max_slice_ns;
	return 0;
}

static int refill(struct cell *cell, struct ll_error *error)
{
	const struct ll_trial_spec *spec = cell->pass.spec;

	cell->passes_since_fill = 0;
	if (!ll_loop_accesses(spec->contents.record, spec->loop, LL_WRITE))
		return 0;
	return ll_store_fill(cell->pass.store, LL_WRITE, error);
}

static int qualify(struct ll_trial *trial, u32 layout, struct ll_error *error)
{
	struct cell *cell = &trial->cells[layout];
	int err = 0;

	if (trial->spec.variant == LL_VARIANT_auto)
		err = settle(cell, error) ?: choose_variant(cell, layout, error);
	if (!err && cell->passes_since_fill)
		err = refill(cell, error);
	if (err)
		return err;
	cell->passes_since_fill++;
	return ll_check_pass(&cell->pass, cell->outcome.variant, trial->checksum, error);
}

static int find_cell(struct ll_trial *trial, u32 layout, struct cell **cell, struct ll_error *error)
{
	if (layout >= trial->spec.nr_layouts)
		return ll_fail(error, -EINVAL, "there is no layout number %u", layout);
	*cell = &trial->cells[layout];
	if (!(*cell)->pass.store)
		return ll_fail(error, -EINVAL, "renewing failed, so the layouts have no memory");
	return 0;
}

int ll_trial_warm(struct ll_trial *trial, u32 layout, struct ll_outcome *outcome,
		  struct ll_error *error)
{
	struct cell *cell;
	int err = find_cell(trial, layout, &cell, error);

	if (err)
		return err;
	if (!cell->checked)
		err = qualify(trial, layout, error);
	else if (trial->spec.contents.init && cell->passes_since_fill >= REFILL_PASSES)
		err = refill(cell, error);
	if (!err)
		err = settle(cell, error);
	if (err)
		return err;

	cell->checked = true;
	cell->outcome.checksum = trial->checksum;
	cell->outcome.page_size = ll_min(cell->outcome.page_size ?: U64_MAX,
					 cell->pass.store->page_size);
	cell->outcome.pass_ns = cell->last_time >> 10;
	cell->outcome.max_slice_ns = cell->pass.max_slice_ns;
	*outcome = cell->outcome;
	return 0;
}

int ll_trial_sample(struct ll_trial *trial, u32 layout, u64 passes, struct ll_timing *timing,
		    struct ll_error *error)
{
	struct cell *cell;
	int err = find_cell(trial, layout, &cell, error);

	if (err)
		return err;
	if (!cell->checked)
		return ll_fail(error, -EINVAL, "warm a layout before sampling it");
	trial->sampled = layout;
	return run_passes(cell, passes, timing, error);
}

int ll_trial_idle(struct ll_trial *trial, u64 slices, struct ll_error *error)
{
	struct cell *cell;

	return find_cell(trial, trial->sampled, &cell, error) ?:
		       ll_pass_idle(&cell->pass, slices, error);
}

u64 ll_sample_passes(const struct ll_outcome *outcome)
{
	return ll_div_up(SAMPLE_NS, outcome->pass_ns);
}

const struct ll_pass *ll_trial_pass(const struct ll_trial *trial, u32 layout)
{
	return &trial->cells[layout].pass;
}
