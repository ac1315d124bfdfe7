// SPDX-License-Identifier: GPL-2.0
/* What tune found: the verdict, the candidates, and what the winner changes. */
#include "report/map.h"
#include "report/profile.h"
#include "report/sections.h"

#define TERMINAL_CANDIDATES 10
#define TERMINAL_REASONS 3

static const struct effect_name {
	const char *name, *text;
} effect_names[] = {
	{ "wall_seconds", "seconds" },
	{ "peak_bytes", "peak memory" },
	{ "lines", "lines" },
	{ "l1_misses", "L1 misses" },
	{ "l2_misses", "L2 misses" },
	{ "l1_fills", "lines into L1" },
	{ "l2_fills", "lines into L2" },
	{ "dram_fills", "lines from memory" },
	{ "tlb_walks", "TLB walks" },
	{ "prefetches", "prefetches" },
};

static const char *program_name(const struct page *page)
{
	const char *first = basename(list_first(page->result->profile.program) ?: "");

	return !*first || names_have(names_of("sh", "bash", "env", "make"), first) ? "The program" :
										     first;
}

static bool has_winner(const struct tuning *tuning)
{
	return tuning->verdict.changes.nr;
}

static const char *describe_change(const struct tuned_record *change)
{
	const char *layout = change->layout, *how;
	size_t nr_groups = names_split(layout, "/").nr;

	if (!strcmp(layout, "pool"))
		how = "in a pool";
	else if (!strcmp(layout, "soa"))
		how = "in an array for each field";
	else if (strchr(layout, '|') && nr_groups == 1)
		how = "spread over more lines";
	else if (!strcmp(layout, "sorted") || g_str_has_prefix(layout, "struct:"))
		how = "reordered";
	else if (nr_groups > 1)
		how = nr_groups == 2 ? "split in two" : phrase("split in %zu", nr_groups);
	else
		how = phrase("as %s", layout);
	return phrase("struct %s %s", change->record, how);
}

static void say_winner(struct page *page)
{
	const struct tuning *tuning = &page->result->tuning;
	const struct tuning_candidate *winner = &tuning->verdict;
	const char *bounds = phrase_interval(winner->speedup);
	struct names changes = {};

	for_each(change, winner->changes)
		names_add(&changes, describe_change(change));
	if (winner->vectorised.nr)
		names_add(&changes, "vector code");
	if (!winner->confirmed || !*bounds)
		bounds = phrase(" in %s", phrase_plural((double)winner->runs, "run"));
	page_say(page, ROLE_VERDICT, "%s %s %s faster%s with %s, and %s.", program_name(page),
		 winner->confirmed ? "is" : "was", phrase_ratio(winner->speedup.median), bounds,
		 phrase_list(changes),
		 tuning->check	? "it passes the check" :
		 tuning->masked ? "its output is the same but for numbers that vary anyway" :
				  "its output is the same");
	if (!winner->confirmed)
		page_say(
			page, ROLE_DETAIL,
			"That is the best so far. Fresh runs have not confirmed it, so time it yourself.");
}

/* The result has the layouts of the winner's costliest record. A pool moves no field. */
static void say_new_layout(struct page *page)
{
	const struct result *result = page->result;

	if (result->layouts.nr > 1)
		page_say(page, ROLE_DETAIL, "struct %s becomes %s.", result->record.name,
			 plain_layout(result->layouts.at[result->layouts.nr - 1]));
}

static void say_how_to_apply(struct page *page, const struct tuning_patch *patch)
{
	const char *file = patch->file;

	if (!file)
		return;
	/* A shell opens the file in the working folder, where patch -i would look in the other. */
	page->medium->listing(
		page,
		phrase("patch -p1 %s<%s",
		       patch->folder ? phrase("-d %s ", phrase_shell_word(patch->folder)) : "",
		       phrase_shell_word(file)));
}

void section_tuning_verdict(struct page *page)
{
	const struct tuning *tuning = &page->result->tuning;
	const char *name = program_name(page);

	if (!tuning->verdict.layout) {
		page_say_why(page, ROLE_VERDICT, result_reason(page->result, "verdict"),
			     "No verdict");
	} else if (!has_winner(tuning)) {
		page_say_why(page, ROLE_VERDICT, tuning->verdict.reason ?: "", "Keep %s as it is",
			     strchr(name, ' ') && *name == 'T' ? "the program" : name);
	} else {
		say_winner(page);
		say_how_to_apply(page, &tuning->patch);
		say_new_layout(page);
	}
	if (has_winner(tuning) && !isnan(tuning->layout_part.median))
		page_say(
			page, ROLE_TEXT,
			"The compiler's part is %s: that is the original with %s vectorised. The layout's part is %s on top of that.",
			phrase_bounded_ratio(tuning->compiler_part),
			phrase_list(tuning->verdict.vectorised),
			phrase_bounded_ratio(tuning->layout_part));
}

static const char *layouts_of(struct page *page, const struct tuning_candidate *candidate)
{
	struct names layouts = {};

	for_each(change, candidate->changes)
		if (!layouts.nr ||
		    list_find(other, candidate->changes, strcmp(other->layout, change->layout)))
			names_add(&layouts, page_layout(page, change->layout));
	if (candidate->vectorised.nr)
		names_add(&layouts, "vectors");
	return names_join(layouts, " + ");
}

static const char *records_of(const struct tuning_candidate *candidate)
{
	return names_join(list_names(candidate->changes, record), " + ");
}

static void add_candidate(struct page *page, const struct tuning_candidate *candidate)
{
	const struct result *result = page->result;
	double share = 0;

	for_each(change, candidate->changes) {
		const struct profile_record *record = list_with(result->profile.records, name,
								change->record);

		share += record ? record->time_share : NAN;
	}
	table_row(page, candidate->confirmed && has_winner(&result->tuning));
	table_add(page, "record", cell_text(records_of(candidate)));
	table_add(page, "time", cell_percent(fmin(share, isnan(share) ? NAN : 1)));
	table_add(page, "layout", cell_text(layouts_of(page, candidate)));
	table_add(page, "speed-up", cell_bounded_ratio(candidate->speedup));
	table_add(page, "runs", cell_count((double)candidate->runs));
}

/* A terminal has room for the first few, and for every fault. */
void section_tuning_reasons(struct page *page)
{
	typeof(page->result->tuning.candidates) failed =
		list_select(each, page->result->tuning.candidates, each->reason);
	size_t nr_said = 0, nr_left_out = 0;

	if (failed.nr)
		page_say(page, ROLE_HEADING, "Not timed");
	for_each_group(alike, failed, reason) {
		const struct tuning_candidate *first = alike->at[0];
		struct names names = {};

		if (!first->faulty && !page_shows_all(page) && nr_said++ >= TERMINAL_REASONS) {
			nr_left_out += alike->nr;
			continue;
		}
		for_each(candidate, *alike)
			names_add(&names, phrase("%s as %s", records_of(candidate),
						 layouts_of(page, candidate)));
		page_say_why(page, ROLE_NOTE, first->reason, "%s%s", phrase_list(names),
			     first->faulty ? ", by a fault of layoutlab's" : "");
	}
	if (nr_left_out)
		page_say(page, ROLE_NOTE, "%zu more, which --verbose lists.", nr_left_out);
}

void section_tuning_candidates(struct page *page)
{
	typeof(page->result->tuning.candidates) timed = list_sorted(
		list_select(each, page->result->tuning.candidates, !each->reason), speedup.median);
	size_t nr = page_shows_all(page) ? timed.nr : MIN(timed.nr, TERMINAL_CANDIDATES);

	for (size_t i = 1; i <= nr; i++)
		add_candidate(page, timed.at[timed.nr - i]);
	table_end(page);
	if (has_winner(&page->result->tuning) && nr && !timed.at[timed.nr - 1]->confirmed &&
	    list_find(each, timed, each->confirmed))
		page_say(
			page, ROLE_DETAIL,
			"The first row has the highest figure, but it is from the runs that chose the winner, and only the winner's is from fresh runs.");
	if (list_find(each, timed, isnan(each->speedup.low)))
		page_say(page, ROLE_DETAIL,
			 "A speed-up without an interval is rough: it comes from few runs.");
}

static struct cell cell_effect(const struct tuning_effect *effect, double value)
{
	if (!strcmp(effect->name, "peak_bytes"))
		return cell_number(phrase_bytes(value));
	return cell_figure(value);
}

static const char *effect_text(const struct tuning_effect *effect)
{
	const char *text = effect->name;

	for (size_t i = 0; i < ARRAY_SIZE(effect_names); i++)
		if (!strcmp(effect_names[i].name, effect->name))
			text = effect_names[i].text;
	return effect->modelled ?
		       phrase("%s for each %s, modelled", text, effect->record ?: "record") :
		       text;
}

void section_tuning_effects(struct page *page)
{
	const struct tuning *tuning = &page->result->tuning;

	for_each(effect, tuning->effects) {
		if (!page_shows_all(page) &&
		    (strstr(effect->name, "_misses") || !(effect->before + effect->after)))
			continue;
		table_row(page, false);
		table_add(page, "what changes", cell_text(effect_text(effect)));
		table_add(page, "before", cell_effect(effect, effect->before));
		table_add(page, "after", cell_effect(effect, effect->after));
	}
	table_end(page);
	if (has_winner(tuning))
		page_say(
			page, ROLE_DETAIL,
			"This holds for an input of this size on this machine. Another size may gain more or less.");
}

void section_tuning_record(struct page *page)
{
	const struct result *result = page->result;
	const struct profile *profile = &result->profile;
	const struct tuned_record *change = list_first(result->tuning.verdict.changes);
	const struct profile_record *record = change ? list_with(profile->records, name,
								 change->record) :
						       list_first(profile->records);

	if (record)
		profile_say_uses(page, record);
	if (result->tuning.patch.text && result->layouts.nr > 1) {
		page_say(page, ROLE_HEADING, "struct %s, before and after", result->record.name);
		map_draw_record(page, result->layouts.nr);
	}
}

void section_tuning_patch(struct page *page)
{
	if (!page->medium->patch || !page->result->tuning.patch.text)
		return;
	page_say(page, ROLE_HEADING, "The patch");
	page->medium->patch(page, page->result->tuning.patch.text);
}
