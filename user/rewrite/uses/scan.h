/* SPDX-License-Identifier: GPL-2.0 */
/* Reading text that has no syntax tree, for the names that have to do with one record. */
#ifndef USES_SCAN_H
#define USES_SCAN_H

#include "rewrite/uses/inquiry.h"
#include "rewrite/uses/reader.h"
#include "rewrite/uses/text.h"

#define MAX_MACRO_DEPTH 4

/* A name in a macro's definition, or in what looks like a function's prototype. */
struct mention {
	const struct word *name;
	const struct mention *next;
	const struct text_file *file;
};

struct unseen {
	struct text_files files;
	/* From a name to its struct mention. */
	GHashTable *macros, *prototypes;
	/* The macros that an #if chooses a definition for, and those that use them. */
	GHashTable *varying;
	/* The names that some file declares as void *; and those that headers do, or as char *. */
	GHashTable *void_names, *untyped_names;
};

enum {
	NAME_TAG = 1 << 0,
	NAME_TYPE = 1 << 1,
	NAME_POINTER_TYPE = 1 << 2,
	NAME_OBJECT = 1 << 3,
	/* A member of another struct that leads to a record; and a member of the record. */
	NAME_LINK = 1 << 4,
	NAME_MEMBER = 1 << 5,
	/* The file declares it as void * or char *. */
	NAME_UNTYPED = 1 << 6,
	/* It is a record itself, or an array of them, and no pointer. */
	NAME_VALUE = 1 << 7,
	NAME_ARRAY = 1 << 8,
};

struct scan {
	struct unseen *unseen;
	struct inquiry *inquiry;
	const char *path, *cause, *where;
	/* From a name to its NAME_ bits: in the program, in this file, and in this function. */
	GHashTable *names, *in_file, *locals;
	/* From the name of a local variable to its labels in the compiled functions. */
	GHashTable *scopes;
	const struct text_file *file;
	const struct word *first;
	/* In a macro's body: where it is used, and how deep this is. */
	const struct word *use;
	u32 depth;
	/* How many braces are open. */
	int braces;
	/* The text is compiled, but not as C that can be read, so any mention is an obstacle. */
	bool strict;
	/* It is compiled as C, so only what its macros are in other builds counts. */
	bool compiled;
};

static inline u32 scan_bits(GHashTable *names, const char *name)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
}

/* scan.c */
void scan_add_name(GHashTable *names, const char *name, u32 bits);
const struct word *scan_before(const struct scan *scan, const struct word *token);
/* The NAME_ bits that @token may stand for where it is. */
u32 scan_meaning(const struct scan *scan, const struct word *token);
/* NAME_VALUE, NAME_ARRAY or 0, for a variable or a member that compiled code declares. */
u32 scan_storage(const struct scan *scan, const struct word *token);
u32 scan_storage_of(const struct scan *scan, const struct label *label);
void scan_report(struct scan *scan, const struct word *token, struct record_obstacle obstacle,
		 const char *what);
void scan_refuse(struct scan *scan, const struct word *token, u32 blocks, const char *what);
/* The "(" of the call that @token is in, and which argument it is in; or NULL. */
const struct word *scan_call_around(const struct scan *scan, const struct word *token,
				    u32 *argument);
/* The first word of argument @n of the call at @open, and in @end the one after its last; or NULL. */
const struct word *scan_argument(const struct word *open, u32 n, const struct word **end);
/* Whether the brackets at @open have @text in them. */
bool scan_brackets_have(const struct word *open, const char *text);
void scan_macro(const struct scan *scan, const struct word *use, const struct mention *macro);
void scan_token(struct scan *scan, const struct word *token);

/* scan_allocators.c */
void scan_allocators(struct scan *scan);

/* scan_macros.c */
void scan_find_varying(struct unseen *unseen);
/* Whether the output has this macro's body, though as with NEW(10) it has none of its arguments. */
bool scan_was_expanded(const struct scan *scan, const struct word *token);
/* Judges the definitions that this build skips, for a @token that it compiles. */
void scan_variants(const struct scan *scan, const struct word *token);

/* scan_types.c */
void scan_size(struct scan *scan, const struct word *token, const struct word *open);
void scan_type(struct scan *scan, const struct word *token, u32 meaning);

/* scan_objects.c */
void scan_object(struct scan *scan, const struct word *token);
void scan_member(struct scan *scan, const struct word *token);

#endif
