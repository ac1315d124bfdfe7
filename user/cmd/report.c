// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/output.h"
#include "report/saved.h"

static int report_run(void)
{
	json_auto_t *result = NULL;

	return output_check() ?: saved_load(&result, options.operands[0]) ?: output_result(result);
}

const struct command report_command = {
	.name = "report",
	.operands = "RESULT.json",
	.nr_operands = 1,
	.summary = "draw a saved result",
	.example = "layoutlab report result.json -o result.html",
	.tables = { output_options },
	.run = report_run,
};
