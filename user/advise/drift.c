// SPDX-License-Identifier: GPL-2.0
/*
 * The same code moves further between two runs than within one. The limit for that drift has three
 * parts: what the yardsticks show of the machine, an allowance for what they cannot show, and the
 * rows' own intervals. All is computed in logarithms of ratios. The constants are fitted to
 * repeated runs on busy virtual machines; selftests/bench/compare.sh tries them. A missing figure
 * is NAN, which fmax() passes over.
 */
#include "advise/drift.h"
#include "core/bounds.h"

/* What the yardsticks leave unexplained. Beyond L2, each run has its own placement of pages. */
#define CACHED_DRIFT log(1.05)
#define HUGE_PAGE_DRIFT log(1.12)
#define BASE_PAGE_DRIFT log(1.20)
/* Beyond L2, the ratio of two layouts' times moves this much. */
#define RATIO_DRIFT log(1.16)
/* Within L2, a variant that wins one run's short trial may take this much longer than the other's. */
#define VARIANT_DRIFT log(1.35)
/* The core's yardstick moves this much by itself. */
#define CORE_JITTER log(1.03)

/* The logarithm of the ratio by which @figure rose. */
#define rise(old, new, figure) log((new)->figure / (old)->figure)

static bool is_cached(const struct row *row)
{
	return row->model.fits_in == LEVEL_L1 || row->model.fits_in == LEVEL_L2;
}

static double placement_drift(const struct row *row)
{
	if (is_cached(row))
		return CACHED_DRIFT;
	return row->page_size >= LL_MIN_HUGE_PAGE_BYTES ? HUGE_PAGE_DRIFT : BASE_PAGE_DRIFT;
}

static double unexplained(const struct row *old, const struct row *new)
{
	if (is_cached(new) && g_strcmp0(old->variant, new->variant))
		return VARIANT_DRIFT;
	return fmax(placement_drift(old), placement_drift(new));
}

/*
 * Every loop follows a slower core. It may follow the memory yardstick fully or not at all, so
 * faster memory proves nothing, and slower memory is one more source of noise, independent of the rest.
 */
double drift_of_machine(const struct row *old, const struct row *new)
{
	double memory = fmax(rise(old, new, yardstick.memory_ns), 0);
	double core = fmax(rise(old, new, yardstick.core_ns) - CORE_JITTER, 0);
	double allowance = unexplained(old, new);

	if (!isfinite(memory) || (is_cached(old) && is_cached(new)))
		memory = 0;
	return exp(core + hypot(memory, allowance) - allowance);
}

/* Noise adds time, so an interval's upper half tells more of outliers than of the median. */
static double uncertainty(const struct row *row)
{
	struct interval time = row->ns_per_record;

	return log(time.median / time.low);
}

/* How much more the median rose than the fast samples did. */
static double skew(const struct row *old, const struct row *new)
{
	return fmax(uncertainty(new) - uncertainty(old), 0);
}

/*
 * The old time may have been higher, though not by as much as its outliers suggest. A wide lower half
 * shows a noisy run too.
 */
double drift_within(const struct row *old, const struct row *new)
{
	struct interval time = old->ns_per_record;
	double higher = fmin(log(time.high / time.median), 2 * uncertainty(old));

	return exp(hypot(fmax(higher, uncertainty(old)), uncertainty(new)));
}

double drift_limit(const struct row *old, const struct row *new, double machine)
{
	return fmax(machine * exp(unexplained(old, new) + skew(old, new)), drift_within(old, new));
}

/* Whether @other was measured beside @row, on its own, and is as exposed to the state of memory. */
static bool is_peer(const struct row *row, const struct row *other)
{
	return row->count == other->count && !strcmp(row->loop, other->loop) &&
	       !strcmp(row->order, other->order) && !other->same_as &&
	       strcmp(row->same_as ?: row->layout, other->layout) && !is_cached(row) &&
	       !is_cached(other);
}

double drift_limit_among(const struct row_pair *pair, struct row_pairs pairs)
{
	double rises[LL_MAX_LAYOUTS];
	size_t nr = 0;

	for_each(other, pairs) {
		if (nr < ARRAY_SIZE(rises) && is_peer(pair->new, other->new)) {
			rises[nr] = rise(other->old, other->new, ns_per_record.median);
			nr += isfinite(rises[nr]) != 0;
		}
	}
	if (!nr)
		return NAN;
	/* This sorts them. Of two middle values the higher one counts, as either may be a fluke. */
	interval_of_median(rises, nr, ALPHA);
	return fmax(exp(rises[nr / 2] + RATIO_DRIFT + skew(pair->old, pair->new)),
		    drift_within(pair->old, pair->new));
}
