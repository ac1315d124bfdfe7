/* SPDX-License-Identifier: GPL-2.0 */
/* The expressions of a file that access a record. docs/profile-method.md has the rules. */
#ifndef FACTS_SITES_H
#define FACTS_SITES_H

#include "source/facts/facts.h"

/* Beside LL_READ and LL_WRITE: a member's address is taken, and there is no telling what for. */
#define SITE_PASSED 4
/* A pointer to the record is converted or handed on, so that other code may see its bytes. */
#define SITE_EXPOSED 8

enum site_base {
	/* An expression that points to the record, as p in p->x. */
	BASE_POINTER,
	/* One that is the record, as a[i] in a[i].x, or a global. */
	BASE_OBJECT,
	/* A local variable, a parameter or a temporary, which may well be in registers. */
	BASE_LOCAL,
};

struct site {
	/* The outermost struct: for b->pos.x, that of b. An element of a table is a record itself. */
	struct facts_record *record;
	/* Such as "pos.x", up to the first array; "" for the whole record. It is interned. */
	const char *path;
	/* If not 0, so many bytes from the start of that member are meant, in place of its own. */
	u32 bytes;
	/* LL_READ and LL_WRITE, or one of the two above. */
	u8 how;

	/* The expression; and the one around it that reads it, assigns to it or is its address. */
	struct node *node, *value;
	struct node *base;
	enum site_base base_kind;
	/* The first subscript of an array in the record, as p->a[i] in p->a[i].x; or NULL. */
	struct node *element;
	/* For memcpy() and the like of whole records: the arguments whose product is the bytes. */
	struct node *length[2];

	struct definition *function;
	/* The innermost for, while or do that repeats it, in that function; or NULL. */
	struct node *loop;
};

struct sites {
	LIST_OF(struct site);
};

/*
 * The sites of all the functions of @file, function by function, and an expression's after those of
 * its operands. The file keeps them, so a second call costs nothing.
 */
struct sites sites_of(const struct facts *facts, struct facts_file *file);

/* The innermost loop that repeats @node, or NULL. */
struct node *sites_loop_of(const struct node *node);

/* The fields that @site means, from *@first up to the one returned. See facts_record_load(). */
u32 site_fields(const struct site *site, const struct part *top, const struct ll_record *record,
		u32 *first);

#endif
