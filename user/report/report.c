// SPDX-License-Identifier: GPL-2.0
#include "report/report.h"
#include "report/sections.h"

/* The most that always survive the trip from text to a double and back. */
#define SAVED_DIGITS 15

typedef void (*section_t)(struct page *page);

/* The answer, then the evidence. What was not measured follows in every kind. */
static const struct kind {
	const char *name;
	section_t sections[8];
} kinds[] = {
	{ "show", { say_record, say_layouts } },
	{ "model", { say_prediction, say_traffic, say_lines_fetched, say_layouts } },
	{ "run",
	  { say_verdict, say_times, say_lines_fetched, say_counted, say_traffic, say_layouts } },
	{ "explain", { say_explanation, say_causes, say_times, say_lines_fetched, say_counted } },
	{ "sweep", { say_ranges, say_sweep_charts, say_points, say_lines_fetched, say_layouts } },
	{ "ops", { say_break_even, say_operations, say_layouts } },
	{ "compare", { say_regressions, say_changes } },
};

static void draw(struct page *page)
{
	json_auto_t *aliases = json_object();

	page->aliases = aliases;
	if (page->medium->begin)
		page->medium->begin(page);
	if (flag_at(page->result, "cut_short"))
		say(page, ROLE_VERDICT, "Cut short: this is only what had been measured by then.");
	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		if (strcmp(kind->name, kind_of(page->result)))
			continue;
		for (size_t i = 0; kind->sections[i]; i++)
			kind->sections[i](page);
	}
	say_caveats(page);
	say_setup(page);
	page->medium->end(page);
	phrases_release();
}

void report_table(GString *out, const json_t *result, bool colour)
{
	draw(&(struct page){ &terminal_medium, result, out, colour });
}

void report_html(GString *out, const json_t *result, bool colour)
{
	draw(&(struct page){ &html_medium, result, out });
}

void report_round(json_t *tree)
{
	char digits[32];
	const char *key;
	json_t *item;

	for_each_item(item, tree)
		report_round(item);
	json_object_foreach(tree, key, item)
		report_round(item);
	if (json_is_real(tree)) {
		snprintf(digits, sizeof(digits), "%.*g", SAVED_DIGITS, json_real_value(tree));
		json_real_set(tree, strtod(digits, NULL));
	}
}

static int append(const char *text, size_t len, void *out)
{
	g_string_append_len(out, text, len);
	return 0;
}

void report_json(GString *out, const json_t *result, bool colour)
{
	/* Escaping all but ASCII keeps the control characters above it from a terminal. */
	json_dump_callback(result, append, out,
			   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(SAVED_DIGITS));
	g_string_append_c(out, '\n');
}
