// SPDX-License-Identifier: GPL-2.0
/*
 * The search names many groupings (search_groups.c) and orders of one struct (search_order.c), and
 * ranks them by the model's cost for the mix. Going down that ranking, it proposes a candidate
 * unless a layout that is already to be measured has the same code, is far ahead in the mix, or is
 * behind it in no loop. The cost of sharing is beyond that model, so all the layouts that part the
 * threads' writes (search_writers.c) are left to measurement.
 */
#include <math.h>

#include "advise/search.h"
#include "advise/search_usage.h"
#include "advise/search_writers.h"
#include "measure/sampling.h"
#include "model/object.h"
#include "study/zones.h"

#define MAX_GROUPINGS 3
/* The model is rough: a candidate that it puts this far behind the best may still win. */
#define MODEL_ERROR 1.2
/* Longer than this, a name is no argument that anyone could use. */
#define MAX_NAME_BYTES 2048
/* With up to so many records each, threads that divide a pass often meet: in a scan, and at random. */
#define FEW_SCANNED_RECORDS 64
#define FEW_SCATTERED_RECORDS 4096

struct ranked_layout {
	const struct ll_layout *layout;
	/* Equal for layouts that no loop can tell apart, but for where their groups start. */
	u64 key;
	double costs[MAX_SEARCH_LOOPS];
	double total;
};

struct ranked_layouts {
	LIST_OF(struct ranked_layout);
};

struct layout_search {
	struct experiment *experiment;
	struct usage usage;
	struct geometry geometry;
	/* The layouts that will be measured. */
	struct ranked_layouts rivals;
};

static u64 code_key(const struct experiment *experiment, const struct ll_layout *layout)
{
	u64 key = 0;

	for (u32 i = 0; i < experiment->nr_loops; i++)
		key = ll_mix(key + ll_layout_code_key(&experiment->record, layout,
						      &experiment->loops[i].core));
	return key;
}

static struct ranked_layout *assess(struct layout_search *search, const struct ll_layout *layout)
{
	struct ranked_layout *candidate = pool_object(&search->usage.pool, struct ranked_layout,
						      layout, code_key(search->experiment, layout));

	for (u32 i = 0; i < search->usage.nr_probes; i++) {
		candidate->costs[i] = cost_of_layout(&search->usage.probes[i], layout,
						     &search->geometry);
		candidate->total += candidate->costs[i];
	}
	return candidate;
}

static void delete_layout(void *layout)
{
	ll_layout_delete(layout);
}

/* NULL if the record has no layout called @name that keeps its zones. */
static const struct ll_layout *eligible_layout(struct usage *usage, const char *name)
{
	struct ll_layout *layout;
	struct ll_error error;

	if (strlen(name) > MAX_NAME_BYTES || ll_layout_new(&layout, usage->record, name, &error))
		return NULL;
	pool_adopt(&usage->pool, layout, delete_layout);
	return zones_breach(usage->record, layout) ? NULL : layout;
}

/* On a tie, fewer groups come first, then fewer bytes, then the shorter name. */
static int by_promise(const void *a, const void *b, void *unused)
{
	const struct ranked_layout *left = *(void *const *)a, *right = *(void *const *)b;
	u64 left_bytes = ll_layout_bytes(left->layout, 1),
	    right_bytes = ll_layout_bytes(right->layout, 1);

	if (fabs(left->total - right->total) > left->total * 1e-9)
		return left->total < right->total ? -1 : 1;
	if (left->layout->nr_groups != right->layout->nr_groups)
		return left->layout->nr_groups < right->layout->nr_groups ? -1 : 1;
	if (left_bytes != right_bytes)
		return left_bytes < right_bytes ? -1 : 1;
	return (int)strlen(left->layout->name) - (int)strlen(right->layout->name);
}

/* Those of @names that are fit to propose, the most promising first. */
static struct ranked_layouts rank_candidates(struct layout_search *search, struct names names)
{
	struct ranked_layouts candidates = {};

	for_each(name, names) {
		const struct ll_layout *layout = eligible_layout(&search->usage, name);

		if (layout)
			list_add(&search->usage.pool, candidates, assess(search, layout));
	}
	g_qsort_with_data(candidates.at, (int)candidates.nr, sizeof(void *), by_promise, NULL);
	return candidates;
}

/* Whether @rival leaves @candidate no chance: far ahead in the mix, or behind it in no loop. */
static bool outclasses(const struct layout_search *search, const struct ranked_layout *rival,
		       const struct ranked_layout *candidate)
{
	double gain = 0;

	for (u32 i = 0; i < search->usage.nr_probes; i++)
		gain += MAX(rival->costs[i] - candidate->costs[i], 0);
	return gain < rival->total * (WIN_RATIO - 1) ||
	       rival->total * MODEL_ERROR < candidate->total;
}

/* The name of a stock layout that no loop can tell from @candidate, or else its own. */
static const char *plainest_name(struct layout_search *search,
				 const struct ranked_layout *candidate)
{
	for (const struct ll_stock_layout *stock = ll_stock_layouts; stock->name; stock++) {
		const struct ll_layout *layout = eligible_layout(&search->usage, stock->name);

		if (layout && code_key(search->experiment, layout) == candidate->key)
			return stock->name;
	}
	return experiment_keep(search->experiment, g_strdup(candidate->layout->name));
}

/* A struct has only other structs for rivals, since it is for users who cannot split theirs. */
static bool has_chance(const struct layout_search *search, const struct ranked_layout *candidate)
{
	for_each(rival, search->rivals) {
		if (rival->key == candidate->key)
			return false;
		if (object_is_one_struct(candidate->layout) && !object_is_one_struct(rival->layout))
			continue;
		if (!zones_breach(search->usage.record, rival->layout) &&
		    outclasses(search, rival, candidate))
			return false;
	}
	return true;
}

/* Adds up to @most of the layouts called @names to the experiment. */
static int propose(struct layout_search *search, struct names names, u32 most)
{
	struct ranked_layouts candidates = rank_candidates(search, names);
	struct experiment *experiment = search->experiment;
	int err = 0;

	for_each(candidate, candidates) {
		if (err || !most || experiment->nr_layouts == LL_MAX_LAYOUTS)
			break;
		if (!has_chance(search, candidate))
			continue;
		err = experiment_add_layout(experiment, plainest_name(search, candidate));
		candidate->layout = experiment->layouts[experiment->nr_layouts - 1];
		list_add(&search->usage.pool, search->rivals, candidate);
		most--;
	}
	return err;
}

static double weighted_object_lines(const struct experiment *experiment,
				    const struct ll_layout *layout)
{
	double sum = 0;

	for (const struct loop *loop = experiment->loops;
	     loop < experiment->loops + experiment->nr_loops; loop++)
		sum += loop->weight *
		       (double)object_lines(&experiment->record, layout, &loop->core);
	return sum;
}

/* An object that is allocated singly costs its own lines, however few objects there are. */
static int propose_for_object(struct layout_search *search, struct names names)
{
	struct experiment *experiment = search->experiment;
	double fewest = weighted_object_lines(experiment, experiment->layouts[0]);
	const char *best = NULL;

	for_each(candidate, rank_candidates(search, names)) {
		double lines = weighted_object_lines(experiment, candidate->layout);

		if (lines < fewest) {
			fewest = lines;
			best = plainest_name(search, candidate);
		}
	}
	return best && experiment->nr_layouts < LL_MAX_LAYOUTS ?
		       experiment_add_layout(experiment, best) :
		       0;
}

static int propose_by_lines(struct layout_search *search)
{
	int err = propose(search, search_groupings(&search->usage), MAX_GROUPINGS);

	if (experiment_is_singly(search->experiment))
		return err ?: propose_for_object(search, search_orders(&search->usage));
	return err ?: propose(search, search_orders(&search->usage), 1);
}

/* Whether some loop writes records that lie beside those which another thread is writing. */
static bool neighbours_meet(const struct experiment *experiment, u64 count)
{
	for (u32 i = 0; !experiment->concurrent && i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];
		bool scan = ll_order_walk(&loop->order) < LL_WALK_INDEX;

		if (ll_loop_accesses(&experiment->record, &loop->core, LL_WRITE) &&
		    count / experiment->threads <=
			    (scan ? FEW_SCANNED_RECORDS : FEW_SCATTERED_RECORDS))
			return true;
	}
	return false;
}

/* Threads that divide a pass have records of their own, so each record has one thread. */
static struct names writers_candidates(const struct experiment *experiment, u64 count)
{
	const struct ll_record *record = &experiment->record;
	g_autofree struct field_use *uses = g_new0(struct field_use, record->nr_fields);
	const char *grouping;
	struct names names;

	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];

		for (u32 f = 0; f < record->nr_fields; f++) {
			uses[f].readers |= (u64) !!(loop->core.access[f] & LL_READ) << loop->thread;
			uses[f].writers |= (u64) !!(loop->core.access[f] & LL_WRITE)
					   << loop->thread;
		}
	}
	names = search_by_writers(record, uses, neighbours_meet(experiment, count));
	grouping = count > 1 ? search_groups_by_writers(record, uses) : NULL;
	if (grouping)
		names_add(&names, grouping);
	return names;
}

/* Whether a layout that is to be measured, and is no harder to adopt, has all in the same places. */
static bool has_twin(const struct experiment *experiment, const struct ll_layout *layout)
{
	g_autofree u8 *access = g_malloc0(experiment->record.nr_fields);
	const struct ll_loop all = { .access = access };
	u64 key;

	for (u32 i = 0; i < experiment->nr_loops; i++)
		for (u32 f = 0; f < experiment->record.nr_fields; f++)
			access[f] |= experiment->loops[i].core.access[f];
	key = ll_layout_code_key(&experiment->record, layout, &all);
	for (u32 i = 0; i < experiment->nr_layouts; i++)
		if (experiment->layouts[i]->rank <= layout->rank &&
		    ll_layout_code_key(&experiment->record, experiment->layouts[i], &all) == key)
			return true;
	return false;
}

static int propose_by_writers(struct layout_search *search, u64 count)
{
	struct experiment *experiment = search->experiment;
	int err = 0;

	for_each(name, writers_candidates(experiment, count)) {
		const struct ll_layout *layout = eligible_layout(&search->usage, name);

		if (!err && layout && experiment->nr_layouts < LL_MAX_LAYOUTS &&
		    !has_twin(experiment, layout))
			err = experiment_add_layout(experiment,
						    experiment_keep(experiment, g_strdup(name)));
	}
	return err;
}

/* A built-in's loops are compiled for the named layouts only; any other needs a compiler. */
static bool is_wanted(const struct experiment *experiment)
{
	if (experiment->settings->search || experiment->settings->no_search)
		return experiment->settings->search;
	if (experiment->settings->layouts)
		return false;
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (!experiment->source->untrusted && !experiment->loops[i].core.described)
			return false;
	return true;
}

static int run_search(struct experiment *experiment, u64 count)
{
	struct layout_search search = { experiment };
	int err;

	if (experiment->settings->search && experiment->settings->no_search)
		return bad_input(experiment->diagnostics,
				 "--search and --no-search contradict each other",
				 "Give one of them.");
	if (!is_wanted(experiment) || !experiment->nr_loops)
		return 0;
	err = geometry_get(&search.geometry, experiment->study, experiment->settings) ?:
		      search_usage_init(&search.usage, experiment, count);
	for (u32 i = 0; !err && i < experiment->nr_layouts; i++)
		list_add(&search.usage.pool, search.rivals,
			 assess(&search, experiment->layouts[i]));
	if (!err && experiment->threads > 1)
		err = propose_by_writers(&search, count);
	/* One shared record is in the cache however it is laid out. */
	if (!err && !(experiment->concurrent && count == 1))
		err = propose_by_lines(&search);
	pool_clear(&search.usage.pool);
	return err;
}

int search_propose(struct experiment *experiment, u64 count)
{
	int err = run_search(experiment, count);

	zones_note(experiment);
	return err;
}
