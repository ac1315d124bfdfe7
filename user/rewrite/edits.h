/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Changes to a program. They are asked for in the preprocessed text, which is what the syntax trees
 * describe, and are made in the text that the user wrote. Ask at every place that needs a change, in
 * every file: the requests that come from one macro or one header become one change there. Nothing
 * fails before edits_apply(), which lists what could not be done. Where only some uses of a macro
 * need a change in its body, those uses are written out.
 *
 * In new text a newline takes on the file's line ending and the indentation of the place, and each
 * tab at the start of a line is one more level, in the file's style. All texts are copied.
 */
#ifndef REWRITE_EDITS_H
#define REWRITE_EDITS_H

#include "source/facts/facts.h"

/* Whole tokens of a file's preprocessed text. White space at either end does not count. */
struct stretch {
	const struct facts_file *file;
	u32 start, end;
};

static inline struct stretch stretch_of(const struct facts_file *file, const struct node *node)
{
	return (struct stretch){ file, node->start, node->end };
}

struct stretch stretch_of_cursor(const struct facts_file *file, CXCursor cursor);

struct edits;
struct token;
struct originals;

/* @pool frees them. They add what stands in their way to @obstacles. */
struct edits *edits_new(struct originals *originals, struct pool *pool,
			struct diagnostics *obstacles);

/*
 * Replaces @whole by @text, in which @0 stands for @whole itself, and @1, @2 and so on for the
 * stretches that follow, which lie inside it. These keep their spelling, their macros and the edits
 * within them, and may be moved, repeated or left out. @-1 is what lies between @1 and @2, and two at
 * signs stand for one. "@." is nothing, and parts a number from a digit that follows.
 *
 *	edits_replace(edits, base, "body_cold(@0)");
 *	edits_replace(edits, access, "body_y(@1)[@2]", array, index);
 *
 * Edits may nest but not overlap. Of two with the same @whole, the earlier is the outer one, and an
 * exact repeat is dropped. All the ends of one edit must lie in one piece of the user's text, such as
 * a macro's body or one argument, so the fewer stretches it has, the more macros it suits.
 */
#define edits_replace(edits, whole, text, ...) \
	edits_replace_parts(edits, text, (const struct stretch[]){ whole, __VA_ARGS__ })
/* The same, with @whole as the first of the @parts. */
void edits_replace_parts(struct edits *edits, const char *text, const struct stretch *parts);
/* As edits_replace(), but outside the earlier edits of the same @whole. */
void edits_enclose(struct edits *edits, struct stretch whole, const char *text);
/* Whether the first token of @stretch is written in a macro's body. */
bool edits_is_in_macro(struct edits *edits, struct stretch stretch);
/* Whether another build might skip it, since it is written inside an #if. */
bool edits_is_conditional(struct edits *edits, struct stretch stretch);

struct token_list {
	LIST_OF(const struct token);
};

/* The first token of each run of lines inside @stretch that no file compiles, because of an #if. */
struct token_list edits_skipped(struct edits *edits, struct stretch stretch);
/* Inserts @text before a @token of such lines. */
void edits_insert_skipped(struct edits *edits, const struct token *token, const char *text);
/* Whether the ends of the @nr @parts do lie in one such piece. */
bool edits_can_replace(struct edits *edits, const struct stretch *parts, u32 nr);
/* For a change that does no harm: if a macro's body has @token, its other uses change as well. */
void edits_replace_everywhere(struct edits *edits, struct stretch token, const char *text);

/*
 * Add whole @lines, which may be directives, before or after the file-scope declaration or function
 * that @inside is a part of: before its comment, and after its semicolon. A blank line parts them from
 * it. They keep the order of the calls, and a repeat at one place is dropped.
 */
void edits_add_before(struct edits *edits, struct stretch inside, const char *lines);
void edits_add_after(struct edits *edits, struct stretch inside, const char *lines);

/* Adds a file beside the one that @beside is written in, so that #include "@name" finds it there. */
void edits_add_file(struct edits *edits, struct stretch beside, const char *name, const char *text);

/* Whether the program's files, its headers or its macros have the identifier @name anywhere. */
bool edits_name_is_taken(struct edits *edits, const char *name);

/* Adds @lines to the end of @file, but only when edits_apply() sees whether it compiles. */
void edits_add_check(struct edits *edits, const struct facts_file *file, const char *lines);

/*
 * Makes the new files. It checks that they preprocess to just what was asked for, and that they
 * compile with no new warning. The @notes are in the scratch pool.
 */
int edits_apply(struct edits *edits, struct new_files *files, struct names *notes);

#endif
