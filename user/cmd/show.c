// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/output.h"
#include "source/target.h"
#include "study/describe.h"

static int show(struct study *study, const struct options *options)
{
	struct settings settings = *study->settings;
	struct experiment *experiment;
	int err;

	settings.whole_arrays = true;
	err = output_check(study) ?:
				    target_load(study, &settings, options->operands[0], &experiment);
	if (err)
		return err;
	describe_experiment(experiment, RESULT_SHOW);
	return output_result(study, &experiment->result);
}

const struct command show_command = {
	.name = "show",
	.operands = "TARGET",
	.nr_operands = 1,
	.takes_target = true,
	.summary = "offsets, holes, straddles and a picture of the lines",
	.example = "layoutlab show btf:tcp_sock --loop ack,read=snd_una+rcv_nxt",
	.tables = { record_options, loop_options, output_options },
	.run = show,
};
