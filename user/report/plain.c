// SPDX-License-Identifier: GPL-2.0
/* What a layout is, for a reader who has not met its name. The words come from its groups. */
#include "report/sections.h"

#define MAX_NAMED_FIELDS 6
#define MAX_NAMED_GROUPS 3
#define MAX_EXPLAINED_LAYOUTS 3

static const char *fields_of(const struct result_group *group)
{
	return phrase_some(list_names(group->fields, name), MAX_NAMED_FIELDS);
}

static const char *plain_groups(const struct result_layout *layout)
{
	struct names alone = {}, parts = {};
	size_t nr_unnamed = 0;

	for_each(group, layout->groups)
		if (group->fields.nr == 1)
			names_add(&alone, group->fields.at[0]->name);
	if (alone.nr == layout->groups.nr)
		return "a struct of arrays, one for each field";
	if (alone.nr)
		names_add(&parts, phrase("one %sfor %s", alone.nr > 1 ? "each " : "",
					 phrase_some(alone, MAX_NAMED_FIELDS)));
	for_each(group, layout->groups) {
		if (group->fields.nr > 1 && parts.nr < MAX_NAMED_GROUPS)
			names_add(&parts, phrase("one for %s", fields_of(group)));
		else
			nr_unnamed += group->fields.nr > 1;
	}
	if (nr_unnamed)
		names_add(&parts, phrase("%zu for the rest", nr_unnamed));
	return phrase("%zu arrays (%s)", layout->groups.nr, names_join(parts, "; "));
}

const char *plain_layout(const struct result_layout *layout)
{
	if (!strcmp(layout->name, "aos"))
		return "your array of structs";
	if (layout->pointers)
		return "an array of pointers to structs";
	if (layout->lanes > 1)
		return phrase("an array of blocks, each a struct of arrays for %llu records",
			      layout->lanes);
	if (layout->groups.nr == 1)
		return phrase("the same struct with its fields in the order %s%s",
			      fields_of(layout->groups.at[0]),
			      strchr(layout->name, '|') ? ", padded to keep cache lines apart" :
							  "");
	return plain_groups(layout);
}

void section_plain_layouts(struct page *page, struct names names)
{
	struct names parts = {};

	for_each(layout, page->result->layouts)
		if (names_have(names, layout->name) && strcmp(layout->name, "aos") &&
		    parts.nr < MAX_EXPLAINED_LAYOUTS)
			names_add(&parts, phrase("%s is %s", page_layout(page, layout->name),
						 plain_layout(layout)));
	names_add(&parts, "aos is your array of structs");
	page_say(page, ROLE_DETAIL, "%s.", names_join(parts, "; "));
}
