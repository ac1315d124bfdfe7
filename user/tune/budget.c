// SPDX-License-Identifier: GPL-2.0
/* Keeps to --time, and to the number of runs that was announced. */
#include "base/clock.h"
#include "base/progress.h"
#include "tune/tuner.h"

/* The default is so many builds and runs, or this many seconds if that is more. */
#define DEFAULT_BUILDS 4.5
#define DEFAULT_RUNS 34
#define DEFAULT_SECONDS 57
/* The least that gives an answer: the baseline, the profile, one candidate and its confirmation. */
#define LEAST_BUILDS 3
#define LEAST_RUNS (9 + 2 * FEWEST_ROUNDS)
/* The rest of the baseline and the profile take about as long as this many runs. */
#define PROFILED_RUNS 5
#define FEWEST_ANNOUNCED 60
#define MOST_ANNOUNCED 200
/* If --time is given. */
#define MOST_ANNOUNCED_ON_REQUEST 1000
/* More runs fit in the time if candidates are faster. */
#define FASTER_RUNS 1.5
/* Six rounds confirm a gain only if none is disturbed, so this share of the runs is kept if it is more. */
#define CONFIRMING_SHARE 0.2
/* These are not planned for: a second look at the original's output, and the hardware's counts. */
#define SPARE_RUNS 6
/* For the model and the report. */
#define CLOSING_SECONDS 1.5

double budget_run_seconds(const struct tuner *tuner)
{
	g_autoptr(GArray) times = g_array_copy(tuner->original_times);

	return interval_of_median((double *)times->data, times->len, ALPHA).median;
}

double budget_build_seconds(const struct tuner *tuner)
{
	return tuner->nr_built ? tuner->building_seconds / tuner->nr_built :
				 tuner->project->build_seconds + tuner->check_seconds;
}

int budget_plan(struct tuner *tuner)
{
	double run = budget_run_seconds(tuner), build = budget_build_seconds(tuner);
	double seconds = tuner->study->settings->seconds, start = tuner->study->start;
	double least = clock_seconds() - start + LEAST_BUILDS * build + LEAST_RUNS * run +
		       CLOSING_SECONDS;
	const char *cause =
		phrase("--time %g is too short for a build of %.1f s and a run of %.2f s", seconds,
		       build, run);
	const char *remedy =
		phrase("Give it --time %.0f or more, or give the command a smaller input.",
		       ceil(1.2 * least));

	if (seconds && seconds < clock_seconds() - start + build + PROFILED_RUNS * run)
		return bad_input(&tuner->study->diagnostics, cause, remedy);
	if (seconds && seconds < least)
		warn(&tuner->study->diagnostics, phrase("%s, unless a layout gains much", cause),
		     remedy);
	/* A longer program is given relatively more, since a minute is then out of reach anyway. */
	if (!seconds) {
		seconds = DEFAULT_BUILDS * build + DEFAULT_RUNS * run;
		seconds = DEFAULT_SECONDS + 2 * fmax(seconds - 1.1 * DEFAULT_SECONDS, 0);
		seconds = ceil(fmax(seconds, least));
	}
	tuner->deadline = start + seconds;
	tuner->max_runs = (u64)CLAMP(FASTER_RUNS * seconds / run, FEWEST_ANNOUNCED,
				     tuner->study->settings->seconds ? MOST_ANNOUNCED_ON_REQUEST :
								       MOST_ANNOUNCED);
	remark(&tuner->study->diagnostics,
	       phrase("the command takes %.2f s. It will run up to %llu times, %s %g s in all (--time).",
		      run, tuner->max_runs,
		      tuner->study->settings->seconds ? "within" : "in up to about", seconds));
	return 0;
}

bool budget_allows(const struct tuner *tuner, u32 nr_runs, double seconds)
{
	return tuner->tuning->runs + nr_runs + SPARE_RUNS <= tuner->max_runs &&
	       clock_seconds() + nr_runs * budget_run_seconds(tuner) + seconds + CLOSING_SECONDS <=
		       tuner->deadline;
}

bool budget_permits(const struct tuner *tuner, u32 nr_runs)
{
	return tuner->tuning->runs + nr_runs <= tuner->max_runs &&
	       (!tuner->study->settings->seconds ||
		clock_seconds() + nr_runs * budget_run_seconds(tuner) <= tuner->deadline);
}

double budget_saving(const struct tuner *tuner, const struct attempt *attempt)
{
	double speedup = attempt ? attempt->candidate->speedup.median : NAN;

	return isnan(speedup) ? 0 : budget_run_seconds(tuner) * (1 - 1 / speedup);
}

bool budget_spares(const struct tuner *tuner, u32 nr_runs, double seconds)
{
	const struct attempt *leader = selection_leader(tuner);
	u32 rounds = (u32)fmax(FEWEST_ROUNDS, CONFIRMING_SHARE * (double)tuner->max_runs / 2);

	/* Vector code needs its control. */
	if (list_find(each, tuner->attempts, each->request.vectorised.nr && !each->dropped)) {
		nr_runs += FEWEST_ROUNDS;
		seconds += budget_build_seconds(tuner);
	}
	return budget_allows(tuner, nr_runs + 2 * rounds,
			     seconds + tuner->project->build_seconds + tuner->check_seconds -
				     rounds * budget_saving(tuner, leader));
}

void budget_show(const struct tuner *tuner, const char *label)
{
	double start = tuner->study->start;

	progress_show(label,
		      tuner->deadline ? (clock_seconds() - start) / (tuner->deadline - start) : 0);
}
