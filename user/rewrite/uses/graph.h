/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a program's pointers and integers go. A vertex stands for a variable, for one member in all
 * objects of a struct, or for the value of an expression. An edge leads from a value to one that is
 * made from it, and an operation is anything else that is done with one. The order of statements
 * plays no part, and the calls of a function are not told apart, except for allocators. Edges have
 * a direction, but what the pointers at both ends point to is merged, as in Das's one-level flow.
 * So the graph is built in near-linear time, and each question is a search through it.
 */
#ifndef USES_GRAPH_H
#define USES_GRAPH_H

#include "rewrite/uses/shape.h"

#define UNKNOWN_BYTES LLONG_MIN

enum edge_kind {
	EDGE_COPY,
	/* Between pointers to different shapes, or between a pointer and an integer. */
	EDGE_CONVERT,
	/* From the address of a member to that of a part of it, or of an element of such a part. */
	EDGE_PART,
	EDGE_ELEMENT,
	/* From an untyped result to a call, which may be an allocation. */
	EDGE_RESULT,
	/* Addition and subtraction, for pointers and integers. */
	EDGE_ADD,
	EDGE_SUBTRACT,
	EDGE_MASK,
	/* No pointer survives the rest. The first keeps the value of an integer. */
	EDGE_NARROW,
	EDGE_MULTIPLY,
	EDGE_DIVIDE,
	EDGE_OTHER,
};

struct edge {
	enum edge_kind kind;
	struct vertex *from, *to;
	struct spot spot;
	/* The other operand. */
	struct vertex *by;
	/* What the pointer points to before and after; graph->address for an integer. */
	struct shape *before, *after;
	/* How far a pointer moves, or UNKNOWN_BYTES. */
	long long bytes;
	/* It converts p + 1, which may be where data follows a header. */
	bool past;
	struct edge *next_out, *next_in;
};

enum operation_kind {
	/* On a pointer: a scalar is read or written through it, or as an element of an array. */
	OPERATION_ACCESS,
	OPERATION_ELEMENT,
	/* A library reads, writes or compares the bytes; or takes them for a string. */
	OPERATION_BYTES,
	OPERATION_TEXT,
	/* It goes to code without source, as an untyped pointer or as a typed one. */
	OPERATION_UNKNOWN,
	OPERATION_TYPED,
	OPERATION_COPY,
	OPERATION_FILL,
	OPERATION_SORT,
	OPERATION_SEARCH,
	OPERATION_FREE,
	/* The program passes it to one of its functions, with what may be a length. */
	OPERATION_PASS,
	OPERATION_EQUAL,
	OPERATION_DISTANCE,
	OPERATION_CALL,
	/* The system is told about the pages from there on. */
	OPERATION_PAGES,
	/* On an integer: it is compared with `bytes`, 0 or 1; moves a pointer; or matters otherwise. */
	OPERATION_TEST,
	OPERATION_MOVE,
	OPERATION_OBSERVE,
	/* Where pointers come from: an allocator, a variable, a literal, or outside the program. */
	OPERATION_ALLOCATE,
	OPERATION_OBJECT,
	OPERATION_STRING,
	OPERATION_FOREIGN,
	/* A parameter of a function that is exported and never called. */
	OPERATION_CALLER,
};

struct operation {
	enum operation_kind kind;
	struct spot spot;
	/* Of the function that does it, or of the variable. */
	const char *name;
	struct vertex *pointer, *other, *length;
	/* The length, if it is a constant. */
	long long bytes;
	/* The scalar that is accessed, the variable's, or what the sizeof in the length measures. */
	struct shape *shape;
	/* Set unless the program's own allocator is at work. */
	const struct allocator *allocator;
	/* The allocator that is called; for an access, the function that it is in. */
	struct function *function;
	struct call *call;
	struct edge *edge;
	/* Where the length is passed to. */
	struct vertex *parameter;
	/* Filled in as far as it does not depend on the record. */
	struct record_site *site;
	/* The variable has contents from the start. */
	bool filled;
	/* The allocation is a wrapper's, and so is judged at the calls of that. */
	bool in_wrapper;
};

struct operations {
	LIST_OF(struct operation);
};

/* What the pointers of a class point to. */
struct memory {
	struct memory *merged;
	struct vertex *pointers, *integers;
};

struct vertex {
	u32 number;
	/* It is more than the value of one expression; and it outlives a call, as a container does. */
	bool named, stored;
	/* It is in memory that pointers reach, and not in a member. */
	bool anonymous;
	/* It goes on to a function for strings, or to be a length, without being stored on the way. */
	bool is_text, is_length;
	/* A parameter of a function that frees, and of one that allocates. */
	bool recycled, for_allocator;
	/* A parameter of a function that no call in the program reaches. */
	bool from_outside;
	struct edge *out, *in;
	struct operations operations;
	struct operation *origin;
	/* Set for the cell, the address and the offset of a member. */
	struct shape_member *member;
	struct memory *memory;
};

#define for_each_out(edge, vertex) \
	for (struct edge *edge = (vertex)->out; edge; edge = edge->next_out)
#define for_each_in(edge, vertex) for (struct edge *edge = (vertex)->in; edge; edge = edge->next_in)

/* The vertex is NULL for 0, and for what is neither a pointer nor an integer. */
struct value {
	struct vertex *vertex;
	struct shape *shape;
};

struct variable {
	const char *name;
	struct spot spot;
	struct shape *shape;
	struct vertex *cell, *address;
	bool defined, filled, used;
	/* A parameter through which nothing is read or written: it is only tested and freed. */
	bool only_freed;
	/* Another external one of this name, with a different shape. */
	struct variable *namesake;
};

struct function {
	const char *name;
	/* Its definition; without one, a place that names it. */
	struct spot spot;
	struct definition *definition;
	LIST_OF(struct variable) parameters;
	struct value result;
	/* Its variable arguments, and its own address. */
	struct vertex *rest, *address;
	bool external, called;
	struct function *namesake;

	/* What wrapper_examine() found. */
	bool examined;
	const struct allocator *allocator;
	/* It returns new memory, but is not a mere wrapper; and it may take an old block for that. */
	bool allocates, resizes;
	/* It returns this parameter as it is, or -1; and then whether it exits if that is NULL. */
	int returned;
	bool checks, checks_plainly;
	/* Some call gives it a sizeof, so its untyped result may be new memory. */
	bool given_size;
};

struct graph_file {
	/* By libclang's types, and by its declarations. */
	GHashTable *shapes, *variables;
	/* By name. */
	GHashTable *functions;
};

struct graph {
	struct facts *facts;
	struct pool *pool;
	struct graph_file *files;
	u64 pointer_bytes;
	u32 nr_vertices;

	GHashTable *shapes;
	struct shapes structs;
	/* void, char, unsigned char, void *, and an integer that holds an address. */
	struct shape *nothing, *character, *byte, *untyped, *address;
	/* The external ones, by name. */
	GHashTable *functions, *variables;
	LIST_OF(struct function) defined;
	LIST_OF(struct function) addressed;
	/* Conversions between structs whose members are linked already. */
	GHashTable *overlaid;

	/* Every constant but 0, and every integer that is not followed. */
	struct vertex *number;
	/* Pointers that libc keeps and gives back; and a function that it may have given. */
	struct vertex *kept;
	struct function *unknown;
	/* Pointers that are written to a pipe or a socket. */
	struct vertex *sent;
	/* Holds what is pointed to by pointers that were integers. */
	struct vertex *integers;
	struct operations library_calls;
	LIST_OF(struct call) indirect_calls;
};

struct vertex *graph_vertex(struct graph *graph);
/* A vertex for a variable, or with @stored for memory. */
struct vertex *graph_cell(struct graph *graph, bool stored);
/* Both do nothing and return NULL if a vertex is missing. The second adds it to all its vertices. */
struct edge *graph_edge(struct graph *graph, struct edge model);
struct operation *graph_operation(struct graph *graph, struct operation model);
/* A new vertex, for pointers that come from @origin. */
struct vertex *graph_origin(struct graph *graph, struct operation origin);
/* The integer matters in a way that is not followed. */
void graph_observe(struct graph *graph, struct spot spot, struct value value);

struct value graph_convert(struct graph *graph, struct spot spot, struct value value,
			   struct shape *shape);
void graph_assign(struct graph *graph, struct spot spot, struct value target, struct value value);
/* Each may be read as the other. */
void graph_alias(struct graph *graph, struct spot spot, struct value a, struct value b);
/* Whether the shapes differ, and a pointer that is stored as one can be read whole as the other. */
bool graph_is_pun(const struct graph *graph, const struct shape *a, const struct shape *b);
/* Both point to the same. */
void graph_merge(struct graph *graph, struct vertex *a, struct vertex *b);
/* The cell for the objects of @shape that @pointer points to. */
struct value graph_target(struct graph *graph, struct vertex *pointer, struct shape *shape);
/* Makes @pointer, a pointer to @shape, point to @cell. */
void graph_point(struct graph *graph, struct spot spot, struct vertex *pointer, struct shape *shape,
		 struct value cell);
struct value graph_member(struct graph *graph, struct shape_member *member);
/* One struct is read as the other, so the members that they share hold the same values. */
void graph_overlay(struct graph *graph, struct spot spot, struct shape *a, struct shape *b);

/* These do nothing unless @shape is a struct or a union, or for a label leads to one. */
void graph_label(struct graph *graph, struct shape *shape, struct label label);
void graph_flaw(struct graph *graph, struct shape *shape, struct flaw flaw);
struct record_site *graph_site(struct graph *graph, struct shape *shape, enum site_kind kind,
			       struct spot spot);

/* program.c */
struct graph *graph_read(struct facts *facts);
/* Whether a pointer that was one to @shape may be in @vertex. */
bool graph_holds(struct graph *graph, const struct vertex *vertex, struct shape *shape);
/* Whether the bytes of objects of @shape may be output, compared or copied elsewhere. */
bool graph_bytes_leave(struct graph *graph, struct shape *shape);

#endif
