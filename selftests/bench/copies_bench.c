// SPDX-License-Identifier: GPL-2.0
/*
 * copies_bench TARGET [OPTION]...: measures ten separately allocated copies of aos as `run` would,
 * and prints "winner", "tie" or "none".
 */
#include "cmd/output.h"
#include "measure/measure.h"
#include "cmd/options.h"
#include "study/result.h"
#include "source/target.h"

#define COPIES 10

static const struct command command = {
	.name = "copies_bench",
	.operands = "TARGET",
	.summary = "measure copies of one layout",
	.tables = { options_for_loop, options_for_pass, options_for_measure },
};

int main(int argc, char **argv)
{
	struct options options = { OPTIONS_DEFAULTS };
	struct study study
		__attribute__((cleanup(study_clear))) = { &options.settings,
							  { .notify = output_diagnostic } };
	struct experiment *experiment;
	struct measurement measurement = { .keep_copies = true };
	const char *winner;

	if (options_parse(&study.diagnostics, &options, &command, argc, argv) ||
	    target_load(&study, study.settings, options.operands[0], &experiment))
		return EXIT_FAILURE;
	while (experiment->nr_layouts < COPIES) {
		struct ll_layout *copy;
		struct ll_error error;

		if (ll_layout_new(&copy, &experiment->record, "aos", &error))
			return EXIT_FAILURE;
		copy->name = "copy";
		experiment->layouts[experiment->nr_layouts++] = copy;
	}

	measurement.experiment = experiment;
	measurement.seconds = experiment_seconds(experiment);
	if (experiment_count(experiment, measurement.seconds, &measurement.count) ||
	    measure_choose_backend(&measurement, study.settings->backend) ||
	    measure_run(&measurement, &experiment->result))
		return EXIT_FAILURE;
	winner = experiment->result.verdict.layout;
	puts(!winner ? "none" : strcmp(winner, "aos") ? "winner" : "tie");
	return EXIT_SUCCESS;
}
