// SPDX-License-Identifier: GPL-2.0
/*
 * The fields of the records are gone through by rising address, and each adds its threads to the line
 * that it is on. A line is shared if it is written and has two threads. For a loop it is truly shared
 * if the same holds of one value there that the loop uses, and else falsely: another layout would end
 * that. Most of the records need no look. Concurrent loops repeat their pattern, and threads that
 * divide a scan meet only where their parts do.
 */
#include "core/team.h"
#include "model/sharing.h"
#include "study/describe.h"

/* Who comes to a record, a value or a line: one more than a thread's number, or one of these. */
#define NOBODY 0
#define SEVERAL 0xffff

/* Unless the model is to be exact, more records than this are judged by fewer. */
#define QUICK_RECORDS (16U << 20)
#define SAMPLE_RECORDS (1U << 20)

enum mark {
	FALSELY = 1,
	TRULY = 2
};

/* Which thread of one loop comes to each slot. */
struct visitors {
	const struct loop *loop;
	struct ll_order order;
	u64 entries;
	/* Where the parts start, and the last ends. */
	u64 starts[LL_MAX_THREADS + 1];
	/* By slot, if it does not follow from the stride; else NULL. */
	u16 *table;
};

struct use {
	u16 threads;
	bool written;
	/* A bit for each loop. */
	u64 loops;
};

struct line {
	u64 number;
	struct use use;
	/* The loops that use a value which is itself shared; and the fields of the other values. */
	u64 truly;
	u32 nr_bystanders, bystanders[LL_LINE_BYTES];
};

struct census {
	const struct experiment *experiment;
	const struct ll_layout *layout;
	struct pool pool;
	u64 count;
	/* The loops that run at one time. */
	u32 nr_loops;
	struct visitors *visitors;
	/* Of u32: the fields that they access, by group and offset. */
	GArray *fields;

	struct line line;
	/* How many lines each one that is found stands for. */
	double weight;
	double shared[LL_MAX_CONCURRENT_LOOPS], truly[LL_MAX_CONCURRENT_LOOPS];
	u8 *marks;
};

static u16 join(u16 a, u16 b)
{
	return !a || a == b ? b : b ? SEVERAL : a;
}

static u16 visitor_at(const struct census *census, const struct visitors *visitors, u64 entry)
{
	u32 nr = census->experiment->threads, part;

	if (census->experiment->concurrent)
		return 1 + visitors->loop->thread;
	part = entry * nr / visitors->entries;
	while (entry < visitors->starts[part])
		part--;
	while (entry >= visitors->starts[part + 1])
		part++;
	return 1 + part;
}

static u16 visitor_of(const struct census *census, const struct visitors *visitors, u64 slot)
{
	u64 stride = visitors->order.stride;

	if (visitors->table)
		return visitors->table[slot];
	if (slot % stride || slot / stride >= visitors->entries)
		return NOBODY;
	return visitor_at(census, visitors, slot / stride);
}

static bool is_shared(struct use use)
{
	return use.written && use.threads == SEVERAL;
}

static void add_use(struct use *sum, struct use use)
{
	*sum = (struct use){ join(sum->threads, use.threads), sum->written || use.written,
			     sum->loops | use.loops };
}

static void end_line(struct census *census)
{
	struct line *line = &census->line;

	for (u32 l = 0; is_shared(line->use) && l < census->nr_loops; l++) {
		census->shared[l] += line->use.loops >> l & 1 ? census->weight : 0;
		census->truly[l] += line->truly >> l & 1 ? census->weight : 0;
	}
	for (u32 i = 0; is_shared(line->use) && i < line->nr_bystanders; i++)
		census->marks[line->bystanders[i]] |= FALSELY;
	line->use = (struct use){};
	line->truly = line->nr_bystanders = 0;
}

static void add_value(struct census *census, u32 f, u64 slot)
{
	u64 start = ll_layout_offset(census->layout, f, slot);
	u64 end = start + census->experiment->record.fields[f].size;
	struct line *line = &census->line;
	struct use use = {};

	for (u32 l = 0; l < census->nr_loops; l++) {
		u8 access = census->visitors[l].loop->core.access[f];
		u16 visitor = access ? visitor_of(census, &census->visitors[l], slot) : NOBODY;

		if (visitor)
			add_use(&use, (struct use){ visitor, access & LL_WRITE, 1ULL << l });
	}
	for (u64 number = start / LL_LINE_BYTES; use.threads && number * LL_LINE_BYTES < end;
	     number++) {
		if (number != line->number)
			end_line(census);
		line->number = number;
		add_use(&line->use, use);
		if (is_shared(use)) {
			line->truly |= use.loops;
			census->marks[f] |= TRULY;
		} else {
			line->bystanders[line->nr_bystanders++] = f;
		}
	}
}

/* Slot @first starts a line in every group. */
static void scan(struct census *census, u64 first, u64 last, double weight)
{
	const u32 *fields = (const u32 *)census->fields->data;
	const struct ll_layout *layout = census->layout;

	census->weight = weight;
	for (u32 i = 0, end = 0; i < census->fields->len; i = end) {
		while (end < census->fields->len &&
		       layout->places[fields[end]].group == layout->places[fields[i]].group)
			end++;
		for (u64 block = first; block < last; block += layout->lanes)
			for (u32 k = i; k < end; k++)
				for (u64 slot = block; slot < MIN(block + layout->lanes, last);
				     slot++)
					add_value(census, fields[k], slot);
		end_line(census);
	}
}

/* After so many slots, every group is at the start of a line again. */
static u64 aligned_slots(const struct ll_layout *layout)
{
	u64 sizes = LL_LINE_BYTES;

	for (u32 g = 0; g < layout->nr_groups; g++)
		sizes |= layout->groups[g].block_bytes;
	return layout->lanes * (LL_LINE_BYTES / ll_lowest_bit(sizes));
}

static void scan_borders(struct census *census)
{
	const struct visitors *visitors = census->visitors;
	u64 window = aligned_slots(census->layout), done = 0;

	for (u32 part = 1; part < census->experiment->threads; part++) {
		u64 first = visitors->starts[part] * visitors->order.stride / window * window;

		if (first >= done && first < census->count)
			scan(census, first, MIN(first + window, census->count), 1);
		done = first + window;
	}
}

/* The number of slots after which concurrent loops repeat their pattern. */
static u64 period_of(const struct census *census)
{
	u64 period = aligned_slots(census->layout);

	for (u32 l = 0; l < census->nr_loops; l++) {
		u64 stride = census->visitors[l].order.stride, divisor = period;

		for (u64 rest = stride, next; rest; divisor = rest, rest = next)
			next = divisor % rest;
		period = ll_size_mul(period / divisor, stride);
	}
	return period;
}

/* The end is looked at apart, since a loop over pairs may leave out its last record. */
static void scan_periods(struct census *census)
{
	u64 period = period_of(census), repeats = (census->count / period ?: 1) - 1;

	if (repeats)
		scan(census, 0, period, (double)repeats);
	scan(census, repeats * period, census->count, 1);
}

static bool needs_table(const struct census *census, const struct visitors *visitors)
{
	if (visitors->order.kind == LL_FILE)
		return true;
	if (census->experiment->concurrent && visitors->entries == census->count)
		return false;
	return ll_order_walk(&visitors->order) >= LL_WALK_INDEX ||
	       census->layout->pointers == LL_POINTERS_SHUFFLED;
}

static void fill_table(struct census *census, struct visitors *visitors)
{
	u64 seed = census->experiment->settings->seed;
	struct ll_permutation shuffle, slots;

	ll_permutation_init(&shuffle, census->count, seed);
	ll_layout_slots(&slots, census->count, seed);
	visitors->table = pool_array(&census->pool, u16, census->count);
	for (u64 k = 0; k < visitors->entries; k++) {
		u64 slot = ll_order_at(&visitors->order, &shuffle, k);

		if (census->layout->pointers == LL_POINTERS_SHUFFLED)
			slot = ll_permute(&slots, slot);
		visitors->table[slot] = join(visitors->table[slot],
					     visitor_at(census, visitors, k));
	}
}

/* Returns how many of the loops need a table. */
static u32 find_visitors(struct census *census, const struct loop *loops, u64 count)
{
	const struct experiment *experiment = census->experiment;
	u32 tables = 0;

	census->count = count;
	census->visitors = pool_array(&census->pool, struct visitors, census->nr_loops);
	for (u32 l = 0; l < census->nr_loops; l++) {
		const struct ll_trial_spec spec = experiment_spec(experiment, &loops[l], NULL, 0,
								  count);
		struct visitors *visitors = &census->visitors[l];

		visitors->loop = &loops[l];
		visitors->order = spec.order;
		visitors->entries = ll_order_entries(&spec.order, count, spec.loop->pair);
		for (u32 part = 0; !experiment->concurrent && part <= experiment->threads; part++)
			visitors->starts[part] = ll_team_part_start(&spec, census->layout, part);
		tables += needs_table(census, visitors);
	}
	return tables;
}

/* Returns whether any is written. */
static bool find_fields(struct census *census, const struct loop *loops)
{
	u8 all = 0;

	census->fields = pool_keep_array(&census->pool, g_array_new(false, false, sizeof(u32)));
	for (u32 f = 0; f < census->experiment->record.nr_fields; f++) {
		u8 access = 0;

		for (u32 l = 0; l < census->nr_loops; l++)
			access |= loops[l].core.access[f];
		if (access)
			g_array_append_val(census->fields, f);
		all |= access;
	}
	g_array_sort_with_data(census->fields, describe_compare_places, census->layout->places);
	return all & LL_WRITE;
}

static bool has_log(const struct loop *loops, u32 nr)
{
	while (nr && loops[nr - 1].order.kind != LL_FILE)
		nr--;
	return nr;
}

/* False if there is not the memory for it. */
static bool count_lines(struct census *census, const struct loop *loops, u64 count)
{
	const struct experiment *experiment = census->experiment;
	u32 tables;

	census->count = count;
	if (experiment->threads == 1 || !find_fields(census, loops))
		return true;
	tables = find_visitors(census, loops, count);
	if (!tables && !experiment->concurrent) {
		scan_borders(census);
		return true;
	}
	if (!tables && (period_of(census) <= QUICK_RECORDS || experiment->settings->exact)) {
		scan_periods(census);
		return true;
	}
	if (count > QUICK_RECORDS && !experiment->settings->exact &&
	    !has_log(loops, census->nr_loops))
		tables = find_visitors(census, loops, SAMPLE_RECORDS);
	if (tables * census->count * sizeof(u16) > machine_free_bytes() / 2)
		return false;
	for (u32 l = 0; l < census->nr_loops; l++)
		if (needs_table(census, &census->visitors[l]))
			fill_table(census, &census->visitors[l]);
	scan(census, 0, census->count, (double)count / (double)census->count);
	return true;
}

static struct names marked_fields(const struct census *census, struct pool *pool, enum mark mark)
{
	const struct ll_record *record = &census->experiment->record;
	struct names names = {};

	for (u32 f = 0; f < record->nr_fields; f++)
		if (census->marks[f] & mark)
			list_add(pool, names, record->fields[f].name);
	return names;
}

static void fill_rows(struct experiment *experiment, const struct ll_layout *layout,
		      const struct loop *loops, u32 nr_loops, u64 count, bool overcounted)
{
	g_autofree u8 *marks = g_malloc0(experiment->record.nr_fields);
	struct census census = { experiment, layout, .nr_loops = nr_loops, .marks = marks };
	struct result *result = &experiment->result;
	bool counted = count_lines(&census, loops, count);

	if (!counted)
		result_unavailable(result, "shared_lines",
				   "there is not the memory to count them; lower --count");
	for (u32 l = 0; counted && l < nr_loops; l++) {
		struct prediction *model =
			&result_row(result, loops[l].core.name, layout->name, count)->model;

		model->figures[MODEL_SHARED_LINES] = round(census.shared[l]);
		model->figures[MODEL_TRULY_SHARED_LINES] = round(census.truly[l]);
		model->figures[MODEL_FALSELY_SHARED_LINES] = round(census.shared[l]) -
							     round(census.truly[l]);
		model->falsely_shared = marked_fields(&census, &result->pool, FALSELY);
		model->truly_shared = marked_fields(&census, &result->pool, TRULY);
		if (census.count < count || (overcounted && census.shared[l] > 0))
			model->estimated |= SHARING_FIGURES;
	}
	pool_clear(&census.pool);
}

void sharing_fill(struct experiment *experiment, u64 count, bool overcounted)
{
	u32 together = experiment->concurrent ? experiment->nr_loops : 1;

	for (u32 i = 0; i < experiment->nr_layouts; i++)
		for (u32 l = 0; l < experiment->nr_loops; l += together)
			fill_rows(experiment, experiment->layouts[i], &experiment->loops[l],
				  together, count, overcounted);
}
