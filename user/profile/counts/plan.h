/* SPDX-License-Identifier: GPL-2.0 */
/* Where a program's counters go and what each of them counts; and the text that has them. */
#ifndef COUNTS_PLAN_H
#define COUNTS_PLAN_H

#include "profile/counts/wraps.h"
#include "profile/runtime/counters.h"
#include "source/facts/sites.h"

/* The C expression that finds the counters of a thread, which may not have any yet. */
#define THREAD_COUNTERS "(__ll_counters?__ll_counters:(__ll_counters=__ll_attach()))"

struct counter {
	u32 number;
	/* It is in a tight loop, whose plain copy counts in this local and adds that to number + 1. */
	bool doubled;
	u32 local;
	/* If it samples addresses: the first site on that base, and the innermost loop around it. */
	const struct site *sampled;
	struct counted_loop *loop;
	/* Its samples have the offset of that site's element. */
	bool indexed;
	/* It takes no samples after all, since others of its function have the same base. */
	bool silent;
	LIST_OF(struct counted_site) sites;

	/* What the run found. */
	u64 total;
	LIST_OF(struct burst) bursts;
};

/* A loop; or a function or a call of memcpy() and the like, for accesses that are in no loop. */
struct counted_loop {
	/* From 1, for those that make calls and so put it in COUNTER_LOOPS; else 0. */
	u32 number;
	struct node *node;
	struct facts_file *file;
	struct definition *function;
	struct counted_loop *parent;
	/* NULL where they are not counted. */
	struct counter *passes, *iterations;
};

/* A site has several of these if its function is copied into loops. */
struct counted_site {
	const struct site *site;
	struct facts_file *file;
	struct counter *counter;
	/* For a site of many records: the call. */
	struct counted_loop *call;
	/* Its fields, once the record is loaded. */
	u32 first, end;
};

/* What is known of a record without a run. */
struct planned_record {
	LIST_OF(struct counted_site) counted;
	/* The counters that sample its addresses. */
	LIST_OF(struct counter) sampling;
	/* These may reach its fields without being counted. */
	struct sites uncounted;
	/* It is allocated by realloc() or the like, and so may have more room than records. */
	bool grown;
};

/* An innermost loop that has two copies: one that samples, and a plain one that only counts. */
struct tight_loop {
	LIST_OF(struct counter) counters;
	/* The jumps that leave it. */
	struct wrap_list exits;
};

struct plan {
	struct facts *facts;
	struct pool *pool;
	/* The program seems to start threads. */
	bool threaded;
	/* Counters and loops by number, with NULL for a number that has none. */
	GPtrArray *counters, *loops;
	/* By the record's number. */
	struct planned_record *records;
	/* By the file's number: the functions that stay as they are. */
	struct definitions *unread;
	/* From a library function's name to its enum call_kind. */
	GHashTable *call_kinds;
};

/* The walk of one function, or of a copy of one. */
struct walk {
	struct plan *plan;
	struct facts_file *file;
	/* The file's sites, from a node to its struct sites. */
	GHashTable *sites;
	/* The file's wraps, and those that this walk adds to. */
	struct wraps *file_wraps, *wraps;
	/* The function, and the one that it is copied for, if it is; else the same. */
	struct definition *function, *caller;
	/* The C expression for this thread's counters, and the one for the caller's loops. */
	const char *counters, *outer_loops;
	bool has_pragmas, marks_loops;

	struct segment *segment;
	/* Counts the places where control may leave or enter, and the assignments. */
	u32 nr_cuts, nr_assignments;
	/* From a name to nr_assignments at its last one. */
	GHashTable *assigned;
	/* The variables of the function that may get a second value; and the bases met that are none. */
	GHashTable *changed;
	u32 nr_fixed_bases;
	/* From a label's name, or "" for a computed one, to the loop that all its gotos are in. */
	GHashTable *jumps;
	struct counted_loop *loop;
	struct tight_loop *tight;
};

/* A text that lasts until the file is written. */
#define plan_text(walk, ...) pool_printf((walk)->wraps->pool, __VA_ARGS__)

/* plan.c */
struct plan *plan_new(struct facts *facts, struct pool *pool);
/* The instrumented text of @file, for g_free(); NULL if it needs none. */
char *plan_file(struct plan *plan, struct facts_file *file);
struct counter *plan_add_counter(struct walk *walk);
bool plan_has_text(const struct node *node, const char *text);

/* segments.c */
void segments_walk(struct walk *walk, struct node *node);
/* The same, but with no regard to what statements_walk() looks for in @node itself. */
void segments_walk_inside(struct walk *walk, struct node *node);
/* What follows may run more or less often than what came before. */
void segments_cut(struct walk *walk);
void segments_forget_bases(struct walk *walk);

struct branch {
	struct segment *segment;
	u32 nr_cuts;
};

/* Starts a segment that may not run, or may repeat. */
struct branch segments_enter(struct walk *walk);
void segments_leave(struct walk *walk, struct branch branch);
/* The counter of this segment. If it has none yet, that goes before the statement from @start to @end. */
struct counter *segments_counter(struct walk *walk, u32 start, u32 end);
/* Counts the sites under @root, which must keep its form, once before that statement. */
void segments_count_before(struct walk *walk, struct node *root, u32 start, u32 end);

/* statements.c */
/* Walks @node and returns true, if it is a loop, a jump or a label, or has a pragma. */
bool statements_walk(struct walk *walk, struct node *node);
/* Sets `marks_loops`, if some loop makes calls that may lead to other sites, and `jumps`. */
void statements_prepare(struct walk *walk);

/* tight.c */
enum call_kind {
	/* It may not return, or may run the program's own code. */
	CALL_ANY = 1,
	CALL_RETURNS,
	/* It returns at once, as sqrt() does. */
	CALL_QUICK,
};

enum call_kind tight_call_kind(struct plan *plan, struct node *call);
bool tight_is_possible(struct walk *walk, struct node *loop);
/* Makes @call, which is in a tight loop, one of copies that have counters of their own. */
void tight_copy_callee(struct walk *walk, struct node *call);
/*
 * Gives the wrap around a tight @loop its texts; under `omp simd`, the one around its body too. @credit
 * is the counter before the loop's own.
 */
void tight_double(struct walk *walk, struct wrap *loop, struct wrap *simd_body, u32 credit,
		  struct counter *iterations);

/* allocations.c */
/* Whether more bytes than a struct of @type has are its own tail, and not further records. */
bool allocations_hold_one(CXType type);
/* Reports @call to the run-time library if it allocates records, or frees. */
void allocations_hook(struct walk *walk, struct node *call);

#endif
