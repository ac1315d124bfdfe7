/* SPDX-License-Identifier: GPL-2.0 */
/* A record, and a loop as far as data can describe it. */
#ifndef LL_RECORD_H
#define LL_RECORD_H

#include "base.h"
#include "bounds.h"

/* What a field is filled with. Anything but a plain number is LL_BYTES. */
enum ll_kind {
	LL_BYTES,
	LL_INTEGER,
	LL_FLOAT
};

/* A nested struct that is a member of the record itself, with its own padding. */
struct ll_nested {
	u32 offset;
	u32 size;
	u32 align;
};

/* The room that a field takes in a group. */
struct ll_unit {
	u32 size;
	u32 align;
};

struct ll_field {
	/* "pos.x" for a leaf of a nested struct. */
	const char *name;
	/* The other members of a union or of a run of bit-fields, between spaces; or NULL. */
	const char *aliases;
	u32 offset;
	u32 size;
	u32 align;
	enum ll_kind kind;
	bool hot;
	/* In the first of that struct's fields. The others have no size here. */
	struct ll_nested nested;
	/* No other member may pass the one that starts here: a base, say, or a flexible array. */
	bool pinned;
	/* The author keeps it off the lines of the fields before; in field 0, of the record before. */
	bool starts_zone;
	/* It is there only to take room, and so belongs to no zone. */
	bool filler;
	/*
	 * Of a run of bit-fields: its storage units. The size above is that of the bytes that hold its
	 * bits, since a declaration gives the rest to the next member. Other fields have no size here.
	 */
	struct ll_unit unit;
};

static inline struct ll_unit ll_field_unit(const struct ll_field *field)
{
	return field->unit.size ? field->unit : (struct ll_unit){ field->size, field->align };
}

/* Fields go by rising offset, are not empty and do not overlap. */
struct ll_record {
	const char *name;
	u32 size;
	u32 align;
	u32 nr_fields;
	const struct ll_field *fields;
};

/* What a declaration can move: a field, or a nested struct with the fields from first to before end. */
struct ll_member {
	u32 first, end;
	u32 offset, size, align;
	/* A zone starts after its first field. */
	bool spans_zones;
};

#define LL_READ 1
#define LL_WRITE 2
/* With both of those, in a described loop: the field is updated by an atomic addition. */
#define LL_ATOMIC 4

struct ll_loop {
	const char *name;
	/* For each field, LL_READ and LL_WRITE if any visit may do so. */
	const u8 *access;
	/* The field whose load the next visit of a chase waits for; one that is accessed. */
	u32 first_field;
	/* Takes the order's entries two at a time. */
	bool pair;
	/* Has no body: it only loads and stores its fields. */
	bool described;
	/* Carries state from visit to visit, so a pass cannot be cut into parts. */
	bool indivisible;
};

int ll_record_check(const struct ll_record *record, struct ll_error *error);

/* The member that starts with field @first. */
struct ll_member ll_record_member(const struct ll_record *record, u32 first);

/* Whether the @len bytes at @name stand for @field: its name, an alias or an enclosing struct. */
bool ll_field_matches(const struct ll_field *field, const char *name, size_t len);

/* Whether one instruction can update @field atomically, where it is aligned. */
static inline bool ll_field_is_word(const struct ll_field *field)
{
	return field->size <= sizeof(u64) && ll_lowest_bit(field->size) == field->size;
}

/* Whether @loop accesses any field in one of the ways in @how. */
bool ll_loop_accesses(const struct ll_record *record, const struct ll_loop *loop, u8 how);

#endif
