// SPDX-License-Identifier: GPL-2.0
/* Why the winner wins: what the hardware counts before and after, or else what the model predicts. */
#include "advise/proposals.h"
#include "model/model.h"
#include "profile/profile.h"
#include "study/describe.h"
#include "tune/tuner.h"

/* glibc puts a word before each allocation, and rounds the two up. */
#define MALLOC_HEADER_BYTES 8
#define MALLOC_STEP_BYTES 16
#define MALLOC_LEAST_BYTES 32

static const char *const counters[] = { "l1_fills",  "l2_fills",   "dram_fills",
					"tlb_walks", "prefetches", NULL };

static const enum modelled modelled_figures[] = { MODEL_LINES, MODEL_L1_MISSES, MODEL_L2_MISSES,
						  MODEL_TLB_WALKS };

void effects_add(struct tuner *tuner, struct tuning_effect effect)
{
	if (!isnan(effect.before) && !isnan(effect.after))
		list_add(tuner->pool, tuner->tuning->effects, pool_copy(tuner->pool, effect));
}

/* Sets @counted if the machine has the counters. */
static int count(struct tuner *tuner, const struct attempt *winner, bool *counted)
{
	struct figures before = tuner->result->profile.counters, after = {};
	size_t known = tuner->tuning->effects.nr;
	int err = 0;

	if (list_find(figure, before, !isnan(figure->value)) && budget_permits(tuner, 1)) {
		tuner->tuning->runs++;
		err = profile_count_run(tuner->project, winner->version, tuner->result, &after);
	}
	for_each(name, names_from(counters))
		effects_add(tuner,
			    (struct tuning_effect){ name, .before = figures_get(before, name),
						    .after = figures_get(after, name) });
	*counted = tuner->tuning->effects.nr > known;
	return err;
}

/* Over the record's loops, as the profile weighs them. */
static double per_visit(const struct result *model, const char *layout, enum modelled figure)
{
	double sum = 0, visits = 0;

	for_each(row, list_select(each, model->rows, !strcmp(each->layout, layout))) {
		sum += result_weight(model, row->loop) * row->model.figures[figure];
		visits += result_weight(model, row->loop) * (double)(row->visits ?: row->count);
	}
	return visits ? sum / visits : NAN;
}

/* With no @layout the record is as declared, and has @padding bytes more. */
static int model(struct tuner *tuner, const struct profile_record *record, const char *layout,
		 u64 padding, bool predict, struct result **result)
{
	struct experiment *experiment;
	int err = candidates_load(tuner, record, layout,
				  padding ? pool_printf(tuner->pool, "%llu", padding) : NULL,
				  &experiment);

	if (err)
		return err;
	describe_experiment(experiment, RESULT_MODEL);
	*result = &experiment->result;
	return predict && experiment->usual_count ?
		       model_fill(experiment, experiment->usual_count) :
		       0;
}

static u64 malloc_overhead(const struct profile_record *record)
{
	u64 steps = (record->size + MALLOC_HEADER_BYTES + MALLOC_STEP_BYTES - 1) /
		    MALLOC_STEP_BYTES;

	return MAX(steps * MALLOC_STEP_BYTES, MALLOC_LEAST_BYTES) - record->size;
}

/* Whether the byte at @offset is in a member of @source that starts earlier and has parts. */
static bool continues_member(const struct facts_record *source, u64 offset)
{
	for_each(field, type_fields(source->definitions.at[0]->type)) {
		u64 start = clang.Cursor_getOffsetOfField(*field) / 8;

		if (clang.getFieldDeclBitWidth(*field) < 0 && start < offset &&
		    offset < start + type_size(clang.getCursorType(*field)))
			return true;
	}
	return false;
}

/* The model's soa has a column for each part of a nested struct, but a patch keeps members whole. */
static const char *patched_columns(const struct profile_record *record,
				   const struct facts_record *source)
{
	g_autoptr(GString) grouping = g_string_new(NULL);
	const char *last = "";
	bool nested = false;

	for_each(field, record->fields) {
		const char *member = candidates_member(field->core.name);
		bool continues = continues_member(source, field->core.offset);

		nested |= continues;
		if (strcmp(member, last))
			g_string_append_printf(grouping, "%c%s", continues ? ',' : '/', member);
		last = member;
	}
	return nested ? phrase("%s", grouping->str + 1) : "soa";
}

static const char *modelled_layout(struct tuner *tuner, const struct profile_record *record,
				   const struct rewrite_change *change)
{
	if (!strcmp(change->layout, "soa"))
		return tuner_keep(tuner, patched_columns(record, change->record));
	return strcmp(change->layout, "pool") ? change->layout : "aos";
}

/* A pool and a grouping also save what malloc() puts between records that are allocated singly. */
static int model_change(struct tuner *tuner, const struct rewrite_change *change, bool predict)
{
	const struct profile_record *record = list_with(tuner->result->profile.records, name,
							change->record->name);
	const char *layout = modelled_layout(tuner, record, change);
	bool gathered = record->placement == PLACEMENT_SINGLY &&
			rewrite_kind_of(change->layout) != REWRITE_ORDER;
	struct result *before, *after;
	int err;

	if (!record->loops.nr)
		return 0;
	err = model(tuner, record, layout, 0, predict, &after);
	before = err ? NULL : after;
	if (!err && gathered && predict)
		err = model(tuner, record, NULL, malloc_overhead(record), predict, &before);
	if (err)
		return err;
	if (!tuner->result->layouts.nr) {
		struct names hot = candidates_hot_members(record);

		tuner->result->record = after->record;
		tuner->result->layouts = after->layouts;
		for_each(field, after->record.fields)
			field->hot = names_have(hot, candidates_member(field->name));
	}
	layout = after->layouts.at[after->layouts.nr - 1]->name;
	for (size_t i = 0; i < ARRAY_SIZE(modelled_figures); i++)
		effects_add(tuner, (struct tuning_effect){
					   result_modelled_names[modelled_figures[i]], record->name,
					   true, per_visit(before, "aos", modelled_figures[i]),
					   per_visit(after, layout, modelled_figures[i]) });
	if (!strcmp(change->layout, "soa"))
		after->layouts.at[after->layouts.nr - 1]->name = change->layout;
	return 0;
}

int effects_find(struct tuner *tuner, const struct attempt *winner)
{
	bool counted;
	int err = count(tuner, winner, &counted);

	for_each(change, winner->request.changes)
		err = err ?: model_change(tuner, change, !counted);
	return err;
}
