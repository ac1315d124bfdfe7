// SPDX-License-Identifier: GPL-2.0
/* Lets the model choose, among the candidates, the few that are worth measuring. */
#include "advise/search.h"

#include <math.h>

#include "advise/search_usage.h"
#include "measure/sampling.h"
#include "study/zones.h"

#define MAX_GROUPINGS 3
/* The model is rough: a candidate that it puts this far behind the best may still win. */
#define MODEL_ERROR 1.2
/* Longer than this, a name is no argument that anyone could use. */
#define MAX_NAME_BYTES 2048

struct candidate {
	/* Owned, or NULL for a layout that the experiment has already. */
	struct ll_layout *own;
	const struct ll_layout *layout;
	/* Equal for layouts that no loop can tell apart, but for where their groups start. */
	u64 key;
	double costs[MAX_SEARCH_LOOPS];
	double total;
};

struct search {
	struct experiment *experiment;
	struct usage usage;
	struct geometry geometry;
};

static u64 code_key(const struct experiment *experiment, const struct ll_layout *layout)
{
	u64 key = 0;

	for (u32 i = 0; i < experiment->nr_loops; i++)
		key = ll_mix(key + ll_layout_code_key(&experiment->record, layout,
						      &experiment->loops[i].core));
	return key;
}

static struct candidate assess(const struct search *search, const struct ll_layout *layout)
{
	struct candidate candidate = { .layout = layout };

	candidate.key = code_key(search->experiment, layout);
	for (u32 i = 0; i < search->usage.nr_probes; i++) {
		candidate.costs[i] = probe_cost(&search->usage.probes[i], layout,
						&search->geometry);
		candidate.total += candidate.costs[i];
	}
	return candidate;
}

static void candidate_clear(void *candidate)
{
	ll_layout_delete(((struct candidate *)candidate)->own);
}

/* On a tie, the smaller and then the simpler. */
static int by_promise(gconstpointer a, gconstpointer b)
{
	const struct candidate *left = a, *right = b;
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
static GArray *rank_candidates(const struct search *search, GPtrArray *names)
{
	GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	g_array_set_clear_func(candidates, candidate_clear);
	for (u32 i = 0; i < names->len; i++) {
		char *name = names->pdata[i];
		struct candidate candidate;
		struct ll_layout *layout;
		struct ll_error error;

		if (strlen(name) > MAX_NAME_BYTES || !g_hash_table_add(seen, name) ||
		    ll_layout_new(&layout, search->usage.record, name, &error))
			continue;
		if (!zones_kept(search->usage.record, layout)) {
			ll_layout_delete(layout);
			continue;
		}
		candidate = assess(search, layout);
		candidate.own = layout;
		g_array_append_val(candidates, candidate);
	}
	g_array_sort(candidates, by_promise);
	return candidates;
}

static bool is_one_struct(const struct ll_layout *layout)
{
	return layout->nr_groups == 1 && layout->lanes == 1 && !layout->pointers;
}

/* Whether @rival leaves @candidate no chance: far ahead in the mix, or behind it in no loop. */
static bool outclasses(const struct search *search, const struct candidate *rival,
		       const struct candidate *candidate)
{
	double gain = 0;

	for (u32 i = 0; i < search->usage.nr_probes; i++)
		gain += MAX(rival->costs[i] - candidate->costs[i], 0);
	return gain < rival->total * (WIN_RATIO - 1) ||
	       rival->total * MODEL_ERROR < candidate->total;
}

/* The name of the named layout that no loop can tell from @candidate, else its own. */
static const char *plainest_name(const struct search *search, const struct candidate *candidate)
{
	for (const struct ll_stock_layout *stock = ll_stock_layouts; stock->name; stock++) {
		struct ll_layout *layout;
		struct ll_error error;
		bool same;

		if (ll_layout_new(&layout, search->usage.record, stock->name, &error))
			continue;
		same = code_key(search->experiment, layout) == candidate->key &&
		       zones_kept(search->usage.record, layout);
		ll_layout_delete(layout);
		if (same)
			return stock->name;
	}
	return candidate->layout->name;
}

/* A struct has only other structs for rivals, since it is for users who cannot split theirs. */
static bool has_chance(const struct search *search, const GArray *rivals,
		       const struct candidate *candidate)
{
	for (u32 i = 0; i < rivals->len; i++) {
		const struct candidate *rival = &g_array_index(rivals, struct candidate, i);

		if (rival->key == candidate->key)
			return false;
		if (is_one_struct(candidate->layout) && !is_one_struct(rival->layout))
			continue;
		if (zones_kept(search->usage.record, rival->layout) &&
		    outclasses(search, rival, candidate))
			return false;
	}
	return true;
}

/* Adds up to @most of the candidates that @suggest names, and each of them to @rivals. */
static int propose(const struct search *search, GArray *rivals,
		   void (*suggest)(const struct usage *usage, GPtrArray *names), u32 most)
{
	struct experiment *experiment = search->experiment;
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) candidates = NULL;

	suggest(&search->usage, names);
	candidates = rank_candidates(search, names);
	for (u32 i = 0; i < candidates->len && most && experiment->nr_layouts < LL_MAX_LAYOUTS;
	     i++) {
		struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
		struct candidate added = *candidate;
		int err;

		if (!has_chance(search, rivals, candidate))
			continue;
		err = experiment_add_layout(
			experiment,
			experiment_keep(experiment, g_strdup(plainest_name(search, candidate))));
		if (err)
			return err;
		added.own = NULL;
		added.layout = experiment->layouts[experiment->nr_layouts - 1];
		g_array_append_val(rivals, added);
		most--;
	}
	return 0;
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

static int propose_all(struct experiment *experiment, u64 count)
{
	g_autoptr(GArray) rivals = g_array_new(false, false, sizeof(struct candidate));
	struct search search = { experiment };
	int err;

	if (experiment->settings->search && experiment->settings->no_search)
		return bad_input(experiment->diagnostics,
				 "--search and --no-search contradict each other",
				 "Give one of them.");
	if (!is_wanted(experiment) || !experiment->nr_loops)
		return 0;
	err = geometry_get(&search.geometry, experiment->study, experiment->settings) ?:
		      usage_init(&search.usage, experiment, count);
	for (u32 i = 0; !err && i < experiment->nr_layouts; i++) {
		struct candidate rival = assess(&search, experiment->layouts[i]);

		g_array_append_val(rivals, rival);
	}
	if (!err)
		err = propose(&search, rivals, search_groupings, MAX_GROUPINGS);
	if (!err)
		err = propose(&search, rivals, search_orders, 1);
	usage_clear(&search.usage);
	return err;
}

int search_propose(struct experiment *experiment, u64 count)
{
	int err = propose_all(experiment, count);

	zones_note(experiment);
	return err;
}
