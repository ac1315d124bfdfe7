// SPDX-License-Identifier: GPL-2.0
#include "advise/comparison.h"
#include "advise/drift.h"
#include "base/phrase.h"
#include "study/result.h"

#define NOTABLE_DRIFT 1.05

/* What must be equal for times to be comparable. The kernel is what kernel CI varies. */
static const char *const conditions[][2] = {
	{ "CPU", "machine.cpu" },	   { "caches", "machine.caches" },
	{ "backend", "backend" },	   { "compiler", "machine.compiler" },
	{ "flags", "machine.cflags" },	   { "interrupts", "settings.irqs" },
	{ "variant", "settings.variant" }, { "emulation", "machine.emulated" },
};

/* Likewise, for each row. */
static const char *const row_conditions[][2] = {
	{ "page size", "page_size" },
	{ "described loop", "described" },
};

static const char *row_key(const json_t *row)
{
	return phrase("%s\n%s\n%s\n%llu", text_at(row, "loop"), text_at(row, "layout"),
		      text_at(row, "order"), size_at(row, "count"));
}

/* { "old", "new" } for each row that both results have. */
static json_t *pairs_new(const struct comparison *comparison)
{
	json_auto_t *old_rows = json_object();
	json_t *pairs = json_array(), *row;

	for_each_item(row, tree_at(comparison->old, "results"))
		json_object_set(old_rows, row_key(row), row);
	for_each_item(row, tree_at(comparison->new, "results"))
		json_array_append_new(pairs, json_pack("{sOsO}", "old",
						       json_object_get(old_rows, row_key(row)),
						       "new", row));
	return pairs;
}

static const char *value_phrase(const json_t *value)
{
	if (json_is_array(value))
		return caches_phrase(value);
	return value ? phrase_take(json_dumps(value, JSON_ENCODE_ANY)) : "not recorded";
}

static void add_difference(json_t *differences, const char *const condition[2], const json_t *old,
			   const json_t *new)
{
	old = tree_at(old, condition[1]);
	new = tree_at(new, condition[1]);
	if (old != new && !json_equal(old, new) && !json_object_get(differences, condition[0]))
		json_object_set_new(differences, condition[0],
				    json_sprintf("%s: %s, then %s", condition[0], value_phrase(old),
						 value_phrase(new)));
}

static bool is_timed(const json_t *result)
{
	return any_has(tree_at(result, "results"), "ns_per_record");
}

/* Why times are left out even though nobody is at fault, or NULL. */
static const char *why_untimed(const struct comparison *comparison)
{
	if (comparison->exact_only)
		return "--exact leaves them out";
	if (!is_timed(comparison->old) || !is_timed(comparison->new))
		return "they are not in both results";
	if (flag_at(comparison->old, "machine.emulated") &&
	    flag_at(comparison->new, "machine.emulated") && !comparison->force)
		return "they come from an emulator, where they mean nothing";
	return NULL;
}

json_t *comparison_obstacles(const struct comparison *comparison)
{
	json_auto_t *pairs = pairs_new(comparison);
	json_t *differences = json_object();
	const json_t *pair;

	if (why_untimed(comparison))
		return differences;
	for (size_t i = 0; i < ARRAY_SIZE(conditions); i++)
		add_difference(differences, conditions[i], comparison->old, comparison->new);
	for_each_item(pair, pairs) {
		for (size_t i = 0; i < ARRAY_SIZE(row_conditions); i++)
			add_difference(differences, row_conditions[i], tree_at(pair, "old"),
				       tree_at(pair, "new"));
	}
	return differences;
}

static void note(json_t *result, const char *text)
{
	json_array_append_new(tree_at(result, "notes"), json_text(text));
}

/* @path is in both halves of @pair. Returns NULL if either lacks the figure. */
static json_t *add_change(json_t *result, const char *figure, const json_t *pair, const char *path)
{
	static const char *const keys[] = {
		"loop", "layout", "order", "count", "described", "per"
	};
	json_t *old = tree_at(tree_at(pair, "old"), path);
	json_t *new = tree_at(tree_at(pair, "new"), path);
	json_t *change;

	if (!json_is_number(old) || !json_is_number(new))
		return NULL;
	change = json_pack("{ss}", "figure", figure);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_set(change, keys[i], tree_at(tree_at(pair, "new"), keys[i]));
	json_object_set(change, "old", old);
	json_object_set(change, "new", new);
	json_array_append_new(tree_at(result, "changes"), change);
	return change;
}

static void judge_exactly(json_t *change)
{
	double old = number_at(change, "old"), new = number_at(change, "new");

	json_object_set_new(change, "finding",
			    json_string(new > old ? "worse" :
					new < old ? "better" :
						    "same"));
}

static bool has_exact_lines(const json_t *row)
{
	return !has_text(tree_at(row, "model.estimated"), "lines");
}

/* The seed decides which branches a traced loop takes, and where shuffled objects lie. */
static bool lines_comparable(const struct comparison *comparison, const json_t *pair)
{
	bool traced = flag_at(pair, "new.model.traced");
	bool seeded = traced || g_str_has_suffix(text_at(pair, "new.layout"), "-shuffled");

	if (seeded &&
	    !json_equal(tree_at(comparison->old, "seed"), tree_at(comparison->new, "seed")))
		return false;
	return traced == flag_at(pair, "old.model.traced") &&
	       has_exact_lines(tree_at(pair, "old")) && has_exact_lines(tree_at(pair, "new"));
}

static void compare_lines(const struct comparison *comparison, const json_t *pairs, json_t *result)
{
	const json_t *pair;
	size_t skipped = 0;

	for_each_item(pair, pairs) {
		if (lines_comparable(comparison, pair))
			judge_exactly(add_change(result, "lines", pair, "model.lines"));
		else
			skipped++;
	}
	if (skipped)
		note(result,
		     phrase("Left out: %s, for being estimated, traced on one side only, or dependent on a seed that differs.",
			    as_plural(skipped, "line count")));
}

static bool kernels_differ(const struct comparison *comparison)
{
	const char *old = text_at(comparison->old, "machine.kernel");
	const char *new = text_at(comparison->new, "machine.kernel");

	return *old && *new &&strcmp(old, new);
}

/* Under another kernel a slower machine is what the comparison looks for, so it excuses nothing. */
static double excused(const struct comparison *comparison, const json_t *old, const json_t *new)
{
	return kernels_differ(comparison) ? 1 : drift_of_machine(old, new);
}

/* @peers has the pairs at the count of @pair. */
static void judge_time(const struct comparison *comparison, const json_t *pair, const json_t *peers,
		       json_t *change)
{
	const json_t *old = tree_at(pair, "old"), *new = tree_at(pair, "new");
	double ratio = number_at(change, "new") / number_at(change, "old");
	double threshold = 1 + comparison->threshold;
	double limit = fmax(threshold, fmin(drift_limit(old, new, excused(comparison, old, new)),
					    drift_limit_among(pair, peers)));
	double within = drift_within(old, new);
	/* A faster machine can hide a slowdown, and so can intervals that are wider than it. */
	double worst = ratio * drift_of_machine(new, old) *
		       (within > fmax(threshold, NOTABLE_DRIFT) ? within : 1);
	const char *finding = "same";

	if (ratio > limit)
		finding = "worse";
	else if (worst > threshold)
		finding = "unclear";
	else if (1 / ratio > fmax(threshold, drift_limit(new, old, excused(comparison, new, old))))
		finding = "better";
	json_object_set_new(change, "limit", json_figure(limit));
	json_object_set_new(change, "finding", json_string(finding));
}

/* The median of a yardstick's readings at @path in @pairs; NAN if no pair has one on both sides. */
static double typical_reading(const json_t *pairs, const char *side, const char *path)
{
	g_autofree double *readings = g_new(double, json_array_size(pairs));
	const json_t *pair;
	size_t nr = 0;

	for_each_item(pair, pairs) {
		if (number_at(tree_at(pair, "old"), path) > 0 &&
		    number_at(tree_at(pair, "new"), path) > 0)
			readings[nr++] = number_at(tree_at(pair, side), path);
	}
	return median_interval(readings, nr, ALPHA).median;
}

static void compare_yardstick(const struct comparison *comparison, const json_t *pairs,
			      const char *name, json_t *result)
{
	const char *path = phrase("yardstick.%s_ns", name);
	double old = typical_reading(pairs, "old", path), new = typical_reading(pairs, "new", path);
	double threshold = 1 + comparison->threshold, limit = fmax(threshold, DRIFT_OF_YARDSTICK);

	if (!(new / old > fmax(threshold, NOTABLE_DRIFT)))
		return;
	json_array_append_new(tree_at(result, "changes"),
			      json_pack("{ss ss sf sf sf ss}", "figure", "yardstick", "loop", name,
					"old", old, "new", new, "limit", limit, "finding",
					new / old > limit ? "worse" : "unclear"));
}

static void compare_times(const struct comparison *comparison, const json_t *pairs, json_t *result)
{
	json_auto_t *by_count = items_by(pairs, "new.count");
	const json_t *pair, *peers;
	double slower = 1, faster = 1;
	const char *count;

	json_object_foreach(by_count, count, peers) {
		for_each_item(pair, peers) {
			const json_t *old = tree_at(pair, "old"), *new = tree_at(pair, "new");

			judge_time(comparison, pair, peers,
				   add_change(result, "time", pair, "ns_per_record.median"));
			slower = fmax(slower, excused(comparison, old, new));
			faster = fmax(faster, drift_of_machine(new, old));
		}
	}
	if (kernels_differ(comparison)) {
		compare_yardstick(comparison, pairs, "core", result);
		compare_yardstick(comparison, pairs, "memory", result);
	}
	if (flag_at(comparison->new, "machine.emulated"))
		note(result, "This machine is emulated, so its times mean nothing.");
	if (faster > NOTABLE_DRIFT)
		note(result,
		     "Fixed loops show that the machine itself was faster in the new run, which can hide a slowdown.");
	if (slower > NOTABLE_DRIFT)
		note(result,
		     phrase("Fixed loops show that the machine itself was slower in the new run, so up to %s more was allowed. A change that slows all code would look the same.",
			    as_percent(slower - 1)));
}

static void add_times(const struct comparison *comparison, const json_t *pairs, json_t *result)
{
	json_auto_t *obstacles = comparison_obstacles(comparison);
	const char *reason = why_untimed(comparison), *name;
	const json_t *obstacle;

	json_object_foreach(obstacles, name, obstacle)
		note(result, phrase("The runs differ in %s.", text_of(obstacle)));
	if (json_object_size(obstacles) && !comparison->force)
		reason = "the runs differ; --force compares them all the same";
	if (!reason)
		compare_times(comparison, pairs, result);
	else if (is_timed(comparison->old) || is_timed(comparison->new))
		note(result, phrase("Times were not compared: %s.", reason));
}

static void note_context(const struct comparison *comparison, size_t nr_pairs, json_t *result)
{
	const char *old = text_at(comparison->old, "machine.kernel");
	const char *new = text_at(comparison->new, "machine.kernel");
	size_t nr_old = json_array_size(tree_at(comparison->old, "results"));
	size_t nr_new = json_array_size(tree_at(comparison->new, "results"));

	if (kernels_differ(comparison))
		note(result, phrase("The kernel was %s, and is %s.", old, new));
	if (nr_old > nr_pairs || nr_new > nr_pairs)
		note(result,
		     phrase("Left out: %zu old and %zu new rows, with no match in loop, layout, order and count.",
			    nr_old - MIN(nr_pairs, nr_old), nr_new - nr_pairs));
}

json_t *comparison_result(const struct comparison *comparison)
{
	json_auto_t *pairs = pairs_new(comparison);
	json_auto_t *whole = json_pack("{sOsO}", "old", comparison->old, "new", comparison->new);
	json_t *result = json_pack("{si ss so sO sO* sf s[] s[]}", "format", RESULT_FORMAT, "kind",
				   "compare", "command", result_command(), "record",
				   tree_at(comparison->new, "record"), "machine",
				   tree_at(comparison->new, "machine"), "threshold",
				   comparison->threshold, "changes", "notes");

	judge_exactly(add_change(result, "size", whole, "record.size"));
	compare_lines(comparison, pairs, result);
	add_times(comparison, pairs, result);
	note_context(comparison, json_array_size(pairs), result);
	json_object_set_new(result, "matched", json_integer(json_array_size(pairs)));
	json_object_set_new(result, "regression",
			    json_boolean(
				    item_with(tree_at(result, "changes"), "finding", "worse")));
	phrases_release();
	return result;
}
