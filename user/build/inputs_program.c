// SPDX-License-Identifier: GPL-2.0
/* Keeps what a whole-program command writes off the files of that program. */
#include "base/destination.h"
#include "build/inputs.h"

static int spare(struct study *study, const char *path, const char *input)
{
	if (!destination_replaces(path, input))
		return 0;
	return bad_input(&study->diagnostics,
			 phrase("writing %s would overwrite a file of your program", path),
			 "Name another file.");
}

int inputs_spare_commands(struct study *study, const char *path)
{
	struct names words = names_of("Makefile", "makefile", "GNUmakefile", "Makefile.am",
				      "Makefile.in", "configure", "configure.ac", "CMakeLists.txt",
				      "meson.build");
	int err = 0;

	names_append(&words, names_split(study->settings->build ?: "", " \t\n;&|<>='\""));
	/* A word may be a script for sh -c, or an option with a value. */
	for_each(word, names_from((const char **)study->settings->command)) {
		names_add(&words, word);
		names_append(&words, names_split(word, " \t\n;&|<>='\""));
	}
	for_each(word, words)
		if (*word)
			err = err ?: spare(study, path, word);
	return err ?: spare(study, path, "/dev/stdin");
}

int inputs_spare_project(const struct project *project, const char *path)
{
	struct names files = {};
	int err = 0;

	if (!destination_replaces(path, path))
		return 0;
	names_append(&files, project->foreign);
	for_each(compilation, project->compilations)
		names_append(&files, compilation->reads);
	for_each(file, files)
		err = err ?: spare(project->study, path, phrase("%s/%s", project->root, file));
	return err;
}
