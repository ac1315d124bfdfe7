// SPDX-License-Identifier: GPL-2.0
/*
 * All in logarithms of ratios. The constants are fitted to repeated runs on busy virtual machines;
 * selftests/bench/compare.sh tries them. A figure that is missing is NAN, which fmax() passes over.
 */
#include "core/bounds.h"
#include "report/drift.h"
#include "report/tree.h"

/* What the yardsticks leave unexplained. Beyond L2, each run has its own luck with its pages. */
#define CACHED_DRIFT 0.05
#define HUGE_PAGE_DRIFT 0.11
#define BASE_PAGE_DRIFT 0.14
/* A loop that walks more pages than the yardstick feels their state more. */
#define MEMORY_SENSITIVITY 1.3

static double rise(const json_t *old, const json_t *new, const char *path)
{
	return log(number_at(new, path) / number_at(old, path));
}

static bool is_cached(const json_t *row)
{
	const char *level = text_at(row, "model.fits_in");

	return !strcmp(level, "L1") || !strcmp(level, "L2");
}

static double unexplained(const json_t *row)
{
	if (is_cached(row))
		return CACHED_DRIFT;
	return size_at(row, "page_size") >= LL_HUGE_PAGE_BYTES ? HUGE_PAGE_DRIFT : BASE_PAGE_DRIFT;
}

/* A machine that got faster is not held against the code, as not every loop would have gained. */
double drift_of_machine(const json_t *old, const json_t *new)
{
	double memory = is_cached(old) && is_cached(new) ? 0 :
							   rise(old, new, "yardstick.memory_ns");

	return exp(fmax(fmax(MEMORY_SENSITIVITY * memory, rise(old, new, "yardstick.core_ns")), 0));
}

double drift_limit(const json_t *old, const json_t *new)
{
	struct interval ratio = interval_divide(interval_at(new, "ns_per_record"),
						interval_at(old, "ns_per_record"));
	/* Noise only adds time. If the fast samples rose less than the median, that was noise. */
	double skew = fmax(log(ratio.median) - rise(old, new, "ns_per_record.low"), 0);
	double between = fmax(unexplained(old), unexplained(new)) + skew;

	return fmax(drift_of_machine(old, new) * exp(between), ratio.median / ratio.low);
}
