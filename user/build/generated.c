// SPDX-License-Identifier: GPL-2.0
/* A function is named after a hash of its text, so layouts with the same code share it. */
#include "build/code_cache.h"
#include "build/generated.h"
#include "build/toolchain.h"

static const char *name_of(const struct experiment *experiment, const struct generator *generator,
			   u32 i)
{
	g_autofree char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	fprintf(out, "%x %s", toolchain_variants(experiment), generator->declarations);
	generator->write(out, "ll_loop", i, generator->context);
	fclose(out);
	return phrase("ll_loop_%.24s",
		      phrase_take(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, len)));
}

int generated_compile(const struct experiment *experiment, const struct generator *generator,
		      u32 nr, struct ll_code *code)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
	GHashTable *cache = experiment->compiler->generated;
	const char **names = pool_array(pool_scratch(), const char *, nr);
	void *handles[LL_NR_VARIANTS] = {};
	g_autofree char *source = NULL;
	size_t len;
	FILE *out = open_memstream(&source, &len);
	int err = 0;

	fprintf(out, "%s%s", toolchain_prelude(), generator->declarations);
	for (u32 i = 0; i < nr; i++) {
		names[i] = name_of(experiment, generator, i);
		if (!code_cache_request(cache, missing, names[i]))
			continue;
		generator->write(out, names[i], i, generator->context);
		fprintf(out,
			"__attribute__((__visibility__(\"default\"))) ll_loop_fn *const ll_loop_%u = %s;\n",
			missing->len - 1, names[i]);
	}
	fclose(out);
	if (missing->len)
		err = toolchain_build(experiment->compiler, STEP_BUILD, source,
				      toolchain_variants(experiment), handles);
	if (err)
		return err;
	code_cache_add(cache, missing, handles);
	for (u32 i = 0; i < nr; i++)
		code[i] = code_cache_get(cache, names[i]);
	return 0;
}
