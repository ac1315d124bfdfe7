// SPDX-License-Identifier: GPL-2.0
#include "base/file.h"
#include "base/interrupt.h"
#include "source/facts/facts.h"

/* The flags that change the language or the layout of a struct. The rest are spent after -E. */
#define DIALECT_FLAGS                                                                        \
	"^-(std=|ansi$|m(32|64|x32|ms-bitfields|align-double|arch=|abi=|avx|sse)|-target=|f" \
	"(no-)?(pack-struct|short-|ms-extensions|plan9|(un)?signed-))"

/* Files with the same dialect share a compiler, so that it is asked for its macros once. */
static struct compiler *compiler_for(struct facts *facts, GHashTable *compilers,
				     const struct compilation *compilation)
{
	const char *cc = phrase_take(g_shell_quote(compilation->compiler));
	g_autoptr(GRegex) wanted = g_regex_new(DIALECT_FLAGS, G_REGEX_RAW, 0, NULL);
	const char *flags = names_join(
		list_select(flag, compilation->flags, g_regex_match(wanted, flag, 0, NULL)), " ");
	const char *key = phrase("%s %s", cc, flags);
	struct compiler *compiler = g_hash_table_lookup(compilers, key);

	if (!compiler) {
		compiler = compiler_new(facts->project->study,
					pool_object(facts->pool, struct settings, SETTINGS_DEFAULTS,
						    .cc = intern(cc), .cflags = intern(flags)));
		g_hash_table_insert(compilers, (void *)key, compiler);
	}
	return compiler;
}

static void clear_file(void *pointer)
{
	struct facts_file *file = pointer;

	pool_clear(&file->pool);
}

static int add_file(struct facts *facts, GHashTable *compilers,
		    const struct compilation *compilation)
{
	struct facts_file *file = list_add_new(facts->pool, facts->files, compilation,
					       facts->files.nr);
	char *text;
	size_t len;

	pool_adopt(facts->pool, file, clear_file);
	return file_read(facts->diagnostics, compilation->preprocessed, &text, &len) ?:
		       unit_init(&file->unit, &file->pool,
				 compiler_for(facts, compilers, compilation), compilation->path,
				 text);
}

static void parse_file(void *pointer, void *unused)
{
	struct facts_file *file = pointer;

	file->err = interrupt_pending() ? -EINTR : unit_parse(&file->unit);
	pool_clear(pool_scratch());
}

int facts_read(struct project *project, struct facts **result)
{
	struct study *study = project->study;
	struct facts *facts = pool_object(&study->pool, struct facts, project, &study->pool,
					  &study->diagnostics);
	g_autoptr(GHashTable) compilers = g_hash_table_new(g_str_hash, g_str_equal);
	GThreadPool *parsers;
	int err = 0;

	for_each(compilation, project->compilations)
		err = err ?: add_file(facts, compilers, compilation);
	if (err)
		return err;
	parsers = g_thread_pool_new(parse_file, NULL, (int)g_get_num_processors(), true, NULL);
	for_each(file, facts->files)
		g_thread_pool_push(parsers, file, NULL);
	g_thread_pool_free(parsers, false, true);
	if (interrupt_pending())
		return -EINTR;
	for_each(file, list_select(each, facts->files, each->err))
		err = bad_input(facts->diagnostics, "libclang cannot read it",
				.place = file->compilation->path);
	if (!err)
		facts_find_records(facts);
	*result = facts;
	return err;
}

struct facts_place facts_place(const struct facts *facts, const struct facts_file *file, u32 offset)
{
	const char *name, *path;
	unsigned int line;
	CXString string;

	clang.getPresumedLocation(unit_location(&file->unit, offset), &string, &line, NULL);
	name = clang_take(string);
	path = project_path(facts->project, file->compilation->directory, name);
	return (struct facts_place){ intern(path ?: name), line, !path };
}
