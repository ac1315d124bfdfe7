// SPDX-License-Identifier: GPL-2.0
#include "rewrite/rewrite.h"

#include "rewrite/groups/groups.h"
#include "rewrite/order/order.h"
#include "rewrite/text/diff.h"
#include "rewrite/text/trace.h"
#include "rewrite/vectorise.h"
#include "study/zones.h"

#define POOL_LAYOUT "pool"

/* What is known of one record, once it has been asked for. */
struct known {
	struct experiment *experiment;
	struct part *top;
	int err;
	struct diagnostics *obstacles[NR_REWRITE_KINDS];
};

struct rewriting {
	struct facts *facts;
	struct study *study;
	struct uses *uses;
	struct originals *originals;
	/* By the record's number. */
	struct known *known;
};

/* One patch, while it is made. */
struct draft {
	struct rewriting *rewriting;
	struct edits *edits;
	struct diagnostics *obstacles;
	struct names notes;
};

int rewrite_open(struct facts *facts, struct rewriting **result)
{
	struct pool *pool = facts->pool;

	*result = pool_object(pool, struct rewriting, facts, facts->project->study,
			      .originals = originals_new(facts, pool, (struct new_files){}),
			      .known = pool_array(pool, struct known, facts->records.nr + 1));
	return uses_read(facts, &(*result)->uses);
}

static void find_obstacles(struct rewriting *rewriting, const struct facts_record *record,
			   enum rewrite_kind kind, struct diagnostics *obstacles)
{
	const struct record_uses *uses = uses_of(rewriting->uses, record);

	if (record->outside)
		diagnose(obstacles, DIAGNOSTIC_BAD_INPUT,
			 phrase("%s is defined outside the tree", record->name),
			 .place = phrase("%s:%u", record->path, record->line));
	else if (kind != REWRITE_ORDER)
		groups_obstacles(rewriting->facts, uses, kind == REWRITE_POOL, obstacles);
	else
		for_each(each, uses->obstacles)
			if (each->blocks & CHANGE_ORDER && each->tie == TIE_NONE)
				diagnose(obstacles, DIAGNOSTIC_BAD_INPUT, each->reason,
					 .place = phrase("%s:%u", each->place.path,
							 each->place.line));
}

const struct diagnostics *rewrite_obstacles(struct rewriting *rewriting,
					    const struct facts_record *record,
					    enum rewrite_kind kind)
{
	struct diagnostics **obstacles = &rewriting->known[record->number].obstacles[kind];

	if (!*obstacles) {
		*obstacles = diagnostics_new(&rewriting->study->pool);
		find_obstacles(rewriting, record, kind, *obstacles);
	}
	return *obstacles;
}

enum rewrite_kind rewrite_kind_of(const char *layout)
{
	if (!strcmp(layout, "aos") || !strcmp(layout, "sorted") ||
	    g_str_has_prefix(layout, "struct:"))
		return REWRITE_ORDER;
	if (!strcmp(layout, POOL_LAYOUT))
		return REWRITE_POOL;
	return !strcmp(layout, "soa") || strpbrk(layout, ",/*|") ? REWRITE_GROUPS :
								   NR_REWRITE_KINDS;
}

int rewrite_check_layout(struct diagnostics *diagnostics, const char *layout)
{
	if (rewrite_kind_of(layout) != NR_REWRITE_KINDS)
		return 0;
	return bad_input(
		diagnostics, phrase("a program cannot be patched to the layout '%s'", layout),
		"Give sorted, an order such as 'struct:b,a,*', pool, soa, or a grouping such as 'a,b/*'.");
}

static int load(struct draft *draft, const struct facts_record *record, struct known *known)
{
	struct study *study = draft->rewriting->study;
	struct experiment *experiment = known->experiment;

	if (!experiment) {
		experiment = experiment_new(study, study->settings, NULL, record->name);
		experiment->diagnostics = diagnostics_new(&study->pool);
		known->experiment = experiment;
		known->err = facts_record_load(record, experiment, &known->top);
		experiment->nr_declared = experiment->record.nr_fields;
		experiment->declared_size = experiment->record.size;
		if (!known->err)
			zones_mark(experiment);
	}
	diagnostics_add_all(draft->obstacles, experiment->diagnostics);
	return known->err;
}

static int rewrite_layout(struct draft *draft, const struct facts_record *record,
			  const struct known *known, const struct ll_layout *layout)
{
	struct rewriting *rewriting = draft->rewriting;
	const struct record_uses *uses = uses_of(rewriting->uses, record);

	if (layout && rewrite_kind_of(layout->name) == REWRITE_ORDER)
		return order_rewrite(&(struct reordering){
			draft->edits, draft->obstacles, &draft->notes, rewriting->facts, uses,
			&known->experiment->record, known->top, layout });
	return groups_rewrite(draft->edits, rewriting->facts, uses, known->experiment, layout,
			      draft->obstacles, &draft->notes);
}

static void note_interface(struct draft *draft, const struct facts_record *record)
{
	if (project_installs(draft->rewriting->facts->project, record->path))
		names_add(
			&draft->notes,
			phrase("The build installs %s, so this patch changes the ABI: whatever else uses %s must be checked and rebuilt.",
			       record->path, record->name));
}

static int rewrite_record(struct draft *draft, const struct rewrite_change *change)
{
	struct known *known = &draft->rewriting->known[change->record->number];
	enum rewrite_kind kind = rewrite_kind_of(change->layout);
	struct ll_layout *layout = NULL;
	struct ll_error error;
	int err = rewrite_check_layout(draft->obstacles, change->layout) ?:
			  load(draft, change->record, known);

	if (!err && kind != REWRITE_POOL)
		err = diagnostics_core(draft->obstacles,
				       ll_layout_new(&layout, &known->experiment->record,
						     change->layout, &error),
				       &error);
	if (err)
		return err;
	if (!change->record->outside)
		err = rewrite_layout(draft, change->record, known, layout);
	if (err || change->record->outside)
		err = diagnostics_first(err, diagnostics_add_all(draft->obstacles,
								 rewrite_obstacles(draft->rewriting,
										   change->record,
										   kind)));
	if (layout)
		ll_layout_delete(layout);
	return err;
}

static int make_diff(struct rewriting *rewriting, struct patch *patch)
{
	const struct project *project = rewriting->facts->project;
	const char *below = *project->below ? phrase("%s/", project->below) : "";
	int err;

	if (list_find(file, patch->files, !g_str_has_prefix(file->path, below))) {
		patch->folder = project->root;
		below = "";
	}
	err = diff_make(rewriting->study, project->root, patch->files, strlen(below), &patch->diff);
	patch->diff_len = strlen(patch->diff);
	return err;
}

static int check_once_each(const struct rewrite_request *request, struct diagnostics *obstacles)
{
	for_each(change, request->changes)
		if (list_find(other, request->changes,
			      other != change && other->record == change->record))
			return bad_input(obstacles, phrase("%s cannot have two layouts at once",
							   change->record->name));
	return 0;
}

int rewrite_patch(struct rewriting *rewriting, const struct rewrite_request *request,
		  struct patch *patch)
{
	struct pool *pool = &rewriting->study->pool;
	struct pool work __pool = {};
	struct draft draft = { rewriting, .obstacles = diagnostics_new(pool) };
	struct new_files files = {};
	int err = check_once_each(request, draft.obstacles);

	*patch = (struct patch){ .diff = "", .obstacles = draft.obstacles };
	if (err)
		return err;
	draft.edits = edits_new(rewriting->originals, &work, draft.obstacles);
	for_each(change, request->changes)
		err = diagnostics_first(err, rewrite_record(&draft, change));
	if (!err && request->vectorised.nr)
		err = vectorise_functions(draft.edits, rewriting->facts, request->vectorised,
					  draft.obstacles, &draft.notes);
	err = err ?: edits_apply(draft.edits, &files, &draft.notes);
	if (err)
		return err;
	for_each(change, request->changes)
		if (list_with(files, path, change->record->path))
			note_interface(&draft, change->record);
	for_each(file, files)
		list_add_new(pool, patch->files, file->path, pool_keep(pool, g_strdup(file->text)),
			     file->len);
	for_each(note, draft.notes)
		list_add(pool, patch->notes, pool_keep(pool, g_strdup(note)));
	return make_diff(rewriting, patch);
}
