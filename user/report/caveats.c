// SPDX-License-Identifier: GPL-2.0
/* What a result does not show, and what it takes to repeat it. */
#include "report/sections.h"

static void say_aliases(struct page *page)
{
	if (page->aliases.nr)
		page_say(page, ROLE_HEADING, "Long layout names");
	for_each(alias, page->aliases) {
		page_say(page, ROLE_DETAIL, "%s is", alias->label);
		page_layout_option(page, alias->name);
	}
}

/* One missing PMU is the reason for seven figures, and is given once. */
static void say_unavailable(struct page *page)
{
	typeof(page->result->unavailable) missing = list_select(reason, page->result->unavailable,
								strcmp(reason->name, "verdict"));

	for_each_group(alike, missing, text)
		page_say_why(page, ROLE_NOTE, alike->at[0]->text, "No figures for %s",
			     phrase_list(list_names(*alike, name)));
}

static void say_scope(struct page *page)
{
	if (page->result->machine.emulated)
		page_say(page, ROLE_NOTE, "This machine is emulated, so its times mean nothing.");
	if (*wording_described(page->result))
		page_say(
			page, ROLE_NOTE,
			"Memory cost only: a described loop just loads and stores its fields. The real loop may gain far less.");
	section_threads(page);
}

void section_caveats(struct page *page)
{
	const struct result *result = page->result;
	bool timed = list_find(row, result->rows, row_is_timed(row));
	/* The figures that tune lacks would only have explained a winner. */
	bool lacks = result->unavailable.nr &&
		     (result->kind != RESULT_TUNE || result->tuning.patch.text);

	say_aliases(page);
	if (!timed && !result->notes.nr && !lacks &&
	    (result->kind != RESULT_PROFILE ||
	     (!result->profile.samples && !result->profile.not_profiled.nr)))
		return;
	page_say(page, ROLE_HEADING, "Notes");
	for_each(note, result->notes)
		page_say(page, ROLE_NOTE, "%s", note);
	if (result->kind != RESULT_TUNE)
		section_starts(page);
	if (result->kind == RESULT_PROFILE)
		section_profile_notes(page);
	if (timed)
		say_scope(page);
	if (lacks)
		say_unavailable(page);
}

static void say_setting(struct page *page, const char *name, const char *value)
{
	if (value && *value)
		page_say(page, ROLE_DETAIL, "%s: %s", name, value);
}

/* Without --format and -o, so that a report is the same whether or not it was saved first. */
static void say_command(struct page *page)
{
	static const char *const options[] = { "--format", "--output", "-o", NULL };
	struct names words = {};
	bool is_value = false, is_program = false;

	for_each(word, page->result->command) {
		if (is_program || (!is_value && !g_regex_match_simple("^(-o|--output|--format)",
								      word, G_REGEX_RAW, 0)))
			names_add(&words, word);
		is_program |= !strcmp(word, "--");
		is_value = !is_value && g_strv_contains(options, word);
	}
	if (words.nr)
		page->medium->command(page, words);
}

void section_setup(struct page *page)
{
	const struct result *result = page->result;
	const struct row *row = list_first(result->rows);

	if (!page->medium->shows_all) {
		if (result->backend)
			page_say(page, ROLE_NOTE, "Measured by the %s backend on %s.",
				 result->backend, result->machine.cpu ?: "");
		return;
	}
	page_say(page, ROLE_HEADING, "To reproduce this");
	say_command(page);
	say_setting(page, "CPU", result->machine.cpu);
	say_setting(page, "Caches", wording_caches(result->machine.caches));
	say_setting(page, "Kernel", result->machine.kernel);
	say_setting(page, "Compiler", result->machine.compiler);
	say_setting(page, "Flags", result->machine.cflags);
	say_setting(page, "Backend", result->backend);
	say_setting(page, "Pages", row && row->page_size ? phrase_bytes(row->page_size) : NULL);
	say_setting(page, "Seed", row ? phrase("%llu", result->seed) : NULL);
}
