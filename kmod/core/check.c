// SPDX-License-Identifier: GPL-2.0
/*
 * A checksum covers one pass over freshly filled records: the number of visits, what they
 * returned, and what they changed. It is the same in every layout, so each must match that of the
 * reference, a plain loop over aos. Unrolled and vector code most often goes wrong at the end of a
 * pass. So every variant is also checked at a few small counts that end inside a block, with spare
 * records after them that must stay as they are.
 */
#include "check.h"
#include "described.h"
#include "team.h"

/* More than the widest unrolled loop takes at once, with a remainder for every narrower one. */
#define LONG_EDGE 191
/* Records beyond the pass, which must be left alone. */
#define EDGE_MARGIN 32
#define MAX_EDGE_BYTES (4 << 20)
#define MAX_EDGE_STRIDE 3

ll_loop_fn *ll_spec_code(const struct ll_trial_spec *spec, u32 layout, enum ll_variant variant)
{
	if (!ll_host_has_variant(variant) ||
	    (spec->variant != LL_VARIANT_auto && spec->variant != variant))
		return NULL;
	if (spec->code)
		return spec->code[layout].variants[variant];
	if (ll_loop_accesses(spec->contents.record, spec->loop, LL_ATOMIC))
		return ll_described_atomic_code(variant, ll_order_walk(&spec->order));
	return ll_described_code(variant, ll_order_walk(&spec->order));
}

/* An atomic instruction that crosses a line stalls every CPU, or traps. */
static bool is_aligned(const struct ll_layout *layout, u32 f, u32 size)
{
	const struct ll_place *place = &layout->places[f];
	u64 places = place->offset | layout->groups[place->group].block_bytes;

	return (places | ll_layout_step(layout, f)) % size == 0;
}

int ll_check_atomics(const struct ll_trial_spec *spec, const struct ll_loop *loop,
		     struct ll_error *error)
{
	const struct ll_record *record = spec->contents.record;

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];

		if (!(loop->access[f] & LL_ATOMIC))
			continue;
		if (!ll_field_is_word(field))
			return ll_fail(error, -EINVAL,
				       "field %.64s has %u bytes; an atomic one has 1, 2, 4 or 8",
				       field->name, field->size);
		for (u32 i = 0; i < spec->nr_layouts; i++)
			if (!is_aligned(spec->layouts[i], f, field->size))
				return ll_fail(
					error, -EINVAL,
					"field %.64s is not aligned to its size in %.64s, so it cannot be atomic",
					field->name, spec->layouts[i]->name);
	}
	return 0;
}

int ll_checksum(struct ll_pass *pass, u64 *checksum, struct ll_error *error)
{
	struct ll_store own = *pass->store, *store = &own;
	bool writes = ll_loop_accesses(store->contents.record, pass->spec->loop, LL_WRITE);
	struct ll_timing timing;
	u64 before = 0, after = 0;
	int err = 0;

	/* What only other threads' loops write is no part of it. */
	if (own.held)
		own.held = pass->spec->loop->access;
	/*
	 * A store of all fields is there to catch stray writes. Fields that stay as they were cancel
	 * out, so they may differ from one fill to the next, as pointers do.
	 */
	if (!store->held)
		err = ll_store_hash(store, LL_WRITE, &before, error);
	pass->cursor = 0;
	pass->sink = 0;
	ll_contents_rewind(&store->contents);
	if (!err)
		err = ll_pass_run(pass, pass->route->entries, &timing, error);
	if (!err && (writes || !store->held))
		err = ll_store_hash(store, LL_WRITE, &after, error);
	after += ll_contents_rewind(&store->contents);
	if (!err)
		*checksum = ll_mix(ll_mix(timing.records) + pass->sink) + after - before;
	return err;
}

int ll_reference_checksum(const struct ll_pass *aos, u64 *checksum, struct ll_error *error)
{
	struct ll_pass pass = *aos;

	pass.code = pass.spec->loop->described ? ll_described_reference : pass.spec->reference;
	return ll_checksum(&pass, checksum, error);
}

static ll_loop_fn *checked_code(const struct ll_pass *pass, enum ll_variant variant)
{
	const struct ll_trial_spec *spec = pass->spec;

	for (u32 i = 0; spec->exact_code && i < spec->nr_layouts; i++)
		if (spec->layouts[i] == pass->store->layout)
			return spec->exact_code[i].variants[variant];
	return pass->code;
}

int ll_check_pass(struct ll_pass *pass, enum ll_variant variant, u64 expected,
		  struct ll_error *error)
{
	ll_loop_fn *timed = pass->code;
	int err;

	pass->code = checked_code(pass, variant);
	err = ll_checksum(pass, &pass->checksum, error);
	pass->code = timed;
	if (err || pass->checksum == expected)
		return err;
	return ll_fail(
		error, -EDOM,
		"%.64s in %.64s (%s) does not give the plain loop's result over %llu records",
		pass->spec->loop->name, pass->store->layout->name, ll_variant_name(variant),
		pass->route->entries);
}

int ll_check_together(struct ll_pass *pass, enum ll_variant variant, struct ll_error *error)
{
	ll_loop_fn *timed = pass->code;
	int err;

	pass->code = checked_code(pass, variant);
	err = ll_team_check(pass, error);
	pass->code = timed;
	return err;
}

static int check_count(struct ll_pass *pass, u32 layout, struct ll_pass *aos, u64 count,
		       struct ll_error *error)
{
	const struct ll_trial_spec *spec = pass->spec;
	struct ll_contents contents = aos->store->contents;
	/* A logged order is for one count only; a random one takes the same code. */
	struct ll_order order = { spec->order.kind == LL_FILE ? LL_RANDOM : spec->order.kind,
				  ll_min(spec->order.stride, MAX_EDGE_STRIDE) };
	struct ll_route route;
	u64 expected = 0;
	int err;

	contents.count = count;
	pass->route = &route;
	aos->route = &route;
	err = ll_route_init(&route, &order, &contents, spec->loop->pair, error);
	if (!err)
		err = ll_store_fill(aos->store, LL_READ | LL_WRITE, error);
	if (!err)
		err = ll_reference_checksum(aos, &expected, error);
	for (u32 variant = 0; variant < LL_NR_VARIANTS && !err; variant++) {
		pass->code = ll_spec_code(spec, layout, variant);
		if (pass->code)
			err = ll_store_fill(pass->store, LL_READ | LL_WRITE, error) ?:
				      ll_check_pass(pass, variant, expected, error);
	}
	ll_route_release(&route);
	pass->route = NULL;
	aos->route = NULL;
	return err;
}

int ll_check_edges(const struct ll_trial_spec *spec, u32 layout, const struct ll_layout *aos,
		   struct ll_error *error)
{
	u64 lanes = spec->layouts[layout]->lanes;
	const u64 counts[] = { 2 * lanes + LONG_EDGE, lanes + 1, lanes - 1, 1 };
	struct ll_contents contents = spec->contents;
	/* A body may stray into any field, but a described loop needs the others to be zero. */
	const u8 *held = spec->loop->described ? spec->loop->access : NULL;
	struct ll_pass pass = { spec }, plain = { spec };
	int err;

	contents.huge = false;
	contents.count = ll_min(ll_min(counts[0] + EDGE_MARGIN, contents.count),
				ll_div_up(MAX_EDGE_BYTES, contents.record->size));
	err = ll_pass_allocate(&plain, &contents, aos, held, error);
	if (!err)
		err = ll_pass_allocate(&pass, &contents, spec->layouts[layout], held, error);
	for (u32 i = 0; i < ARRAY_SIZE(counts) && !err; i++) {
		if (!counts[i] || (i && counts[i] >= contents.count))
			continue;
		plain.store->contents.count = ll_min(counts[i] + EDGE_MARGIN, contents.count);
		pass.store->contents.count = plain.store->contents.count;
		err = check_count(&pass, layout, &plain, ll_min(counts[i], contents.count), error);
	}
	ll_pass_free(&pass);
	ll_pass_free(&plain);
	return err;
}
