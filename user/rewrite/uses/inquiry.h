/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The searches for one record. They are made for the record itself, and for each struct or union that
 * holds it, since the bytes of those are partly the record's.
 */
#ifndef USES_INQUIRY_H
#define USES_INQUIRY_H

#include "rewrite/uses/search.h"

/* What follows if code depends on the bytes; on the size; and on where records come from. */
#define BLOCKS_BYTES (CHANGE_ORDER | CHANGE_SIZE | CHANGE_GROUPS)
#define BLOCKS_SIZE (CHANGE_SIZE | CHANGE_GROUPS)
#define BLOCKS_MEMORY (CHANGE_ALIGNMENT | CHANGE_POOL | CHANGE_GROUPS)
#define BLOCKS_ALL (BLOCKS_BYTES | BLOCKS_MEMORY)

/* What has happened to a pointer, beyond WAY_INDIRECT and WAY_STORED. */
enum {
	/* By some number of bytes. */
	WAY_MOVED = WAY_OWN << 0,
	/* It has been a pointer to a scalar. */
	WAY_SCALAR = WAY_OWN << 1,
	/* Other pointers take the same way, and account for what is done with it. */
	WAY_DOUBT = WAY_OWN << 2,
	/* It has been a pointer to a related struct. */
	WAY_DISGUISED = WAY_OWN << 3,
	/* It is very likely not on this way at all, so only free() counts. */
	WAY_FAINT = WAY_OWN << 4,
	/* It is memory that records are carved from, so only input and output count. */
	WAY_RAW = WAY_OWN << 5,
	/* It started at an allocation, or at a copy, and not as a typed pointer. */
	WAY_UNTYPED = WAY_OWN << 6,
	/* It is on its way back to an allocator. */
	WAY_RECYCLED = WAY_OWN << 7,
};

/* How an integer depends on the size of a struct. */
enum {
	SIZE_ANY = WAY_OWN << 0,
	SIZE_MANY = WAY_OWN << 1,
	/* Something was added; something else was done; it may be another number altogether. */
	SIZE_MORE = WAY_OWN << 2,
	SIZE_ODD = WAY_OWN << 3,
	SIZE_MIXED = WAY_OWN << 4,
};

struct inquiry {
	struct graph *graph;
	struct record_uses *uses;
	struct shape *record;
	/* The record, and all that hold it. */
	struct shapes holders;
	GHashTable *reported, *listed;
	/* A pointer to it may be one into something else. */
	bool mixed;
	/* The vertices that pointers to any of the holders reach. */
	struct bitset reached;
};

/* The searches for one holder. */
struct trace {
	struct inquiry *inquiry;
	struct graph *graph;
	struct shape *shape;
	struct search forward, backward;
	/* From a vertex to its SIZE_ bits. */
	GHashTable *sizes;
	/* The operations that take its size and are about it. */
	GHashTable *accounted;
	/* From an origin to the ways by which it was reached, until it has been searched from. */
	GHashTable *origins;
	struct bitset held;
	struct operations differences, passes, resizes;
	/* The program's own functions get its size, so they may work on its bytes. */
	bool size_travels;
	/* Some allocation has room after one record; some is of several. */
	bool extended, in_arrays;
	bool copied_untyped;
};

static inline bool trace_is_record(const struct trace *trace)
{
	return trace->shape == trace->inquiry->record;
}

static inline u32 trace_size_of(const struct trace *trace, const struct vertex *vertex)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(trace->sizes, vertex));
}

/* obstacles.c. A @start tells where a pointer that is found far away came from. */
struct finding {
	struct spot spot;
	const char *cause, *reason;
	const struct step *start;
};

void inquiry_refuse_at(struct inquiry *inquiry, struct record_obstacle obstacle);
void inquiry_refuse(struct inquiry *inquiry, struct finding finding, u32 blocks);
struct record_obstacle inquiry_tied(struct inquiry *inquiry, enum tie tie, u32 first, u32 last);
void inquiry_tie(struct inquiry *inquiry, struct finding finding, enum tie tie, u32 first,
		 u32 last);
/* Code depends on the bits of @shape from @from up to @to; if @anchored, on their offset too. */
void inquiry_depend(struct inquiry *inquiry, struct finding finding, const struct shape *shape,
		    u64 from, u64 to, bool anchored);
bool inquiry_contains(const struct inquiry *inquiry, const struct shape *shape);
struct record_site *inquiry_add_site(struct inquiry *inquiry, const struct record_site *model);

enum relation {
	UNRELATED,
	/* They start alike. */
	SIBLINGS,
	/* One is all of the start of the other. */
	NESTED,
};

/* views.c: @shape is read as @other, or the reverse; if @sure, with no sign that it is one. */
enum relation inquiry_view(struct inquiry *inquiry, struct finding finding, struct shape *shape,
			   struct shape *other, bool sure);
/* What a cast looks like to the user. */
struct finding inquiry_cast(const struct edge *edge, const struct step *step);
/* What its definition and those of its holders stand in the way of. */
void inquiry_check_definitions(struct inquiry *inquiry);

/* sizes.c: before the searches for pointers, and after them. */
void trace_find_sizes(struct trace *trace);
void trace_judge_sizes(struct trace *trace);
void trace_offsets(struct trace *trace, struct shape_member *member);
/* Whether all the values of @vertex are offsets of members, and so follow the layout. */
bool trace_is_offset(struct vertex *vertex);

/* pointers.c: where pointers to it go. */
void trace_start_forward(struct trace *trace);
void trace_forward(struct trace *trace);
void trace_finish_forward(struct trace *trace);
/* operations.c: what is done with one. */
void trace_operate(struct trace *trace, struct step step, struct operation *operation);
/* origins.c: where they come from. */
void trace_start_backward(struct trace *trace);
void trace_backward(struct trace *trace);
/* addresses.c: where the address of a member goes, from @step. */
void trace_member(struct trace *trace, struct shape_member *member, struct step step);

/* unseen.c: the text that the compiler did not see, or libclang could not read. */
struct unseen *unseen_read(struct graph *graph);
void unseen_check(struct unseen *unseen, struct inquiry *inquiry);

#endif
