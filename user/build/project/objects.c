// SPDX-License-Identifier: GPL-2.0
/*
 * When the user has changed the tree, it is built afresh by their command, but a file whose
 * preprocessed text, command and compiler are all as last time gets its old object back. The objects
 * that the new build has no use for are then removed.
 */
#include <unistd.h>

#include "build/project/observer.h"

#define OBJECTS_NAME "objects"
#define EARLIER_NAME "earlier"
/* With these the compiler reads or writes further files. */
#define FURTHER_FILES                                                                      \
	"^-(f(auto-)?profile|-coverage|ftest-coverage|fstack-usage|fcallgraph|save-temps|" \
	"fplugin|-?specs|fdump|fopt-info|Wa,|fsanitize-\\w*list|include-pch|MJ|aux-info|B|X)"

static const char *folder(const struct workspace *workspace, const char *name)
{
	return phrase("%s/%s", workspace->home, name);
}

bool objects_begin(const struct workspace *workspace)
{
	bool any;

	snapshot_remove(folder(workspace, EARLIER_NAME));
	any = !rename(folder(workspace, OBJECTS_NAME), folder(workspace, EARLIER_NAME));
	mkdir(folder(workspace, OBJECTS_NAME), 0700);
	return any;
}

void objects_end(const struct workspace *workspace)
{
	snapshot_remove(folder(workspace, EARLIER_NAME));
}

bool objects_can_keep(const struct driver_command *command)
{
	return !command->links && command->operands.nr == 1 &&
	       !list_find(word, command->words,
			  g_regex_match_simple(FURTHER_FILES, word, G_REGEX_RAW, 0));
}

/* NULL if the text does not tell all that goes into the object. */
static const char *key_of(const struct compiled_file *file)
{
	const struct driver_command *command = file->command;
	g_autofree char *text = NULL, *all = NULL;
	struct stat compiler;

	if (!g_file_get_contents(file->preprocessed, &text, NULL, NULL) ||
	    strstr(text, ".incbin") || strstr(text, ".include") ||
	    stat(command->compiler, &compiler))
		return NULL;
	all = g_strdup_printf("%s\n%ld %ld\n%s\n%s\n%s", command->compiler, (long)compiler.st_ino,
			      (long)compiler.st_ctime, command->directory,
			      names_join(command->words, "\n"), text);
	return phrase_take(g_compute_checksum_for_string(G_CHECKSUM_SHA1, all, -1));
}

/* The new file is complete or absent. */
static bool copy_file(const char *from, const char *to)
{
	g_autofree char *bytes = NULL;
	size_t len;

	unlink(to);
	return g_file_get_contents(from, &bytes, &len, NULL) &&
	       g_file_set_contents_full(to, bytes, (ssize_t)len,
					G_FILE_SET_CONTENTS_CONSISTENT |
						G_FILE_SET_CONTENTS_ONLY_EXISTING,
					0644, NULL);
}

/* Copies the object, and any list of dependencies, to or from the folder @name. */
static bool exchange(const struct workspace *workspace, const struct compiled_file *file,
		     const char *name, bool keep)
{
	const char *key = key_of(file);
	struct names made =
		names_of(file->translation.output,
			 command_dependencies(file->command, file->command->operands.at[0]));

	for (u32 i = 0; key && i < made.nr; i++) {
		const char *kept = phrase("%s/%s.%u", folder(workspace, name), key, i);

		if (!project_path(&workspace->project, "/", made.at[i]) ||
		    !(keep ? copy_file(made.at[i], kept) : copy_file(kept, made.at[i])))
			return false;
	}
	return key;
}

void objects_keep(const struct workspace *workspace, const struct compiled_file *file)
{
	exchange(workspace, file, OBJECTS_NAME, true);
}

bool objects_restore(const struct workspace *workspace, const struct compiled_file *file)
{
	return exchange(workspace, file, EARLIER_NAME, false);
}
