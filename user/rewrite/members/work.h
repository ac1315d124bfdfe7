/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of struct members. */
#ifndef MEMBERS_WORK_H
#define MEMBERS_WORK_H

#include "rewrite/members.h"
#include "rewrite/text/original.h"
#include "rewrite/text/replace.h"

/* What takes one place in an order: a declarator, a declaration, a directive, or several of these. */
struct movable {
	/* For a declarator these are its declaration's. */
	const struct token *first, *last;
	/* Of one of several in a declaration: its tokens, and the first token after the specifiers. */
	const struct token *declarator, *declarator_end, *specifiers_end;
	enum {
		MOVABLE_DECLARATION,
		/* A use of a macro, with no semicolon after it. */
		MOVABLE_MACRO,
		MOVABLE_DIRECTIVE,
		MOVABLE_SEVERAL
	} kind;
	/* Why its members stay together, as in "share an #if block". */
	const char *tie;

	/* Of its members, and of what may be members inside those. */
	struct names names, inner_names;
	bool starts_with_bits, ends_with_bits;
	/* It ends in an array of no size. It starts, or ends, with a struct or a union. */
	bool open_ended, starts_with_struct, ends_with_struct;
	/* Its place as declared. */
	u32 number;

	/* For members_write(): text before and after its declaration's words, and lines before it. */
	const char *prefix, *suffix, *lines;
	/* Its place in the new order, from 1; 0 if it leaves or has no name. */
	u64 position;
};

struct movables {
	LIST_OF(struct movable);
};

/* A member of one definition, as libclang has it. */
struct bound_field {
	CXCursor cursor;
	struct movable *movable;
	u64 position;
};

struct bound_fields {
	LIST_OF(struct bound_field);
};

struct members {
	struct pool *pool;
	struct diagnostics *obstacles;
	/* NULL for a header alone. */
	struct edits *edits;
	const struct facts_record *record;
	/* For each definition of the record. */
	struct bound_fields *fields;

	/* The braces. */
	const struct token *open, *close;
	/* The closing one comes straight after this #if, as where attributes vary; or NULL. */
	const struct token *ending;
	struct movables all;
};

/* What preprocessing tells about a struct's tokens. */
struct members_oracle {
	/* The last token that the text up to @token expands to, if the compiler saw it; or NULL. */
	const char *(*ends_with)(void *context, const struct token *token);
	void *context;
};

/* parse.c: fills in `all` from the text between the braces. @oracle may be NULL. */
int members_parse(struct members *members, const struct members_oracle *oracle);
/* Joins what must not be parted, once the names and the bit-fields are known. */
void members_join(struct members *members);

/* declarator.c: guesses the names and the kinds of what is declared from @first to before @end. */
void members_guess(struct pool *pool, struct movable *movable, const struct token *first,
		   const struct token *end);
/* The first of the @words that is in no bracket and no directive, or @end. */
const struct token *members_find_outside(const struct token *first, const struct token *end,
					 const char *words);
/* The first token of the first declarator from @first to before @end; NULL if that is unclear. */
const struct token *members_find_declarator(const struct token *first, const struct token *end);

/* write.c: the struct's body with just the named ones in @order, and then any @lines. */
int members_write(struct members *members, struct movables order, const char *lines,
		  struct replacement *replacement);
/* Their declarations alone, as new text. */
const char *members_copy(struct members *members, struct movables order);
/* Whether @next needs a bit-field of no width before it, to stay apart from @previous. */
bool members_parts_bits(const struct members *members, const struct movable *previous,
			const struct movable *next);

/* unnamed.c: adds to @order those without a name. @stays is by number, and gains theirs. */
int members_add_unnamed(struct members *members, struct movables *order, bool *stays);

/* bind.c: makes the edit. */
int members_replace(struct members *members, struct movables order, const char *lines);

#endif
