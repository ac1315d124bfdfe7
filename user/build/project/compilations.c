// SPDX-License-Identifier: GPL-2.0
/* Turns the commands of the first build into the project's compilations. */
#include <unistd.h>

#include "build/project/observer.h"

struct collector {
	const struct observer *observer;
	struct workspace *workspace;
	/* The files that the compilers made; and those that went into something that is still there. */
	GHashTable *made, *used;
	/* From a digest of a preprocessed text to its compilation's number. */
	GHashTable *texts;
	GHashTable *outside;
};

static const char *full_name(const struct driver_command *command, const char *name)
{
	return phrase_take(g_canonicalize_filename(name, command->directory));
}

static void note_outside(struct collector *collector, const char *full)
{
	struct workspace *workspace = collector->workspace;

	if (!g_hash_table_contains(collector->outside, full) && !access(full, F_OK))
		g_hash_table_add(collector->outside,
				 (void *)list_add(workspace->pool, workspace->outside,
						  workspace_keep(workspace, full)));
}

static void note_read(struct collector *collector, struct compilation *compilation,
		      const char *name)
{
	struct workspace *workspace = collector->workspace;
	const char *path = project_path(&workspace->project, compilation->directory, name);

	if (!path)
		note_outside(collector,
			     *name == '/' ? name : phrase("%s/%s", compilation->directory, name));
	else if (*path && !names_have(compilation->reads, path))
		list_add(workspace->pool, compilation->reads, path);
}

/* A line marker is `# 12 "name"`, with the escapes of C. */
static void read_markers(struct collector *collector, struct compilation *compilation,
			 const char *text)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (const char *line = text, *end; *line; line = end + !!*end) {
		const char *open, *close;
		char *quoted;

		end = strchrnul(line, '\n');
		if (!g_str_has_prefix(line, "# ") || !g_ascii_isdigit(line[2]))
			continue;
		open = memchr(line, '"', end - line);
		close = memrchr(line, '"', end - line);
		if (open == close)
			continue;
		quoted = g_strndup(open + 1, close - open - 1);
		if (g_hash_table_add(seen, quoted))
			note_read(collector, compilation, phrase_take(g_strcompress(quoted)));
	}
}

/* A configure script that was written by hand removes its tests, or writes each over the last. */
static bool is_part_of_program(const struct collector *collector, const struct compiled_file *file)
{
	const struct workspace *workspace = collector->workspace;
	const struct translation *translation = &file->translation;
	struct stat status;

	if (snapshot_find(workspace->source, translation->path))
		return true;
	if (!stat(workspace_file(workspace, translation->path), &status))
		return !memcmp(&status.st_mtim, &file->mtime, sizeof(file->mtime));
	return !access(translation->output, F_OK) ||
	       g_hash_table_contains(collector->used, translation->output);
}

static int add_file(struct collector *collector, const struct compiled_file *file)
{
	struct workspace *workspace = collector->workspace;
	struct project *project = &workspace->project;
	struct translation *translation;
	g_autofree char *text = NULL;
	const char *key;
	void *number;

	if (!g_file_get_contents(file->preprocessed, &text, NULL, NULL))
		return fail(workspace->diagnostics,
			    "the compiler builds it, but fails on it with -E",
			    .place = file->translation.path);
	translation = list_add_new(workspace->pool, workspace->translations, file->translation.path,
				   workspace_keep(workspace, file->translation.directory),
				   workspace_keep(workspace, file->translation.output),
				   workspace_keep(workspace, file->translation.flags),
				   project->compilations.nr);
	key = phrase("%s %s", translation->directory,
		     phrase_take(g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1)));
	if (g_hash_table_lookup_extended(collector->texts, key, NULL, &number)) {
		translation->compilation = GPOINTER_TO_UINT(number);
		unlink(file->preprocessed);
		return 0;
	}
	g_hash_table_insert(collector->texts, (void *)key,
			    GUINT_TO_POINTER(translation->compilation));
	read_markers(collector,
		     list_add_new(workspace->pool, project->compilations, translation->path,
				  translation->directory,
				  workspace_keep(workspace, file->command->compiler),
				  workspace_keep_names(workspace, file->command->flags),
				  workspace_keep(workspace, file->preprocessed)),
		     text);
	return 0;
}

static void add_foreign(struct workspace *workspace, const char *name)
{
	if (!names_have(workspace->project.foreign, name))
		list_add(workspace->pool, workspace->project.foreign,
			 workspace_keep(workspace, name));
}

/* Code in the tree that no compiler was seen to make: it came with the tree, or from an assembler. */
static void check_linked(struct collector *collector, const char *full)
{
	struct workspace *workspace = collector->workspace;
	const char *path = project_path(&workspace->project, "/", full);
	const struct entry *entry =
		path ? snapshot_find(workspace->project.original->snapshot, path) : NULL;

	if (!path)
		note_outside(collector, full);
	else if (entry && entry->kind != ENTRY_PLAIN &&
		 (snapshot_is_aged(entry->mtime) ||
		  (g_str_has_suffix(path, ".o") &&
		   !g_hash_table_contains(collector->made, basename(path)))))
		add_foreign(workspace, path);
}

static void check_operands(struct collector *collector, const struct driver_command *command)
{
	struct workspace *workspace = collector->workspace;

	note_outside(collector, command->compiler);
	for_each(operand, command->operands) {
		const char *full = full_name(command, operand->name);
		const char *path = project_path(&workspace->project, command->directory,
						operand->name);

		if (operand->kind == OPERAND_LINKED)
			check_linked(collector, full);
		else if ((operand->kind == OPERAND_FOREIGN || !path) && !access(full, F_OK))
			add_foreign(workspace, path ?: full);
		if (!path)
			note_outside(collector, full);
	}
	for_each(folder, command->library_folders)
		for_each(library, command->libraries)
			check_linked(collector,
				     full_name(command, phrase("%s/lib%s.a", folder, library)));
}

static void add_link(struct workspace *workspace, const struct driver_command *command)
{
	const char *output = project_path(&workspace->project, "/",
					  command_output(command, command->operands.at[0]));

	if (output)
		list_add_new(workspace->pool, workspace->project.links, output,
			     names_have(command->words, "-shared"),
			     workspace_keep_names(workspace, command->words));
}

static void note_products(struct collector *collector, const struct driver_command *command)
{
	for_each(operand, command->operands) {
		const char *output = command_output(command, operand);

		g_hash_table_add(collector->made, basename(output));
		if (!access(output, F_OK))
			g_hash_table_add(collector->used,
					 (void *)full_name(command, operand->name));
	}
}

/* A parallel build would otherwise give them in another order each time. */
static int by_path(const void *a, const void *b)
{
	const struct translation *first = *(void *const *)a, *second = *(void *const *)b;

	return strcmp(first->path, second->path) ?: strcmp(first->output, second->output);
}

static GHashTable *new_set(void)
{
	return pool_table(pool_scratch(), g_str_hash, g_str_equal);
}

int compilations_collect(const struct observer *observer)
{
	struct workspace *workspace = observer->workspace;
	struct collector collector = { observer,  workspace, new_set(),
				       new_set(), new_set(), new_set() };
	int err = 0;

	for_each(command, observer->commands)
		note_products(&collector, command);
	for_each(command, observer->commands)
		check_operands(&collector, command);
	for_each(command, list_select(each, observer->commands, each->links))
		add_link(workspace, command);
	if (observer->files.nr)
		qsort(observer->files.at, observer->files.nr, sizeof(void *), by_path);
	for_each(file, observer->files)
		if (!err && is_part_of_program(&collector, file))
			err = add_file(&collector, file);
	if (err || workspace->project.compilations.nr)
		return err;
	return bad_input(
		workspace->diagnostics,
		phrase("'%s' compiled no C file of this folder with gcc or clang",
		       workspace_build_command(workspace)),
		"Give --build a command that compiles the whole program, such as 'make clean && make'. It must pass its environment on to the compiler. If the sources are further up, add --root.");
}
