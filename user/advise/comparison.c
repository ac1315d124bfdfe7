// SPDX-License-Identifier: GPL-2.0
/*
 * Rows are matched by loop, layout, order, count and threads. Sizes and modelled lines have no noise, so any
 * rise is a regression. A time is one only if it rose by more than both the threshold and the drift
 * that two runs of the same code may show (drift.c).
 */
#include "advise/comparison.h"
#include "advise/drift.h"
#include "base/phrase.h"
#include "study/wording.h"

#define NOTABLE_DRIFT 1.05

static char *row_key(const struct row *row)
{
	return pool_printf(pool_scratch(), "%s\n%s\n%s\n%llu\n%llu", row->loop, row->layout,
			   row->order, row->count, row->threads ?: 1);
}

static struct row_pairs match_rows(const struct comparison *comparison)
{
	g_autoptr(GHashTable) old_rows = g_hash_table_new(g_str_hash, g_str_equal);
	struct row_pairs pairs = {};

	for_each(row, comparison->old->rows)
		g_hash_table_insert(old_rows, row_key(row), row);
	for_each(row, comparison->new->rows) {
		const struct row *old = g_hash_table_lookup(old_rows, row_key(row));

		if (old)
			list_add_new(pool_scratch(), pairs, old, row,
				     phrase("%llu %llu", row->count, row->threads ?: 1));
	}
	return pairs;
}

static bool is_timed(const struct result *result)
{
	return list_find(row, result->rows, row_is_timed(row));
}

/* Why no times are compared, whether or not the runs differ; or NULL. */
static const char *why_untimed(const struct comparison *comparison)
{
	if (comparison->exact_only)
		return "--exact leaves them out";
	if (!is_timed(comparison->old) || !is_timed(comparison->new))
		return "they are not in both results";
	if (comparison->old->machine.emulated && comparison->new->machine.emulated &&
	    !comparison->force)
		return "they come from an emulator, where they mean nothing";
	return NULL;
}

static void add_difference(struct names *differences, const char *what, const char *old,
			   const char *new)
{
	if (g_strcmp0(old, new))
		names_add(differences, phrase("%s: %s, then %s", what, old ?: "not recorded",
					      new ?: "not recorded"));
}

static const char *quoted(const char *text)
{
	return text ? phrase("\"%s\"", text) : NULL;
}

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

/* What sharing costs depends on how far apart the CPUs are, and not on their numbers. */
static const char *thread_use(const struct result *result)
{
	const struct result_cpus *cpus = &result->cpus;

	return phrase("%s, on %s",
		      result_is_concurrent(result) ? "concurrent loops" : "divided passes",
		      wording_cpus(cpus));
}

/* The kernel may differ, since it is what kernel CI varies. */
struct names comparison_obstacles(const struct comparison *comparison)
{
	const struct result *old = comparison->old, *new = comparison->new;
	const char *const texts[][3] = {
		{ "CPU", old->machine.cpu, new->machine.cpu },
		{ "backend", old->backend, new->backend },
		{ "compiler", old->machine.compiler, new->machine.compiler },
		{ "flags", old->machine.cflags, new->machine.cflags },
		{ "interrupts", old->settings.irqs, new->settings.irqs },
		{ "variant", old->settings.variant, new->settings.variant },
	};
	struct row_pairs pairs = match_rows(comparison);
	struct names differences = {};
	const struct row_pair *odd;

	if (why_untimed(comparison))
		return differences;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		add_difference(&differences, texts[i][0], quoted(texts[i][1]), quoted(texts[i][2]));
	add_difference(&differences, "caches", wording_caches(old->machine.caches),
		       wording_caches(new->machine.caches));
	add_difference(&differences, "emulation", truth(old->machine.emulated),
		       truth(new->machine.emulated));
	if (list_find(pair, pairs, pair->new->threads > 1))
		add_difference(&differences, "threads", thread_use(old), thread_use(new));
	odd = list_find(pair, pairs, pair->old->page_size != pair->new->page_size);
	if (odd)
		add_difference(&differences, "page size", phrase("%llu", odd->old->page_size),
			       phrase("%llu", odd->new->page_size));
	odd = list_find(pair, pairs, pair->old->described != pair->new->described);
	if (odd)
		add_difference(&differences, "described loop", truth(odd->old->described),
			       truth(odd->new->described));
	return differences;
}

/* Judges the figure as one without noise. @row is NULL for the record's size. */
static struct change *add_change(struct result *result, enum changed_figure figure,
				 const struct row *row, double old, double new)
{
	row = row ?: &(struct row){};
	return list_add_new(&result->pool, result->comparison.changes, figure, row->loop,
			    row->layout, row->order, row->count, row->described, row->per, old, new,
			    NAN,
			    new > old ? CHANGE_WORSE :
			    new < old ? CHANGE_BETTER :
					CHANGE_SAME,
			    row->threads > 1 ? row->threads : 0);
}

/* The seed decides which branches a traced loop takes, and where shuffled objects lie. */
static bool lines_comparable(const struct comparison *comparison, const struct row_pair *pair)
{
	bool traced = pair->new->model.traced;
	bool seeded = traced || g_str_has_suffix(pair->new->layout, "-shuffled");

	return !(seeded && comparison->old->seed != comparison->new->seed) &&
	       traced == pair->old->model.traced && !row_is_estimate(pair->old, MODEL_LINES) &&
	       !row_is_estimate(pair->new, MODEL_LINES);
}

static void compare_lines(const struct comparison *comparison, struct row_pairs pairs,
			  struct result *result)
{
	size_t skipped = 0;

	for_each(pair, pairs) {
		if (!lines_comparable(comparison, pair))
			skipped++;
		else if (row_is_modelled(pair->old) && row_is_modelled(pair->new))
			add_change(result, CHANGED_LINES, pair->new,
				   pair->old->model.figures[MODEL_LINES],
				   pair->new->model.figures[MODEL_LINES]);
	}
	if (skipped)
		result_note(
			result,
			"Left out: %s, for being estimated, traced on one side only, or dependent on a seed that differs.",
			phrase_plural(skipped, "line count"));
}

static bool kernels_differ(const struct comparison *comparison)
{
	const char *old = comparison->old->machine.kernel, *new = comparison->new->machine.kernel;

	return old[0] && new[0] && strcmp(old, new);
}

/* Under another kernel a slower machine is what the comparison looks for, so it excuses nothing. */
static double excused(const struct comparison *comparison, const struct row *old,
		      const struct row *new)
{
	return kernels_differ(comparison) ? 1 : drift_of_machine(old, new);
}

/* Such a layout moves with the run's share of that cache, and other layouts need not follow. */
static bool fills_shared_cache(const struct result *result, const struct row *row)
{
	const struct cache *l3 = list_find(cache, result->machine.caches, cache->level == 3);

	return l3 && row->model.fits_in == LEVEL_L3 &&
	       2 * row->model.figures[MODEL_TOUCHED_BYTES] > l3->bytes;
}

/* @peers has the pairs at the count of @pair. */
static void judge_time(const struct comparison *comparison, const struct row_pair *pair,
		       struct row_pairs peers, struct result *result)
{
	const struct row *old = pair->old, *new = pair->new;
	struct change *change = add_change(result, CHANGED_TIME, new, old->ns_per_record.median,
					   new->ns_per_record.median);
	double ratio = change->new / change->old, threshold = 1 + comparison->threshold;
	double among = fills_shared_cache(comparison->new, new) ? NAN :
								  drift_limit_among(pair, peers);
	double within = drift_within(old, new);
	/* A faster machine can hide a slowdown, and so can intervals that are wider than it. */
	double worst = ratio * drift_of_machine(new, old) *
		       (within > fmax(threshold, NOTABLE_DRIFT) ? within : 1);

	change->limit = fmax(threshold,
			     fmin(drift_limit(old, new, excused(comparison, old, new)), among));
	if (ratio > change->limit)
		change->finding = CHANGE_WORSE;
	else if (worst > threshold)
		change->finding = CHANGE_UNCLEAR;
	else if (1 / ratio > fmax(threshold, drift_limit(new, old, excused(comparison, new, old))))
		change->finding = CHANGE_BETTER;
	else
		change->finding = CHANGE_SAME;
}

/* Compares the medians of the readings that both rows of a pair have. */
static void compare_yardstick(const struct comparison *comparison, struct row_pairs pairs,
			      bool memory, struct result *result)
{
	g_autofree double *before = g_new(double, pairs.nr), *after = g_new(double, pairs.nr);
	double threshold = 1 + comparison->threshold, limit = fmax(threshold, DRIFT_OF_YARDSTICK);
	double old, new;
	size_t nr = 0;

	for_each(pair, pairs) {
		before[nr] = memory ? pair->old->yardstick.memory_ns : pair->old->yardstick.core_ns;
		after[nr] = memory ? pair->new->yardstick.memory_ns : pair->new->yardstick.core_ns;
		nr += before[nr] > 0 && after[nr] > 0;
	}
	old = interval_of_median(before, nr, ALPHA).median;
	new = interval_of_median(after, nr, ALPHA).median;
	if (new / old > fmax(threshold, NOTABLE_DRIFT))
		list_add_new(&result->pool, result->comparison.changes, CHANGED_YARDSTICK,
			     memory ? "memory" : "core", .old = old, .new = new, .limit = limit,
			     .finding = new / old > limit ? CHANGE_WORSE : CHANGE_UNCLEAR);
}

static void compare_times(const struct comparison *comparison, struct row_pairs all,
			  struct result *result)
{
	struct row_pairs pairs = list_select(pair, all,
					     row_is_timed(pair->old) && row_is_timed(pair->new));
	double slower = 1, faster = 1;

	for_each_group(peers, pairs, count)
		for_each(pair, *peers) {
			judge_time(comparison, pair, *peers, result);
			slower = fmax(slower, excused(comparison, pair->old, pair->new));
			faster = fmax(faster, drift_of_machine(pair->new, pair->old));
		}
	if (kernels_differ(comparison)) {
		compare_yardstick(comparison, pairs, false, result);
		compare_yardstick(comparison, pairs, true, result);
	}
	if (comparison->new->machine.emulated)
		result_note_as(result, NOTE_NOISE, NULL,
			       "This machine is emulated, so its times mean nothing.");
	if (faster > NOTABLE_DRIFT)
		result_note_as(
			result, NOTE_NOISE, NULL,
			"Fixed loops show that the machine itself was faster in the new run, which can hide a slowdown.");
	if (slower > NOTABLE_DRIFT)
		result_note_as(
			result, NOTE_NOISE, NULL,
			"Fixed loops show that the machine itself was slower in the new run, so up to %s more was allowed. A change that slows all code would look the same.",
			phrase_percent(slower - 1));
}

static void add_times(const struct comparison *comparison, struct row_pairs pairs,
		      struct result *result)
{
	struct names obstacles = comparison_obstacles(comparison);
	const char *reason = why_untimed(comparison);

	for_each(obstacle, obstacles)
		result_note(result, "The runs differ in %s.", obstacle);
	if (obstacles.nr && !comparison->force)
		reason = "the runs differ; --force compares them all the same";
	if (!reason)
		compare_times(comparison, pairs, result);
	else if (is_timed(comparison->old) || is_timed(comparison->new))
		result_note(result, "Times were not compared: %s.", reason);
}

void comparison_fill(const struct comparison *comparison, struct result *result)
{
	const struct result *old = comparison->old, *new = comparison->new;
	struct comparison_findings *findings = &result->comparison;
	struct row_pairs pairs = match_rows(comparison);

	result->kind = RESULT_COMPARE;
	result->record = new->record;
	result->machine = new->machine;
	add_change(result, CHANGED_SIZE, NULL, old->record.size, new->record.size);
	compare_lines(comparison, pairs, result);
	add_times(comparison, pairs, result);
	if (kernels_differ(comparison))
		result_note(result, "The kernel was %s, and is %s.", old->machine.kernel,
			    new->machine.kernel);
	if (old->rows.nr > pairs.nr || new->rows.nr > pairs.nr)
		result_note(
			result,
			"Left out: %zu old and %zu new rows, with no match in loop, layout, order and count.",
			old->rows.nr - MIN(pairs.nr, old->rows.nr), new->rows.nr - pairs.nr);
	findings->threshold = comparison->threshold;
	findings->matched = pairs.nr;
	findings->regression = list_find(change, findings->changes,
					 change->finding == CHANGE_WORSE);
}
