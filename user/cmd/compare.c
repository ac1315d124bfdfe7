// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "advise/comparison.h"
#include "cmd/output.h"
#include "base/phrase.h"
#include "report/saved.h"

#define EXIT_REGRESSION 3
#define DEFAULT_THRESHOLD 10

static double threshold_percent = DEFAULT_THRESHOLD;
static bool exact_only, force;

/* Zero leaves the noise as the only allowance. */
static int parse_threshold(const struct option_row *row, const char *text)
{
	threshold_percent = 0;
	return g_regex_match_simple("^0+(\\.0*)?%?$", text, 0, 0) ? 0 : option_real(row, text);
}

static const struct option_row compare_options[] = {
	{ "threshold", 0, "PERCENT", "how much slower a time may get (default 10%)",
	  parse_threshold, &threshold_percent },
	{ "exact", 0, NULL, "check only the record's size and the lines touched", option_flag,
	  &exact_only },
	{ "force", 0, NULL, "compare times across machines, backends or flags", option_flag,
	  &force },
	{},
};

/* Why @result, or one of its counts, was withheld; or "". */
static const char *withheld_reason(const json_t *result)
{
	const json_t *point;

	for_each_item(point, tree_at(result, "points"))
		if (tree_at(point, "withheld"))
			return text_at(point, "withheld");
	return text_at(result, "withheld");
}

static int check_subjects(const struct comparison *comparison)
{
	const char *old = text_at(comparison->old, "record.name");
	const char *new = text_at(comparison->new, "record.name");

	for (int i = 0; i < 2; i++) {
		if (!strcmp(kind_of(i ? comparison->new : comparison->old), "compare"))
			return bad_input(
				"%s is itself a comparison\n  Give the result of a command such as model or run.",
				options.operands[i]);
		if (flag_at(i ? comparison->new : comparison->old, "cut_short"))
			return bad_input(
				"%s was cut short, so a regression could be in what it lacks\n  Measure it again, to the end.",
				options.operands[i]);
		if (*withheld_reason(i ? comparison->new : comparison->old) && !comparison->force)
			return bad_input(
				"%s supports no conclusion: %s\n  Measure it again, or give --force to compare its figures all the same.",
				options.operands[i],
				printable(withheld_reason(i ? comparison->new : comparison->old)));
	}
	if (strcmp(old, new) && !comparison->force)
		return bad_input(
			"%s is about %s, but %s is about %s\n  If the record was renamed, give --force.",
			options.operands[0], printable(old), options.operands[1], printable(new));
	return 0;
}

/* A gate must not pass for having checked less than it was asked to. */
static int check_coverage(const struct comparison *comparison, const json_t *result)
{
	json_auto_t *obstacles = comparison_obstacles(comparison);
	g_autoptr(GString) list = g_string_new(NULL);
	const json_t *obstacle;
	const char *name;

	json_object_foreach(obstacles, name, obstacle)
		g_string_append_printf(list, "\n  %s", printable(text_of(obstacle)));
	if (list->len && !comparison->force)
		return bad_input(
			"cannot compare the times in %s and %s, which differ in%s\n  Give --exact to check only sizes and lines, or --force to compare times all the same.",
			options.operands[0], options.operands[1], list->str);
	if (!size_at(result, "matched") &&
	    (tree_at(comparison->old, "results") || tree_at(comparison->new, "results")))
		return bad_input(
			"%s and %s have no loop, layout, order and count in common\n  Make both with the same command, and fix the count with -n.",
			options.operands[0], options.operands[1]);
	return 0;
}

static int compare(const struct comparison *comparison)
{
	json_auto_t *result = comparison_result(comparison);

	if (flag_at(result, "regression"))
		return output_result(result) ?: EXIT_REGRESSION;
	return check_coverage(comparison, result) ?: output_result(result);
}

static int compare_run(void)
{
	json_auto_t *old = NULL;
	json_auto_t *new = NULL;
	struct comparison comparison;
	int err = output_check() ?: saved_load(&old, options.operands[0]);

	if (!err)
		err = saved_load(&new, options.operands[1]);
	if (err)
		return err;
	comparison = (struct comparison){ old, new, threshold_percent / 100, exact_only, force };
	return check_subjects(&comparison) ?: compare(&comparison);
}

const struct command compare_command = {
	.name = "compare",
	.operands = "OLD.json NEW.json",
	.nr_operands = 2,
	.summary = "regression check: exit status 3 if NEW is worse",
	.example = "layoutlab compare main.json branch.json --threshold 15%",
	.tables = { compare_options, output_options },
	.run = compare_run,
};
