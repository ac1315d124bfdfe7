// SPDX-License-Identifier: GPL-2.0
#include "base/embed.h"
#include "report/html.h"

EMBED_FILE(html_style, "user/report/style.css");

const char *html_escaped(const char *text)
{
	return phrase_take(g_markup_escape_text(phrase_printable(text), -1));
}

static void html_begin(struct page *page)
{
	const struct result *result = page->result;
	const char *subject = result->profile.program.nr ?
				      names_join(result->profile.program, " ") :
				      result->record.name;
	const char *title =
		html_escaped(phrase("layoutlab %s: %s", result_kinds[result->kind], subject ?: ""));

	html_add(page,
		 "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		 "<meta http-equiv=\"Content-Security-Policy\"\n"
		 "      content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
		 "<title>%s</title>\n<style>\n%s</style>\n</head>\n"
		 "<body>\n<main>\n<header>%s</header>\n",
		 title, html_style, title);
}

static void html_end(struct page *page)
{
	html_add(page, "</main>\n</body>\n</html>\n");
}

static void html_text(struct page *page, enum text_role role, const char *text)
{
	static const char *const tags[NR_ROLES][2] = {
		[ROLE_VERDICT] = { "<h1>", "</h1>" },
		[ROLE_HEADING] = { "<h2>", "</h2>" },
		[ROLE_TEXT] = { "<p>", "</p>" },
		[ROLE_DETAIL] = { "<p class=\"detail\">", "</p>" },
		[ROLE_WARNING] = { "<p class=\"warning\">", "</p>" },
		[ROLE_NOTE] = { "<p class=\"note\">", "</p>" },
	};

	html_add(page, "%s%s%s\n", tags[role][0], html_escaped(text), tags[role][1]);
}

static void html_command(struct page *page, struct names words)
{
	html_add(page, "<pre><code>");
	for_each(word, words)
		html_add(page, "%s%s", html_escaped(phrase_shell_word(word)),
			 word_at[1] ? " " : "");
	html_add(page, "</code></pre>\n");
}

static void add_line(struct page *page, const char *line)
{
	for_each(part, names_split(line, "\t"))
		html_add(page, "%s%s", html_escaped(part), part_at[1] ? "\t" : "");
}

static void html_listing(struct page *page, const char *text)
{
	html_add(page, "<pre><code>");
	for_each(line, names_split(text, "\n")) {
		add_line(page, line);
		html_add(page, "%s", line_at[1] ? "\n" : "");
	}
	html_add(page, "</code></pre>\n");
}

static void html_patch(struct page *page, const char *text)
{
	html_add(page, "<pre><code>");
	for_each(line, names_split(text, "\n")) {
		html_add(page, "<span class=\"%s\">",
			 *line == '+' ? "added" :
			 *line == '-' ? "removed" :
			 *line == '@' ? "hunk" :
					"context");
		add_line(page, line);
		html_add(page, "</span>%s", line_at[1] ? "\n" : "");
	}
	html_add(page, "</code></pre>\n");
}

static void html_fold(struct page *page, const char *summary)
{
	if (summary)
		html_add(page, "<details%s><summary>%s</summary>\n", page->verbose ? " open" : "",
			 html_escaped(summary));
	else
		html_add(page, "</details>\n");
}

const struct medium html_medium = {
	.roomy = true,
	.begin = html_begin,
	.text = html_text,
	.command = html_command,
	.listing = html_listing,
	.patch = html_patch,
	.fold = html_fold,
	.table = html_table,
	.chart = html_chart,
	.maps = html_maps,
	.end = html_end,
};
