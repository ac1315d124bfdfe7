// SPDX-License-Identifier: GPL-2.0
/* What a result does not show, and what it takes to repeat it. */
#include "report/sections.h"

#define MAX_NAMED_STARTS 8

static void say_aliases(struct page *page)
{
	const json_t *alias;
	const char *name;

	if (json_object_size(page->aliases))
		say(page, ROLE_HEADING, "Long layout names");
	json_object_foreach(page->aliases, name, alias) {
		say(page, ROLE_DETAIL, "%s is", text_of(alias));
		say_layout_option(page, name);
	}
}

/* One missing PMU is the reason for seven figures, and is given once. */
static void say_unavailable(struct page *page)
{
	json_auto_t *missing = json_array();
	json_auto_t *reasons = NULL;
	const json_t *items, *item;
	const char *key;

	json_object_foreach(tree_at(page->result, "unavailable"), key, item) {
		if (strcmp(key, "verdict"))
			json_array_append_new(missing, json_pack("{ssss}", "key", key, "why",
								 text_of(item)));
	}
	reasons = items_by(missing, "why");
	json_object_foreach(reasons, key, items) {
		json_auto_t *by_key = items_by(items, "key");
		json_auto_t *keys = keys_of(by_key);

		say(page, ROLE_NOTE, "%s",
		    with_reason(phrase("No figures for %s", as_list(keys)), key));
	}
}

/* Columns at one offset in their pages can be far slower, so whoever adopts a layout needs these. */
static void say_starts(struct page *page)
{
	const char *name = text_at(page->result, "verdict.layout");
	const json_t *layout = item_with(tree_at(page->result, "layouts"), "name", name);

	if (json_array_size(tree_at(layout, "groups")) > 1 && !tree_at(page->result, "points"))
		say(page, ROLE_NOTE, "The groups of %s start at these offsets in their pages: %s.",
		    layout_label(page, name), group_starts(layout, MAX_NAMED_STARTS));
}

static void say_scope(struct page *page)
{
	const json_t *rows = tree_at(page->result, "results");

	if (!any_has(rows, "ns_per_record"))
		return;
	if (flag_at(page->result, "machine.emulated"))
		say(page, ROLE_NOTE, "This machine is emulated, so its times mean nothing.");
	if (any_has(rows, "described"))
		say(page, ROLE_NOTE,
		    "Memory cost only: a described loop just loads and stores its fields. The real loop may gain far less.");
	say(page, ROLE_NOTE,
	    "This holds for one thread. Threads that write to the same line may need another layout.");
}

void say_caveats(struct page *page)
{
	const json_t *result = page->result, *note;

	say_aliases(page);
	if (!any_has(tree_at(result, "results"), "ns_per_record") &&
	    !json_array_size(tree_at(result, "notes")) &&
	    !json_object_size(tree_at(result, "unavailable")))
		return;
	say(page, ROLE_HEADING, "Notes");
	for_each_item(note, tree_at(result, "notes"))
		say(page, ROLE_NOTE, "%s", text_of(note));
	say_starts(page);
	say_scope(page);
	say_unavailable(page);
}

static void say_setting(struct page *page, const char *name, const char *value)
{
	if (*value)
		say(page, ROLE_DETAIL, "%s: %s", name, value);
}

/* Without --format and -o, so that a report is the same whether or not it was saved first. */
static void say_command(struct page *page, const json_t *command)
{
	static const char *const options[] = { "--format", "--output", "-o", NULL };
	json_auto_t *words = json_array();
	bool is_value = false;
	json_t *item;

	for_each_item(item, command) {
		const char *word = text_of(item);

		if (!is_value && !g_regex_match_simple("^(-o|--output|--format)", word, 0, 0))
			json_array_append(words, item);
		is_value = !is_value && g_strv_contains(options, word);
	}
	if (json_array_size(words))
		page->medium->command(page, words);
}

void say_setup(struct page *page)
{
	static const char *const texts[][2] = {
		{ "Kernel", "machine.kernel" },
		{ "Compiler", "machine.compiler" },
		{ "Flags", "machine.cflags" },
		{ "Backend", "backend" },
	};
	const json_t *result = page->result, *row = json_array_get(tree_at(result, "results"), 0);
	const char *cpu = text_at(result, "machine.cpu");

	if (!page->medium->roomy) {
		if (*text_at(result, "backend"))
			say(page, ROLE_NOTE, "Measured by the %s backend on %s.",
			    text_at(result, "backend"), cpu);
		return;
	}
	say(page, ROLE_HEADING, "To reproduce this");
	say_command(page, tree_at(result, "command"));
	say_setting(page, "CPU", cpu);
	say_setting(page, "Caches", caches_phrase(tree_at(result, "machine.caches")));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		say_setting(page, texts[i][0], text_at(result, texts[i][1]));
	say_setting(page, "Pages", as_bytes(number_at(row, "page_size")));
	if (json_is_integer(tree_at(result, "seed")))
		say(page, ROLE_DETAIL, "Seed: %llu",
		    (u64)json_integer_value(tree_at(result, "seed")));
}
