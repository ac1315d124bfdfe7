/* SPDX-License-Identifier: GPL-2.0 */
/* The record's members at every depth, as the compiler lays them out. */
#ifndef C_PART_H
#define C_PART_H

#include "source/c/unit.h"
#include "source/debug/type.h"

/* An array of structs that is larger than this is a table, and not a part of a record. */
#define MAX_PART_BYTES 4096

/* The way out when the record cannot be read from its source. */
#define PART_REMEDY \
	"Write it in C that clang takes too, or compile it with -g and give FILE.o:STRUCT."

struct part {
	/* Comes first. Its members' types are parts too, each with one parent. */
	struct type type;
	CXType declared;
	/* The declaration whose line a message names. */
	CXCursor cursor;
	/* Its entry in its parent; NULL at the top, and for an element. */
	struct type_member *member;
	/* Such as "pos.x". An anonymous member has its parent's. */
	const char *path;
	/* From the start of the record, or of the element that it is in. */
	u64 bit;
	/* Of an array, a vector or a complex number; or the value of an atomic struct. */
	struct part *element;
};

static inline struct part *part_child(const struct part *part, u32 i)
{
	return (struct part *)part->type.members[i].type;
}

static inline u32 part_width(const struct part *part)
{
	return part->member ? part->member->bit_width : 0;
}

/* Refuses @type if libclang, which guesses after an error, met one in a declaration that it needs. */
int part_check_read(const struct unit *unit, CXType type);

/*
 * @spelling names @type in C, so that the user's compiler can lay it out; with NULL libclang does.
 * The experiment keeps the memory.
 */
int part_new(struct part **top, struct experiment *experiment, const struct unit *unit, CXType type,
	     const char *spelling);

/*
 * probe.c: gives @top, whose type is @spelling, and all its parts the compiler's sizes, alignments
 * and offsets. Where these cannot be matched with the members that libclang saw, it refuses.
 */
int probe_record(struct part *top, const struct unit *unit, const char *spelling);

/* Turns an array into a struct whose members are its elements, called "0", "1" and so on. */
void part_split(struct part *array, struct experiment *experiment, const char *spelling);

/* What a part is called in the struct that wraps its field. */
static inline const char *part_slot_name(const struct part *part)
{
	return g_ascii_isdigit(*part->member->name) ? "ll_element" : part->member->name;
}

/* The member called @name, which may be inside anonymous ones; or NULL. */
struct part *part_find(const struct part *part, const char *name);

/* The fields of @record that overlap @part: from *@first up to the one returned. */
u32 part_fields(const struct part *part, const struct ll_record *record, u32 *first);
/* Whether it lies within one field, and has a name by which to reach it. */
bool part_is_slot(const struct part *part, const struct ll_record *record);

#endif
