// SPDX-License-Identifier: GPL-2.0
#include "emit/header.h"
#include "options.h"
#include "report/output.h"

static const char *name;

static const struct option_row emit_options[] = {
	{ "name", 0, "NAME", "the container's name and prefix (default: RECORD_LAYOUT)",
	  option_text, &name },
	{ "output", 'o', "FILE", "write the header here, not to standard output", option_text,
	  &options.output },
	{},
};

static int emit(void)
{
	struct experiment *experiment __experiment = NULL;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *default_name = NULL;
	struct header_spec spec = {};
	int err;

	if (!options.layouts || options.layouts[1] || !strcmp(options.layouts[0], "all"))
		return bad_input(
			"emit needs exactly one --layout\n"
			"  Give the one that `layoutlab run` advises, such as --layout soa.");
	err = experiment_new(&experiment, options.operands[0]);
	if (err)
		return err;

	spec.experiment = experiment;
	/* The baseline comes first, unless it is the one. */
	spec.layout = experiment->layouts[experiment->nr_layouts - 1];
	default_name = header_default_name(&experiment->record, spec.layout);
	spec.name = name ?: default_name;
	err = header_check(&spec);
	if (err)
		return err;
	header_write(text, &spec);
	return output_text(text->str, text->len);
}

const struct command emit_command = {
	.name = "emit",
	.operands = "TARGET",
	.nr_operands = 1,
	.summary = "write a C header with a container in one layout",
	.example = "layoutlab emit particle8 --layout soa --name ps -o ps.h",
	.tables = { emit_options, record_options, loop_options },
	.run = emit,
};
