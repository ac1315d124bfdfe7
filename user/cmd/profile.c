// SPDX-License-Identifier: GPL-2.0
#include "advise/proposals.h"
#include "base/interrupt.h"
#include "build/inputs.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "source/facts/facts.h"
#include "study/wording.h"

static int check_output(struct study *study)
{
	return inputs_spare_commands(study, study->settings->output);
}

static int run_profile(struct study *study, const struct options *options)
{
	struct result result __cleared = {};
	struct project *project;
	struct facts *facts;
	int err;

	err = project_open(study, &project);
	err = err ?: inputs_spare_project(project, study->settings->output);
	err = err ?: facts_read(project, &facts);
	err = err ?: proposals_profile(facts, &result);
	if (err == -EINTR)
		remark(&study->diagnostics, "interrupted, with nothing to report");
	if (!err && study->settings->output)
		project_note_output(project, study->settings->output);
	err = err ?: output_result(study, &result);
	if (err || !result.cut_short)
		return err;
	if (interrupt_pending())
		return -EINTR;
	return fail(&study->diagnostics,
		    phrase("%s, so the profile is incomplete", wording_ending(&result.profile)));
}

const struct command profile_command = {
	.name = "profile",
	.summary = "which records matter in your program, and how it uses them",
	.example = "layoutlab profile --build 'make -j4' -- ./sim input.dat",
	.tables = { options_for_program, options_for_output },
	.check = check_output,
	.run = run_profile,
	.runs_program = true,
};
