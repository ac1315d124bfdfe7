// SPDX-License-Identifier: GPL-2.0
#include "model/footprint.h"

#include "model/periodic.h"

/* Up to this count, listing the lines of a pass takes less time than filling its records would. */
#define QUICK_LIST_RECORDS (16U << 20)
#define SAMPLE_ENTRIES (32U << 10)
/* With this many times more units than a level holds, next to none has a set with room. */
#define HOPELESS 16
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
	return footprint->nr_listed && footprint->nr_listed < footprint->stream->pass.count;
}

static u64 scale_up(const struct footprint *footprint, u64 figure)
{
	return (__uint128_t)figure * footprint->stream->pass.count / footprint->nr_listed;
}

struct lister {
	struct bitset *lines;
	/* Lines plus one. A scan touches each many times, and this is quicker to ask than the set. */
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
	const struct stream *whole = footprint->stream;
	struct pass pass = pass_without_repeats(&whole->pass);
	struct lister lister = { &footprint->lines };
	struct traffic listed;
	struct stream stream;

	footprint->nr_listed = list_count(&pass, exact);
	if (is_partly_listed(footprint))
		pass = pass_resized(&pass, footprint->nr_listed);
	stream_init(&stream, &pass, whole->layout, whole->page_size);
	listed = stream_play(&stream, 0, pass.entries, add_lines, &lister);
	footprint->traffic = (struct traffic){ scale_up(footprint, listed.runs),
					       scale_up(footprint, listed.straddles),
					       scale_up(footprint, listed.touches) };
	stream_clear(&stream);
}

static void add_runs(void *context, const struct series *runs)
{
	struct traffic *traffic = context;

	traffic->runs += runs->repeats;
	traffic->straddles += series_straddles(runs);
	traffic->touches += series_lines(runs);
}

void footprint_init(struct footprint *footprint, const struct stream *stream, bool exact)
{
	struct outline outline = { .runs = add_runs, .context = &footprint->traffic };

	*footprint = (struct footprint){ stream };
	if (stream_is_periodic(stream))
		periodic_outline(stream, &outline);
	else
		list_lines(footprint, exact);
}

void footprint_clear(struct footprint *footprint)
{
	bitset_clear(&footprint->lines);
}

bool footprint_is_estimate(const struct footprint *footprint)
{
	return is_partly_listed(footprint) || pass_partly_traced(&footprint->stream->pass);
}

struct tally {
	u32 shift;
	u64 units;
};

static void tally_extent(void *context, u64 first, u64 last)
{
	struct tally *tally = context;

	tally->units += last - first + 1;
}

static void tally_gaps(void *context, const struct series *gaps)
{
	struct tally *tally = context;

	tally->units -= series_whole_units(gaps, tally->shift);
}

static void tally_unit(void *context, u64 unit)
{
	tally_extent(context, unit, unit);
}

u64 footprint_units(const struct footprint *footprint, u32 shift)
{
	const struct stream *stream = footprint->stream;
	struct tally tally = { shift };
	struct outline outline = { shift, tally_extent, tally_gaps, .context = &tally };
	u64 most;

	if (!footprint->nr_listed) {
		periodic_outline(stream, &outline);
		return tally.units;
	}
	if (shift == LINE_SHIFT)
		tally.units = footprint->lines.nr_members;
	else
		bitset_visit(&footprint->lines, shift - LINE_SHIFT, tally_unit, &tally);
	if (!is_partly_listed(footprint))
		return tally.units;
	/* Scaling multiplies each buffer's last, partly used page too. */
	most = (ll_layout_bytes(stream->layout, stream->pass.count) >> shift) +
	       stream->layout->nr_groups + 1;
	return ll_min(scale_up(footprint, tally.units), most);
}

/* How many units fall in each set: `everywhere`, plus the steps up to and including its own. */
struct census {
	const struct level *level;
	u64 everywhere;
	u64 *steps;
};

/* Adds @weight, which wraps to subtract, for each of the @nr units from @first up. */
static void census_add(struct census *census, u64 first, u64 nr, u64 weight)
{
	u32 sets = census->level->sets;
	u64 start = level_set(census->level, first), end = start + nr;

	if (end >= sets) {
		census->everywhere += end / sets * weight;
		end %= sets;
	}
	census->steps[start] += weight;
	census->steps[end] -= weight;
}

static void census_extent(void *context, u64 first, u64 last)
{
	census_add(context, first, last - first + 1, 1);
}

static void census_gaps(void *context, const struct series *gaps)
{
	struct census *census = context;
	u32 shift = census->level->shift;
	u64 cycle = cycle_length(gaps->period, (u64)census->level->sets << shift);
	u64 rounds = gaps->repeats / cycle, extra = gaps->repeats % cycle;

	for (u64 i = 0; i < ll_min(gaps->repeats, cycle); i++) {
		u64 first = (gaps->start + i * gaps->period + (1ULL << shift) - 1) >> shift;
		u64 end = (gaps->end + i * gaps->period) >> shift;

		census_add(census, first, end - first, -(rounds + (i < extra)));
	}
}

static void census_unit(void *context, u64 unit)
{
	census_add(context, unit, 1, 1);
}

u64 footprint_crowded(const struct footprint *footprint, const struct level *level)
{
	u64 units = footprint_units(footprint, level->shift), crowded = 0;
	struct census census = { level };
	struct outline outline = { level->shift, census_extent, census_gaps, .context = &census };

	if (units > HOPELESS * level_units(level))
		return units;
	if (is_partly_listed(footprint))
		return units > level_units(level) ? units : 0;

	census.steps = g_new0(u64, level->sets);
	if (footprint->nr_listed)
		bitset_visit(&footprint->lines, level->shift - LINE_SHIFT, census_unit, &census);
	else
		periodic_outline(footprint->stream, &outline);
	for (u64 set = 0, in_set = census.everywhere; set < level->sets; set++) {
		in_set += census.steps[set];
		crowded += in_set > level->ways ? in_set : 0;
	}
	g_free(census.steps);
	return crowded;
}
