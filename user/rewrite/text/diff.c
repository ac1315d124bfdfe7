// SPDX-License-Identifier: GPL-2.0
#include "rewrite/text/diff.h"

#include "base/file.h"

/* Without the tab, patch would take a space for the end of the name. */
static const char *label(char side, const char *path)
{
	const char *escaped = phrase_take(g_strescape(path, NULL));

	if (strcmp(escaped, path))
		return phrase("\"%c/%s\"", side, escaped);
	return phrase("%c/%s%s", side, path, strchr(path, ' ') ? "\t" : "");
}

static int add_file(struct diagnostics *diagnostics, GString *out, const char *old, const char *new,
		    const char *path)
{
	bool exists = g_file_test(old, G_FILE_TEST_EXISTS);
	struct names command = names_of("diff", "-aup", "--label",
					exists ? label('a', path) : "/dev/null", "--label",
					label('b', path), "--", exists ? old : "/dev/null", new);
	g_autofree char *text = NULL, *messages = NULL;
	g_autoptr(GError) error = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)command.at, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &text,
			  &messages, &status, &error))
		return fail(diagnostics, phrase("cannot run diff: %s", error->message),
			    "Install diffutils.");
	if (!WIFEXITED(status) || WEXITSTATUS(status) > 1)
		return fail(diagnostics, phrase("diff failed: %s", g_strchomp(messages)));
	g_string_append(out, text);
	return 0;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(struct new_file *const *)a)->path, (*(struct new_file *const *)b)->path);
}

int diff_make(struct study *study, const char *root, struct new_files files, size_t skip,
	      const char **diff)
{
	GString *out = g_string_new(NULL);
	struct pool pool __pool = {};
	const char *folder, *new;
	int err = file_make_folder(&study->diagnostics, &pool, &folder);

	files.any = list_copy(files.any);
	if (files.nr)
		qsort(files.at, files.nr, sizeof(void *), by_path);
	for (size_t i = 0; i < files.nr && !err; i++) {
		const struct new_file *file = files.at[i];

		new = phrase("%s/%zu", folder, i);
		err = file_write(&study->diagnostics, new, file->text, file->len) ?:
			      add_file(&study->diagnostics, out, phrase("%s/%s", root, file->path),
				       new, file->path + skip);
	}
	*diff = pool_keep(&study->pool, g_string_free(out, false));
	return err;
}
