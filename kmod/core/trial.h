/* SPDX-License-Identifier: GPL-2.0 */
/* A trial: one loop, in one order, over the same records in several layouts. */
#ifndef LL_TRIAL_H
#define LL_TRIAL_H

#include "span.h"
#include "store.h"

/* A compiled loop for one layout and walk, in each variant; NULL for those that it lacks. */
struct ll_code {
	ll_loop_fn *variants[LL_NR_VARIANTS];
};

/* A loop that another thread runs over the same records, for as long as the trial's own is timed. */
struct ll_companion {
	const struct ll_loop *loop;
	struct ll_order order;
	u32 thread;
	/* As in struct ll_trial_spec. */
	const struct ll_code *code;
};

/* How a trial uses the threads of its host. */
struct ll_threads {
	/* With none, the caller runs the loop. */
	u32 nr;
	/* Thread `own` makes whole passes, beside the companions. Otherwise all divide each pass. */
	bool concurrent;
	u32 own;
	u32 nr_companions;
	const struct ll_companion *companions;
	/* If concurrent: the accesses of all the loops together. */
	const u8 *access;
	/* Each thread has a copy of the records, so that they share nothing. */
	bool apart;
};

/* The trial keeps a copy of this, but not of what it points to. */
struct ll_trial_spec {
	struct ll_contents contents;
	const struct ll_loop *loop;
	struct ll_order order;
	enum ll_variant variant;
	bool irqs_off;
	u32 nr_layouts;
	const struct ll_layout *const *layouts;
	/* The loop's code for each layout. A described loop may have none, and takes the fixed code. */
	const struct ll_code *code;
	/* If `code` may round in its own way: the same compiled exactly, to be checked in its place. */
	const struct ll_code *exact_code;
	/* Unless the loop is described: the same in plain C, for aos. */
	ll_loop_fn *reference;
	struct ll_threads threads;
};

/* The fields that a trial's stores hold. */
static inline const u8 *ll_spec_held(const struct ll_trial_spec *spec)
{
	return spec->threads.access ?: spec->loop->access;
}

/* ll_layout_access_key(), for all that runs in the trial. */
u64 ll_spec_layout_key(const struct ll_trial_spec *spec, const struct ll_layout *layout);

struct ll_timing {
	u64 ns;
	/* Visited, over all passes. */
	u64 records;
	u64 slices;
	u64 max_slice_ns;
	/* The longest that any of the threads was late, or kept from running. */
	u64 absent_ns;
};

/* A sample counts only if no thread missed more than one part in this many. */
#define LL_OVERLAP_PARTS 20

static inline bool ll_timing_counts(const struct ll_timing *timing)
{
	return timing->absent_ns <= timing->ns / LL_OVERLAP_PARTS;
}

/* What is known of a layout once it has been warmed. */
struct ll_outcome {
	enum ll_variant variant;
	u64 checksum;
	u64 page_size;
	/* Of the last warm pass; at least 1. */
	u64 pass_ns;
	/* The longest so far, timed or not. */
	u64 max_slice_ns;
	/* At least 1. */
	u64 threads;
};

struct ll_pass;
struct ll_trial;

/* The memory that a trial of @spec needs. */
u64 ll_trial_bytes(const struct ll_trial_spec *spec);
/* Whether @spec can run, with @other_bytes still to be allocated for other trials. */
int ll_trial_check(const struct ll_trial_spec *spec, u64 other_bytes, struct ll_error *error);

/*
 * Allocates and fills the layouts, runs the reference, and checks every variant against it at
 * small counts. -ENOMEM if it does not fit, -EDOM if a layout's result is not the reference's.
 */
int ll_trial_prepare(struct ll_trial **trial, const struct ll_trial_spec *spec,
		     struct ll_error *error);
void ll_trial_release(struct ll_trial *trial);

/*
 * Runs passes over layout number @layout until their times settle. The first time, it also chooses
 * the variant, and checks it against the reference at the full count. The outcome has the checksum
 * of the layout's own code, even if that fails the check. With threads, the caller does those two
 * alone, and what the threads then do together is checked too.
 */
int ll_trial_warm(struct ll_trial *trial, u32 layout, struct ll_outcome *outcome,
		  struct ll_error *error);

/*
 * Times @passes passes over a layout that has been warmed, and does nothing else. Contents that
 * do not last so long are restored in between, and fewer passes may be made: see lasting.h.
 */
int ll_trial_sample(struct ll_trial *trial, u32 layout, u64 passes, struct ll_timing *timing,
		    struct ll_error *error);

/* Runs @slices empty slices: what a sample costs apart from its loop. */
int ll_trial_idle(struct ll_trial *trial, u64 slices, struct ll_error *error);

/* Moves every layout to other pages, since those that it got are part of the noise. */
int ll_trial_renew(struct ll_trial *trial, struct ll_error *error);

/* How many passes make a sample that is long enough to time. */
u64 ll_sample_passes(const struct ll_outcome *outcome);

/* A layout's records and its chosen code, for whoever needs their addresses. */
const struct ll_pass *ll_trial_pass(const struct ll_trial *trial, u32 layout);

#endif
