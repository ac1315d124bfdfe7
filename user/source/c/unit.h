/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A user's file, preprocessed by their compiler and then parsed. Macros are gone by then, and what
 * is parsed is the very text that is compiled.
 */
#ifndef C_UNIT_H
#define C_UNIT_H

#include "source/c/dialect.h"
#include "source/c/node.h"

/* Starts the symbol of a function's copy with a loop's parameters. */
#define ADAPTER_PREFIX "ll_adapted_"

/* How many are listed for one loop. */
#define MAX_OBSTACLES 10

struct definitions {
	LIST_OF(struct definition);
};

/* A function or a file-scope variable. */
struct definition {
	const char *symbol;
	/* For people: the symbol without that prefix. */
	const char *name;
	CXCursor cursor;
	struct node *root;
	/* A function's; NULL for a variable. */
	struct node *body;
	bool in_system_header;
	bool in_main_file;

	/* Why it cannot be rewritten, weightiest first. Their remedies have no full stop yet. */
	struct diagnostics *obstacles;
	/* The text that each is about. One more than can be listed tells that there are more. */
	struct {
		u32 start, end;
	} refused[MAX_OBSTACLES + 1];
	/* It could not be read or adapted, so further obstacles would only follow from that. */
	bool abandoned;
	/* Its loop over the records is not a plain one, so there is no telling which it visits. */
	bool irregular;

	/* What reach_of() found. */
	struct definitions reach;

	/* The rest is filled in by check_definition(). */
	bool checked;
	/* It has pointers to records, so its copy takes views. */
	bool has_views;
	LIST_OF(struct use) uses;
	/* Set if it is a loop over the whole array. */
	struct array_loop *array;
};

/* Takes a list of definitions. `break` goes on to the next definition. */
#define for_each_node_of(each, list) \
	for_each(each##_owner, list) \
		for_each_node(each, each##_owner->root)

#define node_find_in(each, list, condition) node_search(for_each_node_of, each, list, condition)

static inline bool is_refused(const struct definition *definition)
{
	return definition->obstacles->entries.nr;
}

static inline bool is_adapter(const struct definition *definition)
{
	return definition->name != definition->symbol;
}

/* What libclang could not read, though the user's compiler may. */
struct parse_error {
	u32 offset;
	const char *place, *message;
	bool in_system_header;
};

struct unit {
	struct compiler *compiler;
	/* Owns what outlasts a parse. */
	struct pool *keeper;
	const char *path;
	/* As the compiler takes it. */
	char *text;
	/* The same length, with each line marker blanked into form feeds. */
	char *plain;
	/* The #include lines of system headers. */
	struct names includes;
	struct dialect dialect;
	CXIndex index;

	/* Owns the rest, which lasts until the text is parsed again. */
	struct pool pool;
	/* Those of the user's files, in their order. */
	struct definitions definitions;
	/* All file-scope structs, unions and typedefs. */
	LIST_OF(CXCursor) types;

	CXTranslationUnit parsed;
	/* By name, system headers' too. */
	GHashTable *named;
	LIST_OF(struct parse_error) errors;
};

/* @unit is cleared with @keeper, whether or not this fails. */
int unit_read(struct unit *unit, struct pool *keeper, struct compiler *compiler, const char *path);
/* The same for a @text that is preprocessed already, which it takes over. It parses nothing yet. */
int unit_init(struct unit *unit, struct pool *keeper, struct compiler *compiler, const char *path,
	      char *text);
/* Adds no diagnostic, and so may run on several threads, for units that have different keepers. */
int unit_parse(struct unit *unit);
/* Parses the file again with @text at its end. No node, cursor or definition outlives that. */
int unit_append(struct unit *unit, const char *text);

/* These return NULL for what the file does not define. */
struct definition *unit_find(struct unit *unit, const char *name);
/* The function or file-scope variable that @node names. */
struct definition *unit_referenced(struct unit *unit, struct node *node);
/* The user's own function that @node calls by name, if it is a call. */
struct definition *unit_callee(struct unit *unit, struct node *node);
/* The parameter of such a function that @node is the argument for, if it is one. */
struct node *unit_parameter_for(struct unit *unit, struct node *node);
/* The definition that @node is a part of. */
struct definition *unit_owner(struct unit *unit, const struct node *node);

CXSourceLocation unit_location(const struct unit *unit, u32 offset);
bool unit_in_main_file(const struct unit *unit, CXCursor cursor);

/* The first error in the text of @cursor, or NULL. */
const struct parse_error *unit_error_in(const struct unit *unit, CXCursor cursor);

/* Adds an obstacle, unless an earlier one is about the same text of that line. */
void refuse(struct definition *definition, const struct node *where, const char *remedy,
	    const char *format, ...) __printf(4, 5);
/* The same for a @place that has no node. */
void refuse_place(struct definition *definition, const char *place, const char *remedy,
		  const char *cause);
/* As refuse(), with the text of @node and then @what as the reason. */
void refuse_node(struct definition *definition, const struct node *node, const char *remedy,
		 const char *what);

#endif
