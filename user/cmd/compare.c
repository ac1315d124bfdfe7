// SPDX-License-Identifier: GPL-2.0
#include "advise/comparison.h"
#include "base/phrase.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "report/saved.h"

#define EXIT_REGRESSION 3

/* Zero leaves the noise as the only allowance. */
static int parse_threshold(const struct option_use *use)
{
	*(double *)use->slot = 0;
	return g_regex_match_simple("^0+(\\.0*)?%?$", use->text, 0, 0) ? 0 : option_real(use);
}

static const struct option_row compare_options[] = {
	{ "threshold", 0, "PERCENT", "how much slower a time may get (default 10%)",
	  parse_threshold, OPTION(compare.threshold_percent) },
	{ "exact", 0, NULL, "check only the record's size and the lines touched", option_flag,
	  OPTION(compare.exact) },
	{ "force", 0, NULL, "compare times across machines, backends or flags", option_flag,
	  OPTION(compare.force) },
	{},
};

static int check_subject(struct study *study, const struct options *options,
			 const struct result *result, const char *path)
{
	const struct sweep_point *point = list_find(each, result->sweep.points, each->withheld);
	const char *withheld = point ? point->withheld : result->withheld;

	if (result->kind == RESULT_COMPARE)
		return bad_input(&study->diagnostics, phrase("%s is itself a comparison", path),
				 "Give the result of a command such as model or run.");
	if (result->profile.program.nr || result->kind == RESULT_PROFILE)
		return bad_input(&study->diagnostics, phrase("%s is about a whole program", path),
				 phrase("Compare what layoutlab model or run saves for %s:RECORD.",
					path));
	if (result->cut_short)
		return bad_input(
			&study->diagnostics,
			phrase("%s was cut short, so a regression could be in what it lacks", path),
			"Measure it again, to the end.");
	if (withheld && !options->compare.force)
		return bad_input(
			&study->diagnostics,
			phrase("%s supports no conclusion: %s", path, phrase_printable(withheld)),
			"Measure it again, or give --force to compare its figures all the same.");
	return 0;
}

static int check_subjects(struct study *study, const struct options *options,
			  const struct result *old, const struct result *new)
{
	int err = check_subject(study, options, old, options->operands[0]) ?:
			  check_subject(study, options, new, options->operands[1]);

	if (!err && strcmp(old->record.name, new->record.name) && !options->compare.force)
		return bad_input(&study->diagnostics,
				 phrase("%s is about %s, but %s is about %s", options->operands[0],
					phrase_printable(old->record.name), options->operands[1],
					phrase_printable(new->record.name)),
				 "If the record was renamed, give --force.");
	return err;
}

/* A gate must not pass for having checked less than it was asked to. */
static int check_coverage(struct study *study, const struct options *options,
			  const struct comparison *comparison, const struct result *result)
{
	struct names obstacles = {};

	for_each(obstacle, comparison_obstacles(comparison))
		names_add(&obstacles, phrase_printable(obstacle));
	if (obstacles.nr && !comparison->force)
		return bad_input(
			&study->diagnostics,
			phrase("cannot compare the times in %s and %s, which differ in\n  %s",
			       options->operands[0], options->operands[1],
			       names_join(obstacles, "\n  ")),
			"Give --exact to check only sizes and lines, or --force to compare times all the same.");
	if (!result->comparison.matched &&
	    (comparison->old->kind != RESULT_SHOW || comparison->new->kind != RESULT_SHOW))
		return bad_input(
			&study->diagnostics,
			phrase("%s and %s have no loop, layout, order and count in common",
			       options->operands[0], options->operands[1]),
			"Make both with the same command and threads, and fix the count with -n.");
	return 0;
}

static int compare_run(struct study *study, const struct options *options)
{
	struct result old __cleared = {}, new __cleared = {},
			  result __cleared = { .command = study->command };
	const struct comparison comparison = { &old, &new, options->compare.threshold_percent / 100,
					       options->compare.exact, options->compare.force };
	json_auto_t *old_document = NULL;
	json_auto_t *new_document = NULL;
	int err = saved_load(study, &old_document, options->operands[0]);

	err = err ?: saved_load(study, &new_document, options->operands[1]);
	format_load(&old, old_document);
	format_load(&new, new_document);
	err = err ?: check_subjects(study, options, &old, &new);
	if (err)
		return err;
	comparison_fill(&comparison, &result);
	if (result.comparison.regression)
		return output_result(study, &result) ?: EXIT_REGRESSION;
	return check_coverage(study, options, &comparison, &result) ?:
								      output_result(study, &result);
}

const struct command compare_command = {
	.name = "compare",
	.operands = "OLD.json NEW.json",
	.summary = "regression check: exit status 3 if NEW is worse",
	.example = "layoutlab compare main.json branch.json --threshold 15%",
	.tables = { compare_options, options_for_output },
	.run = compare_run,
};
