/* SPDX-License-Identifier: GPL-2.0 */
/* A shape is a type without qualifiers, typedefs or signs. It is one object for all files. */
#ifndef USES_SHAPE_H
#define USES_SHAPE_H

#include "base/bitset.h"
#include "rewrite/uses/uses.h"

struct graph;

struct spot {
	struct facts_file *file;
	struct node *node;
};

struct spots {
	LIST_OF(struct spot);
};

enum shape_kind {
	SHAPE_VOID,
	/* Plain char is one shape, and the other two are another. */
	SHAPE_BYTE,
	SHAPE_INTEGER,
	/* Vectors and complex numbers too. */
	SHAPE_FLOAT,
	SHAPE_POINTER,
	SHAPE_ARRAY,
	SHAPE_STRUCT,
	SHAPE_UNION,
	/* A struct or a union that is only declared. */
	SHAPE_OPAQUE,
	SHAPE_FUNCTION,
	SHAPE_VA_LIST,
};

struct shape_member {
	/* Interned; "" for an anonymous struct or union. */
	const char *name;
	struct shape *owner, *shape;
	u64 bit, bits;
	struct spot spot;
	bool accessed;
	/* Stand for its value, its address and its offset, in all objects. Each is made on demand. */
	struct vertex *cell, *address, *offset;
};

struct shape_members {
	LIST_OF(struct shape_member);
};

/* A name for objects of a struct, for pointers to them, or for the type of either. */
struct label {
	const char *name;
	bool is_type, is_member, is_pointer, is_array;
	/* The function that it is local to, if any. */
	struct spot scope;
};

/* An obstacle that shows in one place, without following any value. */
struct flaw {
	struct spot spot;
	const char *cause, *reason;
	u32 blocks;
};

struct shape {
	enum shape_kind kind;
	u64 size;
	/* What a pointer points to, or an array's element. */
	struct shape *target, *pointer;
	/* The conversions of pointers from and to this. */
	LIST_OF(struct edge) leaving;
	LIST_OF(struct edge) arriving;
	/* The vertices that those from it reach, once graph_holds() has been asked. */
	struct bitset *reach;
	bool bytes_leave;

	/* The rest is for structs and unions. */
	const char *name;
	const struct facts_record *record;
	struct spot spot;
	/* Without unnamed bit-fields. */
	struct shape_members members;
	/* The members of others that are this, or arrays of it. */
	struct shape_members embeddings;
	/* Some object has this type, so it is more than a way to look at others. */
	bool instantiated;
	bool outside, in_arrays, indexed, atomic, exposed;
	/* Stand for its size, and for the pointers that a union holds. */
	struct vertex *measure, *cell;
	struct record_sites sites;
	/* The outermost braces that initialise it or an array of it. */
	struct spots lists;
	LIST_OF(struct label) labels;
	LIST_OF(struct flaw) flaws;
};

struct shapes {
	LIST_OF(struct shape);
};

struct shape *shape_of(struct graph *graph, struct facts_file *file, CXType type);
struct shape *shape_basic(struct graph *graph, enum shape_kind kind, const char *name, u64 size);
struct shape *shape_pointer(struct graph *graph, struct shape *target);
/* What a parameter or a value of @shape is: arrays and functions become pointers. */
struct shape *shape_decayed(struct graph *graph, struct shape *shape);

static inline bool shape_has_members(const struct shape *shape)
{
	return shape->kind == SHAPE_STRUCT || shape->kind == SHAPE_UNION;
}

static inline bool shape_is_integer(const struct shape *shape)
{
	return shape->kind == SHAPE_INTEGER || shape->kind == SHAPE_BYTE;
}

static inline bool shape_is_scalar(const struct shape *shape)
{
	return shape->kind >= SHAPE_BYTE && shape->kind <= SHAPE_POINTER;
}

/* Without any of its dimensions. */
static inline struct shape *shape_element(const struct shape *shape)
{
	while (shape->kind == SHAPE_ARRAY)
		shape = shape->target;
	return (struct shape *)shape;
}

/* The same for what a pointer points to; NULL for what is no pointer. */
static inline struct shape *shape_pointee(const struct shape *shape)
{
	return shape->kind == SHAPE_POINTER ? shape_element(shape->target) : NULL;
}

static inline bool shape_points_to(const struct shape *shape, enum shape_kind kind)
{
	return shape->kind == SHAPE_POINTER && shape_pointee(shape)->kind == kind;
}

/* Whether it is void * or char *, which may point to anything. */
static inline bool shape_is_untyped(const struct shape *shape)
{
	return shape_points_to(shape, SHAPE_VOID) || shape_points_to(shape, SHAPE_BYTE);
}

static inline struct shape_member *shape_last(const struct shape *shape)
{
	return shape->members.nr ? shape->members.at[shape->members.nr - 1] : NULL;
}

/* The member with the interned @name, or the anonymous one that has it; or NULL. */
struct shape_member *shape_member(const struct shape *shape, const char *name);
/* Whether @part lies at @bit of @shape, at any depth. */
bool shape_has_at(const struct shape *shape, u64 bit, const struct shape *part);
/* The scalar, array or union that it starts with. */
const struct shape *shape_first(const struct shape *shape);
/* Whether it ends with an array of at most @most elements. */
bool shape_ends_with_array(const struct shape *shape, u64 most);
/* For how many bits both have the same types at the same offsets; if @loosely, the same sizes. */
u64 shape_common_bits(const struct shape *a, const struct shape *b, bool loosely);

#endif
