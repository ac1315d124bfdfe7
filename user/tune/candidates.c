// SPDX-License-Identifier: GPL-2.0
/*
 * Which layouts are worth a build. The search proposes what the model favours. Beside those come the
 * plain remedies, which often win for reasons that the model does not see: a pool, a split into hot
 * and cold, columns, and an order without padding. A build is dear, so each gets a guess at what it
 * saves, and they are tried in that order.
 */
#include "source/profiled.h"
#include "tune/tuner.h"

#define MAX_RECORDS 4
/* A record joins the pools of others with this share of the time. */
#define LEAST_POOLED_SHARE 0.01
/* Fewer take no time worth speaking of. */
#define LEAST_ACCESSES 1e6
/* A field is hot with this share of the weight of the hottest. */
#define HOT_SHARE 0.1
/* A layout must take this share of the bytes out of the way. */
#define LEAST_SAVING 0.1
/* Guesses at the share of a record's time that each saves, if it works. */
#define PARTING_SAVES 0.8
#define POOL_SAVES 0.35
#define COLUMNS_SAVE 0.3
/* Records that all fit in this much are in the nearest cache whatever their layout. */
#define CACHED_BYTES 32768
#define CACHED_DISCOUNT 0.2

struct proposer {
	struct tuner *tuner;
	const struct profile_record *record;
	struct facts_record *source;
	const struct ll_record *fields;
	/* Those that have been proposed, and aos. */
	LIST_OF(struct ll_layout) layouts;
	bool refused[NR_REWRITE_KINDS];
};

/* A short run gives too few samples for shares of the time. Those of the accesses then guide the choice. */
static double share_of(const struct tuner *tuner, const struct profile_record *record)
{
	const struct profile *profile = &tuner->result->profile;
	double accesses = 0;

	if (!isnan(record->time_share))
		return record->time_share;
	for_each(each, profile->records)
		accesses += fmax(each->accesses, 0);
	return accesses >= LEAST_ACCESSES ? fmax(record->accesses, 0) / accesses : 0;
}

/* Of the record's own. */
static double share_of_loop(const struct profile_record *record, const struct profile_loop *loop)
{
	return fmax(record->time_share > 0 ? loop->time_share / record->time_share :
					     loop->accesses / record->accesses,
		    0);
}

struct attempt *candidates_new(struct tuner *tuner)
{
	return pool_object(tuner->pool, struct attempt,
			   pool_object(tuner->pool, struct tuning_candidate,
				       .speedup = NO_INTERVAL));
}

static void add_change(struct tuner *tuner, struct attempt *attempt, struct rewrite_change *change)
{
	struct tuning_candidate *candidate = attempt->candidate;

	list_add(tuner->pool, attempt->request.changes, change);
	list_add_new(tuner->pool, candidate->changes, change->record->name, change->layout);
	candidate->record = candidate->changes.at[0]->record;
	candidate->layout = candidate->changes.at[0]->layout;
}

void candidates_merge(struct tuner *tuner, struct attempt *attempt, const struct attempt *other)
{
	attempt->record = attempt->record ?: other->record;
	attempt->kind = MAX(attempt->kind, other->kind);
	for_each(change, other->request.changes)
		if (!list_with(attempt->candidate->changes, record, change->record->name))
			add_change(tuner, attempt, change);
}

static void release_layout(void *layout)
{
	ll_layout_delete(layout);
}

static struct ll_layout *parse(const struct proposer *proposer, const char *name,
			       struct ll_error *error)
{
	struct ll_layout *layout;

	if (ll_layout_new(&layout, proposer->fields, name, error))
		return NULL;
	return pool_adopt(pool_scratch(), layout, release_layout);
}

static bool are_alike(const struct ll_record *record, const struct ll_layout *a,
		      const struct ll_layout *b)
{
	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_group *in_a = &a->groups[a->places[f].group];
		const struct ll_group *in_b = &b->groups[b->places[f].group];

		if (a->places[f].offset != b->places[f].offset ||
		    a->places[f].line_bytes != b->places[f].line_bytes ||
		    in_a->first_field != in_b->first_field ||
		    in_a->block_bytes != in_b->block_bytes)
			return false;
	}
	return true;
}

static void add(struct proposer *proposer, const char *layout, double saves)
{
	struct tuner *tuner = proposer->tuner;
	struct attempt *attempt = candidates_new(tuner);

	attempt->record = proposer->record;
	attempt->kind = rewrite_kind_of(layout);
	attempt->promise = share_of(tuner, proposer->record) * saves;
	add_change(tuner, attempt,
		   pool_object(tuner->pool, struct rewrite_change, proposer->source,
			       tuner_keep(tuner, layout)));
	list_add(tuner->pool, tuner->attempts, attempt);
}

/* Of the layouts that one obstacle rules out, only the first is listed. */
static void consider(struct proposer *proposer, const char *name, double saves)
{
	enum rewrite_kind kind = rewrite_kind_of(name);
	struct ll_error error;
	struct ll_layout *layout = kind == REWRITE_POOL ? NULL : parse(proposer, name, &error);

	if (proposer->refused[kind])
		return;
	if (kind != REWRITE_POOL) {
		if (!layout ||
		    list_find(other, proposer->layouts, are_alike(proposer->fields, layout, other)))
			return;
		list_add(pool_scratch(), proposer->layouts, layout);
	} else {
		proposer->refused[kind] = true;
	}
	proposer->refused[kind] |=
		rewrite_obstacles(proposer->tuner->rewriting, proposer->source, kind)->entries.nr >
		0;
	add(proposer, name, saves);
}

const char *candidates_member(const char *field)
{
	return phrase("%.*s", (int)strcspn(field, ".["), field);
}

/* The time of the loops that touch it. In a loop that seldom does, it counts for less. */
static double weight_of(const struct profile_record *record, const struct profile_field *field)
{
	double time = 0, visits = 0;

	for_each(loop,
		 list_select(each, record->loops, names_have(each->fields, field->core.name))) {
		time += share_of_loop(record, loop);
		visits += loop->visits;
	}
	return visits > 0 ?
		       time * fmin((field->reads + field->writes + field->passed) / visits, 1) :
		       0;
}

struct names candidates_hot_members(const struct profile_record *record)
{
	double heaviest = 0;
	struct names hot = {};

	for_each(field, record->fields)
		heaviest = fmax(heaviest, weight_of(record, field));
	for_each(field, record->fields)
		if (weight_of(record, field) > HOT_SHARE * heaviest &&
		    !names_have(hot, candidates_member(field->core.name)))
			names_add(&hot, candidates_member(field->core.name));
	return hot;
}

static void consider_split(struct proposer *proposer, double discount)
{
	const struct profile_record *record = proposer->record;
	struct names hot = candidates_hot_members(record);
	double hot_bytes = 0, saving;

	for_each(field, record->fields)
		if (names_have(hot, candidates_member(field->core.name)))
			hot_bytes += ll_field_unit(&field->core).size;
	saving = 1 - hot_bytes / (double)record->size;
	if (!hot.nr || saving < LEAST_SAVING ||
	    !list_find(field, record->fields,
		       !names_have(hot, candidates_member(field->core.name))))
		return;
	consider(proposer, phrase("%s/*", names_join(hot, ",")), discount * saving * 0.7);
	if (record->size > LL_LINE_BYTES)
		consider(proposer, phrase("struct:%s,*", names_join(hot, ",")),
			 discount * saving * 0.2);
}

static void consider_sorted(struct proposer *proposer, double discount)
{
	struct ll_error error;
	const struct ll_layout *sorted = parse(proposer, "sorted", &error);
	double saving = sorted ? 1 - (double)ll_layout_bytes(sorted, 1) / proposer->fields->size :
				 0;

	if (saving >= LEAST_SAVING)
		consider(proposer, "sorted", discount * saving * 0.7);
}

static bool streams(const struct profile_loop *loop)
{
	return !loop->outside_loops && !g_strcmp0(loop->order, "sequential");
}

static bool is_allocated_singly(const struct profile_record *record)
{
	return record->placement == PLACEMENT_SINGLY || record->placement == PLACEMENT_MIXED;
}

static void consider_all(struct proposer *proposer)
{
	const struct profile_record *record = proposer->record;
	const struct profile_loop *hottest = list_first(record->loops);
	double discount = record->live * (double)record->size <= CACHED_BYTES ? CACHED_DISCOUNT : 1;
	double rank = 1;
	struct ll_error error;

	list_add(pool_scratch(), proposer->layouts, parse(proposer, "aos", &error));
	/* The search's proposals are alike, so a plain remedy is worth more than its third. */
	for_each(proposal, record->proposals) {
		consider(proposer, proposal->layout,
			 rank * (proposal->parts_writers ?
					 PARTING_SAVES :
					 fmax(1 - 1 / proposal->gain, LEAST_SAVING)));
		rank *= 0.6;
	}
	if (is_allocated_singly(record))
		consider(proposer, "pool", POOL_SAVES);
	if (record->placement != PLACEMENT_VARIABLES)
		consider_split(proposer, discount);
	if (record->placement != PLACEMENT_SINGLY && record->placement != PLACEMENT_VARIABLES &&
	    hottest && streams(hottest))
		consider(proposer, "soa", COLUMNS_SAVE);
	consider_sorted(proposer, discount);
}

int candidates_load(struct tuner *tuner, const struct profile_record *record, const char *layout,
		    const char *padding, struct experiment **experiment)
{
	struct names layouts = {}, paddings = {};
	struct settings settings = { SETTINGS_DEFAULTS, .whole_arrays = true };

	list_add(tuner->pool, layouts, layout ?: "aos");
	if (padding)
		list_add(tuner->pool, paddings, padding);
	settings.layouts = (char **)layouts.at;
	settings.add = (char **)paddings.at;
	diagnostics_clear(&tuner->quiet->diagnostics);
	return profiled_load(tuner->quiet, &settings, record->name, record, experiment);
}

static int pass_over(struct tuner *tuner, const struct profile_record *record, const char *cause)
{
	const char *text = pool_printf(tuner->pool, "%s was not tried: %s", record->name, cause);

	tuner->untried = tuner->untried ?: text;
	result_note(tuner->result, "%s.", text);
	return 0;
}

static int propose_for(struct tuner *tuner, const struct profile_record *record, bool named,
		       struct diagnostics *misfits)
{
	const struct settings *settings = tuner->study->settings;
	struct proposer proposer = { tuner, record };
	struct experiment *experiment;
	struct ll_error error;
	int err = facts_record_named(tuner->facts, record->name, &proposer.source);

	if (err)
		return err;
	if (proposer.source->outside && !named)
		return pass_over(tuner, record, "it is declared outside this folder");
	if (candidates_load(tuner, record, NULL, NULL, &experiment))
		return pass_over(tuner, record, tuner->quiet->diagnostics.entries.at[0]->cause);
	proposer.fields = &experiment->record;
	if (!settings->layouts)
		consider_all(&proposer);
	for_each(layout, names_from((const char **)settings->layouts))
		if (rewrite_kind_of(layout) == REWRITE_POOL || parse(&proposer, layout, &error))
			add(&proposer, layout, 1);
		else
			diagnostics_core(misfits, -EINVAL, &error);
	return 0;
}

/* A record that the run never touched has a profile all the same, so that it can be tried. */
static int find_named(struct tuner *tuner, struct profile_records *records)
{
	for_each(name, tuner->request->records) {
		struct facts_record *source;
		int err = facts_record_named(tuner->facts, name, &source);
		struct profile_record *record;

		if (err)
			return err;
		record = list_with(tuner->result->profile.records, name, source->name);
		if (!record)
			result_note(tuner->result,
				    "The run does not touch %s, so it was not tried.", name);
		else if (!list_with(*records, name, record->name))
			list_add(pool_scratch(), *records, record);
	}
	return 0;
}

/* Records that malloc() mixes on the same lines may gain only once all of them have pools. */
static int propose_pools(struct tuner *tuner, struct profile_records records)
{
	struct attempt *attempt = candidates_new(tuner);
	double share = 0;

	for_each(record, records) {
		struct facts_record *source;
		int err;

		if (!is_allocated_singly(record) || share_of(tuner, record) < LEAST_POOLED_SHARE)
			continue;
		err = facts_record_named(tuner->facts, record->name, &source);
		if (err)
			return err;
		if (rewrite_obstacles(tuner->rewriting, source, REWRITE_POOL)->entries.nr)
			continue;
		attempt->record = attempt->record ?: record;
		add_change(tuner, attempt,
			   pool_object(tuner->pool, struct rewrite_change, source, "pool"));
		share += share_of(tuner, record);
	}
	attempt->kind = REWRITE_POOL;
	attempt->promise = share * POOL_SAVES;
	if (attempt->request.changes.nr > 1 && share >= LEAST_TIME_SHARE)
		list_add(tuner->pool, tuner->attempts, attempt);
	return 0;
}

static int by_promise(const void *a, const void *b, void *unused)
{
	const struct attempt *left = *(void *const *)a, *right = *(void *const *)b;

	return (left->promise < right->promise) - (left->promise > right->promise);
}

int candidates_propose(struct tuner *tuner)
{
	const char **layouts = (const char **)tuner->study->settings->layouts;
	struct diagnostics misfits __diagnostics = {};
	bool named = tuner->request->records.nr;
	struct profile_records records = {};
	int err = find_named(tuner, &records);

	for_each(record, tuner->result->profile.records)
		if (!named && records.nr < MAX_RECORDS &&
		    (share_of(tuner, record) >= LEAST_TIME_SHARE || (layouts && !records.nr)))
			list_add(pool_scratch(), records, record);
	for_each(record, records)
		list_add(tuner->pool, tuner->records, record);
	if (err || !records.nr)
		return err;
	err = rewrite_open(tuner->facts, &tuner->rewriting);
	for_each(record, records)
		err = err ?: propose_for(tuner, record, named, &misfits);
	if (!err && (!layouts || names_have(names_from(layouts), "pool")))
		err = propose_pools(tuner, named ? records : tuner->result->profile.records);
	/* A layout that names fields need fit only one of the records. */
	if (!err &&
	    list_find(layout, names_from(layouts),
		      !list_find(each, tuner->attempts, !strcmp(each->candidate->layout, layout))))
		err = diagnostics_add_all(&tuner->study->diagnostics, &misfits);
	g_qsort_with_data(tuner->attempts.at, (int)tuner->attempts.nr, sizeof(void *), by_promise,
			  NULL);
	return err;
}

static bool has_flag(const struct compilation *compilation, const char *pattern)
{
	return list_find(flag, compilation->flags,
			 g_regex_match_simple(pattern, flag, G_REGEX_RAW, 0));
}

/* With the flags of fast mathematics, vector code would add up in another order. */
static bool leaves_vectors_off(const struct compilation *compilation)
{
	return has_flag(compilation, "^-O[23]$") &&
	       !has_flag(compilation, "^-(Ofast|f(fast-math|unsafe-math|associative-math))") &&
	       !(has_flag(compilation, "^-O3$") && has_flag(compilation, "^-m(arch=|avx|cpu=)"));
}

struct names candidates_vectorisable(const struct tuner *tuner, const struct attempt *attempt)
{
	struct names functions = {};

	for_each(loop, attempt->record->loops) {
		if (attempt->kind == REWRITE_GROUPS && streams(loop) &&
		    share_of(tuner, attempt->record) * share_of_loop(attempt->record, loop) >=
			    LEAST_TIME_SHARE &&
		    !names_have(functions, loop->function) &&
		    !list_find(each, tuner->project->compilations,
			       names_have(each->reads, loop->file) && !leaves_vectors_off(each)))
			list_add(tuner->pool, functions, loop->function);
	}
	return functions;
}
