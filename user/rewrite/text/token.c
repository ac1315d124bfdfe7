// SPDX-License-Identifier: GPL-2.0
#include "rewrite/text/token.h"

#define LONG_PUNCTUATORS "<<= >>= ... -> ++ -- << >> <= >= == != && || *= /= %= += -= &= ^= |= ## "

/* The length of the backslash and newline at @text, or 0. */
static size_t splice_length(const char *text)
{
	size_t len = *text == '\\' ? 1 + strspn(text + 1, " \t\r") : 0;

	return len && text[len] == '\n' ? len + 1 : 0;
}

const char *token_skip_comment(const char *text)
{
	const char *end;

	if (text[0] != '/' || (text[1] != '*' && text[1] != '/'))
		return text;
	if (text[1] == '*') {
		end = strstr(text + 2, "*/");
		return end ? end + 2 : text + strlen(text);
	}
	for (end = text; *end && *end != '\n' && (end[0] != '\r' || end[1] != '\n');)
		end += splice_length(end) ?: 1;
	return end;
}

static void advance(struct lexer *lexer, const char *to)
{
	for (; lexer->at < to; lexer->at++)
		lexer->lines += *lexer->at == '\n';
}

static void skip_space(struct lexer *lexer)
{
	for (;;) {
		const char *at = lexer->at, *end = token_skip_comment(at) + splice_length(at);

		if (*at == '\n')
			lexer->in_line = lexer->in_directive = false;
		if (g_ascii_isspace(*at) || *at == '\v')
			end++;
		if (end == at)
			return;
		advance(lexer, end);
	}
}

/* A quote that its line does not close, as in skipped prose, stands alone. */
static const char *skip_quoted(const char *quote)
{
	const char *at = quote + 1;

	while (*at && *at != '\n' && *at != *quote)
		at += splice_length(at) ?: 1 + (at[0] == '\\' && at[1]);
	return *at == *quote ? at + 1 : quote + 1;
}

static const char *skip_number(const char *at)
{
	while (token_is_word_character(*at) || *at == '.' ||
	       ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])) ||
	       (*at == '\'' && g_ascii_isxdigit(at[1]) && at[2] != '\''))
		at++;
	return at;
}

/* gcc writes the letters beyond ASCII as \u and \U. */
static const char *skip_word(const char *start)
{
	const char *at = start;

	while (token_is_word_character(*at) || (at[0] == '\\' && g_ascii_tolower(at[1]) == 'u'))
		at++;
	if ((*at == '"' || *at == '\'') &&
	    token_among(&(struct token){ start, at - start }, "L u U u8"))
		return skip_quoted(at);
	return at;
}

static const char *skip_token(const char *at)
{
	const char *end;

	if (*at == '"' || *at == '\'')
		return skip_quoted(at);
	if (g_ascii_isdigit(at[*at == '.']))
		return skip_number(at);
	end = skip_word(at);
	if (end > at)
		return end;
	if (!at[1] || !strchr("<>.+-=&|#", at[1]))
		return at + 1;
	for (const char *each = LONG_PUNCTUATORS; *each; each += strcspn(each, " ") + 1)
		if (*each == *at && !strncmp(each, at, strcspn(each, " ")))
			return at + strcspn(each, " ");
	return at + 1;
}

bool token_next(struct lexer *lexer, struct token *token)
{
	const char *end;

	skip_space(lexer);
	if (!*lexer->at)
		return false;
	end = skip_token(lexer->at);
	*token = (struct token){ lexer->at, end - lexer->at, lexer->lines + 1 };
	token->opens_directive = !lexer->in_line && *lexer->at == '#';
	lexer->in_directive |= token->opens_directive;
	token->in_directive = lexer->in_directive;
	lexer->in_line = true;
	advance(lexer, end);
	return true;
}

bool token_among(const struct token *token, const char *words)
{
	for (size_t len; *words; words += len + !!words[len]) {
		len = strcspn(words, " ");
		if (len == token->len && !memcmp(words, token->text, len))
			return true;
	}
	return false;
}

int token_nesting(const struct token *token)
{
	return !!strchr("([{", *token->text) - !!strchr(")]}", *token->text);
}

const struct token *token_closing(const struct token *open, const struct token *end)
{
	int depth = 0;

	for (const struct token *token = open; token < end; token++) {
		if (token->in_directive == open->in_directive)
			depth += token_nesting(token);
		if (!depth)
			return token;
	}
	return end;
}

bool token_occurs(const char *text, const char *word)
{
	size_t len = strlen(word);

	for (const char *at = text; (at = strstr(at, word)); at += len)
		if ((at == text || !token_is_word_character(at[-1])) &&
		    !token_is_word_character(at[len]))
			return true;
	return false;
}
