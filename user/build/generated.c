// SPDX-License-Identifier: GPL-2.0
/* A function is named after a hash of its text, so layouts with the same code share it. */
#include <dlfcn.h>

#include "build/generated.h"
#include "build/toolchain.h"

/* From a function's name to its struct ll_code. Like the code itself, it stays for good. */
static GHashTable *compiled;

static char *name_of(const struct generator *generator, u32 i)
{
	g_autofree char *text = NULL, *hash = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	fprintf(out, "%x %s", toolchain_variants(), generator->declarations);
	generator->write(out, "ll_loop", i, generator->context);
	fclose(out);
	hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, len);
	return g_strdup_printf("ll_loop_%.24s", hash);
}

/* Writes the functions among @names that are not compiled yet, and adds those to @missing. */
static char *write_missing(const struct generator *generator, char **names, GHashTable *missing)
{
	char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	fputs(toolchain_prelude(), out);
	fputs(generator->declarations, out);
	for (u32 i = 0; names[i]; i++) {
		if (g_hash_table_contains(compiled, names[i]) ||
		    !g_hash_table_add(missing, names[i]))
			continue;
		generator->write(out, names[i], i, generator->context);
		fprintf(out,
			"__attribute__((__visibility__(\"default\"))) ll_loop_fn *const %s_entry = %s;\n",
			names[i], names[i]);
	}
	fclose(out);
	return text;
}

static void remember(const char *name, void *const handles[LL_NR_VARIANTS])
{
	g_autofree char *symbol = g_strconcat(name, "_entry", NULL);
	struct ll_code *code = g_new0(struct ll_code, 1);

	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (handles[variant])
			code->variants[variant] = *(ll_loop_fn **)dlsym(handles[variant], symbol);
	g_hash_table_insert(compiled, g_strdup(name), code);
}

int generated_compile(const struct generator *generator, u32 nr, struct ll_code *code)
{
	g_autoptr(GHashTable) missing = g_hash_table_new(g_str_hash, g_str_equal);
	g_auto(GStrv) names = g_new0(char *, nr + 1);
	void *handles[LL_NR_VARIANTS] = {};
	g_autofree char *source = NULL;
	int err = 0;

	if (!compiled)
		compiled = g_hash_table_new(g_str_hash, g_str_equal);
	for (u32 i = 0; i < nr; i++)
		names[i] = name_of(generator, i);
	source = write_missing(generator, names, missing);
	if (g_hash_table_size(missing))
		err = toolchain_build(source, toolchain_variants(), handles);
	for (u32 i = 0; i < nr && !err; i++) {
		if (g_hash_table_remove(missing, names[i]))
			remember(names[i], handles);
		code[i] = *(struct ll_code *)g_hash_table_lookup(compiled, names[i]);
	}
	return err;
}
