/* SPDX-License-Identifier: GPL-2.0 */
/* Turns syntax trees into the graph. */
#ifndef USES_READER_H
#define USES_READER_H

#include "rewrite/uses/graph.h"

struct reader {
	struct graph *graph;
	struct facts_file *file;
	/* NULL at file scope. */
	struct function *function;
	/* Inside sizeof, typeof and the like. */
	bool unevaluated;
	/* The pointer through which an object was last reached. */
	struct vertex *through;
};

struct call {
	struct spot spot;
	/* Of the function, or of the pointer to it. */
	const char *name;
	bool indirect;
	struct function *caller;
	u32 nr;
	struct value *arguments;
	/* NULL for those of a call that a library makes. */
	struct node **nodes;
	struct value result;
	LIST_OF(struct function) targets;
};

static inline struct spot reader_spot(const struct reader *reader, struct node *node)
{
	return (struct spot){ reader->file, node };
}

/* Goes down through wrappers and all casts. */
static inline struct node *reader_uncast(struct node *node)
{
	for (node = node_inner(node); node->kind == CXCursor_CStyleCastExpr && node->last;)
		node = node_inner(node->last);
	return node;
}

static inline bool reader_starts_with(const struct node *node, const char *text)
{
	return !strncmp(node->text + node->start, text, strlen(text));
}

/* declaration.c */
void reader_statement(struct reader *reader, struct node *node);
struct variable *reader_variable(struct reader *reader, CXCursor declaration);
/* Reads the children of @node but @except, which are parts of a type. */
void reader_type(struct reader *reader, struct node *node, const struct node *except);

/* expression.c */
struct value reader_value(struct reader *reader, struct node *node);
/* The value only decides a branch. */
void reader_test(struct reader *reader, struct node *node);

/* arithmetic.c */
struct value reader_binary(struct reader *reader, struct node *node);
/* ++ and --, and the operators for numbers. */
struct value reader_unary(struct reader *reader, struct node *node);
/* @pointer plus or minus @index, as @node has it. */
struct value reader_move(struct reader *reader, struct node *node, struct node *pointer,
			 struct node *index, bool back);

/* lvalue.c */
struct shape *reader_shape(struct reader *reader, struct node *node);
/* The cell that an lvalue stands for. Its shape need not be that of @node. */
struct value reader_place(struct reader *reader, struct node *node);
struct value reader_address(struct reader *reader, struct node *node);
struct vertex *reader_variable_address(struct reader *reader, struct variable *variable);
/* The cell that @node points to beneath its casts. It has been read, and its value is @pointer. */
struct value reader_uncast_target(struct reader *reader, struct node *node, struct vertex *pointer);
/* The outermost member in a chain such as p->a.b[1], which starts at a pointer; or NULL. */
struct shape_member *reader_outermost(struct reader *reader, struct node *node,
				      struct node **pointer);

/* measure.c: sizeof, _Alignof and offsetof. */
struct value reader_measure(struct reader *reader, struct node *node);
struct value reader_offsetof(struct reader *reader, struct node *node);
/* The same for &((T *)0)->x and (char *)&p->x - (char *)p. The vertex is NULL for anything else. */
struct value reader_handmade_offsetof(struct reader *reader, struct node *node);
/* The sizeof that is a factor of @node, or NULL; and what it measures. */
struct node *reader_unit(struct reader *reader, struct node *node, struct shape **shape);

/* initialiser.c */
void reader_initialise(struct reader *reader, struct node *value, struct shape *shape,
		       struct value cell);

/* call.c */
struct value reader_call(struct reader *reader, struct node *node);
struct value reader_function(struct reader *reader, struct node *node);
/* The program's one definition for a call by @name in @file, or NULL. */
struct function *call_definition(struct graph *graph, struct facts_file *file, const char *name);
struct call *call_new(struct graph *graph, struct spot spot, const char *name, u32 nr,
		      struct shape *result);
/* Makes @call a call of what @pointer points to, or of the function that it is named after. */
void call_through(struct graph *graph, struct call *call, struct vertex *pointer);
void call_by_name(struct graph *graph, struct call *call, bool declared_outside);
/* Returns whether @function is a new target. */
bool call_bind(struct graph *graph, struct call *call, struct function *function);
/* Fills in the length of @operation: the product of two arguments. The second may be -1. */
void call_measure(struct graph *graph, const struct call *call, int size, int count,
		  struct operation *operation);
/* The same with the arguments that look like the length for argument @pointer. Returns the first. */
int call_guess_length(struct graph *graph, const struct call *call, u32 pointer,
		      struct operation *operation);
/* Without an @allocator, the call is one of the program's own @function, or of an unknown one. */
struct vertex *call_allocate(struct graph *graph, struct call *call,
			     const struct allocator *allocator, struct function *function);
void call_free(struct graph *graph, struct call *call, const struct allocator *allocator,
	       struct spot name);

/* library.c: functions without source. */
void library_call(struct graph *graph, struct call *call, const struct function *function);
/* libc's allocator or free() of that name, or NULL. */
const struct allocator *library_allocator(const char *name);
/* Without what compilers and libc's headers add to the name. */
const char *library_name(const char *name);
void library_atomic(struct graph *graph, struct call *call);

/* unknown.c: @value goes to code that could do anything with it, which is called @name. */
void unknown_take(struct graph *graph, struct operation use, struct value value);
void unknown_give(struct graph *graph, struct operation origin, struct value target);
void unknown_call(struct graph *graph, struct call *call, const char *name);

/* conduct.c: whether @value is only printed, and only if malloc() or calloc() has just failed. */
bool conduct_reports_failure(struct reader *reader, struct node *value);

/* wrapper.c */
void wrapper_examine(struct graph *graph, struct function *function);
/* Whether @name has one of the @words, in any case. They are separated by spaces. */
bool wrapper_name_has(const char *name, const char *words);
#define ALLOCATING_WORDS "alloc"
#define RESIZING_WORDS "realloc resize grow"
#define FREEING_WORDS "free dealloc release"

#endif
