// SPDX-License-Identifier: GPL-2.0
/* A function is named after a hash of its text, so layouts with the same code share it. */
#include "build/code_cache.h"
#include "build/generated.h"
#include "build/toolchain.h"

static char *name_of(const struct experiment *experiment, const struct generator *generator, u32 i)
{
	g_autofree char *text = NULL, *hash = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	fprintf(out, "%x %s", toolchain_variants(experiment), generator->declarations);
	generator->write(out, "ll_loop", i, generator->context);
	fclose(out);
	hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, len);
	return g_strdup_printf("ll_loop_%.24s", hash);
}

/* Writes the functions among @names that are not compiled yet, and adds those to @missing. */
static char *write_missing(const struct experiment *experiment, const struct generator *generator,
			   char **names, GPtrArray *missing)
{
	char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	fputs(toolchain_prelude(), out);
	fputs(generator->declarations, out);
	for (u32 i = 0; names[i]; i++) {
		if (!code_cache_request(experiment->compiler->generated, missing, names[i]))
			continue;
		generator->write(out, names[i], i, generator->context);
		fprintf(out,
			"__attribute__((__visibility__(\"default\"))) ll_loop_fn *const ll_loop_%u = %s;\n",
			missing->len - 1, names[i]);
	}
	fclose(out);
	return text;
}

int generated_compile(const struct experiment *experiment, const struct generator *generator,
		      u32 nr, struct ll_code *code)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) names = g_new0(char *, nr + 1);
	void *handles[LL_NR_VARIANTS] = {};
	g_autofree char *source = NULL;
	int err = 0;

	for (u32 i = 0; i < nr; i++)
		names[i] = name_of(experiment, generator, i);
	source = write_missing(experiment, generator, names, missing);
	if (missing->len)
		err = toolchain_build(experiment->compiler, STEP_BUILD, source,
				      toolchain_variants(experiment), handles);
	if (err)
		return err;
	code_cache_add(experiment->compiler->generated, missing, handles);
	for (u32 i = 0; i < nr; i++)
		code[i] = code_cache_get(experiment->compiler->generated, names[i]);
	return 0;
}
