/* SPDX-License-Identifier: GPL-2.0 */
/* All the C files of a program, parsed, and the structs that they define. */
#ifndef FACTS_FACTS_H
#define FACTS_FACTS_H

#include "build/project.h"
#include "source/c/part.h"

struct sites {
	LIST_OF(struct site);
};

struct facts_file {
	const struct compilation *compilation;
	/* Its number among the files, and among the project's compilations. */
	u32 number;
	/* libclang may have read only a part of it: see unit.errors. */
	struct unit unit;
	/* The structs that it defines outside the system's headers, in functions too. */
	LIST_OF(struct struct_definition) structs;

	/* See sites_of(). */
	struct sites sites;
	bool has_sites;

	struct pool pool;
	/* From a definition's offset to its struct struct_definition. */
	GHashTable *by_offset;
	int err;
};

/* A struct as one file sees it. */
struct struct_definition {
	struct facts_record *record;
	struct facts_file *file;
	CXCursor cursor;
	CXType type;
};

/* A struct, as all the files that include its definition see it. */
struct facts_record {
	u32 number;
	/*
	 * Its tag, else its first typedef, else "anonymous". Where that is not unique, "@", the path
	 * and the line follow, as in "node@src/list.c:12".
	 */
	const char *name;
	/* "" if it has none. */
	const char *tag;
	struct names typedefs;
	/* Where it is defined. The path is from the top of the tree, unless it is `outside` that. */
	const char *path;
	u32 line;
	bool outside;
	LIST_OF(struct struct_definition) definitions;
};

struct facts_records {
	LIST_OF(struct facts_record);
};

struct facts {
	struct project *project;
	struct pool *pool;
	struct diagnostics *diagnostics;

	LIST_OF(struct facts_file) files;
	struct facts_records records;
	/* From a tag to the one record that has it, or to NULL if several do. */
	GHashTable *by_tag;
};

/* Parses every compilation of @project, on all CPUs. Its study frees the facts. */
int facts_read(struct project *project, struct facts **result);

/* Where @offset of @file's preprocessed text comes from. For a macro, that is where it is used. */
struct facts_place {
	/* As in struct facts_record. It is interned. */
	const char *path;
	u32 line;
	bool outside;
};

struct facts_place facts_place(const struct facts *facts, const struct facts_file *file,
			       u32 offset);

/* records.c: fills in the records, once the files are parsed. */
void facts_find_records(struct facts *facts);

/*
 * The record that @type, a type of @file, is; or NULL. A struct that @file only declares is the
 * record with that tag, if there is exactly one.
 */
struct facts_record *facts_record_of(const struct facts *facts, const struct facts_file *file,
				     CXType type);
/* The record that a user calls @name, with or without "struct". */
int facts_record_named(const struct facts *facts, const char *name, struct facts_record **record);

/* How C names the struct at the end of its file; NULL if it cannot. */
const char *facts_record_spelling(const struct struct_definition *definition);

/*
 * Gives the empty @experiment the fields of @record, as the program's compiler places them. @top is
 * set to its members as the first definition has them. This runs the compiler once.
 */
int facts_record_load(const struct facts_record *record, struct experiment *experiment,
		      struct part **top);

#endif
