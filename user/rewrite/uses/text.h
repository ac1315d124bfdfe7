/* SPDX-License-Identifier: GPL-2.0 */
/* The files of the tree as their authors wrote them, and which of their lines were compiled. */
#ifndef USES_TEXT_H
#define USES_TEXT_H

#include "source/facts/facts.h"

struct word {
	/* Interned. */
	const char *text;
	u32 line;
	/* No compiler saw it: it is in a skipped branch, a dropped argument or an unused file. */
	bool skipped;
	/* It starts a directive; and it is in one. */
	bool starts, in_directive;
};

struct text_file {
	const char *path;
	/* They end with one whose text is NULL. */
	struct word *tokens;
	/* The names, without folders, of what it includes. */
	struct names includes;
	bool compiled;
	/* From the number of a line to what the preprocessor made of it. */
	GHashTable *lines;
};

struct text_files {
	LIST_OF(struct text_file);
};

/* Every C file and header of the tree, and whatever else the build reads or compiles. */
struct text_files text_read(const struct facts *facts);
/* Whether the preprocessor's output for the lines of a macro's @use has @name. */
bool text_expands_to(const struct text_file *file, const struct word *use, const char *name);
/* The tokens of @text. They are in @pool. */
struct word *text_split(struct pool *pool, const char *text, size_t len);

static inline bool word_is(const struct word *token, const char *text)
{
	return token->text && !strcmp(token->text, text);
}

static inline bool word_is_name(const struct word *token)
{
	return token->text && (g_ascii_isalpha(*token->text) || *token->text == '_');
}

/* Whether it is one of the @words, which spaces separate. */
bool word_among(const struct word *token, const char *words);
/* The bracket that closes the one at @open, or the last token. */
const struct word *word_closing(const struct word *open);

#endif
