// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/output.h"
#include "report/saved.h"

static int report_run(struct study *study, const struct options *options)
{
	json_auto_t *document = NULL;
	int err = saved_load(study, &document, options->operands[0]);

	return err ?: output_document(study, document);
}

const struct command report_command = {
	.name = "report",
	.operands = "RESULT.json",
	.summary = "draw a saved result",
	.example = "layoutlab report result.json -o result.html",
	.tables = { options_for_output },
	.run = report_run,
};
