// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/output.h"
#include "study/describe.h"

static int show(struct experiment *experiment, const struct options *options)
{
	describe_experiment(experiment, RESULT_SHOW);
	return output_experiment(experiment);
}

const struct command show_command = {
	.name = "show",
	.operands = "TARGET",
	.summary = "offsets, holes, straddles and a picture of the lines",
	.example = "layoutlab show btf:tcp_sock --loop ack,read=snd_una+rcv_nxt",
	.tables = { options_for_record, options_for_loop, options_for_output },
	.run_on_target = show,
	.whole_arrays = true,
};
