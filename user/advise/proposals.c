// SPDX-License-Identifier: GPL-2.0
/*
 * A costly record becomes an experiment with described loops, and the search names layouts for it.
 * The model prices each loop in each layout. Its prices are rough, so only their ratios are used: a
 * loop's measured time is scaled by its own ratio, and the gain is that of the sum. A record that is
 * allocated singly keeps malloc's header in any order of its fields, and loses it in any other layout.
 */
#include "advise/proposals.h"
#include "advise/search.h"
#include "advise/search_usage.h"
#include "model/footprint.h"
#include "profile/profile.h"
#include "source/profiled.h"
#include "study/zones.h"

#define MAX_RECORDS 8
#define MAX_GROUPINGS 2
#define MAX_SPLIT_LOOPS 3
/* A gain on less of the time than this could not be told from noise. */
#define MIN_TIME_SHARE 0.03
#define MIN_GAIN 1.05
/* Fewer records than this fill too few vectors. */
#define MIN_VECTOR_COUNT 16
/* Of layouts that are this near, the simpler is proposed first. */
#define TIE_RATIO 1.1

/* As glibc's malloc() has them. */
#define CHUNK_HEADER_BYTES 8
#define CHUNK_ALIGN 16
#define MIN_CHUNK_BYTES 32

#define POOL_LAYOUT "pool"

struct proposer {
	const struct profile_record *record;
	/* Its own, so that a record which the model cannot take does not fail the profile. */
	struct study study;
	struct experiment *experiment;
	struct geometry geometry;
	u64 count;
	/* For each loop of the experiment. */
	struct cost_probe *probes;
};

/* For each loop, the model's price of it; and for all of them, the lines of an average visit. */
struct prices {
	double *ns;
	double lines;
};

static void proposer_clear(struct proposer *proposer)
{
	study_clear(&proposer->study);
}

#define __proposer __attribute__((cleanup(proposer_clear)))

static int proposer_init(struct proposer *proposer, struct study *study,
			 const struct profile_record *record)
{
	static const char *const baseline[] = { "aos", NULL };
	const struct settings settings = { SETTINGS_DEFAULTS, .layouts = (char **)baseline,
					   .search = true };
	struct experiment *experiment;
	int err;

	*proposer = (struct proposer){
		record, { study->settings, .machine = (struct machine *)study_machine(study) }
	};
	err = profiled_load(&proposer->study, &settings, record->name, record, &experiment);
	err = err ?: experiment_need_loops(experiment);
	err = err ?: experiment_count(experiment, 0, &proposer->count);
	err = err ?: geometry_get(&proposer->geometry, &proposer->study, study->settings);
	if (err)
		return err;
	proposer->experiment = experiment;
	proposer->probes = pool_array(&proposer->study.pool, struct cost_probe,
				      experiment->nr_loops);
	for (u32 i = 0; !err && i < experiment->nr_loops; i++)
		err = cost_probe_init(&proposer->probes[i], &proposer->study.pool, experiment,
				      &experiment->loops[i], proposer->count);
	return err;
}

static bool is_one_struct(const char *name)
{
	return !strcmp(name, "aos") || !strcmp(name, "sorted") || g_str_has_prefix(name, "struct:");
}

/* Adds @share of what @layout costs. */
static void add_prices(struct proposer *proposer, const struct ll_layout *layout, double share,
		       struct prices *prices)
{
	double lines = 0, visits = 0;

	for (u32 i = 0; i < proposer->experiment->nr_loops; i++) {
		const struct cost_probe *probe = &proposer->probes[i];
		struct footprint footprint __footprint = footprint_of(&probe->pass, layout,
								      probe->page_size, false);
		u64 touched = cost_is_scattered(probe) ? footprint.traffic.touches :
							 footprint_units(&footprint, LINE_SHIFT);

		prices->ns[i] += share * cost_of_layout(probe, layout, &proposer->geometry);
		lines += probe->mix_scale * (double)touched;
		visits += probe->mix_scale * (double)probe->pass.entries;
	}
	prices->lines += share * lines / visits;
}

/* An allocation starts anywhere in a line that its alignment allows. */
static void add_chunk_prices(struct proposer *proposer, struct ll_layout *layout,
			     struct prices *prices)
{
	struct ll_group *group = layout->groups;
	u32 align = CLAMP(group->align, CHUNK_ALIGN, LL_LINE_BYTES);

	group->block_bytes = ll_max(ll_round_up(group->block_bytes + CHUNK_HEADER_BYTES, align),
				    MIN_CHUNK_BYTES);
	for (group->start = 0; group->start < LL_LINE_BYTES; group->start += align)
		add_prices(proposer, layout, (double)align / LL_LINE_BYTES, prices);
}

static bool price(struct proposer *proposer, const char *name, struct prices *prices)
{
	const struct experiment *experiment = proposer->experiment;
	struct ll_layout *layout;
	struct ll_error error;

	if (ll_layout_new(&layout, &experiment->record, strcmp(name, POOL_LAYOUT) ? name : "aos",
			  &error))
		return false;
	*prices =
		(struct prices){ pool_array(&proposer->study.pool, double, experiment->nr_loops) };
	if (proposer->record->placement == PLACEMENT_SINGLY && is_one_struct(name))
		add_chunk_prices(proposer, layout, prices);
	else
		add_prices(proposer, layout, 1, prices);
	ll_layout_delete(layout);
	return true;
}

static bool model(struct proposer *proposer, struct proposal *proposal)
{
	const struct experiment *experiment = proposer->experiment;
	bool timed = list_find(loop, proposer->record->loops, loop->time_share > 0);
	double time = 0, saved = 0;
	struct prices before, after;

	if (!price(proposer, "aos", &before) || !price(proposer, proposal->layout, &after))
		return false;
	for_each(loop, proposer->record->loops) {
		time += timed ? loop->time_share : 0;
		for (u32 i = 0; i < experiment->nr_loops; i++) {
			if (strcmp(loop->name, experiment->loops[i].core.name))
				continue;
			time += timed ? 0 : before.ns[i];
			/* Without an order it stays on one record, which is cached in any layout. */
			if (loop->order)
				saved += (timed ? loop->time_share : before.ns[i]) *
					 (1 - after.ns[i] / before.ns[i]);
		}
	}
	proposal->lines_before = before.lines;
	proposal->lines_after = after.lines;
	proposal->gain = time / (time - saved);
	return true;
}

bool proposals_model(struct study *study, const struct profile_record *record,
		     struct proposal *proposal)
{
	struct proposer proposer __proposer;

	return !proposer_init(&proposer, study, record) && model(&proposer, proposal);
}

/* The names split and hybrid depend on which fields are hot, so their groups are spelt out. */
static const char *full_name(const struct ll_record *record, const struct ll_layout *layout)
{
	g_autofree bool *named = g_new0(bool, record->nr_fields);
	g_autofree u32 *fields = g_new(u32, record->nr_fields);
	GString *name;

	if (layout->custom || is_one_struct(layout->name) || !strcmp(layout->name, "soa"))
		return layout->name;
	name = g_string_new(NULL);
	for (u32 group = 0; group + 1 < layout->nr_groups; group++) {
		u32 nr = 0;

		for (u32 f = 0; f < record->nr_fields; f++)
			if (layout->places[f].group == group)
				fields[nr++] = f;
		search_name_fields(name, named, record, fields, nr);
		g_string_append_c(name, '/');
	}
	return phrase_take(g_string_free(g_string_append_c(name, '*'), false));
}

/* What the costliest loops use in one array and the rest in another, which is the plainest split. */
static struct names plain_splits(const struct experiment *experiment)
{
	const struct ll_record *record = &experiment->record;
	g_autofree bool *used = g_new0(bool, record->nr_fields);
	g_autofree u32 *fields = g_new(u32, record->nr_fields);
	struct names names = {};

	for (u32 i = 0; i < MIN(experiment->nr_loops, MAX_SPLIT_LOOPS); i++) {
		g_autofree bool *named = g_new0(bool, record->nr_fields);
		g_autoptr(GString) name = g_string_new(NULL);
		u32 nr = 0;

		for (u32 f = 0; f < record->nr_fields; f++) {
			used[f] |= experiment->loops[i].core.access[f];
			if (used[f])
				fields[nr++] = f;
		}
		search_name_fields(name, named, record, fields, nr);
		/* With two fields it would be soa. */
		if (nr < record->nr_fields && record->nr_fields > 2)
			search_add_name(&names, phrase("%s/*", name->str));
	}
	return names;
}

/* From the simplest to the hardest. */
static struct names candidates_of(struct proposer *proposer)
{
	struct experiment *experiment = proposer->experiment;
	enum placement placement = proposer->record->placement;
	struct names names = names_of("sorted"), groupings = plain_splits(experiment);

	search_propose(experiment, proposer->count);
	for (u32 i = 1; i < experiment->nr_layouts; i++) {
		const char *name = full_name(&experiment->record, experiment->layouts[i]);

		search_add_name(is_one_struct(name) ? &names : &groupings, name);
	}
	if (placement == PLACEMENT_SINGLY)
		names_add(&names, POOL_LAYOUT);
	/* Only records that the program allocates can move to other arrays. */
	if (placement == PLACEMENT_EMBEDDED || placement == PLACEMENT_VARIABLES)
		return names;
	search_add_name(&groupings, "soa");
	names_append(&names, groupings);
	return names;
}

static bool keeps_zones(struct proposer *proposer, const char *name)
{
	struct ll_layout *layout;
	struct ll_error error;
	bool keeps;

	if (ll_layout_new(&layout, &proposer->experiment->record, name, &error))
		return !strcmp(name, POOL_LAYOUT);
	keeps = !zones_breach(&proposer->experiment->record, layout);
	ll_layout_delete(layout);
	return keeps;
}

/* A record that is allocated singly lies among other things, so it takes whole lines. */
static bool outgrows_l1(const struct proposer *proposer)
{
	u64 size = proposer->record->size;

	if (proposer->record->placement == PLACEMENT_SINGLY)
		size = ll_round_up(size + CHUNK_HEADER_BYTES, LL_LINE_BYTES);
	/* It has to share the cache with the program's other data. */
	return proposer->count * size >
	       (level_bytes(&proposer->geometry.caches[0]) ?: 32 << 10) / 2;
}

/* Whether the costliest loop scans floats, which columns would let a compiler load as vectors. */
static bool scans_floats(const struct proposer *proposer)
{
	const struct experiment *experiment = proposer->experiment;
	const struct loop *loop = experiment->loops;

	if (loop->order.kind != LL_SEQUENTIAL || proposer->count < MIN_VECTOR_COUNT)
		return false;
	for (u32 f = 0; f < experiment->record.nr_fields; f++)
		if (loop->core.access[f] && experiment->record.fields[f].kind == LL_FLOAT)
			return experiment->record.nr_fields > 1;
	return false;
}

/* The model prices neither vector code, nor how a pool packs the records and spares malloc(). */
static bool is_promising(struct proposer *proposer, const struct proposal *proposal)
{
	if (!strcmp(proposal->layout, POOL_LAYOUT))
		return outgrows_l1(proposer) || proposer->record->library_share >= MIN_TIME_SHARE;
	return (proposal->gain >= MIN_GAIN ||
		(!strcmp(proposal->layout, "soa") && scans_floats(proposer))) &&
	       keeps_zones(proposer, proposal->layout);
}

/* Takes the simplest that ties with the best out of @left. */
static struct proposal *take_best(struct proposals *left)
{
	struct proposal *best;
	double gain = 0;

	for_each(proposal, *left)
		gain = fmax(gain, proposal->gain);
	best = list_find(proposal, *left, proposal->gain * TIE_RATIO >= gain);
	*left = list_select(proposal, *left, proposal != best);
	return best;
}

static bool is_grouping(const struct proposal *proposal)
{
	return !is_one_struct(proposal->layout) && strcmp(proposal->layout, POOL_LAYOUT);
}

static void keep(struct result *result, struct profile_record *record, struct proposal proposal)
{
	proposal.layout = pool_printf(&result->pool, "%s", proposal.layout);
	if (!list_with(record->proposals, layout, proposal.layout))
		list_add(&result->pool, record->proposals, pool_copy(&result->pool, proposal));
}

/* Not every program can be split, so there is always room for an order and for a pool. */
static void propose_for_traffic(struct proposer *proposer, struct result *result,
				struct profile_record *record)
{
	struct proposals left = {};
	struct proposal *best;
	u32 nr_groupings = 0, nr_orders = 0;

	for_each(name, candidates_of(proposer)) {
		struct proposal proposal = { name };

		if (model(proposer, &proposal) && is_promising(proposer, &proposal))
			list_add(pool_scratch(), left, pool_copy(pool_scratch(), proposal));
	}
	while ((best = take_best(&left))) {
		if (is_grouping(best) && ++nr_groupings > MAX_GROUPINGS)
			continue;
		if (!is_one_struct(best->layout) || !nr_orders++)
			keep(result, record, *best);
	}
}

/* Returns why there is no proposal, if there is none. */
static const char *propose(struct study *study, struct result *result,
			   struct profile_record *record)
{
	struct proposer proposer __proposer;

	if (proposer_init(&proposer, study, record))
		return phrase("%s", proposer.study.diagnostics.entries.at[0]->cause);
	for_each(name, proposals_against_sharing(record, &proposer.experiment->record)) {
		struct proposal proposal = { name, .parts_writers = true };

		if (model(&proposer, &proposal))
			keep(result, record, proposal);
	}
	if (isnan(record->live))
		return "it is not known how many records are live";
	if (outgrows_l1(&proposer) && !record->false_sharing.nr &&
	    !list_find(loop, record->loops,
		       loop->order &&
			       list_with(proposer.experiment->source_loops, core.name, loop->name)))
		return "its costly loops stay on one record at a time";
	propose_for_traffic(&proposer, result, record);
	if (outgrows_l1(&proposer))
		return "the model finds none that gains 5%";
	return "the live records fit in the L1 cache";
}

void proposals_add(struct study *study, struct result *result)
{
	u32 nr = 0;

	for_each(record, result->profile.records) {
		const char *reason = "too little of the time is in code that touches it";

		if (!(record->time_share < MIN_TIME_SHARE))
			reason = nr++ < MAX_RECORDS ? propose(study, result, record) :
						      "other records cost more";
		if (!record->proposals.nr)
			record->no_proposal = pool_printf(&result->pool, "%s", reason);
	}
}

int proposals_profile(struct facts *facts, struct result *result)
{
	int err = profile_gather(facts, result);

	if (!err)
		proposals_add(facts->project->study, result);
	return err;
}
