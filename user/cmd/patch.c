// SPDX-License-Identifier: GPL-2.0
#include "base/interrupt.h"
#include "build/inputs.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "report/saved.h"
#include "rewrite/rewrite.h"

static const struct option_row patch_options[] = {
	{ "layout", 0, "LAYOUT",
	  "sorted, an order such as struct:b,a,*, pool, soa, a grouping, or the RESULT.json that found one",
	  option_list, SETTING(layouts) },
	{ "vectorise", 0, "FUNCTION", "turn vector code on for this function too; repeatable",
	  option_list, OPTION(patch.vectorised) },
	{ "header", 0, "FILE", "reorder the declaration in this file alone, with no build",
	  option_text, OPTION(patch.header) },
	{ "output", 'o', "FILE", "write the patch here, not to standard output", option_text,
	  SETTING(output) },
	{},
};

/* The order of a large struct has a long name, so --layout also takes the saved result that found it. */
static int find_layout(struct study *study, const char **layout)
{
	char **given = study->settings->layouts;
	struct result result __cleared = {};
	json_auto_t *document = NULL;
	int err;

	if (!given || given[1])
		return bad_input(
			&study->diagnostics, "patch needs exactly one --layout",
			"Give one such as --layout sorted, or let `layoutlab tune` find the best.");
	*layout = given[0];
	if (!g_str_has_suffix(*layout, ".json") || strpbrk(*layout, ",:"))
		return rewrite_check_layout(&study->diagnostics, *layout);
	err = saved_load(study, &document, *layout);
	if (err)
		return err;
	format_load(&result, document);
	*layout = pool_printf(&study->pool, "%s",
			      result.kind == RESULT_RUN ? result.verdict.layout ?: "aos" :
							  result_best_order(&result));
	if (!strcmp(*layout, "aos"))
		return bad_input(&study->diagnostics, "this result names no better layout than aos",
				 "Save one from layoutlab run, or from layoutlab model --singly.",
				 .place = given[0]);
	return rewrite_check_layout(&study->diagnostics, *layout);
}

static void say_what_remains(struct study *study, struct rewriting *rewriting,
			     const struct rewrite_change *change)
{
	static const char *const kinds[NR_REWRITE_KINDS][2] = {
		[REWRITE_ORDER] = { "a field order", "another field order" },
		[REWRITE_POOL] = { "pool" },
		[REWRITE_GROUPS] = { "a grouping", "another grouping" },
	};
	struct names possible = {};

	for (int kind = 0; kind < NR_REWRITE_KINDS; kind++) {
		const char *name = kinds[kind][kind == rewrite_kind_of(change->layout)];

		if (name && !rewrite_obstacles(rewriting, change->record, kind)->entries.nr)
			names_add(&possible, name);
	}
	diagnose(&study->diagnostics, DIAGNOSTIC_BAD_INPUT,
		 phrase("%s cannot have the layout '%s', so no patch was written",
			change->record->name, change->layout),
		 possible.nr ? phrase("What may still be possible: %s.", phrase_list(possible)) :
			       "No other layout is possible either, while those uses remain.");
}

static int patch_program(struct study *study, const struct options *options, const char *layout,
			 struct patch *patch)
{
	struct rewrite_request request = { .vectorised =
						   names_from((void *)options->patch.vectorised) };
	struct facts_record *record;
	struct rewriting *rewriting;
	struct project *project;
	struct facts *facts;
	int err = inputs_spare_commands(study, study->settings->output)		   ?:
			  project_open(study, &project)				   ?:
			  inputs_spare_project(project, study->settings->output)   ?:
			  facts_read(project, &facts)				   ?:
			  facts_record_named(facts, options->operands[0], &record) ?:
			  rewrite_open(facts, &rewriting);

	if (err)
		return err;
	list_add_new(&study->pool, request.changes, record, layout);
	err = rewrite_patch(rewriting, &request, patch);
	diagnostics_add_all(&study->diagnostics, patch->obstacles);
	if (err == -EINVAL && list_find(each, patch->obstacles->entries, each->place))
		say_what_remains(study, rewriting, request.changes.at[0]);
	if (!err && study->settings->output)
		project_note_output(project, study->settings->output);
	return err;
}

static int run_patch(struct study *study, const struct options *options)
{
	struct patch patch = {};
	const char *layout = NULL;
	int err = find_layout(study, &layout);

	if (err)
		return err;
	if (!options->patch.header) {
		err = patch_program(study, options, layout, &patch);
	} else if (options->patch.vectorised) {
		err = bad_input(&study->diagnostics, "--vectorise needs a build, so not --header");
	} else {
		err = rewrite_header(study, options->patch.header, options->operands[0], layout,
				     &patch);
		diagnostics_add_all(&study->diagnostics, patch.obstacles);
	}
	if (err || interrupt_pending())
		return err ?: -EINTR;
	for_each(note, patch.notes)
		remark(&study->diagnostics, note);
	if (patch.folder)
		remark(&study->diagnostics,
		       phrase("The patch reaches outside this folder. Apply it with: patch -p1 -d %s",
			      phrase_shell_word(patch.folder)));
	return output_text(study, patch.diff, patch.diff_len);
}

const struct command patch_command = {
	.name = "patch",
	.operands = "RECORD",
	.summary = "write a patch that gives a program's struct another layout",
	.example = "layoutlab patch particle --layout 'pos,vel/*' -o split.patch",
	.tables = { patch_options, options_for_program },
	.run = run_patch,
};
