// SPDX-License-Identifier: GPL-2.0
/* The causes that a gap may have, and how each is removed. */
#include "advise/duel.h"
#include "base/machine.h"

#define USUAL_L1_BYTES (32 << 10)
/* In a shorter pass the loop's start and end take the time. */
#define MIN_CACHED_COUNT 64
/* A shuffle may fetch this share of the lines twice. */
#define MAX_SPLIT_SHARE 0.05
/* Along a longer run of bytes a prefetcher gets going. */
#define MAX_RUN_BYTES 2048
#define MIN_RUNS 256

static bool accesses_group(const struct duel *duel, enum side side, u32 group)
{
	const struct ll_record *record = &duel->experiment->record;

	return ll_group_leader(record, duel->layouts[side], &duel->loop->core, group) <
	       record->nr_fields;
}

u32 duel_streams(const struct duel *duel, enum side side)
{
	u32 streams = duel->layouts[side]->pointers != LL_DIRECT;

	for (u32 group = 0; group < duel->layouts[side]->nr_groups; group++)
		streams += accesses_group(duel, side, group);
	return streams;
}

static u64 entries_of(const struct ll_trial_spec *spec)
{
	return ll_order_entries(&spec->order, spec->contents.count, spec->loop->pair);
}

/* Takes over @entries. */
static void follow(struct arena *arena, u32 *entries, u64 nr)
{
	arena->entries = entries;
	arena->spec.order = (struct ll_order){ LL_FILE, 1, entries, nr };
}

static const char *use_scalar_code(struct bout *bout)
{
	if (bout->treated.spec.variant == LL_VARIANT_scalar)
		return "the code is scalar already";
	bout->treated.spec.variant = LL_VARIANT_scalar;
	return NULL;
}

static const char *use_huge_pages(struct bout *bout)
{
	if (bout->treated.spec.contents.huge)
		return "the pages are huge already; leave --pages out to test them";
	bout->treated.spec.contents.huge = true;
	return NULL;
}

/* The most records whose accessed groups, in either layout, take up @bytes with their indices. */
static u64 count_within(const struct duel *duel, u64 bytes)
{
	bool indexed = ll_order_walk(&duel->loop->order) >= LL_WALK_INDEX;
	u64 count = U64_MAX;

	for (enum side side = 0; side < NR_SIDES; side++) {
		const struct ll_layout *layout = duel->layouts[side];
		u64 block = (layout->pointers ? sizeof(void *) : 0) +
			    (indexed ? sizeof(u32) * layout->lanes : 0);

		for (u32 group = 0; group < layout->nr_groups; group++)
			if (accesses_group(duel, side, group))
				block += layout->groups[group].block_bytes;
		count = ll_min(count, bytes / ll_max(block, 1) * layout->lanes);
	}
	/* No vector loop is left with a remainder. */
	return count - count % MIN_CACHED_COUNT;
}

static void shrink(struct arena *arena, u64 count)
{
	const struct ll_order *order = &arena->spec.order;

	arena->spec.contents.count = count;
	if (order->kind == LL_FILE) {
		u64 nr = ll_min(order->nr_logged, count);
		u32 *entries = g_new(u32, nr);

		for (u64 k = 0; k < nr; k++)
			entries[k] = order->logged[k] % count;
		follow(arena, entries, nr);
	}
}

/* L1, or L2 for records so wide that too few fit there. */
static const char *fit_in_cache(struct bout *bout)
{
	const struct machine *machine = experiment_machine(bout->duel->experiment);
	const struct duel *duel = bout->duel;

	for (u32 i = 0; i < CLAMP(machine->nr_caches, 1, 2); i++) {
		u64 bytes = machine->nr_caches ? machine->caches[i].bytes : USUAL_L1_BYTES;
		u64 count = count_within(duel, bytes / 4 * 3);

		if (count / duel->loop->order.stride < MIN_CACHED_COUNT)
			continue;
		if (count >= duel->count)
			return i ? "the records fit in L2 already" :
				   "the records fit in L1 already";
		shrink(&bout->treated, count);
		snprintf(bout->test, sizeof(bout->test), "%llu records in L%u", count, i + 1);
		return NULL;
	}
	return "too few of these records fit in L1 or L2";
}

/* In L1 vector code may open a gap of its own, which would hide that memory's has closed. */
static const char *fit_scalar_code_in_cache(struct bout *bout)
{
	const char *obstacle = use_scalar_code(bout) ?: fit_in_cache(bout);
	g_autofree char *fitted = g_strdup(bout->test);

	if (obstacle)
		return obstacle;
	snprintf(bout->test, sizeof(bout->test), "scalar code and %s", fitted);
	bout->control.spec.variant = LL_VARIANT_scalar;
	bout->control_test = "with scalar code alone";
	return NULL;
}

/*
 * The share of its lines that a layout fetches twice if runs of @records are visited apart. Raises
 * @longest to the bytes that such a run takes in one group.
 */
static double split_share(const struct duel *duel, enum side side, u64 records, u64 *longest)
{
	const struct ll_layout *layout = duel->layouts[side];
	u64 whole = 0, split = 0;

	for (u32 group = 0; group <= layout->nr_groups; group++) {
		bool table = group == layout->nr_groups;
		u64 bytes;

		if (table ? !layout->pointers : !accesses_group(duel, side, group))
			continue;
		bytes = table ? records * sizeof(void *) :
				records / layout->lanes * layout->groups[group].block_bytes;
		whole += bytes;
		split += LL_LINE_BYTES - ll_min(ll_lowest_bit(bytes), LL_LINE_BYTES);
		*longest = ll_max(*longest, bytes);
	}
	return (double)split / (double)whole;
}

/*
 * Records are moved in runs that fill whole lines in both layouts, since otherwise a line would be
 * fetched once for each record in it. Gives the entries in the shortest such run, or 0.
 */
static u64 run_entries(const struct duel *duel)
{
	u64 step = duel->loop->core.pair ? 2 : 1, stride = duel->loop->order.stride;

	for (u64 entries = step; entries <= MAX_RUN_BYTES; entries += step) {
		u64 records = entries * stride, longest = 0;
		bool whole = true;

		for (enum side side = 0; side < NR_SIDES && whole; side++)
			whole = records % duel->layouts[side]->lanes == 0 &&
				split_share(duel, side, records, &longest) <= MAX_SPLIT_SHARE;
		if (whole)
			return entries == step || longest / stride <= MAX_RUN_BYTES ? entries : 0;
	}
	return 0;
}

/* Which run comes at each place: with no streams, a shuffled one. */
static u32 *reorder(const struct arena *arena, u64 run, u64 streams)
{
	u64 nr = entries_of(&arena->spec), stride = arena->spec.order.stride;
	u64 nr_runs = nr / run, length = streams ? nr_runs / streams : 0;
	u32 *entries = g_new(u32, nr);
	struct ll_permutation shuffle;

	ll_permutation_init(&shuffle, nr_runs, arena->spec.contents.seed);
	for (u64 place = 0; place * run < nr; place++) {
		u64 from = place;

		if (!streams && place < nr_runs)
			from = ll_permute(&shuffle, place);
		else if (place < length * streams)
			from = place % streams * length + place / streams;
		for (u64 k = 0; k < run && place * run + k < nr; k++)
			entries[place * run + k] = (from * run + k) * stride;
	}
	return entries;
}

/* An index list costs time of its own and ends vector code, so the control has one too. */
static const char *reorder_runs(struct bout *bout, u64 streams)
{
	const struct duel *duel = bout->duel;
	u64 run = run_entries(duel);

	if (ll_order_walk(&duel->loop->order) >= LL_WALK_INDEX)
		return "this order has no sequence for a prefetcher to follow";
	if (!run)
		return "records share lines over so long a run that it cannot be broken up";
	if (entries_of(&bout->control.spec) / run < MIN_RUNS)
		return "there are too few records to rearrange";
	if (duel->count > LL_MAX_INDEXED_COUNT)
		return "there are too many records for an index list";
	bout->control_test = "in order, through an index list too";
	bout->reordered = reorder(&bout->control, run, streams);
	follow(&bout->control, reorder(&bout->control, run, 1), entries_of(&bout->control.spec));
	return NULL;
}

/* On base pages a shuffle would add page walks, and they would be taken for lost prefetches. */
static const char *shuffle_lines(struct bout *bout)
{
	bout->control.spec.contents.huge = true;
	return reorder_runs(bout, 0);
}

static const char *match_streams(struct bout *bout)
{
	const struct duel *duel = bout->duel;
	enum side few = duel_streams(duel, SLOWER) < duel_streams(duel, FASTER) ? SLOWER : FASTER;
	enum side many = few == SLOWER ? FASTER : SLOWER;
	u32 has = duel_streams(duel, few), parts = (duel_streams(duel, many) + has / 2) / has;

	if (duel->layouts[SLOWER]->pointers || duel->layouts[FASTER]->pointers)
		return "objects behind pointers need not form a stream";
	if (parts < 2)
		return "the layouts read about as many streams already";
	bout->untreated = many;
	snprintf(bout->test, sizeof(bout->test), "%s%u streams on both sides",
		 has * parts == duel_streams(duel, many) ? "" : "about ", has * parts);
	return reorder_runs(bout, parts);
}

static const char *add_prefetch(struct bout *bout)
{
	if (bout->duel->loop->order.kind == LL_CHASE)
		return "a chase does not know its next address";
	if (bout->duel->loop->core.indivisible)
		return "the loop carries state, so prefetches cannot be put between its visits";
	bout->adds_prefetch = true;
	bout->control_test = "in the same short steps without it";
	return NULL;
}

const struct cause causes[] = {
	{ "vector_code", "vector code", "scalar code on both sides", use_scalar_code },
	{ "line_traffic", "line traffic", "records that fit in L1", fit_in_cache, .cached = true },
	{ "line_traffic_scalar", "line traffic", "scalar code and records in L1",
	  fit_scalar_code_in_cache, .cached = true },
	{ "page_walks", "page walking", "huge pages", use_huge_pages },
	{ "hardware_prefetch", "hardware prefetch", "the same lines in shuffled order",
	  shuffle_lines },
	{ "stream_count", "the number of streams", "as many streams on both sides", match_streams },
	{ "software_prefetch", "late fetching", "software prefetch added", add_prefetch },
	{}
};
