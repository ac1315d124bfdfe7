// SPDX-License-Identifier: GPL-2.0
/*
 * All in logarithms of ratios. The constants are fitted to repeated runs on busy virtual machines;
 * selftests/bench/compare.sh tries them. A figure that is missing is NAN, which fmax() passes over.
 */
#include "core/bounds.h"
#include "advise/drift.h"
#include "report/tree.h"

/* What the yardsticks leave unexplained. Beyond L2, each run has its own luck with its pages. */
#define CACHED_DRIFT log(1.05)
#define HUGE_PAGE_DRIFT log(1.12)
#define BASE_PAGE_DRIFT log(1.20)
/* Beyond L2, the ratio of two layouts' times moves this much. */
#define RATIO_DRIFT log(1.16)
/* Within L2, a variant that wins one run's short trial may take this much longer than the other's. */
#define VARIANT_DRIFT log(1.35)
/* The core's yardstick moves this much by itself. */
#define CORE_JITTER log(1.03)

static double rise(const json_t *old, const json_t *new, const char *path)
{
	return log(number_at(new, path) / number_at(old, path));
}

static bool is_cached(const json_t *row)
{
	const char *level = text_at(row, "model.fits_in");

	return !strcmp(level, "L1") || !strcmp(level, "L2");
}

static double luck_of(const json_t *row)
{
	if (is_cached(row))
		return CACHED_DRIFT;
	return size_at(row, "page_size") >= LL_HUGE_PAGE_BYTES ? HUGE_PAGE_DRIFT : BASE_PAGE_DRIFT;
}

static double unexplained(const json_t *old, const json_t *new)
{
	if (is_cached(new) && strcmp(text_at(old, "variant"), text_at(new, "variant")))
		return VARIANT_DRIFT;
	return fmax(luck_of(old), luck_of(new));
}

/*
 * Every loop follows a slower core. It may follow the memory yardstick fully or not at all, so
 * faster memory proves nothing, and slower memory is one more source of noise, independent of luck.
 */
double drift_of_machine(const json_t *old, const json_t *new)
{
	double memory = fmax(rise(old, new, "yardstick.memory_ns"), 0);
	double core = fmax(rise(old, new, "yardstick.core_ns") - CORE_JITTER, 0);
	double luck = unexplained(old, new);

	if (!isfinite(memory) || (is_cached(old) && is_cached(new)))
		memory = 0;
	return exp(core + hypot(memory, luck) - luck);
}

/* Noise adds time, so an interval's upper half tells more of outliers than of the median. */
static double uncertainty(const json_t *row)
{
	struct interval time = interval_at(row, "ns_per_record");

	return log(time.median / time.low);
}

/* By so much more did the median rise than the fast samples. */
static double skew(const json_t *old, const json_t *new)
{
	return fmax(uncertainty(new) - uncertainty(old), 0);
}

/* The old time may have been higher, though not by as much as its outliers suggest. */
double drift_within(const json_t *old, const json_t *new)
{
	struct interval time = interval_at(old, "ns_per_record");

	return exp(
		hypot(fmin(log(time.high / time.median), 2 * uncertainty(old)), uncertainty(new)));
}

double drift_limit(const json_t *old, const json_t *new, double machine)
{
	return fmax(machine * exp(unexplained(old, new) + skew(old, new)), drift_within(old, new));
}

/* The name of the row whose samples this one has. */
static const char *measured_as(const json_t *row)
{
	return *text_at(row, "same_as") ? text_at(row, "same_as") : text_at(row, "layout");
}

/* Whether @other was measured beside @row, on its own, and is as exposed to the state of memory. */
static bool is_peer(const json_t *row, const json_t *other)
{
	return size_at(row, "count") == size_at(other, "count") &&
	       !strcmp(text_at(row, "loop"), text_at(other, "loop")) &&
	       !strcmp(text_at(row, "order"), text_at(other, "order")) &&
	       !*text_at(other, "same_as") && strcmp(measured_as(row), measured_as(other)) &&
	       !is_cached(row) && !is_cached(other);
}

double drift_limit_among(const json_t *pair, const json_t *pairs)
{
	const json_t *old = tree_at(pair, "old"), *new = tree_at(pair, "new"), *other;
	double rises[LL_MAX_LAYOUTS];
	size_t nr = 0;

	for_each_item(other, pairs) {
		if (nr < ARRAY_SIZE(rises) && is_peer(new, tree_at(other, "new"))) {
			rises[nr] = rise(tree_at(other, "old"), tree_at(other, "new"),
					 "ns_per_record.median");
			nr += isfinite(rises[nr]) != 0;
		}
	}
	if (!nr)
		return NAN;
	/* This sorts them. Of two middle values the higher one counts, as either may be a fluke. */
	median_interval(rises, nr, ALPHA);
	return fmax(exp(rises[nr / 2] + RATIO_DRIFT + skew(old, new)), drift_within(old, new));
}
