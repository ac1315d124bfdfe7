// SPDX-License-Identifier: GPL-2.0
/* The built-in experiments as targets. What is not built in is compiled on demand. */
#include <dlfcn.h>

#include "experiment.h"
#include "gen/builtins.h"
#include "measure/toolchain.h"
#include "options.h"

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
	/* From the name of a compiled function to its struct ll_code. */
	experiment->priv = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return 0;
}

static void builtin_release(struct experiment *experiment)
{
	g_hash_table_unref(experiment->priv);
}

/* A verdict compares code from one compiler, so either all of it is built in or none is. */
static bool is_built_in(const struct experiment *experiment, const struct ll_builtin *builtin,
			const struct ll_trial_spec *spec)
{
	return !options.cc && !options.cflags && !options.add &&
	       ll_builtin_has_code(builtin, spec->loop, spec->layouts, spec->nr_layouts) &&
	       ll_builtin_has_code(builtin, spec->loop, experiment->layouts,
				   experiment->nr_layouts);
}

/* For layout number @i of @spec or, after the last, for the reference. */
static char *function_name(const struct ll_trial_spec *spec, u32 i)
{
	if (i == spec->nr_layouts)
		return g_strdup_printf("%s_reference", spec->loop->name);
	return g_strdup_printf("%s_%llx_%u", spec->loop->name,
			       ll_layout_code_key(spec->contents.record, spec->layouts[i],
						  spec->loop),
			       ll_order_walk(&spec->order));
}

/* Writes the functions that @compiled lacks, and lists them in @names. */
static char *generate(const struct ll_builtin *builtin, const struct ll_builtin_loop *loop,
		      const struct ll_trial_spec *spec, GHashTable *compiled, GPtrArray *names)
{
	char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	fputs(toolchain_prelude(), out);
	gen_builtin_types(out);
	fputs(builtin_bodies, out);
	for (u32 i = 0; i <= spec->nr_layouts; i++) {
		g_autofree char *name = function_name(spec, i);

		if (g_hash_table_contains(compiled, name) ||
		    g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
			continue;
		if (i < spec->nr_layouts)
			gen_builtin_function(out, name, builtin, loop, spec->layouts[i],
					     ll_order_walk(&spec->order));
		else
			gen_builtin_reference(out, name, builtin, loop,
					      spec->contents.record->size);
		fprintf(out, "#if %s\nll_loop_fn *const %s_entry = %s;\n#endif\n",
			i < spec->nr_layouts ? "1" : "!LL_VECTOR_BYTES", name, name);
		g_ptr_array_add(names, g_steal_pointer(&name));
	}
	fclose(out);
	return text;
}

static int compile_missing(const struct ll_builtin *builtin, const struct ll_builtin_loop *loop,
			   const struct ll_trial_spec *spec, GHashTable *compiled)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *text = generate(builtin, loop, spec, compiled, names);
	void *handles[LL_NR_VARIANTS] = {};
	int err = names->len ? toolchain_build(text, toolchain_variants(), handles) : 0;

	for (u32 i = 0; i < names->len && !err; i++) {
		g_autofree char *symbol = g_strconcat(names->pdata[i], "_entry", NULL);
		struct ll_code *code = g_new0(struct ll_code, 1);

		for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++) {
			ll_loop_fn **entry = handles[variant] ? dlsym(handles[variant], symbol) :
								NULL;

			code->variants[variant] = entry ? *entry : NULL;
		}
		g_hash_table_insert(compiled, g_strdup(names->pdata[i]), code);
	}
	return err;
}

static int builtin_compile(struct experiment *experiment, const struct loop *loop,
			   struct ll_trial_spec *spec, struct ll_code *code)
{
	const struct ll_builtin *builtin = ll_builtin_find(experiment->record.name);
	int err;

	if (is_built_in(experiment, builtin, spec)) {
		for (u32 i = 0; i < spec->nr_layouts; i++)
			ll_builtin_code(&code[i], builtin, spec->loop, spec->layouts[i],
					ll_order_walk(&spec->order));
		spec->reference = ll_builtin_reference(builtin, spec->loop);
		return 0;
	}

	err = compile_missing(builtin, loop->body, spec, experiment->priv);
	for (u32 i = 0; i <= spec->nr_layouts && !err; i++) {
		g_autofree char *name = function_name(spec, i);
		const struct ll_code *found = g_hash_table_lookup(experiment->priv, name);

		if (i < spec->nr_layouts)
			code[i] = *found;
		else
			spec->reference = found->variants[LL_VARIANT_scalar];
	}
	return err;
}

const struct source builtin_source = {
	.claims = builtin_claims,
	.load = builtin_load,
	.compile = builtin_compile,
	.release = builtin_release,
};
