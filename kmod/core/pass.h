/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a loop over a store, in slices. */
#ifndef LL_PASS_H
#define LL_PASS_H

#include "trial.h"

/* An order for one count, with its index list if it needs one. */
struct ll_route {
	struct ll_order order;
	u64 entries;
	/* Without memory for the orders that need no list. */
	struct ll_buffer index;
};

u64 ll_route_bytes(const struct ll_order *order, u64 count, bool pair);
/* The caller releases @route, even if this fails. */
int ll_route_init(struct ll_route *route, const struct ll_order *order,
		  const struct ll_contents *contents, bool pair, struct ll_error *error);
void ll_route_release(struct ll_route *route);

struct ll_team;

/* What a pass has more when it is one thread's share of a team's work. */
struct ll_share {
	/* That thread's. NULL in any other pass. */
	struct ll_host *host;
	/* The route's entries start at this one of the order. */
	u64 first;
	/* The most entries that a step may take. */
	u64 longest;
	/* Optional. A run ends when this is set. */
	const bool *stop;
	/* Optional. It takes a step after each of this pass's. */
	struct ll_pass *next;
};

/* A loop's code, the store that it runs over, and how far it has got. */
struct ll_pass {
	const struct ll_trial_spec *spec;
	const struct ll_route *route;
	struct ll_store *store;
	/* For a described loop. */
	struct ll_plan *plan;
	ll_loop_fn *code;
	/* The next entry; 0 between whole passes. */
	u64 cursor;
	u64 sink;
	/* What its code gave when it was last checked. */
	u64 checksum;
	u64 max_slice_ns;
	/* The calls of the code in the last run. */
	u64 steps;
	/* Optional. The threads that make its passes in ll_lasting_run(). */
	struct ll_team *team;
	struct ll_share share;
};

/* Gives @pass a new store of @contents in @layout, which holds the fields in @held, unfilled. */
int ll_pass_allocate(struct ll_pass *pass, const struct ll_contents *contents,
		     const struct ll_layout *layout, const u8 *held, struct ll_error *error);
/* Takes a pass without a store too. */
void ll_pass_free(struct ll_pass *pass);

/* The caller sets the entries and the passes. */
static inline struct ll_span ll_pass_span(const struct ll_pass *pass)
{
	return (struct ll_span){
		.base = pass->store->base,
		.index = (const u32 *)pass->route->index.memory,
		.stride = pass->route->order.stride,
		.plan = pass->plan,
	};
}

static inline struct ll_host *ll_pass_host(const struct ll_pass *pass)
{
	return pass->share.host ?: pass->spec->contents.host;
}

/* ll_host_slice_end() takes what this returns. */
static inline u64 ll_pass_slice_begin(const struct ll_pass *pass)
{
	return ll_host_slice_begin(ll_pass_host(pass), pass->spec->irqs_off);
}

/* How many entries touch about @limit lines, were no two fields to share one. */
u64 ll_pass_entries_within(const struct ll_pass *pass, u64 limit);

/* Moves the cursor to @entry, or as little before it as a span may start. */
void ll_pass_seek(struct ll_pass *pass, u64 entry);
/* Visits at least @records entries, from the cursor on, and exactly that many for whole passes. */
int ll_pass_run(struct ll_pass *pass, u64 records, struct ll_timing *timing,
		struct ll_error *error);
/* Makes as many steps as the last run, in @slices slices, but visits nothing. */
int ll_pass_idle(const struct ll_pass *pass, u64 slices, struct ll_error *error);

#endif
