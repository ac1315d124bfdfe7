// SPDX-License-Identifier: GPL-2.0
/* A profile as a whole: the answer, the records by cost, and the functions. */
#include "report/profile.h"
#include "report/sections.h"

/* Less of the time than this leaves nothing to gain. */
#define MIN_GAINFUL_SHARE 0.03
/* A layout with less is proposed for what the model does not price. */
#define MIN_CLEAR_GAIN 1.05
#define MIN_LISTED_SHARE 0.01
#define MAX_TERMINAL_ROWS 4
#define MAX_PAGE_ROWS 50
#define MAX_PAGE_DETAILS 12
#define MAX_NAMED_FILES 4
#define MAX_SPELT_LAYOUT 60

/* The one that the answer is about. */
static const struct profile_record *leading_record(const struct profile *profile)
{
	return list_find(record, profile->records, record->proposals.nr) ?:
		       list_first(profile->records);
}

static bool has_nothing_to_gain(const struct profile *profile)
{
	const struct profile_record *record = list_first(profile->records);

	return !record || record->time_share < MIN_GAINFUL_SHARE;
}

static double access_share(const struct profile *profile, const struct profile_record *record)
{
	double all = 0;

	for_each(each, profile->records)
		all += each->accesses;
	return record->accesses / all;
}

/* It claims no more than was seen. */
static void say_nothing_to_gain(struct page *page, const char *reason)
{
	const struct profile *profile = &page->result->profile;

	page_say(page, ROLE_VERDICT, "Nothing to gain %s: %s.",
		 page->result->cut_short  ? "in this part of the run" :
		 profile->not_profiled.nr ? "in the files that were profiled" :
					    "here",
		 reason);
}

static void say_no_record(struct page *page)
{
	const char *reason = result_reason(page->result, "records");

	if (*reason || wording_ending(&page->result->profile))
		page_say_why(page, ROLE_VERDICT, reason, "No access to a struct was counted");
	else
		say_nothing_to_gain(page, "this run accessed no struct");
}

static const char *advice_of(struct page *page, const struct proposal *best)
{
	const char *name = strlen(best->layout) <= MAX_SPELT_LAYOUT ?
				   best->layout :
				   page_layout(page, best->layout);

	if (best->parts_writers)
		return phrase(
			"Giving each writer its own cache line would end that: the layout %s.",
			name);
	return phrase("%s %s: the layout %s.",
		      best->gain >= MIN_CLEAR_GAIN ? "The model proposes" : "You could try",
		      profile_layout_words(best->layout), name);
}

static void say_next_step(struct page *page, const struct profile_record *record)
{
	const struct profile *profile = &page->result->profile;
	struct names words = names_of("layoutlab", "tune");

	page_say(page, ROLE_DETAIL, "%s To time it in your program, and get a patch:",
		 advice_of(page, record->proposals.at[0]));
	if (g_strcmp0(profile->build, "make"))
		names_append(&words, names_of("--build", profile->build ?: ""));
	for_each(word, page->result->command) {
		if (!strcmp(word, "--"))
			break;
		if (g_str_has_prefix(word, "--root"))
			names_append(&words, names_of(word, strchr(word, '=') ? NULL : word_at[1]));
	}
	names_add(&words, "--");
	names_append(&words, profile->program);
	page->medium->command(page, words);
}

static void say_leading_record(struct page *page, const struct profile_record *record)
{
	const char *sharing = record->false_sharing.nr ? ", which has false sharing" : "";

	if (isnan(record->time_share))
		page_say(page, ROLE_VERDICT,
			 "%s has %s of the accesses to structs%s. Its time is not known.",
			 record->name, phrase_percent(access_share(&page->result->profile, record)),
			 sharing);
	else
		page_say(page, ROLE_VERDICT, "%s of the time is in code that touches %s%s.",
			 phrase_percent(record->time_share), record->name, sharing);
	/* Past this, the bound turns on the last few samples, and says nothing. */
	if (record->time_share < 0.8)
		page_say(page, ROLE_DETAIL, "So no layout of it can gain more than about %s.",
			 phrase_ratio(1 / (1 - record->time_share)));
	if (record->proposals.nr)
		say_next_step(page, record);
	else if (record->no_proposal)
		page_say(page, ROLE_DETAIL, "No layout is proposed: %s.", record->no_proposal);
}

void section_profile_answer(struct page *page)
{
	const struct profile *profile = &page->result->profile;
	const struct profile_record *costliest = list_first(profile->records);
	const char *ending = wording_ending(profile);

	if (ending)
		page_say(page, page->result->cut_short ? ROLE_DETAIL : ROLE_TEXT, "%c%s.",
			 g_ascii_toupper(*ending), ending + 1);
	if (!costliest)
		say_no_record(page);
	else if (costliest->time_share == 0)
		say_nothing_to_gain(page, "no sample fell in code that touches a struct");
	else if (has_nothing_to_gain(profile))
		say_nothing_to_gain(page,
				    phrase("the costliest struct, %s, takes %s of the time",
					   costliest->name, phrase_percent(costliest->time_share)));
	else
		say_leading_record(page, leading_record(profile));
}

static const char *kind_of(const struct proposal *proposal)
{
	if (!proposal)
		return NULL;
	if (proposal->parts_writers)
		return "line breaks";
	if (g_str_has_prefix(proposal->layout, "struct:"))
		return "field order";
	return strchr(proposal->layout, '/') ? "grouping" : proposal->layout;
}

static void add_record(struct page *page, const struct profile_record *record, bool marked)
{
	table_row(page, marked);
	table_add(page, "record", cell_text(record->name));
	table_add(page, "time", cell_percent(record->time_share));
	table_add(page, "accesses",
		  profile_cell_count(isnan(record->time_share) ? record->accesses : NAN));
	table_add(page, "bytes", cell_count((double)record->size));
	table_add(page, "live", profile_cell_estimate(record->live));
	table_add(page, "where",
		  (struct cell){ COLUMN_ASIDE, profile_placement_words(record->placement) });
	table_add(page, "proposed",
		  (struct cell){ COLUMN_ASIDE, kind_of(list_first(record->proposals)) });
}

void section_profile_records(struct page *page)
{
	const struct profile *profile = &page->result->profile;
	const struct profile_record *leading = leading_record(profile);
	size_t most = page_shows_all(page) ? MAX_PAGE_ROWS : MAX_TERMINAL_ROWS, nr = 0;

	if (page_shows_all(page) && profile->records.nr)
		page_say(page, ROLE_HEADING, "Records, costliest first");
	for_each(record, profile->records) {
		if (record != leading && (nr >= most || (record->time_share < MIN_LISTED_SHARE &&
							 !page_shows_all(page))))
			continue;
		add_record(page, record, record == leading && record->proposals.nr);
		nr++;
	}
	/* The details that follow say as much about one record. */
	if (nr < 2 && !page_shows_all(page) && !has_nothing_to_gain(profile))
		page->table = (struct table){};
	table_end(page);
}

void section_profile_leader(struct page *page)
{
	const struct profile *profile = &page->result->profile;
	const struct profile_record *leading = leading_record(profile);

	if (leading && (page_shows_all(page) || !has_nothing_to_gain(profile)))
		profile_say_record(page, leading);
	for_each(record, profile->records)
		if (record != leading && !(record->time_share < MIN_LISTED_SHARE))
			profile_say_sharing(page, record);
}

void section_profile_others(struct page *page)
{
	const struct profile *profile = &page->result->profile;
	const struct profile_record *leading = leading_record(profile);
	size_t nr = 0;

	for_each(record, profile->records)
		if (record != leading && ++nr < MAX_PAGE_DETAILS &&
		    (!(record->time_share < MIN_LISTED_SHARE) || record->false_sharing.nr))
			profile_say_record(page, record);
}

static void add_function(struct page *page, const struct profile_function *function)
{
	static const char *const counters[][2] = { { "l1_fills", "L1 fills" },
						   { "l2_fills", "L2 fills" },
						   { "tlb_walks", "TLB walks" },
						   { "prefetches", "prefetches" } };

	table_row(page, false);
	table_add(page, "function", cell_text(function->name ?: "(no symbol)"));
	table_add(page, "time", cell_percent(function->time_share));
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		table_add(page, counters[i][1],
			  profile_cell_estimate(figures_get(function->counters, counters[i][0])));
	table_add(page, "in", (struct cell){ COLUMN_ASIDE, function->file });
}

static void say_functions(struct page *page)
{
	const struct profile *profile = &page->result->profile;
	size_t most = page_shows_all(page) ? MAX_PAGE_ROWS : MAX_TERMINAL_ROWS;

	if (!profile->functions.nr)
		return;
	page_say(page, ROLE_HEADING, "Where the time goes");
	for (size_t i = 0; i < MIN(profile->functions.nr, most); i++)
		if (!i || profile->functions.at[i]->time_share >= MIN_LISTED_SHARE / 2)
			add_function(page, profile->functions.at[i]);
	table_end(page);
}

/* They are part of the answer only if the records explain nothing. */
void section_profile_notable_functions(struct page *page)
{
	if (has_nothing_to_gain(&page->result->profile))
		say_functions(page);
}

void section_profile_functions(struct page *page)
{
	if (page->result->kind != RESULT_PROFILE || !has_nothing_to_gain(&page->result->profile))
		say_functions(page);
}

void section_profile_notes(struct page *page)
{
	const struct profile *profile = &page->result->profile;

	for_each_group(alike, profile->not_profiled, reason)
		page_say_why(page, ROLE_NOTE, alike->at[0]->reason, "Not profiled: %s",
			     phrase_some(list_names(*alike, file),
					 page_shows_all(page) ? MAX_PAGE_ROWS : MAX_NAMED_FILES));
	if (page_shows_all(page) && profile->samples)
		page_say(
			page, ROLE_NOTE,
			"Time comes from %s of the unchanged program, which ran for %s s. Accesses were counted in a second run. A ~ marks an estimate.",
			phrase_plural((double)profile->samples, "sample"),
			phrase_figure(profile->timed.wall_seconds));
	else if (profile->records.nr)
		page_say(page, ROLE_NOTE, "A ~ marks an estimate.");
}
