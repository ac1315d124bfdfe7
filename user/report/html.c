// SPDX-License-Identifier: GPL-2.0
#include "base/embed.h"
#include "report/html.h"
#include "report/table.h"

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

static void html_text(struct page *page, enum role role, const char *text)
{
	static const char *const tags[NR_ROLES][2] = {
		[ROLE_VERDICT] = { "<h1>", "</h1>" },
		[ROLE_HEADING] = { "<h2>", "</h2>" },
		[ROLE_TEXT] = { "<p>", "</p>" },
		[ROLE_DETAIL] = { "<p class=\"detail\">", "</p>" },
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

static void html_listing(struct page *page, const char *text)
{
	html_add(page, "<pre><code>");
	for_each(line, names_split(text, "\n")) {
		for_each(part, names_split(line, "\t"))
			html_add(page, "%s%s", html_escaped(part), part_at[1] ? "\t" : "");
		html_add(page, "%s", line_at[1] ? "\n" : "");
	}
	html_add(page, "</code></pre>\n");
}

static const char *const column_classes[] = {
	[COLUMN_TEXT] = "",
	[COLUMN_ASIDE] = " class=\"aside\"",
	[COLUMN_NUMBER] = " class=\"number\"",
	[COLUMN_BAR] = " class=\"bar\"",
};

static void html_cell(struct page *page, enum column_type type, const struct cell *cell)
{
	const struct interval *bar = &cell->bar;
	const double scale = 100 / MAX_BAR_BOUND;

	html_add(page, "<td%s", column_classes[type]);
	if (cell->exact)
		html_add(page, " title=\"%s\"", html_escaped(cell->exact));
	if (type == COLUMN_BAR && *cell->text)
		html_add(
			page,
			"><div><b style=\"width:%.1f%%\"></b><i style=\"left:%.1f%%;width:%.1f%%\"></i></div></td>",
			scale * bar->median, scale * bar->low, scale * (bar->high - bar->low));
	else
		html_add(page, ">%s</td>", html_escaped(cell->text));
}

static void html_table(struct page *page, const struct table *table)
{
	html_add(page, "<div class=\"table\" tabindex=\"0\"><table>\n<thead><tr>");
	for_each(column, table->columns)
		html_add(page, "<th%s>%s</th>", column_classes[column->type],
			 html_escaped(column->heading));
	html_add(page, "</tr></thead>\n<tbody>\n");
	for (size_t row = 0; row < table->nr_rows; row++) {
		html_add(page, "<tr%s>", row + 1 == table->marked ? " class=\"marked\"" : "");
		for_each(column, table->columns)
			html_cell(page, column->type, column->cells.at[row]);
		html_add(page, "</tr>\n");
	}
	html_add(page, "</tbody>\n</table></div>\n");
}

const struct medium html_medium = {
	.shows_all = true,
	.begin = html_begin,
	.text = html_text,
	.command = html_command,
	.listing = html_listing,
	.table = html_table,
	.chart = html_chart,
	.maps = html_maps,
	.end = html_end,
};
