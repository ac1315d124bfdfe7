// SPDX-License-Identifier: GPL-2.0
#include "report/page.h"

#define MAX_LABEL_BYTES 22

void say(struct page *page, enum role role, const char *format, ...)
{
	g_autoptr(GString) text = g_string_new(NULL);
	va_list args;

	va_start(args, format);
	g_string_vprintf(text, format, args);
	va_end(args);
	/* A reason may give its way out on a second, indented line. */
	g_string_replace(text, "\n  ", " ", 0);
	if (text->len)
		page->medium->text(page, role, text->str);
}

const char *layout_label(struct page *page, const char *name)
{
	const char *sort = g_str_has_prefix(name, "struct:") ? "order" : "grouping";

	if (strlen(name) <= MAX_LABEL_BYTES)
		return name;
	if (!json_object_get(page->aliases, name))
		json_object_set_new(page->aliases, name,
				    json_sprintf("%s-%zu", sort,
						 json_object_size(page->aliases) + 1));
	return text_of(json_object_get(page->aliases, name));
}

const char *layout_list(struct page *page, const json_t *names)
{
	json_auto_t *labels = json_array();
	const json_t *name;

	for_each_item(name, names)
		json_array_append_new(labels, json_string(layout_label(page, text_of(name))));
	return as_list(labels);
}

void say_layout_option(struct page *page, const char *name)
{
	json_auto_t *words = json_pack("[ss]", "--layout", name);

	page->medium->command(page, words);
}
