/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of this folder share. A record is "in range" if it lies in the added header's
 * addresses, a piece in each group. Any other is a "value", and has a type of its own with all members.
 */
#ifndef GROUPS_SPLIT_H
#define GROUPS_SPLIT_H

#include "rewrite/groups/groups.h"

/* One of the record's own members. */
struct split_member {
	CXCursor cursor;
	/* Its name, or those inside it if it is anonymous. A bit-field that only pads has none. */
	struct names names;
	struct split_group *group;
	/* In its group, as the layout has it; and in bits, as the compiler will. */
	u64 rank, bit;
};

struct split_members {
	LIST_OF(struct split_member);
};

struct split_group {
	/* Its tag, and the function that finds it. The first group has none: it is the record's. */
	const char *name;
	struct split_members members;
	u64 size;
	/* In the layout's name. */
	bool is_last;
};

/* A variable or a parameter that is a record or an array of them, in all its declarations. */
struct split_variable {
	/* It becomes a pointer into the range, and what it was takes the name `initial`. */
	bool moves, initialised;
	const char *initial;
};

struct split {
	struct pool pool;
	const struct facts *facts;
	const struct record_uses *uses;
	/* NULL when only the obstacles are wanted. */
	struct edits *edits;
	struct diagnostics *obstacles;
	bool is_pool, refused;

	const struct struct_definition *definition;
	/* The record's name as an identifier, and what starts the header's names. */
	const char *name, *prefix, *upper_prefix;
	/* The record's type, and the tag of its values. */
	const char *type, *value_tag;
	/* The names from the header that the edits use, without the prefix. */
	GHashTable *wanted;
	/* The files that share the header's state. */
	LIST_OF(struct facts_file) files;

	struct split_members members;

	LIST_OF(struct split_group) groups;
	/* The first member stays first in its group, so that its address is null with the record's. */
	bool keeps_null;
	/* If variables are declared with the definition, the words with which they now start. */
	const char *after_definition;
	/* Which allocators the header needs. */
	bool has_singles, has_arrays;
	/* The header's macros that stand for the program's own allocators. */
	GString *wrappers;

	/* For each file, all that it declares outside the system's headers. */
	struct nodes *roots;
	GHashTable *variables;
	/* The functions that a signal's handler may call. */
	GHashTable *in_handlers;
	/* The file that is being edited. */
	struct facts_file *file;
};

#define split_edit(split, whole, ...)                                      \
	do {                                                               \
		if ((split)->edits)                                        \
			edits_replace((split)->edits, whole, __VA_ARGS__); \
	} while (0)

static inline struct stretch split_stretch(const struct split *split, const struct node *node)
{
	return stretch_of(split->file, node);
}

/* split.c */

void split_refuse(struct split *split, u32 offset, const char *format, ...) __printf(3, 4);
/* Refuses at the record's definition. */
void split_refuse_record(struct split *split, const char *reason);
void split_refuse_blocking(struct split *split, struct record_obstacles blocking);
bool split_is_record(const struct split *split, CXType type);
/* It, or the elements of the array that it is. */
bool split_is_volatile(CXType type);
/* A record, or an array of them. */
bool split_holds_records(const struct split *split, CXType type);
/* The first character from @offset on that is not white space. */
u32 split_skip_space(const struct split *split, u32 offset);
/* The name of the function that @call calls, or NULL. */
struct node *split_callee(struct node *call);
struct node *split_argument(struct node *call, int n);
bool split_is_unary(const struct node *node, const char *spelling);
bool split_has_attribute(CXCursor cursor);
/* An empty text, which goes with @split. */
GString *split_new_text(struct split *split);
/* @wanted, or a name like it that the program does not have. */
const char *split_free_name(struct split *split, const char *wanted);
/* Adds declarations at the start of a compound statement. */
void split_start_block(struct split *split, struct node *block, const char *lines);
/* The declaration at file scope that @node is in. */
struct node *split_root(struct node *node);
/* Finds the roots of every file. */
void split_read_files(struct split *split);

/* header.c */

/* Chooses a prefix that ends with @suffix. */
void split_name_header(struct split *split, const char *suffix);
/* Notes that the current file needs the header's state. */
void split_use_state(struct split *split);
/* The full name of a part of the header, which it will then have. */
const char *split_want(struct split *split, const char *part);
/* Adds the header. @texts are for @1, @2 and so on in the templates. */
void split_add_header(struct split *split, struct stretch beside, struct names texts);

/* pool.c */
void split_pool(struct split *split);

/* division.c: fills in the members and groups. Without a @layout there is one group. */
void split_divide(struct split *split, const struct ll_record *record,
		  const struct ll_layout *layout, struct names *notes);
struct split_member *split_member_named(const struct split *split, const char *name);
/* Whether @node, an access to the first member, may be asked for its address in a null record. */
bool split_may_be_null(const struct split *split, struct node *node);

/* types.c: rewrites the definition, and adds the header. */
void split_declare(struct split *split);

/* calls.c: the allocations, copies and sorts. */
void split_calls(struct split *split);

/* variables.c */

void split_find_variables(struct split *split);
/* The variable that @node names or declares, if it moves; else NULL. */
struct split_variable *split_moved(const struct split *split, const struct node *node);
/* Whether the record or array @node, or a record in it, is used for its address. */
bool split_is_addressed(const struct split *split, struct node *node);
/* The lines that follow a @declaration of a variable that moves. */
const char *split_pointer_lines(struct split *split, struct node *declaration);

/* Why the variable of @declaration cannot be set while the program runs; or NULL. */
const char *split_why_not_set(struct split *split, struct node *declaration);

/* Moves a compound literal whose address is used. Returns false if it cannot. */
bool split_move_literal(struct split *split, struct node *literal);

/* initialisers.c */

/* Whether @node declares a variable whose initialiser needs a pointer that is not set by then. */
bool split_is_set_later(const struct split *split, struct node *node);
void split_set_later(struct split *split, struct node *declaration);

/* declarations.c */

/* Whether what @declaration declares has the record as a value, and not behind a pointer. */
bool split_declares_value(const struct split *split, const struct node *declaration);
bool split_is_declarator(const struct node *node);
/* Gives the values of the current file their type. */
void split_declarations(struct split *split);

/* expressions.c: the accesses, loads, stores and sizes of the current file. */
void split_expressions(struct split *split);

/* effects.c */

/* Whether it matters which of two expressions is evaluated first, leaving out the call @later. */
bool split_order_matters(struct split *split, struct node *a, struct node *b, struct node *later);
/* Whether a signal's handler may call @function. */
bool split_runs_in_handler(struct split *split, const struct node *function);

/* linking.c: refuses a program in which the header's state would not be one. */
void split_check_linking(struct split *split);

#endif
