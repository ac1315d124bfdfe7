// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the samples into touches: what one thread did to some bytes of one line, and when. Two touches
 * of a line conflict if their threads worked on the record at the same time and one of them writes. If
 * their bytes overlap, that is true sharing. If not, it is false sharing, unless the threads truly share
 * both, as they do a lock and what it guards, and one of them has several writers. A conflict weighs as much as the rarer of its two touches.
 */
#include "profile/counts/tally.h"

/* Conflicts count if there are so many, and if they involve this share of a field's writes. */
#define MIN_CONFLICTS 100
#define MIN_SHARE 0.02
#define STACK_ALIGN 16

struct period {
	u64 first_ns, last_ns;
};

/* A thread's work on the record. */
struct worker {
	/* The process, above the thread's id. */
	u64 key;
	u32 number;
	struct period period;
};

struct touch {
	/* These come first, and identify it. */
	u64 start, record;
	struct worker *worker;
	u32 field, bytes;

	double writes, accesses;
	struct period period;
	bool truly_shared, sole_writer;
};

/* The conflicts between writes of one field and accesses of another, or of the same. */
struct conflict {
	u64 key;
	u32 written, touched;
	bool overlap, neighbours, reported;
	double weight;
	/* A bit for each worker, by its number modulo 64. */
	u64 workers;
	/* The write in hand, and what it may still add. */
	const struct touch *latest;
	double room;
};

struct analysis {
	struct tallied *tallied;
	struct pool *pool;
	LIST_OF(struct worker) workers;
	LIST_OF(struct touch) touches;
	LIST_OF(struct conflict) conflicts;
	GHashTable *workers_by_key, *touches_by_key, *conflicts_by_key;
	/* Records on the first stack are taken to lie so many bytes further on. */
	u32 shift;
	/* There are such; and one of them starts a line, as it may have been declared to. */
	bool on_first_stack, starts_line;
};

static void extend(struct period *period, u64 time_ns)
{
	period->first_ns = MIN(period->first_ns ?: time_ns, time_ns);
	period->last_ns = MAX(period->last_ns, time_ns);
}

static bool overlap(struct period a, struct period b)
{
	return a.first_ns <= b.last_ns && b.first_ns <= a.last_ns;
}

static u32 process_of(const struct worker *worker)
{
	return worker->key >> 32;
}

static struct worker *worker_of(struct analysis *analysis, const struct burst *burst)
{
	u64 key = (u64)burst->process << 32 | burst->thread;
	struct worker *worker = g_hash_table_lookup(analysis->workers_by_key, &key);

	if (!worker) {
		worker = list_add_new(analysis->pool, analysis->workers, key, analysis->workers.nr);
		g_hash_table_add(analysis->workers_by_key, worker);
	}
	return worker;
}

/* What a thread does before the others start, or after they end, conflicts with nothing. */
static bool has_company(const struct analysis *analysis, const struct worker *worker, u64 time_ns)
{
	return list_find(other, analysis->workers,
			 other != worker && process_of(other) == process_of(worker) &&
				 overlap(other->period, (struct period){ time_ns, time_ns }));
}

static guint hash_touch(const void *pointer)
{
	const struct touch *touch = pointer;

	return (touch->start * 0x9e3779b97f4a7c15ULL >> 32) + touch->worker->number;
}

static gboolean equal_touches(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct touch, writes));
}

static void add_touch(struct analysis *analysis, const struct touch *key, u8 how, double weight,
		      u64 time_ns)
{
	struct touch *touch = g_hash_table_lookup(analysis->touches_by_key, key);

	if (!touch) {
		touch = list_add(analysis->pool, analysis->touches,
				 pool_copy(analysis->pool, *key));
		g_hash_table_add(analysis->touches_by_key, touch);
	}
	touch->writes += how & LL_WRITE ? weight : 0;
	touch->accesses += weight;
	extend(&touch->period, time_ns);
}

static void add_burst(struct analysis *analysis, const struct counter *counter,
		      const struct counted_site *counted, const struct burst *burst)
{
	const struct profile_record *record = analysis->tallied->record;
	struct touch key = { .worker = worker_of(analysis, burst) };

	for (key.field = counted->first; key.field < counted->end; key.field++) {
		const struct ll_field *field = &record->fields.at[key.field]->core;

		key.bytes = counter->indexed ? type_size(counted->site->element->type) :
					       field->size;
		for (u32 i = 0; i < burst->nr_samples; i++) {
			key.record = burst->samples[i].address;
			if (burst->samples[i].offset & SAMPLE_ON_FIRST_STACK) {
				analysis->on_first_stack = true;
				analysis->starts_line |= !(key.record % LL_LINE_BYTES);
				key.record += analysis->shift;
			}
			key.start = key.record + field->offset +
				    (burst->samples[i].offset & SAMPLE_OFFSET);
			add_touch(analysis, &key, counted->site->how, tally_weight(burst),
				  burst->time_ns);
		}
	}
}

static void find_touches(struct analysis *analysis)
{
	const struct planned_record *planned = analysis->tallied->planned;

	for_each(counter, planned->sampling)
		for_each(burst, counter->bursts)
			extend(&worker_of(analysis, burst)->period, burst->time_ns);
	for_each(counter, planned->sampling)
		for_each(burst, counter->bursts)
			if (has_company(analysis, worker_of(analysis, burst), burst->time_ns))
				for_each(counted, counter->sites)
					if (counted->site->how & (LL_READ | LL_WRITE))
						add_burst(analysis, counter, counted, burst);
}

static bool are_concurrent(const struct touch *a, const struct touch *b)
{
	return a->worker != b->worker && process_of(a->worker) == process_of(b->worker) &&
	       overlap(a->period, b->worker->period) && overlap(b->period, a->worker->period);
}

static bool share_bytes(const struct touch *a, const struct touch *b)
{
	return a->start < b->start + b->bytes && b->start < a->start + a->bytes;
}

/* A thread that looks now and then does not make another's field a shared one. */
static bool is_truly_shared(const struct touch *touch, struct touch **line, size_t nr)
{
	double others = 0;

	for (size_t i = 0; i < nr; i++)
		if (share_bytes(touch, line[i]) && are_concurrent(touch, line[i]))
			others += touch->writes ? line[i]->accesses : line[i]->writes;
	return others >= MIN_SHARE * touch->accesses;
}

static bool is_sole_writer(const struct touch *touch, struct touch **line, size_t nr)
{
	double others = 0;

	for (size_t i = 0; i < nr; i++)
		if (share_bytes(touch, line[i]) && are_concurrent(touch, line[i]))
			others += line[i]->writes;
	return others < MIN_SHARE * touch->writes;
}

/* The head and the tail of a queue are both shared, but each is better on its own writer's line. */
static bool belong_together(const struct touch *a, const struct touch *b)
{
	return a->truly_shared && b->truly_shared && !(a->sole_writer && b->sole_writer);
}

static struct conflict *conflict_of(struct analysis *analysis, const struct touch *written,
				    const struct touch *other)
{
	bool same_bytes = share_bytes(written, other),
	     neighbours = written->record != other->record;
	u64 key = (u64)written->field << 32 | other->field << 2 | same_bytes << 1 | neighbours;
	struct conflict *conflict = g_hash_table_lookup(analysis->conflicts_by_key, &key);

	if (!conflict) {
		conflict = list_add_new(analysis->pool, analysis->conflicts, key, written->field,
					other->field, same_bytes, neighbours);
		g_hash_table_add(analysis->conflicts_by_key, conflict);
	}
	return conflict;
}

/* However many touches a write meets, it adds to each conflict only once. */
static void add_conflicts(struct analysis *analysis, const struct touch *written,
			  struct touch **line, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		const struct touch *other = line[i];
		struct conflict *conflict;
		double weight;

		if (!are_concurrent(written, other) ||
		    (!share_bytes(written, other) && belong_together(written, other)))
			continue;
		conflict = conflict_of(analysis, written, other);
		if (conflict->latest != written)
			conflict->room = written->writes;
		conflict->latest = written;
		weight = MIN(conflict->room, other->accesses);
		conflict->room -= weight;
		conflict->weight += weight;
		conflict->workers |= 1ULL << written->worker->number % 64 |
				     1ULL << other->worker->number % 64;
	}
}

static void find_conflicts(struct analysis *analysis)
{
	struct touch **line = list_sort(analysis->touches, start).at;

	for (size_t nr; line && *line; line += nr) {
		for (nr = 1;
		     line[nr] && line[nr]->start / LL_LINE_BYTES == line[0]->start / LL_LINE_BYTES;)
			nr++;
		for (size_t i = 0; i < nr; i++) {
			line[i]->truly_shared = is_truly_shared(line[i], line, nr);
			line[i]->sole_writer = is_sole_writer(line[i], line, nr);
		}
		for (size_t i = 0; i < nr; i++)
			if (line[i]->writes)
				add_conflicts(analysis, line[i], line, nr);
	}
}

static bool matters(const struct profile_record *record, const struct conflict *conflict)
{
	return conflict->weight >= MIN_CONFLICTS &&
	       conflict->weight >= MIN_SHARE * record->fields.at[conflict->written]->writes;
}

/* Reports @first together with the conflicts of its kind that have a field in common with those. */
static void report(struct analysis *analysis, const struct conflict *first)
{
	struct profile_record *record = analysis->tallied->record;
	struct sharings *list = first->overlap ? &record->true_sharing : &record->false_sharing;
	struct pool *pool = &analysis->tallied->result->pool;
	struct sharing *sharing = list_add_new(pool, *list, .neighbours = first->neighbours);
	u8 *how = pool_array(analysis->pool, u8, record->fields.nr);
	double *weights = pool_array(analysis->pool, double, record->fields.nr);
	struct conflict *next;
	u64 workers = 0;

	how[first->written] = LL_WRITE;
	while ((next = list_find(each, analysis->conflicts,
				 !each->reported && each->overlap == first->overlap &&
					 each->neighbours == first->neighbours &&
					 (how[each->written] || how[each->touched])))) {
		next->reported = true;
		how[next->written] |= LL_WRITE;
		how[next->touched] |= LL_READ;
		weights[next->written] = MAX(weights[next->written], next->weight);
		workers |= next->workers;
	}
	for (u32 i = 0; i < record->fields.nr; i++) {
		if (how[i])
			list_add(pool, sharing->fields, record->fields.at[i]->core.name);
		if (how[i] & LL_WRITE)
			list_add(pool, sharing->written, record->fields.at[i]->core.name);
		sharing->accesses += round(weights[i]);
	}
	sharing->threads = __builtin_popcountll(workers);
}

/* Returns whether another run may have the records elsewhere in their lines. */
static bool find_with_shift(struct tallied *tallied, u32 shift)
{
	struct pool *pool = &tallied->pool;
	struct analysis analysis = {
		tallied,
		pool,
		.workers_by_key = pool_table(pool, g_int64_hash, g_int64_equal),
		.touches_by_key = pool_table(pool, hash_touch, equal_touches),
		.conflicts_by_key = pool_table(pool, g_int64_hash, g_int64_equal),
		shift,
	};

	find_touches(&analysis);
	find_conflicts(&analysis);
	for_each(conflict, analysis.conflicts)
		conflict->reported = !matters(tallied->record, conflict) ||
				     (shift && conflict->overlap);
	for_each(conflict, analysis.conflicts)
		if (!conflict->reported)
			report(&analysis, conflict);
	return analysis.on_first_stack && !analysis.starts_line;
}

/* The kernel moves the first stack in each run, so records that are apart now share a line in others. */
void sharing_find(struct tallied *tallied)
{
	u32 step = MAX(tallied->record->align, STACK_ALIGN);

	if (!tallied->threaded || !find_with_shift(tallied, 0))
		return;
	for (u32 shift = step; shift < LL_LINE_BYTES && !tallied->record->false_sharing.nr;
	     shift += step)
		find_with_shift(tallied, shift);
}
