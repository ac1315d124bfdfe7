// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "measure/contest.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "base/progress.h"

/* An entrant that is surely this much slower than the leader needs no more samples. */
#define LOSER_RATIO 1.15
/* In a mix it also matters how much slower, to within this share. */
#define MIXED_LOSER_SPREAD 0.1
#define MAX_ROUNDS 2000

struct samples {
	u32 nr_columns;
	/* Row by row; NAN where an entrant sat a round out. */
	GArray *times;
	bool loose;
};

struct samples *samples_new(u32 nr_columns)
{
	struct samples *samples = g_new0(struct samples, 1);

	samples->nr_columns = nr_columns;
	samples->times = g_array_new(false, false, sizeof(double));
	return samples;
}

void samples_delete(struct samples *samples)
{
	if (samples)
		g_array_unref(samples->times);
	g_free(samples);
}

bool samples_tight(const struct samples *samples)
{
	return !samples->loose;
}

double samples_alpha(const struct samples *samples)
{
	return ALPHA / (MAX(samples->nr_columns, 2) - 1);
}

/* Of column @a, divided by column @b unless that is negative. Sets @nr to the rounds that have it. */
static struct interval summarise(const struct samples *samples, u32 a, long b, double alpha,
				 u32 *nr)
{
	u32 rounds = samples->times->len / samples->nr_columns;
	g_autofree double *values = g_new(double, rounds);

	*nr = 0;
	for (size_t round = 0; round < rounds; round++) {
		const double *row = &g_array_index(samples->times, double,
						   round * samples->nr_columns);

		values[*nr] = b < 0 ? row[a] : row[a] / row[b];
		*nr += !isnan(values[*nr]);
	}
	return median_interval(values, *nr, alpha);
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

struct race {
	const struct contest *contest;
	struct samples *samples;
	bool *dropped;
	u32 rounds;
	double start, renewing;
};

static u32 column_of(const struct race *race, u32 entrant)
{
	return race->contest->columns ? race->contest->columns[entrant] : entrant;
}

static struct interval ratio_of(const struct race *race, u32 a, u32 b, double alpha)
{
	return samples_ratio(race->samples, column_of(race, a), column_of(race, b), alpha);
}

/* Each round starts with another entrant, so that none always follows the same one. */
static int run_round(struct race *race)
{
	const struct contest *contest = race->contest;
	u32 nr_columns = race->samples->nr_columns, nr = contest->nr_entrants;
	g_autofree double *row = g_new(double, nr_columns);
	int err = 0;

	for (u32 column = 0; column < nr_columns; column++)
		row[column] = NAN;
	for (u32 k = 0; k < nr && !err; k++) {
		u32 entrant = (race->rounds / 2 + (race->rounds % 2 ? nr - k : k)) % nr;

		progress_show(contest->label ?: "measuring",
			      (now_seconds() - race->start) / contest->seconds);
		if (!race->dropped[entrant])
			err = contest->sample(contest->context, entrant,
					      &row[column_of(race, entrant)]);
		if (!err && interrupted())
			err = -EINTR;
	}
	if (err)
		return err;
	g_array_append_vals(race->samples->times, row, nr_columns);
	race->rounds++;
	return 0;
}

static u32 find_leader(const struct race *race)
{
	double best = 1;
	u32 leader = 0;

	for (u32 entrant = 1; entrant < race->contest->nr_entrants; entrant++) {
		double ratio = ratio_of(race, entrant, 0, ALPHA).median;

		if (!race->dropped[entrant] && ratio < best) {
			best = ratio;
			leader = entrant;
		}
	}
	return leader;
}

/* Drops the clear losers, and says whether what is left is known well enough. */
static bool review(struct race *race)
{
	double precision = race->contest->precision / 100, alpha = samples_alpha(race->samples);
	u32 leader = find_leader(race);
	bool tight = true;

	for (u32 entrant = 0; entrant < race->contest->nr_entrants; entrant++) {
		struct interval behind = ratio_of(race, entrant, leader, alpha);
		bool loser = behind.low > LOSER_RATIO;
		bool known = !race->contest->mixed || interval_spread(behind) <= MIXED_LOSER_SPREAD;

		if (loser && entrant && known && !race->contest->keep_losers)
			race->dropped[entrant] = true;
		if (race->dropped[entrant])
			continue;
		tight &= interval_spread(samples_time(race->samples, column_of(race, entrant))) <=
				 precision &&
			 interval_spread(ratio_of(race, entrant, 0, ALPHA)) <= precision &&
			 (loser || interval_spread(behind) <= precision);
	}
	return tight;
}

/* Fresh memory after every round if that is cheap, but never for more than half of the time. */
static int renew(struct race *race)
{
	double before = now_seconds();
	int err;

	if (!race->contest->renew || 2 * race->renewing > before - race->start)
		return 0;
	err = race->contest->renew(race->contest->context);
	race->renewing += now_seconds() - before;
	return err;
}

int contest_run(const struct contest *contest, struct samples *samples)
{
	g_autofree bool *dropped = g_new0(bool, contest->nr_entrants);
	struct race race = { contest, samples, dropped, .start = now_seconds() };
	/* With fewer rounds, not even the extremes would bound a median. */
	u32 fewest = (u32)ceil(1 - log2(samples_alpha(samples))), next_review = fewest;

	for (;;) {
		int err = run_round(&race);
		bool spent = now_seconds() - race.start > contest->seconds ||
			     race.rounds == MAX_ROUNDS;

		if (err)
			return err;
		if (race.rounds >= fewest && (spent || race.rounds >= next_review)) {
			/* More samples cannot give an emulator's times a meaning. */
			if (review(&race) || contest->emulated)
				return 0;
			if (spent) {
				samples->loose = true;
				return 0;
			}
			next_review = race.rounds + 1 + race.rounds / 8;
		}
		err = contest->emulated ? 0 : renew(&race);
		if (err)
			return err;
	}
}
