// SPDX-License-Identifier: GPL-2.0
#include "report/page.h"

#define MAX_LABEL_BYTES 22
/* Two lines of a terminal. */
#define MAX_SHORT_OPTION_BYTES 140
/* A result that layoutlab wrote has fewer, and each look-up goes through them all. */
#define MAX_ALIASES 256

void page_say(struct page *page, enum text_role role, const char *format, ...)
{
	g_autoptr(GString) text = g_string_new(phrase_take(format_arguments(format)));

	/* A reason may give its way out on a second, indented line. */
	g_string_replace(text, "\n  ", " ", 0);
	if (text->len)
		page->medium->text(page, role, text->str);
}

void page_say_why(struct page *page, enum text_role role, const char *reason, const char *format,
		  ...)
{
	const char *joint = !*reason ? "" : g_ascii_isupper(*reason) ? ". " : ": ";

	page_say(page, role, "%s%s%s%s", phrase_take(format_arguments(format)), joint, reason,
		 g_str_has_suffix(reason, ".") ? "" : ".");
}

const char *page_layout(struct page *page, const char *name)
{
	const char *sort = g_str_has_prefix(name, "struct:") ? "order" : "grouping";
	const struct alias *alias = list_with(page->aliases, name, name);
	const char *label;

	if (alias || strlen(name) <= MAX_LABEL_BYTES || page->aliases.nr == MAX_ALIASES)
		return alias ? alias->label : name;
	label = phrase("%s-%zu", sort, page->aliases.nr + 1);
	return list_add_new(pool_scratch(), page->aliases, name, label)->label;
}

const char *page_layouts(struct page *page, struct names names)
{
	struct names labels = {};

	for_each(name, names)
		names_add(&labels, page_layout(page, name));
	return phrase_list(labels);
}

static bool is_short(const char *name)
{
	return strlen(name) <= MAX_SHORT_OPTION_BYTES;
}

void page_layout_option(struct page *page, const char *name)
{
	const char *label = page_layout(page, name);
	struct alias *alias = list_with(page->aliases, label, label);

	if (alias) {
		alias->advised = true;
		alias->spelt = is_short(name);
	}
	if (!alias || alias->spelt)
		page->medium->command(page, names_of("--layout", name));
}

void page_aliases(struct page *page, bool all)
{
	enum text_role role = ROLE_TEXT;
	struct names left = {};

	for_each(alias, list_select(each, page->aliases, !each->spelt)) {
		if (!all && !alias->advised && !is_short(alias->name)) {
			names_add(&left, alias->label);
			continue;
		}
		page_say(page, role, alias->advised ? "The layout above, %s, is" : "%s is",
			 alias->label);
		page->medium->command(page, names_of("--layout", alias->name));
		alias->spelt = true;
		role = ROLE_DETAIL;
	}
	if (left.nr && !page_shows_all(page))
		page_say(page, role, "--verbose spells out %s.", phrase_list(left));
}
