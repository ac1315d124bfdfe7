// SPDX-License-Identifier: GPL-2.0
/*
 * Where the addresses of a pass repeat, its lines and pages are counted by the closed forms of
 * periodic.c. Otherwise the pass is played and its lines are put in a set; for a very long pass a
 * shorter one is played, and the figures are scaled up. The same two ways give the number of units
 * in each set of a cache, which shows the sets that overflow.
 */
#include "model/footprint.h"
#include "model/periodic.h"

/* Up to this count, listing the lines of a pass takes less time than filling its records would. */
#define QUICK_LIST_RECORDS (16U << 20)
#define SAMPLE_ENTRIES (32U << 10)
/* Once a pass has this many times the units that a level holds, nearly every set overflows. */
#define OVERFLOW_FACTOR 16
#define RECENT_LINES 256

static u64 list_count(const struct pass *pass, bool exact)
{
	if (pass->shapes.of_record)
		return pass->shapes.nr_traced;
	if (exact || pass->order.kind == LL_FILE || pass->count <= QUICK_LIST_RECORDS)
		return pass->count;
	return ll_min(pass->count, SAMPLE_ENTRIES * pass->order.stride);
}

static bool is_partly_listed(const struct footprint *footprint)
{
	return footprint->nr_listed && footprint->nr_listed < footprint->stream.pass.count;
}

static u64 scale_up(const struct footprint *footprint, u64 figure)
{
	return (__uint128_t)figure * footprint->stream.pass.count / footprint->nr_listed;
}

struct lister {
	struct bitset *lines;
	/* The numbers of recent lines, plus one. A scan repeats them, and the set is slower to ask. */
	u64 recent[RECENT_LINES];
};

static void add_lines(void *context, const u64 *lines, size_t nr)
{
	struct lister *lister = context;

	for (size_t i = 0; i < nr; i++) {
		u64 *recent = &lister->recent[lines[i] % RECENT_LINES];

		if (*recent != lines[i] + 1)
			bitset_add(lister->lines, lines[i]);
		*recent = lines[i] + 1;
	}
}

static void list_lines(struct footprint *footprint, bool exact)
{
	const struct stream *whole = &footprint->stream;
	struct pass pass = pass_without_repeats(&whole->pass);
	struct lister lister = { &footprint->lines };
	struct stream_traffic listed;
	struct stream stream __stream = {};

	footprint->nr_listed = list_count(&pass, exact);
	if (is_partly_listed(footprint))
		pass = pass_resized(&pass, footprint->nr_listed);
	stream = stream_of(&pass, whole->layout, whole->page_size);
	listed = stream_play(&stream, 0, pass.entries, add_lines, &lister);
	footprint->traffic = (struct stream_traffic){ scale_up(footprint, listed.runs),
						      scale_up(footprint, listed.straddles),
						      scale_up(footprint, listed.touches) };
}

static void add_runs(void *context, const struct series *runs)
{
	struct stream_traffic *traffic = context;

	traffic->runs += runs->repeats;
	traffic->straddles += series_straddles(runs);
	traffic->touches += series_lines(runs);
}

struct footprint footprint_of(const struct pass *pass, const struct ll_layout *layout,
			      u64 page_size, bool exact)
{
	struct footprint footprint = { stream_of(pass, layout, page_size) };
	struct outline outline = { .runs = add_runs, .context = &footprint.traffic };

	if (periodic_applies(&footprint.stream))
		periodic_outline(&footprint.stream, &outline);
	else
		list_lines(&footprint, exact);
	return footprint;
}

void footprint_clear(struct footprint *footprint)
{
	stream_clear(&footprint->stream);
	bitset_clear(&footprint->lines);
}

bool footprint_is_estimate(const struct footprint *footprint)
{
	return is_partly_listed(footprint) || pass_partly_traced(&footprint->stream.pass);
}

struct unit_counter {
	u32 shift;
	u64 units;
};

static void count_extent(void *context, u64 first, u64 last)
{
	struct unit_counter *counter = context;

	counter->units += last - first + 1;
}

static void count_gaps(void *context, const struct series *gaps)
{
	struct unit_counter *counter = context;

	counter->units -= series_whole_units(gaps, counter->shift);
}

static void count_unit(void *context, u64 unit)
{
	count_extent(context, unit, unit);
}

u64 footprint_units(const struct footprint *footprint, u32 shift)
{
	const struct stream *stream = &footprint->stream;
	struct unit_counter counter = { shift };
	struct outline outline = { shift, count_extent, count_gaps, .context = &counter };
	u64 most;

	if (!footprint->nr_listed) {
		periodic_outline(stream, &outline);
		return counter.units;
	}
	if (shift == LINE_SHIFT)
		counter.units = footprint->lines.nr_members;
	else
		bitset_visit(&footprint->lines, shift - LINE_SHIFT, count_unit, &counter);
	if (!is_partly_listed(footprint))
		return counter.units;
	/* Scaling multiplies each buffer's last, partly used page too. */
	most = (ll_layout_bytes(stream->layout, stream->pass.count) >> shift) +
	       stream->layout->nr_groups + 1;
	return ll_min(scale_up(footprint, counter.units), most);
}

/* How many units fall in each set: `everywhere`, plus the steps up to and including its own. */
struct set_loads {
	const struct level *level;
	u64 everywhere;
	u64 *steps;
};

/* Adds @weight, which wraps to subtract, for each of the @nr units from @first up. */
static void load_add(struct set_loads *loads, u64 first, u64 nr, u64 weight)
{
	u32 sets = loads->level->sets;
	u64 start = level_set(loads->level, first), end = start + nr;

	if (end >= sets) {
		loads->everywhere += end / sets * weight;
		end %= sets;
	}
	loads->steps[start] += weight;
	loads->steps[end] -= weight;
}

static void load_extent(void *context, u64 first, u64 last)
{
	load_add(context, first, last - first + 1, 1);
}

static void load_gaps(void *context, const struct series *gaps)
{
	struct set_loads *loads = context;
	u32 shift = loads->level->shift;
	u64 cycle = periodic_cycle(gaps->period, (u64)loads->level->sets << shift);
	u64 rounds = gaps->repeats / cycle, extra = gaps->repeats % cycle;

	for (u64 i = 0; i < ll_min(gaps->repeats, cycle); i++) {
		u64 first = (gaps->start + i * gaps->period + (1ULL << shift) - 1) >> shift;
		u64 end = (gaps->end + i * gaps->period) >> shift;

		load_add(loads, first, end - first, -(rounds + (i < extra)));
	}
}

static void load_unit(void *context, u64 unit)
{
	load_add(context, unit, 1, 1);
}

u64 footprint_crowded(const struct footprint *footprint, const struct level *level)
{
	u64 units = footprint_units(footprint, level->shift), crowded = 0;
	struct set_loads loads = { level };
	struct outline outline = { level->shift, load_extent, load_gaps, .context = &loads };

	if (units > OVERFLOW_FACTOR * level_units(level))
		return units;
	if (is_partly_listed(footprint))
		return units > level_units(level) ? units : 0;

	loads.steps = g_new0(u64, level->sets);
	if (footprint->nr_listed)
		bitset_visit(&footprint->lines, level->shift - LINE_SHIFT, load_unit, &loads);
	else
		periodic_outline(&footprint->stream, &outline);
	for (u64 set = 0, in_set = loads.everywhere; set < level->sets; set++) {
		in_set += loads.steps[set];
		crowded += in_set > level->ways ? in_set : 0;
	}
	g_free(loads.steps);
	return crowded;
}
