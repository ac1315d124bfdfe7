// SPDX-License-Identifier: GPL-2.0
#include "report/terminal.h"

void terminal_gap(struct page *page)
{
	GString *out = page->out;

	if (out->len >= 2 && out->str[out->len - 2] != '\n')
		g_string_append_c(out, '\n');
}

void terminal_styled(struct page *page, const char *style, const char *text, size_t len)
{
	bool styled = style && page->colour;

	g_string_append(page->out, styled ? style : "");
	g_string_append_len(page->out, text, len);
	g_string_append(page->out, styled ? STYLE_RESET : "");
}

void terminal_wrapped(struct page *page, const char *style, const char *text, int hang)
{
	text = phrase_printable(text);
	for (int indent = 0; *text; indent = hang) {
		const char *end = phrase_fit(text, TERMINAL_COLUMNS - indent);
		const char *space = *end ? memrchr(text, ' ', end - text + 1) : NULL;

		if (space && space > text)
			end = space;
		g_string_append_printf(page->out, "%*s", indent, "");
		terminal_styled(page, style, text, end - text);
		g_string_append_c(page->out, '\n');
		text = end + strspn(end, " ");
	}
}

static void terminal_text(struct page *page, enum text_role role, const char *text)
{
	static const char *const styles[NR_ROLES] = {
		[ROLE_VERDICT] = STYLE_BOLD,
		[ROLE_HEADING] = STYLE_BOLD,
		[ROLE_WARNING] = STYLE_YELLOW,
	};
	bool note = role == ROLE_NOTE;

	if (role != ROLE_DETAIL && role != ROLE_WARNING && !note)
		terminal_gap(page);
	terminal_wrapped(page, styles[role], phrase("%s%s", note ? "- " : "", text), note ? 2 : 0);
}

/* Takes from @word, quoted, as much as fits @room. Quoted pieces side by side are one word. */
static const char *word_piece(const char **word, size_t room)
{
	const char *start = *word, *piece = NULL;

	for (const char *end = start; *end && end - start < 4 * TERMINAL_COLUMNS;) {
		const char *longer;

		end = g_utf8_find_next_char(end, NULL);
		longer = phrase_shell_word(phrase_take(g_strndup(start, end - start)));
		if (piece && phrase_width(longer) > room)
			break;
		piece = longer;
		*word = end;
	}
	return piece;
}

/* Folds with backslashes, so that the lines can still be pasted. */
static void terminal_command(struct page *page, struct names words)
{
	const size_t room = TERMINAL_COLUMNS - strlen(" \\");
	size_t column = 1;

	g_string_append_c(page->out, ' ');
	for_each(word, words) {
		const char *quoted = phrase_shell_word(word);
		size_t width = phrase_width(quoted);
		bool folds;

		if (word_at != words.at && column + 1 + width > room) {
			g_string_append(page->out, " \\\n ");
			column = 1;
		}
		g_string_append_c(page->out, ' ');
		folds = ++column + width > room;
		for (; folds && *word; column = 0) {
			quoted = word_piece(&word, room - column);
			if (*word)
				g_string_append_printf(page->out, "%s\\\n", quoted);
		}
		g_string_append(page->out, quoted);
		column += phrase_width(quoted) + 2;
	}
	g_string_append_c(page->out, '\n');
}

static void terminal_listing(struct page *page, const char *text)
{
	for_each(line, names_split(text, "\n"))
		if (*line || line_at[1])
			g_string_append_printf(page->out, "  %s\n", phrase_printable(line));
}

static void terminal_end(struct page *page)
{
	if (g_str_has_suffix(page->out->str, "\n\n"))
		g_string_truncate(page->out, page->out->len - 1);
}

const struct medium terminal_medium = {
	.text = terminal_text,
	.command = terminal_command,
	.listing = terminal_listing,
	.table = terminal_table,
	.chart = terminal_chart,
	.maps = terminal_maps,
	.end = terminal_end,
};
