// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each access a home: the loop that takes it from one record to the next. That is the innermost
 * loop around it, unless the record changes only about once in each pass of that loop, as in a loop over
 * x, y and z. Then it is the next loop out. Beyond the function's own loops, the samples name the loops
 * that called it, and they share the count as they share the samples. What is left belongs to its function.
 */
#include "profile/counts/tally.h"

/* A loop is reported if it has this share of the record's accesses; a field, of the loop's visits. */
#define MIN_LOOP_SHARE 0.001
#define MIN_FIELD_SHARE 0.01
#define MAX_LOOPS 64
/* An access that changes its record this often is taken to do so each time. */
#define NEARLY_ALWAYS 0.9

struct field_counts {
	double reads, writes, passed, atomics;
};

struct home {
	const struct counted_loop *code;
	/* Each file that includes a header has its own copy of a loop in it. */
	double passes, iterations;
	struct field_counts *fields;
	struct thread_uses threads;
	/* The first is minus the accesses and the addresses taken, by which the homes are sorted. */
	double rank, accesses;
	/* Of the bases that move: the most visits of one, and their sum. Then of those that do not. */
	double most_visits, all_visits, still_visits;
	/* The base with the most visits in each kind of order. */
	struct {
		double visits;
		u64 stride;
	} orders[LL_RANDOM + 1];
};

struct homes {
	struct tallied *tallied;
	LIST_OF(struct home) all;
	/* By the struct counted_loop or the function, and by the place in the source. */
	GHashTable *by_code, *by_place;
};

static double total_of(const struct counter *counter)
{
	return counter ? counter->total : 0;
}

static struct facts_place place_of(const struct homes *homes, const struct counted_loop *code,
				   u32 offset)
{
	return facts_place(homes->tallied->tally->plan->facts, code->file, offset);
}

static struct home *home_of(struct homes *homes, const struct counted_loop *code)
{
	struct home *home = g_hash_table_lookup(homes->by_code, code);
	struct pool *pool = &homes->tallied->pool;
	struct facts_place place;
	const char *key;

	if (home)
		return home;
	place = place_of(homes, code, code->node->start);
	key = pool_printf(pool, "%s:%u:%s:%u", place.path, place.line, code->function->name,
			  code->node->start - code->function->root->start);
	home = g_hash_table_lookup(homes->by_place, key);
	if (!home) {
		home = list_add_new(pool, homes->all, code);
		home->fields = pool_array(pool, struct field_counts,
					  homes->tallied->record->fields.nr);
		g_hash_table_insert(homes->by_place, (void *)key, home);
	}
	home->passes += total_of(code->passes);
	home->iterations += total_of(code->iterations);
	g_hash_table_insert(homes->by_code, (void *)code, home);
	return home;
}

static struct home *home_of_function(struct homes *homes, const struct counted_site *counted)
{
	struct definition *function = counted->site->function;
	struct home *home = g_hash_table_lookup(homes->by_code, function);

	if (!home) {
		home = home_of(homes, pool_object(&homes->tallied->pool, struct counted_loop, 0,
						  function->root, counted->file, function));
		g_hash_table_insert(homes->by_code, function, home);
	}
	return home;
}

static void add_site(struct homes *homes, struct home *home, const struct counted_site *counted,
		     double share)
{
	double count = share * counted->counter->total, nr = counted->end - counted->first;
	const struct site *site = counted->site;

	for (struct field_counts *field = home->fields + counted->first;
	     field < home->fields + counted->end; field++) {
		field->reads += site->how & LL_READ ? count : 0;
		field->writes += site->how & LL_WRITE ? count : 0;
		field->passed += site->how & SITE_PASSED ? count : 0;
		field->atomics += site->atomic ? count : 0;
	}
	home->accesses += nr * count * __builtin_popcount(site->how & (LL_READ | LL_WRITE));
	home->rank -= nr * count * __builtin_popcount(site->how);
	tally_add_threads(homes->tallied, &home->threads, counted, nr * share);
}

static void add_visits(struct home *home, struct movement movement, double visits)
{
	if (!(movement.changes > 0)) {
		home->still_visits = MAX(home->still_visits, visits);
		return;
	}
	home->most_visits = MAX(home->most_visits, visits);
	home->all_visits += visits;
	if (visits > home->orders[movement.kind].visits) {
		home->orders[movement.kind].visits = visits;
		home->orders[movement.kind].stride = movement.stride;
	}
}

static double visits_of(const struct counter *counter, struct movement movement)
{
	bool sometimes = movement.changes > 0 && movement.changes < NEARLY_ALWAYS;

	return counter->total * movement.share * (sometimes ? movement.changes : 1);
}

/* Whether a pass of @loop mostly stays on one record, though the next pass is on another. */
static bool stays_in(const struct counted_loop *loop, struct movement movement, double visits)
{
	return movement.changes > 0 && movement.changes < 0.6 &&
	       visits <= 2 * total_of(loop->passes) &&
	       total_of(loop->iterations) >= 1.5 * total_of(loop->passes);
}

/* The outermost loop that the accesses may belong to, from @loop on. It sets *@visits. */
static const struct counted_loop *climb(const struct counted_loop *loop, struct movement movement,
					double *visits)
{
	for (; loop->parent && stays_in(loop, movement, *visits); loop = loop->parent)
		if (*visits > total_of(loop->passes) / 2)
			*visits = total_of(loop->passes);
	return loop;
}

static void settle(struct homes *homes, const struct counter *counter, struct home *home,
		   struct movement movement, double visits)
{
	for_each(counted, counter->sites)
		add_site(homes, home, counted, movement.share);
	add_visits(home, movement, visits);
}

static bool is_recursive(const struct definition *function)
{
	return node_find(node, function->body,
			 node->kind == CXCursor_CallExpr && node_name(node) == function->symbol);
}

/* @own is the home for what no loop called. */
static void share_among_callers(struct homes *homes, const struct counter *counter,
				struct home *own)
{
	g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

	for_each(burst, counter->bursts) {
		for (u32 i = 0; i < burst->nr_samples; i++) {
			u32 number = burst->samples[i].loop;
			const struct counted_loop *caller =
				homes->tallied->tally->plan->loops->pdata[number];
			struct movement movement;
			double visits;

			if (!g_hash_table_add(done, GUINT_TO_POINTER(number)))
				continue;
			movement = order_observe(homes->tallied, counter, number);
			visits = visits_of(counter, movement);
			caller = caller ? climb(caller, movement, &visits) : NULL;
			settle(homes, counter, caller ? home_of(homes, caller) : own, movement,
			       visits);
		}
	}
}

static void add_counter(struct homes *homes, const struct counter *counter)
{
	struct movement movement = order_observe(homes->tallied, counter, ANY_CALLER);
	double visits = visits_of(counter, movement);
	const struct counted_loop *loop = counter->loop ? climb(counter->loop, movement, &visits) :
							  NULL;
	struct home *home = loop ? home_of(homes, loop) :
				   home_of_function(homes, counter->sites.at[0]);

	if (!counter->bursts.nr ||
	    (loop ? !stays_in(loop, movement, visits) : is_recursive(counter->sampled->function)))
		settle(homes, counter, home, movement, visits);
	else
		share_among_callers(homes, counter, home);
}

/* Outside its function's loops, a silent counter sees what the others on its base do. */
static struct counter with_samples(const struct homes *homes, const struct counter *counter)
{
	const char *name = node_name(node_inner(counter->sampled->base));
	struct counter copy = *counter;

	if (!counter->silent || counter->loop)
		return copy;
	for_each(other, homes->tallied->planned->sampling)
		if (other->sampled->function == counter->sampled->function && !other->loop &&
		    other->bursts.nr > copy.bursts.nr &&
		    node_name(node_inner(other->sampled->base)) == name)
			copy.bursts = other->bursts;
	return copy;
}

/* Bases in different branches add up, and those in one iteration are likely the same record. */
static double visits_at(const struct home *home)
{
	double visits = MAX(home->most_visits, MIN(home->iterations, home->all_visits)) ?:
				home->still_visits;

	/* The test of a loop runs once more than its body. */
	if (home->iterations && visits > home->iterations &&
	    visits <= 1.01 * home->iterations + home->passes)
		return home->iterations;
	return round(visits);
}

/* The less regular order decides what a loop costs, so it needs only half of the visits. */
static const char *order_at(const struct homes *homes, const struct home *home)
{
	const struct tallied *tallied = homes->tallied;
	enum ll_order_kind kind = LL_RANDOM;

	if (!home->most_visits)
		return NULL;
	while (kind > LL_SEQUENTIAL && home->orders[kind].visits < home->most_visits / 2)
		kind--;
	if ((kind == LL_RANDOM || tallied->record->placement == PLACEMENT_SINGLY) &&
	    order_is_chased(tallied, home->code))
		return "chase";
	if (kind == LL_STRIDE)
		return pool_printf(&tallied->result->pool, "stride:%llu",
				   home->orders[kind].stride);
	return kind == LL_RANDOM ? "random" : "sequential";
}

static void name_fields(const struct tallied *tallied, const struct home *home,
			struct profile_loop *loop)
{
	double least = MAX(MIN_FIELD_SHARE * loop->visits, 0.5);
	const struct field_counts *counts = home->fields;
	struct pool *pool = &tallied->result->pool;

	for_each(field, tallied->record->fields) {
		bool read = counts->reads + counts->passed >= least;

		if (read || counts->writes >= least)
			list_add(pool, loop->fields, field->core.name);
		if (read)
			list_add(pool, loop->reads, field->core.name);
		if (counts->writes >= least)
			list_add(pool, loop->writes, field->core.name);
		if (counts->atomics >= least)
			list_add(pool, loop->atomics, field->core.name);
		counts++;
	}
}

static void report(struct homes *homes, const struct home *home)
{
	const struct counted_loop *code = home->code;
	struct facts_place place = place_of(homes, code, code->node->start);
	struct tallied *tallied = homes->tallied;
	struct profile_loop *loop = profile_add_loop(tallied->result, tallied->record, place.path,
						     place.line, code->function->name);

	loop->last_line = MAX(place.line, place_of(homes, code, code->node->end - 1).line);
	loop->outside_loops = !code->passes;
	loop->order = order_at(homes, home);
	loop->accesses = round(home->accesses);
	loop->visits = visits_at(home);
	loop->passes = code->passes ? MAX(home->passes, 1) : NAN;
	loop->threads = list_sort(home->threads, thread);
	for_each(use, loop->threads) {
		use->reads = round(use->reads);
		use->writes = round(use->writes);
	}
	name_fields(tallied, home, loop);
	if (code->passes && loop->order && strcmp(loop->order, "random"))
		tallied->longest_pass = MAX(tallied->longest_pass, loop->visits / loop->passes);
}

void homes_find_loops(struct tallied *tallied)
{
	struct homes homes = { tallied, .by_code = pool_table(&tallied->pool, NULL, NULL),
			       pool_table(&tallied->pool, g_str_hash, g_str_equal) };
	double all = 0;

	for_each(counter, tallied->planned->sampling) {
		struct counter copy;

		if (!counter->total)
			continue;
		copy = with_samples(&homes, counter);
		add_counter(&homes, &copy);
	}
	for_each(counted, tallied->planned->counted) {
		struct home *home;

		if (!counted->call || !counted->counter->total)
			continue;
		home = home_of(&homes, counted->call);
		add_site(&homes, home, counted, 1);
		add_visits(home, (struct movement){ 1, 1, LL_SEQUENTIAL }, counted->counter->total);
	}
	for_each(home, homes.all)
		all += home->rank;
	for_each(home, list_sort(homes.all, rank))
		if (home->rank < MIN_LOOP_SHARE * all && tallied->record->loops.nr < MAX_LOOPS)
			report(&homes, home);
}
