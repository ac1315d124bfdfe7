// SPDX-License-Identifier: GPL-2.0
#include "build/project.h"

const char *project_path(const struct project *project, const char *directory, const char *name)
{
	const char *path = phrase_take(g_canonicalize_filename(name, directory));
	size_t len = strlen(project->tree);

	return !strncmp(path, project->tree, len) && path[len] == '/' ? path + len + 1 : NULL;
}
