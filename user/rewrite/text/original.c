// SPDX-License-Identifier: GPL-2.0
#include "rewrite/text/original.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_INDENT 8
#define TAB_COLUMNS 8

static u32 first_offset(const struct original *original)
{
	return g_str_has_prefix(original->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
}

/* The commonest indentation after a brace at the outermost level; a tab if there is none. */
static const char *find_indent(const struct original *original)
{
	static const char spaces[MAX_INDENT + 1] = "        ";
	u32 votes[MAX_INDENT + 1] = {}, best = 0;
	int depth = 0;

	for (const struct token *token = original->tokens; token + 1 < original->end; token++) {
		const char *line;
		size_t width;

		depth += token->in_directive ? 0 : token_nesting(token);
		if (depth != 1 || !token_is(token, "{") || token[1].line == token->line)
			continue;
		line = original->text + original_line_start(original, original_start(token + 1));
		width = strspn(line, " ");
		if (*line == '\t' || (width && width <= MAX_INDENT))
			votes[width]++;
		if (width <= MAX_INDENT && votes[width] > votes[best])
			best = width;
	}
	return best ? spaces + MAX_INDENT - best : "\t";
}

struct original *original_new(struct pool *pool, const char *path, const char *text)
{
	struct original *original = pool_object(pool, struct original, path, text, strlen(text));
	GArray *tokens = pool_keep_array(pool, g_array_new(false, false, sizeof(struct token)));
	struct lexer lexer = { text + first_offset(original) };
	const char *newline = strchr(text, '\n');
	bool in_directive = false;
	struct token token;
	u32 run = 0;

	while (token_next(&lexer, &token)) {
		if (token.opens_directive || token.in_directive != in_directive)
			run = tokens->len;
		in_directive = token.in_directive;
		token.run = run;
		token.original = original;
		g_array_append_val(tokens, token);
	}
	token = (struct token){ lexer.at, 0, U32_MAX, .original = original, .run = tokens->len };
	g_array_append_val(tokens, token);
	original->tokens = (void *)tokens->data;
	original->end = original->tokens + tokens->len - 1;
	original->newline = newline && newline > text && newline[-1] == '\r' ? "\r\n" : "\n";
	original->indent = find_indent(original);
	return original;
}

static const struct token *search(const struct original *original, u32 offset, u32 line)
{
	const struct token *low = original->tokens, *high = original->end;

	while (low < high) {
		const struct token *middle = low + (high - low) / 2;

		if (original_start(middle) < offset || middle->line < line)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct token *original_token_at(const struct original *original, u32 offset)
{
	return search(original, offset, 0);
}

const struct token *original_token_on(const struct original *original, u32 line)
{
	return search(original, 0, line);
}

const struct token *original_run_end(const struct token *token)
{
	const struct token *end = token;

	while (end->len && end->run == token->run)
		end++;
	return end;
}

bool original_is_directive(const struct token *token, const char *names)
{
	return token->opens_directive && token[1].run == token->run &&
	       token_among(token + 1, names);
}

u32 original_line_start(const struct original *original, u32 offset)
{
	const char *newline = memrchr(original->text, '\n', offset);

	return newline ? newline + 1 - original->text : first_offset(original);
}

const char *original_indentation(const struct original *original, u32 offset)
{
	const char *line = original->text + original_line_start(original, offset);

	return phrase_take(g_strndup(line, strspn(line, " \t")));
}

bool original_starts_line(const struct original *original, u32 offset)
{
	u32 start = original_line_start(original, offset);

	return start + strspn(original->text + start, " \t\f") >= offset;
}

bool original_has_blank_line(const struct original *original, u32 start, u32 end)
{
	for (const char *at = original->text + start; at < original->text + end; at++) {
		const char *next = at + 1 + (*at == '\n' ? strspn(at + 1, " \t\r\f") : 0);

		if (*at == '\n' && *next == '\n' && next < original->text + end)
			return true;
	}
	return false;
}

static u32 column_of(const struct original *original, u32 offset)
{
	u32 column = 0;

	for (u32 at = original_line_start(original, offset); at < offset; at++)
		column += original->text[at] == '\t' ? TAB_COLUMNS - column % TAB_COLUMNS : 1;
	return column;
}

/* A comment on the next line goes on from one beside the token if it starts at least as far right. */
u32 original_trail(const struct token *token)
{
	const struct original *original = token->original;
	const char *end = token->text + token->len;
	u32 column = U32_MAX;

	for (;;) {
		const char *next = end + strspn(end, " \t\r");
		bool below = *next == '\n';

		next += below ? 1 + strspn(next + 1, " \t") : 0;
		if (token_skip_comment(next) == next ||
		    (below && column_of(original, next - original->text) < column))
			return end - original->text;
		column = MIN(column, column_of(original, next - original->text));
		end = token_skip_comment(next);
	}
}

u32 original_lead(const struct token *token)
{
	const struct original *original = token->original;
	u32 at = token > original->tokens ? original_trail(token - 1) : first_offset(original);
	u32 start = original_start(token), lead = start, last = at;

	while (at < start) {
		u32 end = token_skip_comment(original->text + at) - original->text;

		if (end == at) {
			at++;
			continue;
		}
		if (lead == start || original_has_blank_line(original, last, at))
			lead = at;
		at = last = end;
	}
	/* The comment at the very top is the file's own. */
	if (lead == first_offset(original) || original_has_blank_line(original, last, start))
		return start;
	return lead;
}

const char *original_styled(const struct original *original, const char *text,
			    const char *indentation, bool in_directive)
{
	GString *out = g_string_new(NULL);

	while (*text) {
		if (*text != '\n') {
			g_string_append_c(out, *text++);
			continue;
		}
		g_string_append_printf(out, "%s%s", in_directive ? " \\" : "", original->newline);
		if (*++text != '\n')
			g_string_append(out, indentation);
		for (; *text == '\t'; text++)
			g_string_append(out, original->indent);
	}
	return phrase_take(g_string_free(out, false));
}
