// SPDX-License-Identifier: GPL-2.0
/* The built-in experiments as targets. What is not built in is compiled on demand. */
#include "base/embed.h"
#include "build/generated.h"
#include "gen/builtins.h"
#include "source/target.h"

EMBED_FILE(builtin_bodies, "kmod/experiments/bodies.h");

static bool builtin_claims(const char *target)
{
	return ll_builtin_find(target);
}

static int builtin_load(struct experiment *experiment, const char *target)
{
	const struct ll_builtin *builtin = ll_builtin_find(target);

	experiment->record = builtin->record;
	for (u32 f = 0; f < builtin->record.nr_fields; f++)
		experiment_add_field(experiment, &builtin->record.fields[f],
				     &(struct member){ .type = builtin->types[f] });
	for (u32 i = 0; i < builtin->nr_loops; i++)
		experiment_add_loop(experiment, &(struct loop){ .core = builtin->loops[i].loop,
								.body = &builtin->loops[i] });
	return 0;
}

/* A verdict compares code from one compiler, so either all of it is built in or none is. */
static bool is_built_in(const struct experiment *experiment, const struct ll_builtin *builtin,
			const struct ll_trial_spec *spec)
{
	return !experiment->settings->cc && !experiment->settings->cflags &&
	       !experiment->settings->add &&
	       ll_builtin_has_code(builtin, spec->loop, spec->layouts, spec->nr_layouts) &&
	       ll_builtin_has_code(builtin, spec->loop, experiment->layouts,
				   experiment->nr_layouts);
}

struct builtin_request {
	const struct ll_builtin *builtin;
	const struct ll_builtin_loop *loop;
	const struct ll_trial_spec *spec;
};

/* For layout number @i or, after the last, for the reference, which vector variants lack. */
static void write_function(FILE *out, const char *name, u32 i, const void *context)
{
	const struct builtin_request *request = context;
	const struct ll_trial_spec *spec = request->spec;

	if (i < spec->nr_layouts) {
		gen_builtin_function(out, name, request->builtin, request->loop, spec->layouts[i],
				     ll_order_walk(&spec->order));
		return;
	}
	gen_builtin_reference(out, name, request->builtin, request->loop,
			      spec->contents.record->size);
	fprintf(out, "#if LL_VECTOR_BYTES\n#define %s 0\n#endif\n", name);
}

static int compile_on_demand(const struct experiment *experiment, const struct ll_builtin *builtin,
			     const struct ll_builtin_loop *loop, struct ll_trial_spec *spec,
			     struct ll_code *code)
{
	const struct builtin_request request = { builtin, loop, spec };
	struct ll_code found[LL_MAX_LAYOUTS + 1];
	g_autofree char *declarations = NULL;
	size_t len;
	FILE *out = open_memstream(&declarations, &len);
	int err;

	gen_builtin_types(out);
	fputs(builtin_bodies, out);
	fclose(out);
	err = generated_compile(experiment,
				&(struct generator){ declarations, write_function, &request },
				spec->nr_layouts + 1, found);
	if (err)
		return err;
	memcpy(code, found, spec->nr_layouts * sizeof(*code));
	spec->reference = found[spec->nr_layouts].variants[LL_VARIANT_scalar];
	return 0;
}

static int builtin_compile(struct experiment *experiment, const struct loop *loop,
			   struct ll_trial_spec *spec, struct ll_code *code)
{
	const struct ll_builtin *builtin = ll_builtin_find(experiment->record.name);

	if (!is_built_in(experiment, builtin, spec))
		return compile_on_demand(experiment, builtin, loop->body, spec, code);
	for (u32 i = 0; i < spec->nr_layouts; i++)
		ll_builtin_code(&code[i], builtin, spec->loop, spec->layouts[i],
				ll_order_walk(&spec->order));
	spec->reference = ll_builtin_reference(builtin, spec->loop);
	return 0;
}

const struct source builtin_source = {
	.claims = builtin_claims,
	.built_in = true,
	.load = builtin_load,
	.compile = builtin_compile,
};
