/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A C file's record and loops. unit.c parses a file; record.c, loops.c and adapt.c find its
 * record and its loops. check.c, flow.c, array.c and reach.c decide what can be rewritten, and
 * view.c, splice.c and rewrite.c write it. driver.c wraps that text for compile.c, which builds it.
 * contents.c, fill.c, context.c and state.c give the loops their data.
 */
#ifndef C_PROGRAM_H
#define C_PROGRAM_H

#include "source/c/part.h"
#include "source/c/rewrite.h"

#define INIT_NAME "layoutlab_init"

/* One mention of a member of a record, such as p->pos.x. */
struct use {
	/* The innermost member access, p->pos, and the outermost that names a part. */
	struct node *first, *last;
	struct part *part;
	/* LL_READ and LL_WRITE; neither inside sizeof. */
	u8 access;
	/* Its address is taken, so the field must be there even if nothing is accessed. */
	bool addressed;
};

/* How one pass of a loop may bear on the next, as far as its text tells. */
struct effects {
	/* It changes something, and its branches, addresses or calls depend on values. */
	bool may_change;
	/* A branch may decide more than a few operations: a loop, a call, or a long formula. */
	bool costly_branches;
	/* It has a branch other than the test of a loop that counts. */
	bool branches;
	/* It may store through a pointer to something other than a record or a context. */
	bool writes_elsewhere;
	/* It calls another file's function, which may have variables of its own. */
	bool calls_out;
	/* It may allocate or free, so memory that it writes may be gone afterwards. */
	bool allocates;
	/* Part of the work that it may change is in a function that cannot be watched. */
	bool hides_work;
	/* The file and line of the likeliest such change. */
	const char *place;
};

/* For how many passes a loop repeats the work of its first. */
struct repeat {
	ll_loop_fn *code;
	/* What was last watched, and the answer. */
	u64 count;
	enum ll_order_kind order;
	struct ll_lasting lasting;
};

/* A loop of the file. */
struct body {
	struct definition *function;
	/* Every function and variable that it may come to, itself last; callees before callers. */
	struct definitions reach;
	/* The number of its first parameter after the records. */
	int first_scalar;
	/* Those of these parameters that are plain numbers, and the others. */
	struct nodes numbers;
	LIST_OF(struct context) contexts;
	bool writes_context;
	/* It writes a context or steps a variable, so one visit leaves something for the next. */
	bool carries_state;
	struct ll_loop loop;
	/* Why there is nothing to measure, though it may serve as a helper; or NULL. */
	const char *idleness;
	/* For each field, whether the loop reads it for more than to test it. */
	bool *follows;
	struct effects effects;
	/* Why an array of which it uses a few elements was not split, with the way out; or NULL. */
	const char *whole_array;
	/* What watching its passes has shown, and whether its times have had their notes. */
	struct repeat repeat;
	bool noted;
};

struct program {
	struct experiment *experiment;
	/* The study's. The pool owns all of this. */
	struct pool *pool;
	const struct settings *settings;
	struct diagnostics *diagnostics;
	struct unit unit;

	CXType record_type;
	const char *record_spelling;
	struct part *top;
	/* As declared: without the fields of --add. */
	struct ll_record record;
	/* The name of each declared field's pointer in the view. */
	const char **view_members;

	LIST_OF(struct body) bodies;
	struct definition *init;
	LIST_OF(struct variable) variables;
	/* A loop leaves something behind outside the records. */
	bool has_state;

	/* What is needed only to run the loops. */
	struct runtime *runtime;
};

/* A text that is freed with the experiment. */
#define program_printf(program, ...) pool_printf((program)->pool, __VA_ARGS__)

/* Finds the uses of fields, marks the nodes to rewrite, and refuses all else that names a record. */
void check_definition(struct program *program, struct definition *definition);
/*
 * Refuses @body if the compiler obeys a pragma that the measured copy cannot. If @chosen, it notes
 * each other pragma that the copy lacks.
 */
void pragma_check(struct program *program, const struct body *body, bool chosen);
/* What the operator or the call @node costs, in additions; 0 for a call that may cost anything. */
u32 effects_cost(struct node *node);
/* Needs the accesses of @body. */
struct effects effects_of(struct program *program, const struct body *body);

#endif
