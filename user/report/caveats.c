// SPDX-License-Identifier: GPL-2.0
/* What a result does not show, and what it takes to repeat it. */
#include "report/sections.h"

/* More notes of one kind than this would bury the others. */
#define MAX_ALIKE_NOTES 2
#define MAX_NAMED_LOOPS 3

struct notes {
	LIST_OF(struct note);
};

static struct notes notes_of(const struct result *result, enum note_kind kind)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	struct notes notes = {};

	for_each(note, result->note_kinds)
		g_hash_table_insert(known, (void *)note->text, note);
	for_each(text, result->notes) {
		const struct note *note = g_hash_table_lookup(known, text);

		if ((note ? note->kind : NOTE_OTHER) == kind)
			list_add_new(pool_scratch(), notes, text, kind, note ? note->loop : NULL);
	}
	return notes;
}

/* How many of @notes, which are all of @kind, come before the rest of the evidence. */
static size_t nr_foremost(struct notes notes, enum note_kind kind)
{
	if (kind == NOTE_BACKGROUND)
		return 0;
	return kind > NOTE_BACKGROUND && notes.nr > MAX_ALIKE_NOTES ? 1 : notes.nr;
}

static const char *the_others(struct notes notes)
{
	struct names loops = {};

	for_each_group(alike, notes, loop)
		if (alike->at[0]->loop && alike->at[0] != notes.at[0])
			names_add(&loops, alike->at[0]->loop);
	return phrase(" (%s like this%s%s)", phrase_plural((double)notes.nr - 1, "more note"),
		      loops.nr ? ", for " : "", phrase_some(loops, MAX_NAMED_LOOPS));
}

static void say_notes(struct page *page, enum note_kind kind)
{
	struct notes notes = notes_of(page->result, kind);
	size_t nr = nr_foremost(notes, kind);

	for (size_t i = 0; i < nr; i++)
		page_say(page, kind == NOTE_NOISE ? ROLE_WARNING : ROLE_NOTE, "%s%s%s",
			 kind == NOTE_NOISE ? "Warning: " : "", notes.at[i]->text,
			 nr < notes.nr ? the_others(notes) : "");
}

void section_noise(struct page *page)
{
	const struct result *result = page->result;

	if (result->machine.emulated && list_find(row, result->rows, row_is_timed(row)))
		page_say(page, ROLE_WARNING,
			 "Warning: This machine is emulated, so its times mean nothing.");
	say_notes(page, NOTE_NOISE);
}

void section_background(struct page *page)
{
	bool first = true;

	for (enum note_kind kind = NOTE_BACKGROUND; kind < NR_NOTE_KINDS; kind++) {
		struct notes notes = notes_of(page->result, kind);

		for (size_t i = nr_foremost(notes, kind); i < notes.nr; i++, first = false) {
			if (first)
				page_say(page, ROLE_HEADING, "More notes");
			page_say(page, ROLE_NOTE, "%s", notes.at[i]->text);
		}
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
	if (*wording_described(page->result))
		page_say(
			page, ROLE_NOTE,
			"Memory cost only: a described loop just loads and stores its fields. The real loop may gain far less.");
	section_threads(page);
}

static void say_caveats(struct page *page)
{
	const struct result *result = page->result;
	bool timed = list_find(row, result->rows, row_is_timed(row));
	/* The figures that tune lacks would only have explained a winner. */
	bool lacks = result->unavailable.nr &&
		     (result->kind != RESULT_TUNE || result->tuning.patch.text);
	size_t nr_apart = notes_of(result, NOTE_NOISE).nr + notes_of(result, NOTE_BACKGROUND).nr;

	if (!timed && result->notes.nr == nr_apart && !lacks &&
	    (result->kind != RESULT_PROFILE ||
	     (!result->profile.samples && !result->profile.not_profiled.nr)))
		return;
	page_say(page, ROLE_HEADING, "Notes");
	for (enum note_kind kind = NOTE_OTHER; kind < NR_NOTE_KINDS; kind++)
		if (kind != NOTE_NOISE)
			say_notes(page, kind);
	if (result->kind == RESULT_PROFILE)
		section_profile_notes(page);
	if (timed)
		say_scope(page);
	if (lacks)
		say_unavailable(page);
	if (result->backend)
		page_say(page, ROLE_NOTE, "Measured by the %s backend on %s.", result->backend,
			 result->machine.cpu ?: "");
}

void section_caveats(struct page *page)
{
	size_t before = page->out->len;

	say_caveats(page);
	if (!page_shows_all(page) && page->result->kind != RESULT_SHOW)
		page_say(page, page->out->len > before ? ROLE_NOTE : ROLE_TEXT,
			 "--verbose gives %severy table and note.",
			 list_find(row, page->result->rows,
				   list_find(count, row->counters, !isnan(count->value))) ?
				 "the counters' figures, and " :
				 "");
}

static void say_setting(struct page *page, const char *name, const char *value)
{
	if (value && *value)
		page_say(page, ROLE_DETAIL, "%s: %s", name, value);
}

/* Without --format, --verbose and -o, so that a report is the same whether or not it was saved first. */
static void say_command(struct page *page)
{
	static const char *const options[] = { "--format", "--output", "-o", NULL };
	struct names words = {};
	bool is_value = false, is_program = false;

	for_each(word, page->result->command) {
		if (is_program ||
		    (!is_value && !g_regex_match_simple("^(-o|--output|--format|--verbose)", word,
							G_REGEX_RAW, 0)))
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
