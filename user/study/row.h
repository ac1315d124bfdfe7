/* SPDX-License-Identifier: GPL-2.0 */
/* A result's evidence: a row has the times, counts and predictions for a loop in one layout. */
#ifndef STUDY_ROW_H
#define STUDY_ROW_H

#include "base/machine.h"
#include "base/stats.h"

enum modelled {
	MODEL_USEFUL_BYTES,
	MODEL_TOUCHED_BYTES,
	MODEL_LINES,
	MODEL_PAGES,
	MODEL_PAGE_SIZE,
	MODEL_STRADDLES,
	MODEL_INDEX_LINES,
	MODEL_SHARED_LINES,
	MODEL_FALSELY_SHARED_LINES,
	MODEL_TRULY_SHARED_LINES,
	MODEL_L1_MISSES,
	MODEL_L2_MISSES,
	MODEL_L3_MISSES,
	MODEL_TLB_WALKS,
	NR_MODELLED
};

enum memory_level {
	LEVEL_UNKNOWN,
	LEVEL_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_MEMORY,
};

/* Their names in a result. Each table ends with NULL. */
extern const char *const result_modelled_names[], *const result_level_names[];

struct prediction {
	double figures[NR_MODELLED];
	/* A bit for each figure that was extrapolated from a part of the pass. */
	u32 estimated;
	bool traced;
	/* For a struct that is allocated singly, in one order of its members: those of an object. */
	u64 object_lines;
	enum memory_level fits_in;
	/* On any thread's shared lines: the fields that only lie there, and those that are shared. */
	struct names falsely_shared, truly_shared;
};

/* The caches and TLBs that the model assumed. */
struct modelled_machine {
	struct caches caches;
	LIST_OF(struct modelled_tlb) tlbs;
	bool stated;
};

struct modelled_tlb {
	u64 page_size, entries, ways;
};

/* Counters go by name, since --event adds any. */
struct named_figure {
	const char *name;
	double value;
};

struct figures {
	LIST_OF(struct named_figure);
};

/* One thread's part of a row's counters. */
struct thread_counts {
	u64 thread;
	struct figures counters;
};

/* NAN if there is none of that name. */
double figures_get(struct figures figures, const char *name);

/* The counters that the model predicts too. The table ends with a NULL counter. */
extern const struct modelled_count {
	const char *counter, *heading;
	enum modelled modelled;
} result_modelled_counts[];

/* How the counters were obtained. */
struct counting {
	const char *table, *prefetch_level;
	/* The kind of core, by the kernel's name for its unit; NULL if the machine has only one. */
	const char *core;
	u64 passes;
	LIST_OF(struct counted_events) figures;
};

struct counted_events {
	const char *name;
	struct names events;
	/* How the count departs from its name, or NULL. */
	const char *caveat;
	bool omits_prefetches;
};

/* How each count follows a loop's time across layouts, and which one follows it best, if any. */
struct tracking {
	const char *loop, *counter;
	struct figures correlations;
};

enum unit_of_time {
	/* A loop's times are always for a record, so its rows name no unit. */
	PER_VISIT,
	PER_RECORD,
	PER_CALL,
};

struct row {
	const char *loop, *layout, *order;
	u64 count, visits;
	bool described;
	/* 0 in a result from before there were threads. */
	u64 threads;

	/* NULL or 0 where they were not measured. */
	const char *variant, *checksum, *same_as;
	u64 page_size, samples, max_slice_ns;
	struct interval ns_per_record, speedup;
	struct yardstick_times {
		double core_ns, memory_ns;
	} yardstick;

	struct prediction model;
	struct figures counters, counted_over_model;
	double prefetch_share;
	LIST_OF(struct thread_counts) thread_counters;

	/* For an operation of an emitted container. */
	enum unit_of_time per;
	struct interval fresh_ns_per_record;
	double bytes_moved, streams, index;
};

struct rows {
	LIST_OF(struct row);
};

static inline bool row_is_timed(const struct row *row)
{
	return !isnan(row->ns_per_record.median);
}

static inline bool row_is_modelled(const struct row *row)
{
	return !isnan(row->model.figures[MODEL_LINES]);
}

static inline bool row_is_estimate(const struct row *row, enum modelled figure)
{
	return row->model.estimated >> figure & 1;
}

/* A figure of a pass, for each record that the pass visits. */
static inline double row_per_record(const struct row *row, double per_pass)
{
	return per_pass / (double)(row->visits ?: row->count);
}

#endif
