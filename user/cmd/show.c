// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/output.h"
#include "source/target.h"
#include "study/describe.h"

static int show(struct study *study)
{
	struct experiment *experiment;
	int err;

	options.whole_arrays = true;
	err = output_check() ?: target_load(study, options.operands[0], &experiment);
	if (err)
		return err;
	describe_experiment(experiment, RESULT_SHOW);
	return output_result(&experiment->result);
}

const struct command show_command = {
	.name = "show",
	.operands = "TARGET",
	.nr_operands = 1,
	.summary = "offsets, holes, straddles and a picture of the lines",
	.example = "layoutlab show btf:tcp_sock --loop ack,read=snd_una+rcv_nxt",
	.tables = { record_options, loop_options, output_options },
	.run = show,
};
