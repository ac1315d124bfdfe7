/* SPDX-License-Identifier: GPL-2.0 */
/* What DWARF and BTF have in common: entries that describe types and refer to one another. */
#ifndef DEBUG_READER_H
#define DEBUG_READER_H

#include "study/experiment.h"

/* Structs and unions inside one another. */
#define MAX_NESTING 64
/* The same, counting arrays, typedefs and qualifiers too. This is what ends a corrupt cycle. */
#define MAX_TYPE_DEPTH 512
#define MAX_DIMENSIONS 12

enum type_kind {
	/* Void, a struct that is only declared, or what else has no members and perhaps no size. */
	TYPE_INCOMPLETE,
	TYPE_FUNCTION,
	/* A typedef, or a qualifier, which has no name. */
	TYPE_ALIAS,
	TYPE_SIGNED,
	TYPE_UNSIGNED,
	TYPE_BOOL,
	TYPE_FLOAT,
	TYPE_POINTER,
	/* A size and an alignment, such as a complex number's. */
	TYPE_OTHER,
	TYPE_ARRAY,
	TYPE_STRUCT,
	TYPE_UNION,
};

struct type_entry {
	enum type_kind kind;
	/* "struct", "enum", "const" and so on. Either may be NULL. */
	const char *keyword, *name;
	/* An alias or an array leaves it to its target. */
	u64 size;
	/* 0 unless the entry states it. */
	u64 align;
	/* What it stands for, points to, holds or returns. NULL is void. */
	const void *target;
	bool vector;
	/* The alias is _Atomic; and its compiler pads a small one to a power of two, as clang does. */
	bool atomic, padded;
	u32 nr_dimensions;
	u64 dimensions[MAX_DIMENSIONS];
};

struct member_entry {
	/* NULL for an anonymous member or a base class. */
	const char *name;
	const void *type;
	u64 bit_offset;
	/* 0 unless it is a bit-field. */
	u64 bit_width;
	/* 0 unless the entry states it. */
	u64 align;
	/* A base class or a vptr, whose place is the compiler's choice. */
	bool implicit;
};

struct member_entries {
	struct pool *pool;

	LIST_OF(struct member_entry);
};

struct lookup;

/* A type is known by a handle that only its reader understands. */
struct type_reader {
	/* The file, for messages. */
	const char *path;
	/* Alignment attributes are not recorded, and must be told from the holes that they leave. */
	bool lacks_alignment;
	void *priv;

	/* Fills a zeroed @entry. */
	void (*describe)(const struct type_reader *reader, const void *type,
			 struct type_entry *entry);
	/* Appends the members. Returns NULL, or why it cannot. */
	const char *(*list_members)(const struct type_reader *reader, const void *type,
				    struct member_entries *members);
	/*
	 * Calls lookup_offer() for each struct, union and typedef. Unless @thorough it may keep to
	 * the likely places, and stop early once lookup_satisfied().
	 */
	void (*scan)(const struct type_reader *reader, struct lookup *lookup, bool thorough);
	/* Optional. "file:line", if the scan may have left other definitions unseen. */
	const char *(*origin)(const struct type_reader *reader, const void *type);
	/* Optional. Where a scan leaves a sentence on a part that it could not read. */
	const char *const *unread;
};

/* @scope is "" or, in C++, such as "outer::inner::". @name may be NULL. */
void lookup_offer(struct lookup *lookup, const char *scope, const char *name, const void *type,
		  bool ignore_case);
bool lookup_satisfied(const struct lookup *lookup);

/* The one definition, in any unit, of the struct called @name that @declaration declares; or NULL. */
const void *lookup_definition(const struct type_reader *reader, const void *declaration,
			      const char *name);

/* Whether @reader has a struct or union for @wanted, which is NAME or NAME#N. Reports nothing. */
bool lookup_finds(const struct type_reader *reader, const char *wanted);
/* Makes that type the experiment's record. Nothing of the reader's is kept. */
int lookup_load(struct experiment *experiment, const struct type_reader *reader,
		const char *wanted);

/* The same from DWARF. */
struct units;
int dwarf_load(struct experiment *experiment, struct units *units, const char *wanted);
/* The same from the BTF in @path, an ELF or a raw file. -ENODATA, silently, if there is none. */
int btf_load_file(struct experiment *experiment, const char *path, const char *wanted);
/* The same for the unpacked @bytes of a kernel's image. */
int btf_load_image(struct experiment *experiment, const char *path, const char *bytes, size_t len,
		   const char *wanted);
/* The same for a kernel as it is installed. -ENODATA, silently, if @path is no such file. */
int vmlinuz_load(struct experiment *experiment, const char *path, const char *wanted);

#endif
