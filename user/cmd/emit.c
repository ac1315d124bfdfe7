// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "cmd/output.h"
#include "emit/header.h"
#include "measure/measure.h"
#include "source/c/math_errno.h"
#include "source/c/rewrite.h"

/* In the sequence of enum ll_variant. The header may be for another machine, so all are allowed. */
#define CHOICE(name) #name "|"
#define VARIANTS LL_ALL_VARIANTS(CHOICE) "auto"

static const struct option_row emit_options[] = {
	{ "name", 0, "NAME", "the container's name and prefix (default: RECORD_LAYOUT)",
	  option_text, OPTION(emit.name) },
	{ "variant", 0, VARIANTS, "that of a C file's loops (default auto: the fastest here)",
	  option_choice, OPTION(emit.variant) },
	{ "count", 'n', "N", "time the variants on so many records (default: as for run)",
	  option_count, SETTING(count) },
	{ "output", 'o', "FILE", "write the header here, not to standard output", option_text,
	  SETTING(output) },
	{},
};

static int choose_variants(const struct options *options, const struct header_spec *spec,
			   enum ll_variant *variants)
{
	struct experiment *experiment = spec->experiment;

	for (u32 i = 0; experiment->source->rewriter && i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];
		int err = 0;

		variants[i] = options->emit.variant;
		if (loop->body && options->emit.variant == LL_VARIANT_auto)
			err = measure_fastest_variant(experiment, loop, spec->layout, &variants[i]);
		if (err) {
			diagnose(experiment->diagnostics, DIAGNOSTIC_FAILURE,
				 phrase("%s() could not be timed", loop->core.name),
				 "With --variant, emit runs none of your code.");
			return err;
		}
	}
	return 0;
}

static int check_layouts(struct study *study)
{
	char **layouts = study->settings->layouts;

	if (layouts && !layouts[1] && strcmp(layouts[0], "all"))
		return 0;
	return bad_input(&study->diagnostics, "emit needs exactly one --layout",
			 "Give the one that `layoutlab run` advises, such as --layout soa.");
}

static int write_header(struct experiment *experiment, const struct options *options)
{
	g_autofree enum ll_variant *variants = g_new0(enum ll_variant, experiment->nr_loops);
	/* The baseline comes first, so the last layout is the one that was named. */
	const struct ll_layout *layout = experiment->layouts[experiment->nr_layouts - 1];
	const char *default_name = header_default_name(&experiment->record, layout);
	struct header_spec spec = { .experiment = experiment,
				    .layout = layout,
				    .variants = variants,
				    .name = options->emit.name ?: default_name };
	g_autoptr(GString) text = g_string_new(NULL);
	int err = header_check(&spec);

	if (err)
		return err;
	math_errno_note(experiment);
	/* Such as a loop that could not be rewritten, and so is not in the header. */
	for_each(note, experiment->result.notes)
		remark(experiment->diagnostics, note);
	err = choose_variants(options, &spec, variants);
	if (err)
		return err;
	header_write(text, &spec);
	return output_text(experiment->study, text->str, text->len);
}

const struct command emit_command = {
	.name = "emit",
	.operands = "TARGET",
	.summary = "write a C header with a container in one layout",
	.example = "layoutlab emit particle8 --layout soa --name ps -o ps.h",
	.tables = { emit_options, options_for_record, options_for_loop },
	.check = check_layouts,
	.run_on_target = write_header,
};
