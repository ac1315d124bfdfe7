// SPDX-License-Identifier: GPL-2.0
#include "build/generated.h"
#include "core/described.h"
#include "gen/described.h"
#include "measure/description.h"

/* The time that a compiler takes grows with the square of the number of accesses. */
#define MAX_COMPILED_FIELDS 64

/* One that --cc names counts even if it is missing, so that the user hears of it. */
static bool has_compiler(const struct settings *settings)
{
	g_autofree char *path = g_find_program_in_path("cc");

	return settings->cc || path;
}

const char *description_obstacle(const struct settings *settings, const struct ll_record *record,
				 const struct ll_loop *loop)
{
	u32 fields = 0;

	for (u32 f = 0; f < record->nr_fields; f++)
		fields += !!loop->access[f];
	if (fields > MAX_COMPILED_FIELDS)
		return "it has more than " G_STRINGIFY(MAX_COMPILED_FIELDS) " fields";
	return has_compiler(settings) ? NULL : "there is no C compiler";
}

static void write_layout(FILE *out, const char *name, u32 i, const void *context)
{
	const struct ll_trial_spec *spec = context;
	const struct ll_record *record = spec->contents.record;

	gen_described_function(out, name, record, spec->loop, ll_described_unit(record, spec->loop),
			       spec->layouts[i], ll_order_walk(&spec->order));
}

int description_compile(const struct experiment *experiment, const struct ll_trial_spec *spec,
			struct ll_code *code)
{
	return generated_compile(experiment, &(struct generator){ "", write_layout, spec },
				 spec->nr_layouts, code);
}
