/* SPDX-License-Identifier: GPL-2.0 */
/* A file as the user wrote it: its tokens, its lines, its comments and its style. */
#ifndef TEXT_ORIGINAL_H
#define TEXT_ORIGINAL_H

#include "rewrite/text/token.h"

#define MAX_ORIGINAL_BYTES (256U << 20)

struct original {
	/* From the top of the tree, and through no symlink. NULL for a text that cannot be changed. */
	const char *path;
	const char *text;
	u32 len;
	/* An empty token stands at `end`. */
	struct token *tokens, *end;
	/* Its line ending, and one level of its indentation. */
	const char *newline, *indent;
};

/* @path and @text must last as long as @pool. */
struct original *original_new(struct pool *pool, const char *path, const char *text);

static inline u32 original_start(const struct token *token)
{
	return token->text - token->original->text;
}

static inline u32 original_end(const struct token *token)
{
	return original_start(token) + token->len;
}

/* "path:line" */
static inline const char *original_place(const struct token *token)
{
	return phrase("%s:%u", token->original->path, token->line);
}

/* The first token at or after @offset, or @line. */
const struct token *original_token_at(const struct original *original, u32 offset);
const struct token *original_token_on(const struct original *original, u32 line);
/* The token after the last of @token's directive, or of its run of lines. */
const struct token *original_run_end(const struct token *token);
/* Whether @token starts a directive with one of these @names, which spaces separate. */
bool original_is_directive(const struct token *token, const char *names);

u32 original_line_start(const struct original *original, u32 offset);
bool original_starts_line(const struct original *original, u32 offset);
/* The white space that starts the line of @offset. */
const char *original_indentation(const struct original *original, u32 offset);
bool original_has_blank_line(const struct original *original, u32 start, u32 end);

/* Where @token starts, with the comments that lead up to it; where it ends, with those beside it. */
u32 original_lead(const struct token *token);
u32 original_trail(const struct token *token);

/* New @text, as edits.h describes it, for lines that start with @indentation. */
const char *original_styled(const struct original *original, const char *text,
			    const char *indentation, bool in_directive);

#endif
