// SPDX-License-Identifier: GPL-2.0
/*
 * All in logarithms of ratios. The constants are fitted to repeated runs on busy virtual machines;
 * selftests/bench/compare.sh tries them. A figure that is missing is NAN, which fmax() passes over.
 */
#include "core/bounds.h"
#include "report/drift.h"
#include "report/tree.h"

/* What the yardsticks leave unexplained. Beyond L2, each run has its own luck with its pages. */
#define CACHED_DRIFT log(1.05)
#define HUGE_PAGE_DRIFT log(1.12)
#define BASE_PAGE_DRIFT log(1.20)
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

double drift_limit(const json_t *old, const json_t *new)
{
	/* By so much more did the median rise than the fast samples. */
	double skew = fmax(uncertainty(new) - uncertainty(old), 0);
	double between = unexplained(old, new) + skew;
	double within = hypot(uncertainty(old), uncertainty(new));

	return fmax(drift_of_machine(old, new) * exp(between), exp(within));
}
