/* SPDX-License-Identifier: GPL-2.0 */
/* A type with all that it contains, checked, and with sizes and alignments worked out. */
#ifndef DEBUG_TYPE_H
#define DEBUG_TYPE_H

#include "source/debug/reader.h"

struct type_member {
	const char *name;
	const struct type *type;
	u64 bit_offset;
	u32 bit_width;
	/* What is left of the type's alignment after packing, or what an attribute raised it to. */
	u32 align;
	bool starts_line;
	/* A loop uses it as one value, so it stays one field. */
	bool whole;
	bool implicit;
};

struct type {
	/* Never an alias. */
	enum type_kind kind;
	/* As the source has it, in characters that are safe in a terminal and in a C comment. */
	const char *spelling;
	/* The same in the language's own words, as struct member wants it; or NULL. */
	const char *plain;
	u32 size;
	u32 align;
	enum ll_kind contents;
	/* An attribute aligns it, or something in it, to a line. */
	bool line_aligned;
	/* It is a floating type, or an array of one. */
	bool holds_floats;
	/* A std::atomic, which is loaded and stored whole. */
	bool atomic;
	/* Ends in a flexible array. */
	bool open_ended;
	/* An array of one element, which is how code from before C99 writes a flexible one. */
	bool single;
	/* The file does not give its size, which only the offsets around a member can tell. */
	bool sizeless;
	/* The spelling of the struct that it is, or is an array of, if the file only declares that. */
	const char *undefined;
	/* Why its members cannot be told, so that it can only be a field; or NULL. */
	const char *obstacle;
	/* Holds no data, though C++ gives it a size. */
	bool empty;
	/* How many structs and unions deep it goes. */
	u32 nesting;
	/* By rising offset, without those that take no room. */
	u32 nr_members;
	struct type_member *members;
};

/* The experiment keeps the memory. Returns NULL once it has reported why the input is bad. */
const struct type *type_resolve(struct experiment *experiment, const struct type_reader *reader,
				const void *handle);

/*
 * Sets the alignment of a struct or union and of its members. They come with their stated ones, and
 * it comes with that of the members that take no room.
 */
void type_settle_alignment(struct type *type, bool infer);

const char *type_spell(struct pool *pool, const struct type_reader *reader, const void *handle);
const char *type_spell_plainly(struct pool *pool, const struct type_entry *entry,
			       const struct type *element);
/* declaration.c: both are in the scratch pool. The first is as in "u8:3" for a bit-field. */
const char *type_member_spelling(const struct type_member *member);
const char *type_member_declaration(const struct type_member *member);
/* A C identifier that is as near to @name as can be. */
const char *type_identifier(struct pool *pool, const char *name);

/* Makes @type the experiment's record, with a field for each leaf. */
int type_flatten(struct experiment *experiment, const struct type *type);

static inline u64 member_end_bit(const struct type_member *member)
{
	return member->bit_offset + (member->bit_width ?: 8ULL * member->type->size);
}

#endif
