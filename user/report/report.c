// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"
#include "report/sections.h"

/* The most that always survive the trip from text to a double and back. */
#define SAVED_DIGITS 15

typedef void (*section_t)(struct page *page);

/* The answer has what could change a decision, and the notes follow it. The rest is asked for. */
static const struct outline {
	section_t answer[8], rest[10];
	/* Too long for a short report, or to go before the notes, but never folded away. */
	section_t exhibits[3];
} outlines[] = {
	[RESULT_SHOW] = { { section_record, section_declarations }, { section_layouts } },
	[RESULT_MODEL] = { { section_prediction, section_sharing, section_declarations,
			     section_traffic_summary },
			   { section_traffic_details, section_lines_fetched, section_layouts } },
	[RESULT_RUN] = { { section_verdict, section_noise, section_sharing, section_times_summary,
			   section_declarations },
			 { section_loop_winners, section_times, section_lines_fetched,
			   section_counted, section_traffic, section_layouts } },
	[RESULT_EXPLAIN] = { { section_explanation, section_noise, section_sharing,
			       section_causes },
			     { section_cause_details, section_times, section_lines_fetched,
			       section_counted } },
	[RESULT_SWEEP] = { { section_ranges, section_noise, section_sweep_summary },
			   { section_sweep_details, section_lines_fetched, section_layouts } },
	[RESULT_OPS] = { { section_break_even, section_noise, section_operations_summary },
			 { section_paybacks, section_operations, section_layouts } },
	[RESULT_COMPARE] = { { section_regressions, section_noise, section_changes_summary },
			     { section_changes } },
	[RESULT_PROFILE] = { { section_profile_answer, section_noise, section_profile_records,
			       section_profile_leader, section_profile_notable_functions },
			     { section_profile_others, section_profile_functions } },
	[RESULT_TUNE] = { { section_tuning_verdict, section_noise, section_tuning_candidates,
			    section_tuning_effects, section_tuning_reasons },
			  { section_profile_records, section_profile_functions },
			  { section_tuning_record, section_tuning_patch } },
};

static void draw_sections(struct page *page, const section_t *sections)
{
	for (; *sections; sections++)
		(*sections)(page);
}

static void draw_rest(struct page *page, const struct outline *outline)
{
	draw_sections(page, outline->exhibits);
	if (page->medium->fold)
		page->medium->fold(page, "All the evidence");
	draw_sections(page, outline->rest);
	page_aliases(page, true);
	section_background(page);
	section_setup(page);
	if (page->medium->fold)
		page->medium->fold(page, NULL);
}

void report_draw(GString *out, const struct result *result, const struct medium *medium, u32 flags)
{
	struct page page = { medium, result, out, flags & REPORT_COLOUR, flags & REPORT_VERBOSE };

	if (medium->begin)
		medium->begin(&page);
	if (result->cut_short)
		page_say(&page, ROLE_VERDICT,
			 "Cut short: this is only what had been measured by then.");
	draw_sections(&page, outlines[result->kind].answer);
	page_aliases(&page, false);
	section_caveats(&page);
	if (page_shows_all(&page))
		draw_rest(&page, &outlines[result->kind]);
	medium->end(&page);
}

static int append(const char *text, size_t len, void *out)
{
	g_string_append_len(out, text, len);
	return 0;
}

void report_json(GString *out, const json_t *document)
{
	/* Escaping all but ASCII keeps the control characters above it from a terminal. */
	json_dump_callback(document, append, out,
			   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(SAVED_DIGITS));
	g_string_append_c(out, '\n');
}
