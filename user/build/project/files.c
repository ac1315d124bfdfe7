// SPDX-License-Identifier: GPL-2.0
/* Questions about single files of the tree. */
#include <fnmatch.h>

#include "build/project/workspace.h"

#define NOTICE_BYTES 600
#define GENERATED_NOTICE                                                                            \
	"generated[^.]*\\W+do not (edit|modify)|do not (edit|modify)[^.]*generated|A Bison parser|" \
	"generated (from \\S+ )?by (configure|cmake|the meson|flex|re2c|gperf)"

const char *workspace_below(const char *top, const char *path)
{
	size_t len = strlen(top);

	if (strncmp(path, top, len) || (path[len] && path[len] != '/'))
		return NULL;
	return path + len + !!path[len];
}

/* A file that is gone is still found in its real folder. */
static char *real_name(const char *full)
{
	g_autofree char *folder = g_path_get_dirname(full), *real_folder = NULL;
	char *real = realpath(full, NULL);

	if (real)
		return real;
	real_folder = realpath(folder, NULL);
	return g_canonicalize_filename(real_folder ? basename(full) : full, real_folder ?: "/");
}

const char *project_path(const struct project *project, const char *directory, const char *name)
{
	struct workspace *workspace = workspace_of(project);
	g_autofree char *full = *name == '/' ? g_strdup(name) :
					       g_build_filename(directory, name, NULL);
	const char *real;

	/* The strings are interned, since a pool is not for several threads. */
	g_mutex_lock(&workspace->paths_lock);
	real = g_hash_table_lookup(workspace->paths, full);
	if (!real) {
		g_autofree char *found = *name == '<' ? g_strdup("") : real_name(full);

		real = g_intern_string(found);
		g_hash_table_insert(workspace->paths, (void *)g_intern_string(full), (void *)real);
	}
	g_mutex_unlock(&workspace->paths_lock);
	return workspace_below(project->tree, real);
}

static const char *text_of_file(const struct workspace *workspace, const char *path)
{
	char *text = NULL;

	g_file_get_contents(workspace_file(workspace, path), &text, NULL, NULL);
	return phrase_take(text) ?: "";
}

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* In a tree that was built already, the build has no need to write it again, but the file says so. */
bool project_generates(const struct project *project, const char *path)
{
	const struct workspace *workspace = workspace_of(project);
	const struct entry *before = snapshot_find(workspace->source, path);

	if (!before || before != snapshot_find(project->original->snapshot, path))
		return true;
	return snapshot_find(workspace->source, phrase("%s.in", path)) ||
	       matches(GENERATED_NOTICE,
		       phrase("%.*s", NOTICE_BYTES, text_of_file(workspace, path)));
}

static bool names_word(const char *line, const char *word)
{
	return strstr(line, word) && matches(phrase("(?<![\\w.-])%s(?![\\w.-])",
						    phrase_take(g_regex_escape_string(word, -1))),
					     line);
}

static bool is_installing(const char *line)
{
	return matches(
		"^\\t.*(install|\\bcp\\b.*(prefix|includedir|destdir))|^\\w*include\\w*_HEADERS\\b",
		line);
}

/* A recipe may name the header itself, or a variable that lists it. */
static bool makefile_installs(const char *text, const char *name)
{
	g_autoptr(GString) joined = g_string_new(text);
	struct names lines;

	g_string_replace(joined, "\\\n", " ", 0);
	lines = names_split(joined->str, "\n");
	for_each(line, list_select(each, lines, names_word(each, name))) {
		const char *variable = phrase("%.*s", (int)strcspn(line, " \t:+?="), line);

		if (is_installing(line) ||
		    (matches("^\\w+\\s*[:+?]?=", line) &&
		     list_find(use, lines, names_word(use, variable) && is_installing(use))))
			return true;
	}
	return false;
}

static bool lists_as_installed(const struct workspace *workspace, const char *list,
			       const char *path)
{
	const char *name = basename(list), *full = workspace_file(workspace, path), *text;

	if (!strcmp(name, "cmake_install.cmake") || !strcmp(name, "intro-installed.json")) {
		text = text_of_file(workspace, list);
		/* They name a file, or a folder that is installed whole. */
		for (; strcmp(full, workspace->project.tree);
		     full = phrase_take(g_path_get_dirname(full)))
			if (strstr(text, phrase("\"%s\"", full)) ||
			    strstr(text, phrase("\"%s/\"", full)))
				return true;
		return false;
	}
	return (!fnmatch("*[Mm]akefile", name, 0) || !fnmatch("*.mk", name, 0)) &&
	       makefile_installs(text_of_file(workspace, list), basename(path));
}

bool project_installs(const struct project *project, const char *path)
{
	return list_find(entry, project->original->snapshot->entries,
			 S_ISREG(entry->mode) &&
				 lists_as_installed(workspace_of(project), entry->path, path));
}

void project_note_output(struct project *project, const char *name)
{
	struct workspace *workspace = workspace_of(project);
	const char *path = workspace_below(project->root, phrase_take(real_name(name)));

	if (path && !names_have(workspace->own_outputs, path) && !matches("\\.[ch]$", path))
		list_add(workspace->pool, workspace->own_outputs, workspace_keep(workspace, path));
}
