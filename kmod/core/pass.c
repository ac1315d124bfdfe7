// SPDX-License-Identifier: GPL-2.0
/*
 * The module may not keep a CPU for long, so a pass is cut into slices, with a yield after each. A
 * slice is a series of steps: each is one call of the loop's code, followed by a look at the
 * clock. A dependent miss is a hundred times slower than a streamed record, so the size of a step
 * cannot be known beforehand. Steps therefore start small in each slice, and grow by a bounded
 * factor. A host that sets no limit on a slice gets all of the work in one, unless another thread
 * is to say when it ends.
 */
#include "described.h"
#include "pass.h"

/* A step aims at this share of a slice. */
#define STEPS_PER_SLICE 8
#define STEP_GROWTH 4
/* The first step of a slice is short even if it misses on all of these lines. */
#define FIRST_STEP_LINES 512
/* A logged order may turn from hits to misses anywhere, so its steps touch only so many lines. */
#define LOGGED_STEP_LINES 4096
/* The slice of a pass that must watch for its end, where the host sets none. */
#define WATCHFUL_SLICE_NS 250000
/* A step that outlasts a slice, at this many times the last one's time for an entry, lost its CPU. */
#define STALL_FACTOR 8

u64 ll_route_bytes(const struct ll_order *order, u64 count, bool pair)
{
	if (ll_order_walk(order) < LL_WALK_INDEX)
		return 0;
	return ll_order_entries(order, count, pair) * sizeof(u32);
}

int ll_route_init(struct ll_route *route, const struct ll_order *order,
		  const struct ll_contents *contents, bool pair, struct ll_error *error)
{
	u64 bytes = ll_route_bytes(order, contents->count, pair);
	struct ll_permutation shuffle;
	int err;

	*route = (struct ll_route){ *order, ll_order_entries(order, contents->count, pair) };
	if (!bytes)
		return 0;
	err = ll_map(contents->host, contents->users, &route->index, bytes + LL_LINE_BYTES,
		     contents->huge, error);
	if (!err)
		ll_host_populate(&route->index, 0, route->index.bytes);

	ll_permutation_init(&shuffle, contents->count, contents->seed);
	for (u64 k = 0; k < route->entries && !err; k++) {
		((u32 *)route->index.memory)[k] = ll_order_at(order, &shuffle, k);
		if (k % LL_YIELD_WORDS == 0)
			err = ll_host_yield(contents->host, error);
	}
	return err;
}

void ll_route_release(struct ll_route *route)
{
	ll_host_unmap(&route->index);
}

int ll_pass_allocate(struct ll_pass *pass, const struct ll_contents *contents,
		     const struct ll_layout *layout, const u8 *held, struct ll_error *error)
{
	int err = ll_store_new(&pass->store, contents, layout, held, error);

	if (err || !pass->spec->loop->described)
		return err;
	pass->plan = ll_plan_new(pass->store, pass->spec->loop, pass->spec->threads.concurrent);
	if (pass->plan)
		return 0;
	ll_pass_free(pass);
	return ll_no_memory(error);
}

void ll_pass_free(struct ll_pass *pass)
{
	ll_plan_delete(pass->plan);
	ll_store_delete(pass->store);
	pass->plan = NULL;
	pass->store = NULL;
}

/* A span starts at a multiple of this. */
static u64 granule_of(const struct ll_pass *pass)
{
	const struct ll_loop *loop = pass->spec->loop;
	u64 visit = loop->pair ? 2 : 1;

	if (loop->indivisible)
		return pass->route->entries;
	if (!pass->spec->code || pass->route->order.kind != LL_SEQUENTIAL)
		return visit;
	return visit * pass->store->layout->lanes;
}

void ll_pass_seek(struct ll_pass *pass, u64 entry)
{
	/* A multiple of 64 entries starts a cache line, so vectors stay aligned as in a whole pass. */
	u64 unit = granule_of(pass) * LL_LINE_BYTES;

	pass->cursor = entry / unit * unit;
}

u64 ll_pass_entries_within(const struct ll_pass *pass, u64 limit)
{
	const struct ll_record *record = pass->spec->contents.record;
	u64 lines = 0;

	for (u32 f = 0; f < record->nr_fields; f++)
		if (pass->spec->loop->access[f])
			lines += ll_div_up(record->fields[f].size, LL_LINE_BYTES);
	return ll_div_up(limit, ll_max(lines, 1));
}

struct stepper {
	struct ll_pass *pass;
	struct ll_span span;
	u64 granule;
	/* In entries: the first step of each slice, and the limit on any. */
	u64 first, longest;
	/* If not 0, a slice makes this many steps, and they visit nothing. */
	u64 idle_steps;
	/* What the last step visited, and its time. */
	u64 last_done, last_ns;
};

/* Visits about @wanted entries, and returns how many. */
static u64 take_step(struct stepper *stepper, u64 wanted)
{
	struct ll_pass *pass = stepper->pass;
	struct ll_span *span = &stepper->span;
	u64 entries = pass->route->entries, unit = stepper->granule, last = entries;

	span->passes = 1;
	if (!pass->cursor && wanted >= entries) {
		span->passes = wanted / entries;
	} else if (pass->cursor + wanted < entries) {
		/* The next step should start on a line, as the vectors of an uncut pass do. */
		if (wanted >= LL_LINE_BYTES * unit)
			unit *= LL_LINE_BYTES;
		last = ll_min(entries, (pass->cursor + ll_max(wanted, unit)) / unit * unit);
	}
	if (stepper->idle_steps)
		last = pass->cursor;
	span->first = pass->share.first + pass->cursor;
	span->last = pass->share.first + last;
	pass->sink = pass->code(span, pass->sink);
	pass->cursor = last == entries ? 0 : last;
	return (span->last - span->first) * span->passes;
}

/* The further loops of a thread keep pace with its first. */
static void take_further_steps(const struct ll_pass *first, u64 wanted)
{
	for (struct ll_pass *pass = first->share.next; pass; pass = pass->share.next) {
		struct stepper stepper = { pass, ll_pass_span(pass), granule_of(pass) };

		take_step(&stepper, ll_min(wanted, pass->share.longest));
	}
}

/* A hypervisor can take the CPU even from a slice, and only the clock shows it. */
static u64 stall_ns(struct stepper *stepper, u64 done, u64 ns, u64 slice_ns)
{
	bool stalled = ns > slice_ns && ll_size_mul(ns, stepper->last_done) >
						ll_size_mul(STALL_FACTOR * stepper->last_ns, done);

	stepper->last_done = done;
	stepper->last_ns = ns;
	return stalled ? ns : 0;
}

static bool has_work(const struct ll_pass *pass, u64 records, const struct ll_timing *timing)
{
	return timing->records < records && !(pass->share.stop && ll_read_once(*pass->share.stop));
}

static u64 next_step(const struct stepper *stepper, u64 step, u64 done, u64 ns, u64 slice_ns)
{
	u64 fitting = done * (slice_ns / STEPS_PER_SLICE) / (ns ?: 1) + 1;

	/* The end of a pass may have cut the last step short. */
	return ll_min(ll_min(fitting, ll_max(step, STEP_GROWTH * done)), stepper->longest);
}

static void run_slice(struct stepper *stepper, u64 records, struct ll_timing *timing)
{
	struct ll_pass *pass = stepper->pass;
	u64 slice_ns = ll_host_slice_ns() ?: pass->share.stop ? WATCHFUL_SLICE_NS : 0;
	u64 step = slice_ns ? stepper->first : records;
	u64 saved = ll_pass_slice_begin(pass);
	u64 start = ll_host_clock_ns(), now = start, steps = 0;

	while (has_work(pass, records, timing) && (!slice_ns || now - start < slice_ns)) {
		u64 before = now;
		u64 done = take_step(stepper, ll_min(step, records - timing->records));

		take_further_steps(pass, done);
		timing->records += done;
		now = ll_host_clock_ns();
		if (slice_ns && pass->share.host)
			timing->absent_ns += stall_ns(stepper, done, now - before, slice_ns);
		if (slice_ns)
			step = next_step(stepper, step, done, now - before, slice_ns);
		if (++steps == stepper->idle_steps)
			break;
	}
	ll_host_slice_end(saved);

	pass->steps += steps;
	timing->ns += now - start;
	timing->slices++;
	timing->max_slice_ns = ll_max(timing->max_slice_ns, now - start);
}

/* The further loops of a thread take each step too, and may touch far more than its first. */
static u64 first_step(const struct ll_pass *first)
{
	u64 entries = ll_pass_entries_within(first, FIRST_STEP_LINES), nr = 1;

	for (const struct ll_pass *pass = first->share.next; pass; pass = pass->share.next, nr++)
		entries = ll_min(entries, ll_pass_entries_within(pass, FIRST_STEP_LINES));
	return ll_div_up(entries, nr);
}

static struct stepper stepper_of(struct ll_pass *pass)
{
	u64 longest = pass->share.longest ?: U32_MAX;

	if (pass->route->order.kind == LL_FILE)
		longest = ll_min(longest, ll_pass_entries_within(pass, LOGGED_STEP_LINES));
	return (struct stepper){
		.pass = pass,
		.span = ll_pass_span(pass),
		.granule = granule_of(pass),
		.first = ll_min(first_step(pass), longest),
		.longest = longest,
	};
}

int ll_pass_run(struct ll_pass *pass, u64 records, struct ll_timing *timing, struct ll_error *error)
{
	struct stepper stepper = stepper_of(pass);
	int err = 0;

	*timing = (struct ll_timing){};
	pass->steps = 0;
	while (has_work(pass, records, timing) && !err) {
		run_slice(&stepper, records, timing);
		err = ll_host_yield(ll_pass_host(pass), error);
	}
	pass->max_slice_ns = ll_max(pass->max_slice_ns, timing->max_slice_ns);
	return err;
}

int ll_pass_idle(const struct ll_pass *pass, u64 slices, struct ll_error *error)
{
	struct ll_pass copy = *pass;
	struct stepper stepper = stepper_of(&copy);
	struct ll_timing timing = {};
	int err = 0;

	for (copy.steps = 0; slices && !err; slices--) {
		stepper.idle_steps =
			ll_max((pass->steps - ll_min(pass->steps, copy.steps)) / slices, 1);
		run_slice(&stepper, pass->route->entries, &timing);
		err = ll_host_yield(ll_pass_host(pass), error);
	}
	return err;
}
