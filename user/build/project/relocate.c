// SPDX-License-Identifier: GPL-2.0
/*
 * A tree that has been configured names itself by its absolute path: in makefiles, CMake's cache,
 * libtool's scripts, symlinks and more. Left so, a build in the copy would write in the user's tree.
 */
#include "base/embed.h"
#include "build/compiler.h"
#include "build/project/workspace.h"

EMBED_FILE(relocate_script, "user/build/runtime/relocate.py");

/* Make, the shell and Ninja each have their way to write a space. */
static void add_root_name(struct workspace *workspace, const char *name)
{
	for_each(space, names_of(" ", "\\ ", "$ ")) {
		const char *spelt = names_join(names_split(name, " "), space);

		if (!names_have(workspace->root_names, spelt))
			list_add(workspace->pool, workspace->root_names,
				 workspace_keep(workspace, spelt));
	}
}

void relocate_init(struct workspace *workspace)
{
	const struct project *project = &workspace->project;
	/* This is $PWD, which may lead through a symlink. */
	const char *here = phrase_take(g_get_current_dir());
	const char *logical =
		phrase_take(g_canonicalize_filename(project->study->settings->root ?: ".", here));

	add_root_name(workspace, project->root);
	if (!g_strcmp0(phrase_take(realpath(logical, NULL)), project->root))
		add_root_name(workspace, logical);
}

static bool is_name_character(char c)
{
	return g_ascii_isalnum(c) || (c && strchr("_-+.~", c)) || c & 0x80;
}

/* It does in "-I/src", and not in "$(top)/src" or "lib/src". */
static bool starts_a_path(const char *text, const char *at)
{
	const char *word = at;

	while (word > text && g_ascii_isalpha(word[-1]))
		word--;
	if (word < at)
		return word > text && word[-1] == '-' &&
		       (word - 1 == text || !is_name_character(word[-2]));
	return at == text || !(is_name_character(at[-1]) || strchr(")}@*", at[-1]));
}

static bool replace(const struct workspace *workspace, GString *text, const char *name)
{
	g_autoptr(GString) result = g_string_new(NULL);
	const char *rest = text->str;
	size_t len = strlen(name);

	for (const char *at = rest; (at = strstr(at, name)); at += len) {
		/* The copy itself may lie below the root. */
		if (!starts_a_path(text->str, at) || is_name_character(at[len]) ||
		    g_str_has_prefix(at, workspace->home) ||
		    g_str_has_prefix(at, workspace->project.scratch))
			continue;
		g_string_append_len(result, rest, at - rest);
		g_string_append(result, workspace->project.tree);
		rest = at + len;
	}
	if (rest == text->str)
		return false;
	g_string_assign(text, g_string_append(result, rest)->str);
	return true;
}

bool relocate_text(const struct workspace *workspace, GString *text)
{
	bool changed = false;

	if (strlen(text->str) == text->len)
		for_each(name, workspace->root_names)
			changed |= replace(workspace, text, name);
	return changed;
}

const char *relocate_word(const struct workspace *workspace, const char *word)
{
	GString *text = g_string_new(word);

	relocate_text(workspace, text);
	return phrase_take(g_string_free(text, false));
}

const char *relocate_link(const struct workspace *workspace, const char *path)
{
	const struct project *project = &workspace->project;
	g_autofree char *full = g_build_filename(project->root, path, NULL);
	g_autofree char *folder = g_path_get_dirname(full);
	const char *text = phrase_take(g_file_read_link(full, NULL)) ?: "";
	const char *named = phrase_take(g_canonicalize_filename(text, folder));
	const char *real = phrase_take(realpath(full, NULL));
	const char *inside = real ? workspace_below(project->root, real) : NULL;

	if (*text != '/' && workspace_below(project->root, named) && !g_str_has_prefix(text, "../"))
		return text;
	return inside ? workspace_file(workspace, inside) : relocate_word(workspace, named);
}

int relocate_pickle(const struct workspace *workspace, const char *full, GString *bytes)
{
	const char *result = phrase("%s/pickle", workspace->project.scratch), *messages = NULL;
	struct names command = names_of("python3", "-I", "-c", relocate_script, full, result,
					workspace->project.tree);
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;
	size_t len;
	int err;

	if (!list_find(name, workspace->root_names,
		       memmem(bytes->str, bytes->len, name, strlen(name))))
		return 0;
	names_append(&command, workspace->root_names);
	if (!compiler_run(command, NULL, &messages, &error) || messages)
		return fail(
			workspace->diagnostics,
			phrase("cannot move Meson's settings to the private copy: %s",
			       messages ?: error->message),
			"Remove Meson's build folder, and give --build 'meson setup build && ninja -C build'.",
			full);
	err = file_read(workspace->diagnostics, result, &text, &len);
	if (!err)
		g_string_append_len(g_string_truncate(bytes, 0), text, (ssize_t)len);
	return err;
}
