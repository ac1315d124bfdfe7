// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/output.h"
#include "study/result.h"

static int show(void)
{
	struct experiment *experiment __experiment = NULL;
	json_auto_t *result = NULL;
	int err;

	options.whole_arrays = true;
	err = output_check() ?: experiment_new(&experiment, options.operands[0]);
	if (err)
		return err;
	result = result_new("show", experiment);
	return output_result(result);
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
