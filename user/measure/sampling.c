// SPDX-License-Identifier: GPL-2.0
/*
 * Each round times every candidate once, and ratios are taken within a round, so that a drift of the
 * machine cancels out. The intervals are reviewed at growing distances. A candidate that is clearly
 * slower than the fastest gets no more samples, and sampling ends when the intervals of the rest are
 * narrow enough or the time is spent.
 */
#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "measure/sampling.h"

/* A candidate that is surely this much slower than the leader needs no more samples. */
#define LOSER_RATIO 1.15
/* In a mix it also matters how much slower, to within this share. */
#define MIXED_LOSER_SPREAD 0.1
#define MAX_ROUNDS 2000

double samples_alpha(const struct samples *samples)
{
	return ALPHA / (MAX(samples->nr_columns, 2) - 1);
}

/* The median of column @a, over column @b unless that is negative. @nr gets the rounds used. */
static struct interval summarise(const struct samples *samples, u32 a, long b, double alpha,
				 u32 *nr)
{
	g_autofree double *values = g_new(double, samples->rounds.nr);

	*nr = 0;
	for_each(row, samples->rounds) {
		values[*nr] = b < 0 ? row[a] : row[a] / row[b];
		*nr += !isnan(values[*nr]);
	}
	return interval_of_median(values, *nr, alpha);
}

u32 samples_count(const struct samples *samples, u32 column)
{
	u32 nr;

	summarise(samples, column, -1, ALPHA, &nr);
	return nr;
}

struct interval samples_time(const struct samples *samples, u32 column)
{
	u32 nr;

	return summarise(samples, column, -1, ALPHA, &nr);
}

struct interval samples_ratio(const struct samples *samples, u32 a, u32 b, double alpha)
{
	u32 nr;
	struct interval ratio = summarise(samples, a, b, alpha, &nr);

	if (nr)
		return ratio;
	return interval_divide(summarise(samples, a, 0, alpha, &nr),
			       summarise(samples, b, 0, alpha, &nr));
}

struct sampler {
	const struct sampling *sampling;
	struct samples *samples;
	bool *dropped;
	u32 rounds;
	double start, renewing;
};

static u32 column_of(const struct sampler *sampler, u32 candidate)
{
	return sampler->sampling->columns ? sampler->sampling->columns[candidate] : candidate;
}

static struct interval ratio_of(const struct sampler *sampler, u32 a, u32 b, double alpha)
{
	return samples_ratio(sampler->samples, column_of(sampler, a), column_of(sampler, b), alpha);
}

/* Each round starts with another candidate, so that none always follows the same one. */
static int run_round(struct sampler *sampler)
{
	const struct sampling *sampling = sampler->sampling;
	u32 nr_columns = sampler->samples->nr_columns, nr = sampling->nr_candidates;
	double *row = pool_array(sampler->samples->pool, double, nr_columns);
	int err = 0;

	for (u32 column = 0; column < nr_columns; column++)
		row[column] = NAN;
	for (u32 k = 0; k < nr && !err; k++) {
		u32 candidate = (sampler->rounds / 2 + (sampler->rounds % 2 ? nr - k : k)) % nr;

		progress_show(sampling->label ?: "measuring",
			      (clock_seconds() - sampler->start) / sampling->seconds);
		if (!sampler->dropped[candidate])
			err = sampling->sample(sampling->context, candidate,
					       &row[column_of(sampler, candidate)]);
		if (!err && interrupt_pending())
			err = -EINTR;
	}
	if (err)
		return err;
	list_add(sampler->samples->pool, sampler->samples->rounds, row);
	sampler->rounds++;
	return 0;
}

static u32 find_leader(const struct sampler *sampler)
{
	double best = 1;
	u32 leader = 0;

	for (u32 candidate = 1; candidate < sampler->sampling->nr_candidates; candidate++) {
		double ratio = ratio_of(sampler, candidate, 0, ALPHA).median;

		if (!sampler->dropped[candidate] && ratio < best) {
			best = ratio;
			leader = candidate;
		}
	}
	return leader;
}

/* Drops the clear losers, and says whether what is left is known well enough. */
static bool review(struct sampler *sampler)
{
	double precision = sampler->sampling->precision / 100,
	       alpha = samples_alpha(sampler->samples);
	u32 leader = find_leader(sampler);
	bool precise = true;

	for (u32 candidate = 0; candidate < sampler->sampling->nr_candidates; candidate++) {
		struct interval behind = ratio_of(sampler, candidate, leader, alpha);
		bool loser = behind.low > LOSER_RATIO;
		bool known = !sampler->sampling->mixed ||
			     interval_spread(behind) <= MIXED_LOSER_SPREAD;

		if (loser && candidate && known && !sampler->sampling->keep_losers)
			sampler->dropped[candidate] = true;
		if (sampler->dropped[candidate])
			continue;
		precise &= interval_spread(
				   samples_time(sampler->samples, column_of(sampler, candidate))) <=
				   precision &&
			   interval_spread(ratio_of(sampler, candidate, 0, ALPHA)) <= precision &&
			   (loser || interval_spread(behind) <= precision);
	}
	return precise;
}

/* Gives fresh memory after each round, as long as that has taken under half of the time. */
static int renew(struct sampler *sampler)
{
	double before = clock_seconds();
	int err;

	if (!sampler->sampling->renew || 2 * sampler->renewing > before - sampler->start)
		return 0;
	err = sampler->sampling->renew(sampler->sampling->context);
	sampler->renewing += clock_seconds() - before;
	return err;
}

int sampling_run(const struct sampling *sampling, struct samples *samples)
{
	g_autofree bool *dropped = g_new0(bool, sampling->nr_candidates);
	struct sampler sampler = { sampling, samples, dropped, .start = clock_seconds() };
	/* With fewer rounds, not even the extremes would bound a median. */
	u32 fewest = (u32)ceil(1 - log2(samples_alpha(samples))), next_review = fewest;

	for (;;) {
		int err = run_round(&sampler);
		bool spent = clock_seconds() - sampler.start > sampling->seconds ||
			     sampler.rounds == MAX_ROUNDS;

		if (err)
			return err;
		if (sampler.rounds >= fewest && (spent || sampler.rounds >= next_review)) {
			/* More samples cannot give an emulator's times a meaning. */
			if (review(&sampler) || sampling->emulated)
				return 0;
			if (spent) {
				samples->imprecise = true;
				return 0;
			}
			next_review = sampler.rounds + 1 + sampler.rounds / 8;
		}
		err = sampling->emulated ? 0 : renew(&sampler);
		if (err)
			return err;
	}
}

int sampling_run_all(const struct experiment *experiment, struct sampling sampling,
		     struct samples **samples)
{
	sampling.keep_losers = true;
	sampling.precision = experiment->settings->precision;
	sampling.emulated = experiment_machine(experiment)->emulated;
	*samples = samples_new(&experiment->study->pool, sampling.nr_candidates);
	return sampling_run(&sampling, *samples);
}
