// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"
#include "report/sections.h"

/* The most that always survive the trip from text to a double and back. */
#define SAVED_DIGITS 15

typedef void (*section_t)(struct page *page);

/* The answer, then the evidence. What was not measured follows in every kind. */
static const section_t sections[][12] = {
	[RESULT_SHOW] = { section_record, section_declarations, section_layouts },
	[RESULT_MODEL] = { section_prediction, section_sharing, section_declarations,
			   section_traffic, section_lines_fetched, section_layouts },
	[RESULT_RUN] = { section_verdict, section_sharing, section_declarations, section_times,
			 section_lines_fetched, section_counted, section_traffic, section_layouts },
	[RESULT_EXPLAIN] = { section_explanation, section_sharing, section_causes, section_times,
			     section_lines_fetched, section_counted },
	[RESULT_SWEEP] = { section_ranges, section_sweep_charts, section_points,
			   section_lines_fetched, section_layouts },
	[RESULT_OPS] = { section_break_even, section_operations, section_layouts },
	[RESULT_COMPARE] = { section_regressions, section_changes },
	[RESULT_PROFILE] = { section_profile_answer, section_profile_records,
			     section_profile_details, section_profile_functions },
	[RESULT_TUNE] = { section_tuning_verdict, section_tuning_candidates, section_tuning_effects,
			  section_tuning_reasons, section_tuning_patch },
};

void report_draw(GString *out, const struct result *result, const struct medium *medium,
		 bool colour)
{
	struct page page = { medium, result, out, colour };

	if (medium->begin)
		medium->begin(&page);
	if (result->cut_short)
		page_say(&page, ROLE_VERDICT,
			 "Cut short: this is only what had been measured by then.");
	for (const section_t *section = sections[result->kind]; *section; section++)
		(*section)(&page);
	section_caveats(&page);
	section_setup(&page);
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
