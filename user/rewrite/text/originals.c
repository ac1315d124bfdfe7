// SPDX-License-Identifier: GPL-2.0
#include "base/interrupt.h"
#include "rewrite/text/trace.h"

/* So many preprocessed files are held at a time. */
#define BATCH 64

struct originals *originals_new(struct facts *facts, struct pool *pool, struct new_files changed)
{
	return pool_object(pool, struct originals, facts, pool, changed,
			   pool_table(pool, g_str_hash, g_str_equal),
			   pool_table(pool, g_str_hash, g_str_equal),
			   pool_array(pool, struct trace *, facts->files.nr + 1));
}

static const struct original *read_original(struct originals *originals, const char *path)
{
	const struct new_file *changed = list_with(originals->changed, path, path);
	const char *root = originals->facts->project->root;
	char *text;
	size_t len;

	if (changed)
		return original_new(originals->pool, path, changed->text);
	if (!g_file_get_contents(phrase("%s/%s", root, path), &text, &len, NULL))
		return NULL;
	pool_keep(originals->pool, text);
	if (len > MAX_ORIGINAL_BYTES || strlen(text) != len)
		return NULL;
	return original_new(originals->pool, path, text);
}

const struct original *originals_get(struct originals *originals, const char *path)
{
	const struct project *project = originals->facts->project;
	const struct original *original = NULL;

	if (!path ||
	    g_hash_table_lookup_extended(originals->by_path, path, NULL, (void *)&original))
		return original;
	if (!project_generates(project, path))
		original = read_original(originals, intern(path));
	g_hash_table_insert(originals->by_path, (void *)intern(path), (void *)original);
	return original;
}

struct facts_files originals_users(struct originals *originals, GHashTable *wanted)
{
	struct facts_files users = {};

	for_each(file, originals->facts->files)
		if (list_find(path, file->compilation->reads, g_hash_table_contains(wanted, path)))
			list_add(pool_scratch(), users, file);
	return users;
}

struct facts_files originals_users_of(struct originals *originals, const char *path)
{
	g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);

	g_hash_table_add(wanted, (void *)path);
	return originals_users(originals, wanted);
}

bool originals_have_word(struct originals *originals, const char *word)
{
	void *found;

	if (!g_hash_table_lookup_extended(originals->words, word, NULL, &found)) {
		found = list_find(file, originals->facts->files,
				  token_occurs(file->unit.plain, word));
		g_hash_table_insert(originals->words, (void *)intern(word), found);
	}
	return found;
}

int originals_compile(struct originals *originals, struct facts_files files,
		      struct new_files changes, struct names flags,
		      int (*take)(void *context, const struct facts_file *file,
				  const struct compiler_run *run),
		      void *context)
{
	int err = 0;

	for (size_t first = 0; first < files.nr && !err; first += BATCH) {
		size_t nr = MIN(BATCH, files.nr - first);
		struct compiler_run runs[BATCH] = {};

		for (size_t i = 0; i < nr; i++)
			runs[i].compilation = files.at[first + i]->compilation;
		err = project_run_compiler(originals->facts->project, changes, flags, runs, nr);
		for (size_t i = 0; i < nr; i++) {
			if (!err)
				err = interrupt_pending() ?
					      -EINTR :
					      take(context, files.at[first + i], &runs[i]);
			g_free(runs[i].out);
			g_free(runs[i].err);
		}
	}
	return err;
}

static int take_trace(void *context, const struct facts_file *file, const struct compiler_run *run)
{
	struct originals *originals = context;
	struct trace *trace = trace_new(originals, file, run->failed ? "" : run->out);

	/* With other tokens than the build had, nothing can be traced. */
	if (trace->starts->len != trace->offsets->len) {
		g_array_set_size(trace->edges, 0);
		g_array_set_size(trace->macro_uses, 0);
		g_array_set_size(trace->offsets, 1);
	}
	originals->traces[file->number] = trace;
	return 0;
}

int originals_trace(struct originals *originals, struct facts_files files)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct names flags = trace_flags();

	names_add(&flags, "-dD");
	return originals_compile(originals,
				 list_select(file, files,
					     !originals->traces[file->number] &&
						     g_hash_table_add(seen, file)),
				 originals->changed, flags, take_trace, originals);
}
