// SPDX-License-Identifier: GPL-2.0
/*
 * The header's state is a weak symbol, of which the dynamic linker makes one. That fails where a link
 * hides it, or a library is loaded on demand. Debug information tells which files each link took.
 */
#include <elfutils/libdw.h>
#include <dwarf.h>
#include <fcntl.h>

#include "rewrite/groups/split.h"

#define HIDING_FLAGS "version-script|Bsymbolic($|,)|exclude-libs|dynamic-list|export-symbols"

static bool is_user(const struct split *split, Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	const char *name = dwarf_diename(unit), *path;

	/* Link-time optimisation adds a unit of its own, beside those of the files. */
	if (!name || !g_str_has_suffix(name, ".c"))
		return false;
	path = directory ? project_path(split->facts->project, directory, name) : NULL;
	/* If the build maps its paths, the name must do. */
	return list_find(file, split->files,
			 path ? !strcmp(file->compilation->path, path) :
				!strcmp(basename(file->compilation->path), basename(name)));
}

/* Without debug information it may have. */
static bool has_state(const struct split *split, const struct link *link)
{
	int fd = open(phrase("%s/%s", split->facts->project->tree, link->output),
		      O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
	Dwarf_CU *unit = NULL;
	bool found = !dwarf;
	Dwarf_Die die;

	while (!found && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		found = !dwarf_diename(&die) || is_user(split, &die);
	dwarf_end(dwarf);
	if (fd >= 0)
		close(fd);
	return found;
}

static bool loads_libraries(const struct split *split)
{
	for_each(file, split->facts->files)
		for_each(root, split->roots[file->number])
			if (node_find(node, root,
				      node->kind == CXCursor_CallExpr &&
					      strstr(node_name(node), "open") &&
					      node_is_named(node,
							    "(lt_)?dlm?open.*|g_module_open.*")))
				return true;
	return false;
}

static const char *why_apart(const struct split *split, const struct link *link)
{
	if (list_find(argument, link->arguments,
		      g_regex_match_simple(HIDING_FLAGS, argument, G_REGEX_RAW, 0)))
		return "is linked so that its symbols are its own";
	if (link->shared &&
	    (!g_str_has_prefix(basename(link->output), "lib") || loads_libraries(split)))
		return "may be loaded by dlopen()";
	return NULL;
}

void split_check_linking(struct split *split)
{
	struct project *project = split->facts->project;
	typeof(project->links) links;

	if (!split->files.nr || !list_find(link, project->links, link->shared))
		return;
	if (project_show(project, project->original)) {
		split_refuse_record(split, "the build's libraries could not be read");
		return;
	}
	links = list_select(link, project->links, has_state(split, link));
	if (!list_find(link, links, link->shared))
		return;
	for_each(link, links) {
		const struct link *other = list_find(each, links,
						     strcmp(each->output, link->output));

		if (other && why_apart(split, link))
			split_refuse_record(
				split,
				phrase("%s and %s could not share one allocator: the first %s",
				       link->output, other->output, why_apart(split, link)));
	}
}
