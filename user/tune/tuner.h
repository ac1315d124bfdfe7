/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind tune/tune.h share. */
#ifndef TUNE_TUNER_H
#define TUNE_TUNER_H

#include "measure/sampling.h"
#include "tune/outputs.h"
#include "tune/tune.h"

/* The fewest rounds whose extremes bound a median at 95%. */
#define FEWEST_ROUNDS 6
/* With less of the time, a record's code would have to take next to none for a gain of 3%. */
#define LEAST_TIME_SHARE 0.05
/* At most this many versions are timed against each other, the original included. */
#define MAX_COLUMNS 20

/* A selection with more doubt than this has not shown that there is no gain. */
#define NOISY_RATIO 1.1

#define NO_TIME_TO_CONFIRM "there was no time left to confirm a gain. Give it a longer --time"

/* A candidate, with what it takes to build and time it. */
struct attempt {
	struct tuning_candidate *candidate;
	/* Of its costliest change. */
	const struct profile_record *record;
	enum rewrite_kind kind;
	/* A guess at the share of the time that it saves, which decides only what is tried first. */
	double promise;

	struct rewrite_request request;
	struct patch patch;
	/* NULL until it is built. */
	struct version *version;
	/* In the samples of the selection. */
	u32 column;
	/* Of its first run, in which the original's usual time stands in for a run of it. */
	double *first_round;
	/* --check has passed it; it is no longer timed. */
	bool checked, dropped;
	/* The source or the build stands in its way. */
	bool blocked;
	/* A run of it has been stopped, which may have been the machine's doing. */
	bool was_stopped;
	u64 peak_bytes;
};

struct attempts {
	LIST_OF(struct attempt);
};

struct tuner {
	struct project *project;
	const struct tune_request *request;
	struct result *result;
	struct tuning *tuning;
	struct study *study;
	struct pool *pool;
	/* For the model, whose failures are not the command's. */
	struct study *quiet;
	struct facts *facts;
	struct rewriting *rewriting;

	/* By clock_seconds(). */
	double deadline;
	u64 max_runs;
	/* What it has taken to write, build and check candidates, and how many those were. */
	double building_seconds, check_seconds;
	u32 nr_built;

	struct attempt original;
	/* The wall time of each of its runs. */
	GArray *original_times;
	/* Of its first run. */
	struct outputs reference;
	double least_cpu_seconds;
	/* The files outside the tree that the command names, and that its first run wrote. */
	struct names outside;
	/* With fast clocks the original has been run; and it did more than print other numbers. */
	bool tried_fast_clocks, depends_on_speed;

	/* Those that were to be tried; and why the first that could not be was not. */
	struct profile_records records;
	const char *untried;
	struct attempts attempts;
	struct samples *samples;
	u32 nr_columns;
	bool out_of_time;
};

/* budget.c: sets the deadline and the number of runs, once the original has run, and says both. */
int budget_plan(struct tuner *tuner);
/* What a run of the original, and the making of a candidate, are expected to take. */
double budget_run_seconds(const struct tuner *tuner);
double budget_build_seconds(const struct tuner *tuner);
/* How much less a run of @attempt takes; 0 if that is not known, or if it is NULL. */
double budget_saving(const struct tuner *tuner, const struct attempt *attempt);
/* Whether there is room for so many runs, and @seconds of other work. */
bool budget_allows(const struct tuner *tuner, u32 nr_runs, double seconds);
/* For runs without which all would be in vain: these may pass a deadline that the user did not set. */
bool budget_permits(const struct tuner *tuner, u32 nr_runs);
/* As budget_allows(), with room left to confirm a winner. */
bool budget_spares(const struct tuner *tuner, u32 nr_runs, double seconds);
void budget_show(const struct tuner *tuner, const char *label);

/* runs.c: runs @attempt once, and rejects it unless it does what the original does. */
int runs_once(struct tuner *tuner, struct attempt *attempt, double *seconds);
/* Adds a round to @samples, with each of @attempts that is not dropped. */
int runs_round(struct tuner *tuner, struct attempts attempts, struct samples *samples);
/* Appends a round that has no times yet. */
double *runs_add_round(struct samples *samples);
/* The standard deviation of the logarithm of the original's time. */
double runs_noise(const struct tuner *tuner);
void runs_reject(struct tuner *tuner, struct attempt *attempt, const char *reason);
/* The same for what can only be a fault of layoutlab's. */
void runs_blame(struct tuner *tuner, struct attempt *attempt, const char *reason);

/* outside.c: sets `outside`, after a run that began at @start. */
void outside_find(struct tuner *tuner, time_t start);

/* candidates.c: fills in the attempts that change one record, the most promising first. */
int candidates_propose(struct tuner *tuner);
/* @record as an experiment of the quiet study. @layout and @padding, as --add takes it, are optional. */
int candidates_load(struct tuner *tuner, const struct profile_record *record, const char *layout,
		    const char *padding, struct experiment **experiment);
/* A patch moves whole members, so "pos.x" and "pos[0]" stand for "pos". */
const char *candidates_member(const char *field);
struct names candidates_hot_members(const struct profile_record *record);
/* An attempt with no changes yet, which is not in the result. */
struct attempt *candidates_new(struct tuner *tuner);
/* Gives @attempt the changes of @other too. */
void candidates_merge(struct tuner *tuner, struct attempt *attempt, const struct attempt *other);
/* The functions that would gain from vector code once @attempt is made; often none. */
struct names candidates_vectorisable(const struct tuner *tuner, const struct attempt *attempt);

/* selection.c: builds and times candidates, as far as the budget goes. */
int selection_run(struct tuner *tuner);
/* Writes @attempt's patch and builds it, or rejects it. */
int selection_build(struct tuner *tuner, struct attempt *attempt);
/* Brings the figures of unconfirmed candidates up to date with all the runs of the original. */
void selection_update(struct tuner *tuner);
/* The one that is worth confirming, or NULL. */
struct attempt *selection_leader(const struct tuner *tuner);
/* How far the speed-up of @attempt may be from its median so far, as a factor. */
double selection_doubt(const struct tuner *tuner, const struct attempt *attempt);

/* confirm.c: measures @attempt afresh. Sets @keeping, and the verdict's reason, unless it wins. */
int confirm_winner(struct tuner *tuner, struct attempt *attempt);
void confirm_keep(struct tuner *tuner, enum keeping keeping, const char *reason);

/* keeping.c: says why the program should stay as it is, if no candidate came to be confirmed. */
void keeping_explain(struct tuner *tuner);

/* effects.c: why @winner wins. */
int effects_find(struct tuner *tuner, const struct attempt *winner);
void effects_add(struct tuner *tuner, struct tuning_effect effect);

#define tuner_keep(tuner, text) ((const char *)pool_printf((tuner)->pool, "%s", text))

#endif
