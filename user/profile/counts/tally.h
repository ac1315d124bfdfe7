/* SPDX-License-Identifier: GPL-2.0 */
/* What a run of the instrumented program left, and what follows from it for one record. */
#ifndef COUNTS_TALLY_H
#define COUNTS_TALLY_H

#include "core/order.h"
#include "profile/counts/plan.h"

struct tally {
	struct plan *plan;
	/* For each thread's number, what it counted, by the counter's number. */
	LIST_OF(u64) threads;
	/* The most that one process had, and those whose accesses are missing. */
	u64 nr_threads, nr_lost_threads;
	/* By the record's number. */
	u64 (*heap)[NR_HEAP_FIGURES];
};

/* A record that was accessed. */
struct tallied {
	const struct tally *tally;
	const struct facts_record *source;
	const struct planned_record *planned;
	/* It is a member of some other struct too; and of a union. */
	bool embedded, overlaid;
	struct result *result;
	struct profile_record *record;
	/* Several threads of one process touch it. */
	bool threaded;
	/* What the samples tell of its places; and the most visits that a loop makes in a pass. */
	struct addresses *addresses;
	double longest_pass;
	struct pool pool;
};

/* tally.c */
/* Makes the empty file that the program counts in. */
int tally_create(const struct plan *plan, const char *path);
/* Also gives the plan's counters their totals, and their bursts with weights that add up to those. */
int tally_read(struct tally *tally, struct plan *plan, const char *path);
/* Adds @share of what each thread did at @site to @uses, if several touch the record. */
void tally_add_threads(const struct tallied *tallied, struct thread_uses *uses,
		       const struct counted_site *site, double share);

/* The executions that each sample of @burst stands for. */
static inline double tally_weight(const struct burst *burst)
{
	return (double)burst->weight / burst->nr_samples;
}

/* order.c: how the address of a counter's record moves from one execution to the next. */
struct movement {
	/* Of all the counter's executions, the share that was looked at. */
	double share;
	/* Of those, the share that came to another record; NAN with too few samples. */
	double changes;
	enum ll_order_kind kind;
	u64 stride;
};

#define ANY_CALLER U32_MAX

/* Looks at the samples whose function was called from the loop with the number @caller. */
struct movement order_observe(const struct tallied *tallied, const struct counter *counter,
			      u32 caller);
/* Whether @code, a loop or a function, finds its next record by a value that it reads in the last. */
bool order_is_chased(const struct tallied *tallied, const struct counted_loop *code);

/* records.c */
int records_add(const struct tally *tally, struct result *result);

/* Each of these fills in its part of tallied->record, in this sequence. */
void live_find_placement(struct tallied *tallied);
void homes_find_loops(struct tallied *tallied);
void live_estimate(struct tallied *tallied);
void sharing_find(struct tallied *tallied);

#endif
