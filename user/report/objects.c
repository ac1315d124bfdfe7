// SPDX-License-Identifier: GPL-2.0
/* For a struct that is allocated singly: the lines of one object, and the best order of its members. */
#include "report/sections.h"

/* "12 for rx and 14 for tx" */
static const char *lines_by_loop(const struct result *result, const char *layout)
{
	struct names parts = {};

	for_each(loop, result->loops)
		names_add(&parts,
			  phrase("%s for %s",
				 phrase_count(result_object_lines(result, loop->name, layout)),
				 loop->name));
	return phrase_list(parts);
}

bool section_object_lines(struct page *page)
{
	const struct result *result = page->result;
	const char *best = result_best_order(result);

	if (!result->loops.nr ||
	    isnan(result_object_lines(result, result->loops.at[0]->name, "aos")))
		return false;
	if (!strcmp(best, "aos") && result_shares_lines(result, "aos")) {
		page_say(
			page, ROLE_VERDICT,
			"The threads share lines of each %s, and no order of its members that was tried has less false sharing.",
			result->record.name);
		return true;
	}
	if (!strcmp(best, "aos")) {
		page_say(
			page, ROLE_VERDICT,
			"Lines touched in each %s: %s. No order of its members that was tried touches fewer%s.",
			result->record.name, lines_by_loop(result, "aos"),
			section_sharing_proviso(result));
	} else {
		page_say(page, ROLE_VERDICT,
			 "Lines touched in each %s: %s. In the best order that was found: %s.",
			 result->record.name, lines_by_loop(result, "aos"),
			 lines_by_loop(result, best));
		page_layout_option(page, best);
	}
	page_say(page, ROLE_DETAIL,
		 "That is for objects that are allocated singly, and start a line.");
	return true;
}

/* The members from here on are in their declared order, and no loop uses them. */
static size_t untouched_tail(const struct result *result, const struct result_group *group,
			     GHashTable *fields)
{
	size_t tail = group->fields.nr;
	u64 later = U64_MAX;

	for (; tail; tail--) {
		const char *name = group->fields.at[tail - 1]->name;
		const struct result_field *field = g_hash_table_lookup(fields, name);

		if (!field || field->offset > later ||
		    list_find(loop, result->loops,
			      names_have(loop->reads, name) || names_have(loop->writes, name)))
			break;
		later = field->offset;
	}
	return tail;
}

static void say_declarations(struct page *page, const char *name)
{
	const struct result *result = page->result;
	const struct result_layout *layout = list_with(result->layouts, name, name);
	g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) text = g_string_new(NULL);
	const struct result_group *group = layout ? list_first(layout->groups) : NULL;
	size_t tail, nr_left = 0;
	u64 line = U64_MAX;

	if (!group || (!g_str_has_prefix(name, "struct:") && strcmp(name, "sorted") != 0))
		return;
	for_each(field, result->record.fields)
		g_hash_table_insert(fields, (void *)field->name, field);
	tail = result->loops.nr ? untouched_tail(result, group, fields) : group->fields.nr;
	for (size_t i = 0; i < group->fields.nr; i++) {
		const struct result_place *place = group->fields.at[i];
		const struct result_field *field = g_hash_table_lookup(fields, place->name);

		if (!field || !field->declaration)
			continue;
		if (i >= tail) {
			nr_left++;
			continue;
		}
		g_string_append(text, field->declaration);
		if (place->offset / LL_LINE_BYTES != line)
			g_string_append_printf(text, "  /* offset %llu, line %llu */",
					       place->offset, place->offset / LL_LINE_BYTES);
		g_string_append_c(text, '\n');
		line = place->offset / LL_LINE_BYTES;
	}
	if (nr_left)
		g_string_append_printf(text, "/* and %s, in the order that they have now */\n",
				       phrase_plural(nr_left, "more member"));
	if (!text->len)
		return;
	page_say(page, ROLE_HEADING, "The members in %s",
		 result->kind == RESULT_SHOW ? phrase("the order of %s", page_layout(page, name)) :
					       "the best order");
	page->medium->listing(page, text->str);
}

void section_declarations(struct page *page)
{
	const struct result *result = page->result;

	if (result->kind == RESULT_SHOW)
		for_each(layout, result->layouts)
			say_declarations(page, layout->name);
	else if (result->kind == RESULT_MODEL && !result->withheld)
		say_declarations(page, result_best_order(result));
	else if (result->verdict.layout)
		say_declarations(page, result->verdict.layout);
}
