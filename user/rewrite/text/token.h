/* SPDX-License-Identifier: GPL-2.0 */
/* The preprocessor's tokens, in a user's file or in what a compiler's -E makes of it. */
#ifndef TEXT_TOKEN_H
#define TEXT_TOKEN_H

#include "base/phrase.h"

struct original;

struct token {
	const char *text;
	u32 len, line;
	/* It is a part of a directive; it is the # that starts one. */
	bool in_directive, opens_directive;

	/* The rest is for the tokens of an original. */
	const struct original *original;
	/* The number of the first token of its directive, or of its run of lines between directives. */
	u32 run;
	/* How often the places before and after it occur in the traces. */
	u32 uses[2];
};

struct lexer {
	const char *at;
	/* The newlines before `at`. */
	u32 lines;
	bool in_line, in_directive;
};

/* Returns false at the end of the text. */
bool token_next(struct lexer *lexer, struct token *token);
/* The end of the comment at @text, without the newline that ends it; or @text if none starts there. */
const char *token_skip_comment(const char *text);

static inline bool token_is_word_character(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '$' || c & 0x80;
}

static inline bool token_is_word(const struct token *token)
{
	return token_is_word_character(*token->text) && !g_ascii_isdigit(*token->text) &&
	       token_is_word_character(token->text[token->len - 1]);
}

static inline bool token_is(const struct token *token, const char *text)
{
	return *token->text == *text && !strncmp(token->text, text, token->len) &&
	       !text[token->len];
}

static inline bool token_equals(const struct token *a, const struct token *b)
{
	return a->len == b->len && !memcmp(a->text, b->text, a->len);
}

static inline const char *token_text(const struct token *token)
{
	return phrase_take(g_strndup(token->text, token->len));
}

/* Whether it is one of the @words, which spaces separate. */
bool token_among(const struct token *token, const char *words);
/* 1 for an opening bracket of any kind, -1 for a closing one, else 0. */
int token_nesting(const struct token *token);
/* The bracket that closes @open, or @end if none does before that. */
const struct token *token_closing(const struct token *open, const struct token *end);
/* Whether @text has the identifier @word, if only in a comment or a string. */
bool token_occurs(const char *text, const char *word);

#endif
