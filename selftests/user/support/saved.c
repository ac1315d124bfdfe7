// SPDX-License-Identifier: GPL-2.0
#include "saved.h"

json_t *saved_result_with(const char *kind, const char *from, const char *to)
{
	g_autofree char *path = g_strconcat(SAVED, kind, ".json", NULL);
	g_autofree char *contents = NULL;
	g_autoptr(GString) text = NULL;

	if (!g_file_get_contents(path, &contents, NULL, NULL))
		g_error("cannot read %s", path);
	text = g_string_new(contents);
	g_string_replace(text, from, to, 0);
	return json_loads(text->str, 0, NULL);
}

json_t *saved_result(const char *kind)
{
	return saved_result_with(kind, "{", "{");
}

const char *scratch_result(const char *name, const json_t *result)
{
	g_autofree char *text = json_dumps(result, 0);

	return scratch_file(name, text);
}

bool says(const char *text, const char *words)
{
	g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
	g_autofree char *joined = g_regex_replace_literal(spaces, text, -1, 0, " ", 0, NULL);

	if (strstr(joined, words))
		return true;
	fprintf(stderr, "# '%s' is not in: %.2000s\n", words, joined);
	return false;
}

static char *draw(const struct medium *medium, const json_t *document, u32 flags)
{
	struct result result __cleared = {};
	GString *out = g_string_new(NULL);

	format_load(&result, document);
	if (medium)
		report_draw(out, &result, medium, flags);
	else
		report_csv(out, document);
	return g_string_free(out, false);
}

char *drawn(const struct medium *medium, const json_t *document)
{
	return draw(medium, document, 0);
}

char *drawn_verbosely(const struct medium *medium, const json_t *document)
{
	return draw(medium, document, REPORT_VERBOSE);
}

bool verbose_says(const json_t *result, const char *words)
{
	g_autofree char *text = drawn_verbosely(&terminal_medium, result);

	return says(text, words);
}

bool table_says(const json_t *result, const char *words)
{
	g_autofree char *text = drawn(&terminal_medium, result);

	return says(text, words);
}
