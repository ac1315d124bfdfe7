/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a whole program does with one record. A site is a typed use, which a rewriter must carry into
 * the new layout or else refuse. An obstacle is a use that depends on the record's bytes, or that
 * cannot be followed, so that no rewriter could carry it.
 */
#ifndef USES_USES_H
#define USES_USES_H

#include "source/facts/facts.h"

/* What a layout changes. Most change several. */
enum change_kind {
	/* The offsets of members. */
	CHANGE_ORDER = 1 << 0,
	CHANGE_SIZE = 1 << 1,
	/* It rises above the record's, and above what malloc() gives. */
	CHANGE_ALIGNMENT = 1 << 2,
	/* Where single records are allocated. */
	CHANGE_POOL = 1 << 3,
	/* Members leave the struct, and every record with an address moves into a range. */
	CHANGE_GROUPS = 1 << 4,
};

/* What is enough to avoid an obstacle. Tied members all stay in one group. */
enum tie {
	/* Nothing. */
	TIE_NONE,
	/* The members stay at the start of the first group, in their order and without new gaps. */
	TIE_FIRST,
	/* The same at the end of the first group. */
	TIE_LAST,
	/* They stay next to each other, in their order and at the same distances. */
	TIE_ADJACENT,
	/* They stay in the first group, in any order. */
	TIE_STAY,
};

struct record_obstacle {
	struct facts_place place;
	/* A word or two for tallies, such as "bytes"; and a clause for the user. */
	const char *cause, *reason;
	/* Of enum change_kind. It stands in the way of a layout that makes any of these. */
	u32 blocks;
	enum tie tie;
	/* The record's own members, in the order of its definition. An anonymous one is "". */
	struct names members;
	/* Their offsets in bits. */
	const u64 *bits;
};

struct record_obstacles {
	LIST_OF(struct record_obstacle);
};

enum site_kind {
	/* A call that yields records. See struct allocator. */
	SITE_ALLOCATION,
	/* A call that frees them; or the name of such a function, where it is passed as a callback. */
	SITE_FREE,
	/* Calls of memcpy() or memmove(), of memset() or bzero(), and so on, for whole records. */
	SITE_COPY,
	SITE_FILL,
	SITE_SORT,
	SITE_SEARCH,
	/* Of the record or an array of them. What their values do is judged already. */
	SITE_SIZEOF,
	SITE_ALIGNOF,
	SITE_OFFSETOF,
	/* The braces that initialise one record, at any depth. */
	SITE_INITIALISER,
	/* A compound literal of the record or an array of them. */
	SITE_LITERAL,
	/* An expression of the record's type that is read or assigned as a whole. */
	SITE_VALUE,
	/* Declares a variable or a parameter that is a record or an array of them. */
	SITE_VARIABLE,
	/* &x, or an array x as a pointer, for such a variable or for a literal. */
	SITE_ADDRESS,
	/* p->x or r.x, for a member of the record or of an anonymous member of it. */
	SITE_MEMBER,
};

/* A function that allocates or frees for its caller: one of libc's, or a wrapper around one. */
struct allocator {
	const char *name;
	/* The function of libc that does the work, such as "calloc" or "free". */
	const char *base;
	/*
	 * Which argument is the size, a count that multiplies it, the alignment, the old block, and
	 * the address for the result. -1 for none.
	 */
	int size, count, alignment, block, result;
	bool zeroes;

	/* The rest is for a wrapper. */
	struct facts_file *file;
	struct definition *definition;
	/* It never returns NULL, except perhaps for a size of 0. */
	bool never_fails;
	/*
	 * When memory does not run out, it does nothing that the program could see but call `base`:
	 * no counting, logging or bookkeeping. Only then may a call of it be replaced.
	 */
	bool plain;
};

struct record_site {
	enum site_kind kind;
	struct facts_file *file;
	struct node *node;

	/* SITE_ALLOCATION and SITE_FREE. */
	const struct allocator *allocator;
	/* Arguments of the call: the old or freed block, or the target; and the source of a copy. */
	struct node *pointer, *source;
	/*
	 * The argument with the size in bytes, or of one element; and the sizeof in it, if it is a
	 * product with that factor. Without one, the size is a multiple that is computed elsewhere.
	 */
	struct node *size, *unit;
	/* The call is about exactly one record. */
	bool single;
	/* The pointer may also be to something else, as in a container's free(item). */
	bool shared;

	/* SITE_MEMBER and SITE_OFFSETOF: the record's own member. An anonymous one is "". */
	const char *member;
	/* SITE_MEMBER: its address, or that of a part, is taken other than for a subscript. */
	bool addressed;
	/* SITE_INITIALISER: some value in it goes by its position, and is not the 0 of { 0 }. */
	bool positional;
};

struct record_sites {
	LIST_OF(struct record_site);
};

struct record_uses {
	const struct facts_record *record;
	/* By path and line. A header's are listed once. */
	struct record_obstacles obstacles;
	/* A header's are listed for each file that includes it. */
	struct record_sites sites;
	/* Code relies on records lying next to each other: p[1], p++ or p - q. */
	bool indexed;
};

/* A layout, as far as obstacles care. */
struct layout_change {
	/* Of enum change_kind. */
	u32 changes;
	/* The record's own members in their new order, group after group. */
	struct names members;
	/* For each of them, its group and its offset in bits within that. */
	const u32 *groups;
	const u64 *bits;
};

struct uses;

/* Analyses the program, once for all records. The facts' pool owns the result. */
int uses_read(struct facts *facts, struct uses **result);
/* Asking again costs nothing. */
const struct record_uses *uses_of(struct uses *uses, const struct facts_record *record);
/* Those that stand in the way of @change. The list is in the scratch pool. */
struct record_obstacles uses_blocking(const struct record_uses *uses,
				      const struct layout_change *change);

#define uses_sites(uses, wanted) list_select(site_, (uses)->sites, site_->kind == (wanted))

#endif
