// SPDX-License-Identifier: GPL-2.0
/*
 * Preparing a trial checks each layout's code at small counts, and runs the reference at the full
 * count for its checksum. The reference's records are freed before the layouts are allocated, so
 * the two never need memory together. From then on the caller decides which layout is warmed and
 * sampled when, and each call goes to that layout's cell. A trial shares no state with any other,
 * apart from what its contents' hooks and its host keep.
 */
#include "cell.h"
#include "check.h"
#include "team.h"

/* Long enough that the clock's own cost and resolution do not show. */
#define SAMPLE_NS 250000
/* Threads start a little apart, and one that is alone may be thirty times as fast. */
#define THREADED_SAMPLE_NS 1000000
/* A store gets its pages in this many parts. */
#define POPULATE_PARTS 64

struct ll_trial {
	struct ll_trial_spec spec;
	struct ll_layout *aos;
	struct ll_route route;
	/* NULL without threads. */
	struct ll_team *team;
	u64 checksum;
	u32 renewals;
	/* The layout of the last sample. */
	u32 sampled;
	struct ll_cell cells[];
};

u64 ll_spec_layout_key(const struct ll_trial_spec *spec, const struct ll_layout *layout)
{
	struct ll_loop all = *spec->loop;

	all.access = ll_spec_held(spec);
	return ll_layout_access_key(spec->contents.record, layout, &all);
}

u64 ll_trial_bytes(const struct ll_trial_spec *spec)
{
	const struct ll_contents *contents = &spec->contents;
	/* The reference needs an array of structs, though only until the layouts are allocated. */
	u64 reference = ll_size_mul(contents->count, contents->record->size), bytes = 0;

	for (u32 i = 0; i < spec->nr_layouts; i++)
		bytes = ll_size_add(bytes,
				    ll_store_bytes(contents, spec->layouts[i], ll_spec_held(spec)));
	return ll_size_add(ll_size_add(ll_max(bytes, reference), ll_team_bytes(spec)),
			   ll_route_bytes(&spec->order, contents->count, spec->loop->pair));
}

static void free_stores(struct ll_trial *trial)
{
	ll_team_unbind(trial->team);
	for (u32 i = 0; i < trial->spec.nr_layouts; i++)
		ll_pass_free(&trial->cells[i].pass);
}

/* For the memory that is timed. That of the checks is the caller's. */
static struct ll_contents timed_contents(const struct ll_trial *trial)
{
	return trial->team ? ll_team_contents(trial->team) : trial->spec.contents;
}

/*
 * Some regions of free memory are a fifth slower than others, and no layout should always get those.
 * So each renewal starts with another layout, and the layouts take turns to get a part of their pages.
 */
static int allocate(struct ll_trial *trial, struct ll_error *error)
{
	const struct ll_trial_spec *spec = &trial->spec;
	const struct ll_contents contents = timed_contents(trial);
	u32 nr = spec->nr_layouts;
	int err = 0;

	for (u32 k = 0; k < nr && !err; k++) {
		u32 i = (k + trial->renewals) % nr;

		err = ll_pass_allocate(&trial->cells[i].pass, &contents, spec->layouts[i],
				       ll_spec_held(spec), error);
	}
	for (u32 k = 0; k < nr * POPULATE_PARTS && !err; k++) {
		ll_store_populate(trial->cells[(k + trial->renewals) % nr].pass.store, k / nr,
				  POPULATE_PARTS);
		err = ll_host_yield(spec->contents.host, error);
	}
	for (u32 i = 0; i < nr && !err; i++)
		err = ll_store_fill(trial->cells[i].pass.store, LL_READ | LL_WRITE, error);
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
	err = ll_check_atomics(spec, spec->loop, error) ?: ll_team_check_spec(spec, error);
	if (err)
		return err;
	bytes = ll_size_add(ll_trial_bytes(spec), other_bytes);
	limit = ll_host_memory_limit();
	if (bytes > limit)
		return ll_fail(
			error, -ENOMEM,
			"%llu records need %llu MiB of memory, and only %llu MiB can be spared: lower the count, or name fewer layouts",
			spec->contents.count, ll_div_up(bytes, 1 << 20), limit >> 20);
	return 0;
}

static int init_route(struct ll_trial *trial, struct ll_error *error)
{
	const struct ll_contents contents = timed_contents(trial);

	return ll_route_init(&trial->route, &trial->spec.order, &contents, trial->spec.loop->pair,
			     error);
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
		err = ll_cell_init(&made->cells[i], &made->spec, i, &made->route, error) ?:
			      ll_check_edges(spec, i, made->aos, error);
	if (!err && spec->threads.nr)
		err = ll_team_new(&made->team, &made->spec, error);
	if (!err)
		err = init_route(made, error) ?: run_reference(made, error);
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
	ll_team_delete(trial->team);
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

static int find_cell(struct ll_trial *trial, u32 layout, struct ll_cell **cell,
		     struct ll_error *error)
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
	struct ll_cell *cell;
	int err = find_cell(trial, layout, &cell, error);

	if (err)
		return err;
	err = ll_cell_warm(cell, trial->checksum, trial->team, error);
	*outcome = cell->outcome;
	return err;
}

int ll_trial_sample(struct ll_trial *trial, u32 layout, u64 passes, struct ll_timing *timing,
		    struct ll_error *error)
{
	struct ll_cell *cell;
	int err = find_cell(trial, layout, &cell, error);

	if (err)
		return err;
	if (!cell->checked)
		return ll_fail(error, -EINVAL, "warm a layout before sampling it");
	trial->sampled = layout;
	return ll_cell_run(cell, passes, timing, error);
}

int ll_trial_idle(struct ll_trial *trial, u64 slices, struct ll_error *error)
{
	struct ll_timing timing;
	struct ll_cell *cell;
	int err = find_cell(trial, trial->sampled, &cell, error);

	if (err)
		return err;
	/* What threads spend beside the loop goes on starting together. */
	if (cell->pass.team)
		return ll_team_run(&cell->pass, 0, &timing, error);
	return ll_pass_idle(&cell->pass, slices, error);
}

u64 ll_sample_passes(const struct ll_outcome *outcome)
{
	return ll_div_up(outcome->threads > 1 ? THREADED_SAMPLE_NS : SAMPLE_NS, outcome->pass_ns);
}

const struct ll_pass *ll_trial_pass(const struct ll_trial *trial, u32 layout)
{
	return &trial->cells[layout].pass;
}
