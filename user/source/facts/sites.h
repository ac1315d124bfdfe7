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

/* The fields after a member that a pointer to it may be used for. */
enum overrun {
	OVERRUN_NONE,
	/* Those of its type, as when &p->x stands for x, y and z. */
	OVERRUN_ALIKE,
	/* Any, as in memset(&p->x, 0, length). */
	OVERRUN_ANY,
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
	bool atomic;
	enum overrun overrun;
	/* The path has come to an array, and so goes no further. */
	bool in_array;

	/* The expression; and the one that reads it, assigns to it or is its address, if known. */
	struct node *node, *value;
	struct node *base;
	enum site_base base_kind;
	/* The first subscript of an array in the record, as p->a[i] in p->a[i].x; or NULL. */
	struct node *element;
	/* For memcpy() and the like of many records: the argument that counts units of so many bytes. */
	struct node *length;
	u64 unit_bytes;

	struct definition *function;
	/* The innermost for, while or do that repeats it, in that function; or NULL. */
	struct node *loop;
};

/*
 * The sites of all the functions of @file, function by function, and an expression's after those of
 * its operands. The file keeps them, so a second call costs nothing.
 */
struct sites sites_of(const struct facts *facts, struct facts_file *file);

/* Takes @site on from @pointer, a variable of @file that holds its address, to what is done there. */
void sites_continue(const struct facts *facts, struct facts_file *file, struct site *site,
		    struct node *pointer);
/* site_followed.c: @site itself; or if it is passed, sites for the accesses that are sure to follow. */
struct sites sites_followed(const struct facts *facts, struct facts_file *file, struct site *site);

/* site_syntax.c */
/* A `do ... while (0)` is no loop. */
bool sites_is_loop(const struct node *node);
/* The innermost loop that repeats @node, or NULL. */
struct node *sites_loop_of(const struct node *node);
/* Whether running its parent can run @node: not so for the operand of sizeof, say. */
bool sites_is_evaluated(const struct node *node);
/* Whether only its first operand is sure to run. Of _Generic, libclang does not tell the choice. */
bool sites_is_choice(const struct node *node);
/* Whether this use of a variable assigns to it or takes its address. */
bool sites_is_changed(struct node *name);
/* Whether an array of @type is a table of records, and so not a field of the struct that it is in. */
bool sites_is_table(CXType type);

/* site_calls.c: what a call does with the memory that the argument @pointer leads to. */
struct pointer_use {
	/* LL_READ and LL_WRITE; 0 if there is no telling. */
	u8 how;
	bool atomic;
	/* It is known to leave that memory alone, as free() does. */
	bool opaque;
	/* Nothing is known of the function but its prototype. */
	bool is_unknown;
	/* How much it touches, if unit_bytes is not 0: so many bytes, times any `length`. */
	struct node *length;
	u64 unit_bytes;
};

struct pointer_use sites_pointer_use(struct node *pointer);
/* The interned word that a call or a builtin starts with, without "__builtin_"; or "". */
const char *sites_callee_name(const struct node *call);
/* The type whose size a sizeof under @root takes, if that is a struct or an array of one. */
struct facts_record *sites_sized_record(const struct facts *facts, const struct facts_file *file,
					struct node *root);

/* The fields that @site means, from *@first up to the one returned. See facts_record_load(). */
u32 site_fields(const struct site *site, const struct part *top, const struct ll_record *record,
		u32 *first);

#endif
