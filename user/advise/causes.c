// SPDX-License-Identifier: GPL-2.0
/* The causes that a gap may have, and how each is removed. */
#include "advise/causes.h"
#include "base/machine.h"

#define USUAL_L1_BYTES (32 << 10)
/* In a shorter pass the loop's start and end take the time. */
#define MIN_CACHED_COUNT 64
/* A shuffle may fetch this share of the lines twice. */
#define MAX_SPLIT_SHARE 0.05
/* Along a longer run of bytes a prefetcher gets going. */
#define MAX_RUN_BYTES 2048
#define MIN_RUNS 256

#define name_test(treatment, ...)                                                            \
	((treatment)->tested.test = pool_printf(&(treatment)->pair->experiment->result.pool, \
						__VA_ARGS__))

static bool accesses_group(const struct layout_pair *pair, enum side side, u32 group)
{
	const struct ll_record *record = &pair->experiment->record;

	return ll_group_leader(record, pair->layouts[side], &pair->loop->core, group) <
	       record->nr_fields;
}

u32 layout_pair_streams(const struct layout_pair *pair, enum side side)
{
	u32 streams = pair->layouts[side]->pointers != LL_DIRECT;

	for (u32 group = 0; group < pair->layouts[side]->nr_groups; group++)
		streams += accesses_group(pair, side, group);
	return streams;
}

static u64 entries_of(const struct ll_trial_spec *spec)
{
	return ll_order_entries(&spec->order, spec->contents.count, spec->loop->pair);
}

/* Makes @condition visit the @nr @entries, which it takes over. */
static void set_order(struct condition *condition, u32 *entries, u64 nr)
{
	condition->entries = entries;
	condition->spec.order = (struct ll_order){ LL_FILE, 1, entries, nr };
}

static const char *use_scalar_code(struct treatment *treatment)
{
	if (treatment->treated.spec.variant == LL_VARIANT_scalar)
		return "the code is scalar already";
	treatment->treated.spec.variant = LL_VARIANT_scalar;
	return NULL;
}

static const char *use_huge_pages(struct treatment *treatment)
{
	if (treatment->treated.spec.contents.huge)
		return "the pages are huge already; leave --pages out to test them";
	treatment->treated.spec.contents.huge = true;
	return NULL;
}

/* The most records whose accessed groups, in either layout, take up @bytes with their indices. */
static u64 count_within(const struct layout_pair *pair, u64 bytes)
{
	bool indexed = ll_order_walk(&pair->loop->order) >= LL_WALK_INDEX;
	u64 count = U64_MAX;

	for (enum side side = 0; side < NR_SIDES; side++) {
		const struct ll_layout *layout = pair->layouts[side];
		u64 block = (layout->pointers ? sizeof(void *) : 0) +
			    (indexed ? sizeof(u32) * layout->lanes : 0);

		for (u32 group = 0; group < layout->nr_groups; group++)
			if (accesses_group(pair, side, group))
				block += layout->groups[group].block_bytes;
		count = ll_min(count, bytes / ll_max(block, 1) * layout->lanes);
	}
	/* No vector loop is left with a remainder. */
	return count - count % MIN_CACHED_COUNT;
}

static void shrink(struct condition *condition, u64 count)
{
	const struct ll_order *order = &condition->spec.order;

	condition->spec.contents.count = count;
	if (order->kind == LL_FILE) {
		u64 nr = ll_min(order->nr_logged, count);
		u32 *entries = g_new(u32, nr);

		for (u64 k = 0; k < nr; k++)
			entries[k] = order->logged[k] % count;
		set_order(condition, entries, nr);
	}
}

/* Shrinks the records to fit in L1, or in L2 if they are so wide that too few fit in L1. */
static const char *fit_in_cache(struct treatment *treatment)
{
	const struct machine *machine = experiment_machine(treatment->pair->experiment);
	const struct layout_pair *pair = treatment->pair;

	for (u32 i = 0; i < CLAMP(machine->nr_caches, 1, 2); i++) {
		u64 bytes = machine->nr_caches ? machine->caches[i].bytes : USUAL_L1_BYTES;
		u64 count = count_within(pair, bytes / 4 * 3);

		if (count / pair->loop->order.stride <
		    (u64)MIN_CACHED_COUNT * pair->experiment->threads)
			continue;
		if (count >= pair->count)
			return i ? "the records fit in L2 already" :
				   "the records fit in L1 already";
		shrink(&treatment->treated, count);
		name_test(treatment, "%llu records in L%u", count, i + 1);
		return NULL;
	}
	return "too few of these records fit in L1 or L2";
}

/* In L1 vector code may open a gap of its own, which would hide that the first one has closed. */
static const char *fit_scalar_code_in_cache(struct treatment *treatment)
{
	const char *obstacle = use_scalar_code(treatment) ?: fit_in_cache(treatment);

	if (obstacle)
		return obstacle;
	name_test(treatment, "scalar code and %s", treatment->tested.test);
	treatment->control.spec.variant = LL_VARIANT_scalar;
	treatment->tested.control_test = "with scalar code alone";
	return NULL;
}

/*
 * The share of its lines that a layout fetches twice if runs of @records are visited apart. Raises
 * @longest to the bytes that such a run takes in one group.
 */
static double split_share(const struct layout_pair *pair, enum side side, u64 records, u64 *longest)
{
	const struct ll_layout *layout = pair->layouts[side];
	u64 whole = 0, split = 0;

	for (u32 group = 0; group <= layout->nr_groups; group++) {
		bool table = group == layout->nr_groups;
		u64 bytes;

		if (table ? !layout->pointers : !accesses_group(pair, side, group))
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
static u64 run_entries(const struct layout_pair *pair)
{
	u64 step = pair->loop->core.pair ? 2 : 1, stride = pair->loop->order.stride;

	for (u64 entries = step; entries <= MAX_RUN_BYTES; entries += step) {
		u64 records = entries * stride, longest = 0;
		bool whole = true;

		for (enum side side = 0; side < NR_SIDES && whole; side++)
			whole = records % pair->layouts[side]->lanes == 0 &&
				split_share(pair, side, records, &longest) <= MAX_SPLIT_SHARE;
		if (whole)
			return entries == step || longest / stride <= MAX_RUN_BYTES ? entries : 0;
	}
	return 0;
}

/* An index list that interleaves the runs of @streams equal parts, or shuffles them if that is 0. */
static u32 *reorder(const struct condition *condition, u64 run, u64 streams)
{
	u64 nr = entries_of(&condition->spec), stride = condition->spec.order.stride;
	u64 nr_runs = nr / run, length = streams ? nr_runs / streams : 0;
	u32 *entries = g_new(u32, nr);
	struct ll_permutation shuffle;

	ll_permutation_init(&shuffle, nr_runs, condition->spec.contents.seed);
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
static const char *reorder_runs(struct treatment *treatment, u64 streams)
{
	const struct layout_pair *pair = treatment->pair;
	u64 run = run_entries(pair);

	if (ll_order_walk(&pair->loop->order) >= LL_WALK_INDEX)
		return "this order has no sequence for a prefetcher to follow";
	if (!run)
		return "records share lines over so long a run that it cannot be broken up";
	if (entries_of(&treatment->control.spec) / run < MIN_RUNS)
		return "there are too few records to rearrange";
	if (pair->count > LL_MAX_INDEXED_COUNT)
		return "there are too many records for an index list";
	treatment->tested.control_test = "in order, through an index list too";
	treatment->reordered = reorder(&treatment->control, run, streams);
	set_order(&treatment->control, reorder(&treatment->control, run, 1),
		  entries_of(&treatment->control.spec));
	return NULL;
}

/* On base pages a shuffle would add page walks, and they would be taken for lost prefetches. */
static const char *shuffle_lines(struct treatment *treatment)
{
	treatment->control.spec.contents.huge = true;
	return reorder_runs(treatment, 0);
}

static const char *match_streams(struct treatment *treatment)
{
	const struct layout_pair *pair = treatment->pair;
	enum side few = layout_pair_streams(pair, SLOWER) < layout_pair_streams(pair, FASTER) ?
				SLOWER :
				FASTER;
	enum side many = few == SLOWER ? FASTER : SLOWER;
	u32 has = layout_pair_streams(pair, few),
	    parts = (layout_pair_streams(pair, many) + has / 2) / has;

	if (pair->layouts[SLOWER]->pointers || pair->layouts[FASTER]->pointers)
		return "objects behind pointers need not form a stream";
	if (parts < 2)
		return "the layouts read about as many streams already";
	treatment->untreated = many;
	name_test(treatment, "%s%u streams on both sides",
		  has * parts == layout_pair_streams(pair, many) ? "" : "about ", has * parts);
	return reorder_runs(treatment, parts);
}

static const char *add_prefetch(struct treatment *treatment)
{
	if (treatment->pair->loop->order.kind == LL_CHASE)
		return "a chase does not know its next address";
	if (treatment->pair->loop->core.indivisible)
		return "the loop carries state, so prefetches cannot be put between its visits";
	treatment->adds_prefetch = true;
	treatment->tested.control_test = "in the same short steps without it";
	return NULL;
}

static const char *give_own_copies(struct treatment *treatment)
{
	struct ll_trial_spec *spec = &treatment->treated.spec;
	const struct ll_loop all = { .access = ll_spec_held(spec) };

	if (!ll_loop_accesses(spec->contents.record, &all, LL_WRITE))
		return "no thread writes, so none takes a line from another";
	spec->threads.apart = true;
	return NULL;
}

const struct cause causes_table[] = {
	{ "sharing", "sharing", "a copy of the records for each thread", give_own_copies,
	  .needs_threads = true, .because = "its threads take fewer cache lines from each other" },
	{ "vector_code", "vector code", "scalar code on both sides", use_scalar_code,
	  .because = "its loop gains more from vector instructions" },
	{ "line_traffic", "line traffic", "records that fit in L1", fit_in_cache, .cached = true,
	  .not_concurrent = true, .because = "it fetches fewer cache lines" },
	{ "line_traffic_scalar", "line traffic", "scalar code and records in L1",
	  fit_scalar_code_in_cache, .cached = true, .not_concurrent = true,
	  .because = "it fetches fewer cache lines" },
	{ "page_walks", "page walking", "huge pages", use_huge_pages,
	  .because = "it waits less for addresses to be translated (page walking)" },
	{ "hardware_prefetch", "hardware prefetch", "the same lines in shuffled order",
	  shuffle_lines, .not_concurrent = true,
	  .because = "the hardware prefetcher serves it better" },
	{ "stream_count", "the number of streams", "as many streams on both sides", match_streams,
	  .not_concurrent = true,
	  .because = "of the number of arrays that each reads at once (streams)" },
	{ "software_prefetch", "late fetching", "software prefetch added", add_prefetch,
	  .not_divided = true, .not_concurrent = true,
	  .because = "the other's cache lines are fetched too late" },
	{}
};
