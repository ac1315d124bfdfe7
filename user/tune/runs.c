// SPDX-License-Identifier: GPL-2.0
/*
 * Every run is compared with the original's first. A number is masked only if the original itself has
 * been seen to vary it. But a timing in whole seconds may be the same in every run of the original,
 * and change with a faster candidate. So before a candidate is blamed, the original runs twice more:
 * as it is, which finds the time of day, and with clocks that run fast, which finds every timing.
 */
#include "tune/tuner.h"

/* A candidate that takes this many times as long, and this many seconds more, is given up. */
#define SLOW_RATIO 4
#define SLOW_SECONDS 10
#define LEAST_NOISE 0.015
/* From so many runs on, the one that strays furthest says nothing of the noise. */
#define TRIMMED_RUNS 5
/* A run with less of the original's CPU time than this share, less these seconds, did less work. */
#define SAME_WORK_SHARE 0.75
#define SAME_WORK_SECONDS 0.02

void runs_reject(struct tuner *tuner, struct attempt *attempt, const char *reason)
{
	attempt->dropped = true;
	attempt->candidate->speedup = NO_INTERVAL;
	attempt->candidate->reason = tuner_keep(tuner, reason);
}

void runs_blame(struct tuner *tuner, struct attempt *attempt, const char *reason)
{
	runs_reject(tuner, attempt, reason);
	attempt->candidate->faulty = true;
}

static int launch(struct tuner *tuner, struct attempt *attempt, struct launch how,
		  struct outcome *outcome)
{
	int err = project_run(tuner->project, attempt->version, &how, outcome);

	tuner->tuning->runs += !how.follows;
	return err ?: outcome->interrupted ? -EINTR : 0;
}

static double patience(const struct tuner *tuner)
{
	return fmin(SLOW_RATIO * budget_run_seconds(tuner) + SLOW_SECONDS,
		    tuner->study->settings->timeout);
}

/* Sets @failure to how --check ended, unless that was well. */
static int run_check(struct tuner *tuner, struct attempt *attempt, const struct outcome *run,
		     const char **failure)
{
	const char *script = phrase("exec <\"$LAYOUTLAB_STDOUT\"\n%s", tuner->request->check);
	struct outcome outcome;
	int err = launch(tuner, attempt,
			 (struct launch){ names_of("/bin/sh", "-c", script).at,
					  names_of(phrase("LAYOUTLAB_STDOUT=%s", run->out),
						   phrase("LAYOUTLAB_STDERR=%s", run->err)),
					  .follows = true },
			 &outcome);

	if (err)
		return err;
	attempt->checked = true;
	tuner->check_seconds = outcome.wall_seconds;
	*failure = outcome.status || outcome.timed_out ?
			   phrase("--check %s", project_describe_end(&outcome)) :
			   NULL;
	return 0;
}

static void take(struct tuner *tuner, struct outputs *outputs, const struct outcome *outcome)
{
	outputs_take(outputs, tuner->project, outcome);
	for_each(path, tuner->outside)
		outputs_take_outside(outputs, path);
}

static int learn(struct tuner *tuner, const struct outcome *outcome)
{
	struct outputs outputs __outputs = {};
	const char *difference;

	take(tuner, tuner->reference.all.nr ? &outputs : &tuner->reference, outcome);
	difference = outputs.all.nr ? outputs_learn(&tuner->reference, &outputs) : NULL;
	if (!difference)
		return 0;
	return bad_input(
		&tuner->study->diagnostics,
		phrase("the unchanged program's output varies from run to run, and not only in numbers: %s",
		       difference),
		"Make it repeat, as with a fixed seed; or give --check a command that tells whether a run was right.");
}

static int run_original(struct tuner *tuner, double *seconds)
{
	struct diagnostics *diagnostics = &tuner->study->diagnostics;
	struct attempt *original = &tuner->original;
	const char *failure = NULL;
	time_t start = time(NULL);
	struct outcome outcome;
	int err = launch(tuner, original, (struct launch){}, &outcome);

	if (err)
		return err;
	if (outcome.status || outcome.timed_out)
		return fail(diagnostics,
			    phrase("the unchanged program %s", project_describe_end(&outcome)),
			    outcome.timed_out ? "Give it a smaller input, or raise --timeout." :
						"Give tune a command that ends with status 0.");
	*seconds = outcome.wall_seconds;
	if (!tuner->original_times->len)
		outside_find(tuner, start);
	tuner->least_cpu_seconds = fmin(tuner->least_cpu_seconds, outcome.cpu_seconds);
	g_array_append_val(tuner->original_times, outcome.wall_seconds);
	original->peak_bytes = MAX(original->peak_bytes, outcome.peak_bytes);
	err = project_check_ran(tuner->project, &outcome);
	if (err || !tuner->request->check)
		return err ?: learn(tuner, &outcome);
	err = original->checked ? 0 : run_check(tuner, original, &outcome, &failure);
	if (!failure)
		return err;
	return bad_input(diagnostics, phrase("after the unchanged program, %s", failure),
			 "It must end with status 0 after a run that was right.");
}

/*
 * A program that misbehaves with such clocks teaches nothing, and is at no fault. Nor does one that
 * meets a time limit of its own and stops early: its results would be taken for timings.
 */
static int learn_timings(struct tuner *tuner)
{
	struct outputs outputs __outputs = {};
	struct outcome outcome;
	int err = launch(tuner, &tuner->original,
			 (struct launch){ .timeout = patience(tuner), .fast_clocks = true },
			 &outcome);

	tuner->tried_fast_clocks = true;
	if (err || outcome.status || outcome.timed_out)
		return err;
	take(tuner, &outputs, &outcome);
	tuner->depends_on_speed = outcome.cpu_seconds < SAME_WORK_SHARE * tuner->least_cpu_seconds -
								SAME_WORK_SECONDS ||
				  outputs_learn(&tuner->reference, &outputs);
	return 0;
}

static int compare(struct tuner *tuner, const struct outcome *outcome, const char **difference)
{
	struct outputs outputs __outputs = {};
	double seconds;
	int err = 0;

	take(tuner, &outputs, outcome);
	*difference = outputs_compare(&tuner->reference, &outputs);
	if (*difference && tuner->tuning->runs < tuner->max_runs) {
		err = run_original(tuner, &seconds);
		*difference = outputs_compare(&tuner->reference, &outputs);
	}
	if (!err && *difference && !tuner->tried_fast_clocks &&
	    tuner->tuning->runs < tuner->max_runs) {
		err = learn_timings(tuner);
		*difference = outputs_compare(&tuner->reference, &outputs);
	}
	return err;
}

/* A run that was stopped while it hardly had the CPU may have met a pause of the whole machine. */
static int launch_patiently(struct tuner *tuner, struct attempt *attempt, struct outcome *outcome)
{
	const struct launch how = { .timeout = patience(tuner) };
	int err = launch(tuner, attempt, how, outcome);

	if (err || !outcome->timed_out || outcome->cpu_seconds > how.timeout / 2 ||
	    attempt->was_stopped || !budget_permits(tuner, 1))
		return err;
	attempt->was_stopped = true;
	return launch(tuner, attempt, how, outcome);
}

/* One whose output differs is never offered, even if there was no time to find out why it does. */
static int judge_output(struct tuner *tuner, struct attempt *attempt, const struct outcome *outcome)
{
	const char *difference;
	int err = compare(tuner, outcome, &difference);

	if (!difference)
		return err;
	if (err)
		runs_reject(tuner, attempt, difference);
	else if (tuner->depends_on_speed)
		runs_reject(
			tuner, attempt,
			phrase("%s. The original's output changes with its speed too, so only --check can tell whether that is right",
			       difference));
	else
		runs_blame(tuner, attempt, difference);
	attempt->blocked = true;
	return err;
}

static int run_candidate(struct tuner *tuner, struct attempt *attempt, double *seconds)
{
	const char *fault = NULL;
	struct outcome outcome;
	int err = launch_patiently(tuner, attempt, &outcome);

	if (err)
		return err;
	attempt->blocked = !outcome.ran_built;
	if (outcome.timed_out)
		runs_reject(tuner, attempt, phrase("it was stopped after %.0f s", patience(tuner)));
	else if (outcome.status)
		fault = phrase("it %s", project_describe_end(&outcome));
	else if (!outcome.ran_built)
		runs_reject(tuner, attempt, "the build did not make the program again");
	else if (!tuner->request->check)
		err = judge_output(tuner, attempt, &outcome);
	else if (!attempt->checked)
		err = run_check(tuner, attempt, &outcome, &fault);
	if (!err && fault)
		runs_blame(tuner, attempt, fault);
	if (err || attempt->dropped)
		return err;
	*seconds = outcome.wall_seconds;
	attempt->peak_bytes = MAX(attempt->peak_bytes, outcome.peak_bytes);
	return 0;
}

int runs_once(struct tuner *tuner, struct attempt *attempt, double *seconds)
{
	*seconds = NAN;
	return attempt == &tuner->original ? run_original(tuner, seconds) :
					     run_candidate(tuner, attempt, seconds);
}

double *runs_add_round(struct samples *samples)
{
	double *round = pool_array(samples->pool, double, samples->nr_columns);

	for (u32 column = 0; column < samples->nr_columns; column++)
		round[column] = NAN;
	return list_add(samples->pool, samples->rounds, round);
}

/* Every other round goes backwards, so that a drift of the machine favours none. */
int runs_round(struct tuner *tuner, struct attempts attempts, struct samples *samples)
{
	double *round = runs_add_round(samples);
	int err = 0;

	for (size_t i = 0; i < attempts.nr && !err; i++) {
		struct attempt *attempt =
			attempts.at[samples->rounds.nr % 2 ? i : attempts.nr - 1 - i];

		if (!attempt->dropped)
			err = runs_once(tuner, attempt, &round[attempt->column]);
	}
	return err;
}

double runs_noise(const struct tuner *tuner)
{
	const GArray *times = tuner->original_times;
	double middle = budget_run_seconds(tuner), squares = 0, furthest = 0;
	bool trimmed = times->len >= TRIMMED_RUNS;

	for (u32 i = 0; i < times->len; i++) {
		double square = pow(log(g_array_index(times, double, i) / middle), 2);

		squares += square;
		furthest = fmax(furthest, square);
	}
	return fmax(sqrt((squares - trimmed * furthest) / MAX(times->len - 1 - trimmed, 1)),
		    LEAST_NOISE);
}
