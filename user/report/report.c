// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"
#include "report/sections.h"

/* The most that always survive the trip from text to a double and back. */
#define SAVED_DIGITS 15

typedef void (*section_t)(struct page *page);

/* The answer, then the evidence. What was not measured follows in every kind. */
static const section_t sections[][8] = {
	[RESULT_SHOW] = { say_record, say_layouts },
	[RESULT_MODEL] = { say_prediction, say_traffic, say_lines_fetched, say_layouts },
	[RESULT_RUN] = { say_verdict, say_times, say_lines_fetched, say_counted, say_traffic,
			 say_layouts },
	[RESULT_EXPLAIN] = { say_explanation, say_causes, say_times, say_lines_fetched,
			     say_counted },
	[RESULT_SWEEP] = { say_ranges, say_sweep_charts, say_points, say_lines_fetched,
			   say_layouts },
	[RESULT_OPS] = { say_break_even, say_operations, say_layouts },
	[RESULT_COMPARE] = { say_regressions, say_changes },
};

void report_draw(GString *out, const struct result *result, const struct medium *medium,
		 bool colour)
{
	struct page page = { medium, result, out, colour };

	if (medium->begin)
		medium->begin(&page);
	if (result->cut_short)
		say(&page, ROLE_VERDICT, "Cut short: this is only what had been measured by then.");
	for (const section_t *section = sections[result->kind]; *section; section++)
		(*section)(&page);
	say_caveats(&page);
	say_setup(&page);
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
