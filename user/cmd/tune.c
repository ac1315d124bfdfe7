// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/destination.h"
#include "base/interrupt.h"
#include "build/inputs.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "tune/tune.h"

#define DEFAULT_PATCH "layoutlab.patch"

static const struct option_row tune_options[] = {
	{ "patch", 0, "FILE",
	  "where to write the patch, if a layout wins (default " DEFAULT_PATCH ")", option_text,
	  OPTION(tune.patch) },
	{ "record", 0, "NAME", "try this record, in place of the costly ones; repeatable",
	  option_list, OPTION(tune.records) },
	{ "layout", 0, "LAYOUT",
	  "try this layout, in place of the proposals: sorted, pool, soa, a grouping such as 'x,y/*', or a field order such as 'struct:y,x,*'; repeatable",
	  option_list, SETTING(layouts) },
	{ "time", 0, "SECONDS",
	  "how long all of it may take (default a minute, and more for a slow build or run)",
	  option_real, SETTING(seconds) },
	{ "check", 0, "COMMAND",
	  "a shell command that tells whether a run was right, in place of comparing outputs. It reads the run's output, and finds its files",
	  option_text, OPTION(tune.check) },
	{},
};

static bool is_standard_output(const char *path)
{
	return !path || !strcmp(path, "-");
}

static int check_layouts(struct study *study)
{
	int err = 0;

	for_each(layout, names_from((const char **)study->settings->layouts))
		err = diagnostics_first(err, rewrite_check_layout(&study->diagnostics, layout));
	return err;
}

static int check_destinations(struct study *study, const char *patch)
{
	const char *output = study->settings->output;

	if (is_standard_output(patch) ||
	    (!is_standard_output(output) &&
	     (destination_replaces(output, patch) ||
	      !strcmp(phrase_take(g_canonicalize_filename(output, NULL)),
		      phrase_take(g_canonicalize_filename(patch, NULL))))))
		return bad_input(&study->diagnostics,
				 phrase("--patch %s: the patch needs a file of its own", patch),
				 "Name another file.");
	return destination_check(&study->diagnostics, patch) ?:
		       inputs_spare_commands(study, patch)   ?:
							       inputs_spare_commands(study, output);
}

static int write_patch(struct project *project, const struct patch *patch, const char *path,
		       struct result *result)
{
	if (!patch) {
		if (!access(path, F_OK))
			result_note(result, "%s is from before, and was left as it is.", path);
		return 0;
	}
	result->tuning.patch.file = path;
	project_note_output(project, path);
	return destination_write(&project->study->diagnostics, path, patch->diff, patch->diff_len);
}

static int run_tune(struct study *study, const struct options *options)
{
	const struct tune_request request = { names_from((const char **)options->tune.records),
					      options->tune.check };
	const char *path = options->tune.patch ?: DEFAULT_PATCH;
	struct result result __cleared = {};
	const struct patch *patch;
	struct project *project;
	double seconds = study->settings->seconds;
	int err = check_destinations(study, path);

	interrupt_at(seconds ? study->start + seconds : 0);
	err = err ?: project_open(study, &project);
	err = err ?: inputs_spare_project(project, path);
	err = err ?: inputs_spare_project(project, study->settings->output);
	err = err ?: tune_program(project, &request, &result, &patch);
	interrupt_at(0);
	if (err == -EINTR && !interrupt_signalled())
		return bad_input(
			&study->diagnostics,
			phrase("--time %g is too short to build and run the unchanged program",
			       seconds),
			"Give it a longer --time, or give the command a smaller input.");
	err = err ?: write_patch(project, patch, path, &result);
	return err ?: output_result(study, &result);
}

const struct command tune_command = {
	.name = "tune",
	.summary = "try layouts in your program, and write the fastest as a patch",
	.example = "layoutlab tune --build 'make -j4' -- ./sim input.dat",
	.tables = { options_for_program, tune_options, options_for_output },
	.check = check_layouts,
	.run = run_tune,
	.runs_program = true,
	.measures = true,
	.open_ended = true,
};
